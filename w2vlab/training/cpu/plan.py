"""A plan: the next few hundred steps of gradient descent, written out so rows can be fetched early.

A *step* scores one or three inputs against up to eight outputs each: first the `shared` outputs,
then each input's `own`. Each such *term* has a signed weight: +1 pulls the two rows together, and
−n pushes them apart as n negatives would. Steps come in a few fixed shapes, so a short one repeats
a row with no weight.
"""

from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled.jit import noalloc_inlined
from w2vlab.compiled.rows import MOST_IN_A_PASS, MOST_INPUTS, MOST_ROWS
from w2vlab.compiled.simd import load, prefetch, store
from w2vlab.training.cpu.pairs import ONE, PAIR, cut_into_runs, put, row_and_sign, separate
from w2vlab.training.cpu.sampling import draw_many, draw_negative

STEPS_IN_A_PLAN = 4096  # At the worst. The usual tenth of that stays in the cache.
TERMS_IN_A_STEP = MOST_INPUTS * MOST_ROWS
STEP = np.dtype(
    [("start", np.uint32), ("inputs", np.uint8), ("shared", np.uint8), ("own", np.uint8)],
    align=True,
)
_PATHS_AHEAD = 6  # How early a path is prefetched.


class Plan(NamedTuple):
    steps: np.ndarray
    rows: np.ndarray  # From each step's `start`: its inputs, shared outputs and own outputs.
    weights: np.ndarray  # TERMS_IN_A_STEP for each step: MOST_ROWS for each of its inputs.
    gradients: np.ndarray  # Room for one step's.
    places: np.ndarray  # Room for planning.
    draws: np.ndarray
    terms: np.ndarray


def new_plans(threads: int) -> Plan:
    """Each array has a row for each thread."""
    return Plan(
        separate(threads, STEPS_IN_A_PLAN, STEP),
        separate(threads, STEPS_IN_A_PLAN * MOST_IN_A_PASS, np.uint32),
        separate(threads, STEPS_IN_A_PLAN * TERMS_IN_A_STEP, np.float32),
        separate(threads, 2 * TERMS_IN_A_STEP, np.float32),
        separate(threads, STEPS_IN_A_PLAN, np.uint32),
        separate(threads, STEPS_IN_A_PLAN, np.int32),
        separate(threads, STEPS_IN_A_PLAN, PAIR),
    )


@noalloc_inlined
def plan_of(plans: Plan, thread: int) -> Plan:
    return Plan(
        plans.steps[thread], plans.rows[thread], plans.weights[thread], plans.gradients[thread],
        plans.places[thread], plans.draws[thread], plans.terms[thread],
    )  # fmt: skip


@noalloc_inlined
def add_step(plan: Plan, number: int, inputs: int, shared: int, own: int) -> tuple[Any, Any]:
    """Give step `number` its shape. Returns the places for its rows and for its weights."""
    step = plan.steps[np.uint64(number)]
    step.inputs, step.shared, step.own = inputs, shared, own
    plan.steps[np.uint64(number) + ONE].start = step.start + inputs + shared + inputs * own
    return plan.rows[np.uint64(step.start) :], plan.weights[np.uint64(number * TERMS_IN_A_STEP) :]


@noalloc_inlined
def even(count: int) -> int:
    return (count + 1) & ~1


def plan_one_by_one(bundles: Any, noise: Any, partition: int, source: Any, plan: Plan) -> int:
    """Plan steps of one input each, with N negatives for each pair (Eq. 5). Counts them."""
    start, stop, negative = noise.starts[partition], noise.starts[partition + 1], noise.negative
    terms, count, used = plan.terms, np.uint64(0), np.uint64(0)
    draw_many(source, noise.table, start, stop, plan.draws[: len(bundles) * negative])
    for bundle in bundles:
        for slot in range(bundle.size):
            count = put(terms, count, bundle.row, bundle.partners[slot])
        for _ in range(negative if bundle.weight else 0):
            drawn, used = np.int64(plan.draws[used]), used + ONE
            if drawn == bundle.excluded:
                drawn = draw_negative(source, noise.table, start, stop, drawn)
            put(terms, count, bundle.row, ~drawn)
            count += np.uint64(drawn >= 0)

    steps = cut_into_runs(terms[:count], False, MOST_ROWS, plan.places)
    for number in range(steps):
        first: Any = np.int64(plan.places[number])
        size = np.int64(plan.places[number + 1]) - first
        rows, weights = add_step(plan, number, 1, even(size), 0)
        rows[0] = terms[np.uint64(first)].input
        for slot in range(MOST_ROWS):
            target = terms[np.uint64(first + min(slot, size - 1))].target
            _write_term(rows, weights, 1, slot, target, size)
    return steps


def plan_paths(bundles: Any, tree: Any, partition: int, source: Any, plan: Plan) -> int:
    """Inputs with one target share the nodes above it, signed by the way the path turns."""
    starts, count = tree.starts[partition], 0
    for bundle in bundles:
        prefetch(starts, bundle.row, False)
    for number in range(len(bundles)):
        upcoming = bundles[np.uint64(min(number + _PATHS_AHEAD, len(bundles) - 1))]
        prefetch(tree.nodes, starts[np.uint64(upcoming.row)], False)
        bundle = bundles[number]
        end, inputs = starts[np.uint64(bundle.row) + ONE], MOST_INPUTS if bundle.size > 1 else 1
        for first in range(starts[np.uint64(bundle.row)], end, MOST_ROWS):
            size = min(end - first, MOST_ROWS)
            rows, weights = add_step(plan, count, inputs, even(size), 0)
            for member in range(MOST_INPUTS):
                rows[member] = bundle.partners[member]
            for slot in range(MOST_ROWS):
                node = tree.nodes[np.uint64(first + min(slot, size - 1))]
                _write_term(rows, weights, inputs, slot, node, size)
            signs = load(weights, 0)
            store(weights, MOST_ROWS, signs)
            store(weights, 2 * MOST_ROWS, signs * np.float32(bundle.size == MOST_INPUTS))
            count += 1
    return count


@noalloc_inlined
def _write_term(rows: Any, weights: Any, inputs: int, slot: int, target: int, size: int) -> None:
    """Give the first input a shared output. It has no weight beyond the step's `size`."""
    row, sign = row_and_sign(target)
    rows[np.uint64(inputs + slot)], weights[slot] = row, sign * (slot < size)
