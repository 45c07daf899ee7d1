"""A plan: the next few hundred steps of gradient descent, written out so rows can be fetched early.

A *step* scores one or three inputs against up to eight outputs each: first the `shared` outputs,
then each input's `own`. Each such *term* has a signed weight: +1 pulls the two rows together, and
−n pushes them apart as n negatives would. Steps come in a few fixed shapes, so a short one repeats
its last row with no weight.
"""

from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled.jit import noalloc, noalloc_inlined
from w2vlab.compiled.rows import MOST_IN_A_PASS, MOST_INPUTS, MOST_ROWS
from w2vlab.training.links import LINK, ONE, by_lane, cut_into_runs, row_and_sign

LINKS_IN_A_PLAN = 2048  # Few enough for their plan to stay in the cache.
TERMS_IN_A_STEP = MOST_INPUTS * MOST_ROWS
STEP = np.dtype(
    [("start", np.uint32), ("inputs", np.uint8), ("shared", np.uint8), ("own", np.uint8)],
    align=True,
)


class Plan(NamedTuple):
    steps: np.ndarray
    rows: np.ndarray  # From each step's `start`: its inputs, shared outputs and own outputs.
    weights: np.ndarray  # TERMS_IN_A_STEP for each step: MOST_ROWS for each of its inputs.
    runs: np.ndarray  # Room for planning.
    draws: np.ndarray
    spare_links: np.ndarray


def new_plans(lanes: int, steps_per_link: int) -> Plan:
    """Each array has a row for each lane."""
    steps = LINKS_IN_A_PLAN * steps_per_link
    return Plan(
        by_lane(lanes, steps, STEP),
        by_lane(lanes, steps * MOST_IN_A_PASS, np.uint32),
        by_lane(lanes, steps * TERMS_IN_A_STEP, np.float32),
        by_lane(lanes, steps, np.uint32),
        by_lane(lanes, steps, np.int32),
        by_lane(lanes, steps, LINK),
    )


@noalloc_inlined
def plan_of(plans: Plan, lane: int) -> Plan:
    steps, rows, weights, runs, draws, spare_links = plans
    return Plan(steps[lane], rows[lane], weights[lane], runs[lane], draws[lane], spare_links[lane])


@noalloc_inlined
def add_step(plan: Plan, number: int, inputs: int, shared: int, own: int) -> tuple[Any, Any]:
    """Give step `number` its shape. Returns the places for its rows and for its weights."""
    step = plan.steps[np.uint64(number)]
    step.inputs, step.shared, step.own = inputs, shared, own
    plan.steps[np.uint64(number) + ONE].start = step.start + inputs + shared + inputs * own
    return plan.rows[np.uint64(step.start) :], plan.weights[np.uint64(number * TERMS_IN_A_STEP) :]


@noalloc_inlined
def write_term(rows: Any, weights: Any, inputs: int, slot: int, target: int, size: int) -> None:
    """Give the first input a shared output. It has no weight beyond the step's `size`."""
    row, sign = row_and_sign(target)
    rows[np.uint64(inputs + slot)], weights[slot] = row, sign * (slot < size)


@noalloc_inlined
def even(count: int) -> int:
    return (count + 1) & ~1


@noalloc
def plan_links(links: Any, plan: Plan, count: int) -> int:
    """After `count` steps, add one for each few links of one input. Returns the new count."""
    runs = cut_into_runs(links, False, MOST_ROWS, plan.runs)
    for run in range(runs):
        first: Any = np.int64(plan.runs[run])
        size = np.int64(plan.runs[run + 1]) - first
        rows, weights = add_step(plan, count + run, 1, even(size), 0)
        rows[0] = links[np.uint64(first)].input
        for slot in range(MOST_ROWS):
            target = links[np.uint64(first + min(slot, size - 1))].target
            write_term(rows, weights, 1, slot, target, size)
    return count + runs
