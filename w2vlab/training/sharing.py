"""Shared negatives: one draw serves three inputs, each with up to three of its pairs."""

from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled import simd
from w2vlab.compiled.jit import noalloc, noalloc_inlined
from w2vlab.compiled.rows import MOST_INPUTS, MOST_OWN, MOST_ROWS
from w2vlab.compiled.simd import splat, where_first
from w2vlab.training.links import ONE, cut_into_runs, put
from w2vlab.training.plan import TERMS_IN_A_STEP, Plan, add_step, even, plan_links
from w2vlab.training.sampling import draw_many, draw_negative

_FEW, _BESIDE_OWN = 2, MOST_ROWS - MOST_OWN  # The negatives in a step that also has positives.


class Noise(NamedTuple):
    """Negatives come from the alias table `table[start:stop]`."""

    table: np.ndarray
    start: int
    stop: int


@noalloc
def plan_shared(pairs: Any, noise: Noise, negative: int, most: int, source: Any, plan: Plan) -> int:
    """Plan pairs with `negative` negatives each, and return the number of steps.

    Up to `most` pairs of one input meet the negatives together, with their number as the weight.
    An input learns much less from a draw that it meets again, so the three come from far apart.
    """
    runs = cut_into_runs(pairs, False, most, plan.runs)
    apart, count, stand_ins = (runs + MOST_INPUTS - 1) // MOST_INPUTS, 0, np.uint64(0)
    draw_many(source, noise.table, noise.start, noise.stop, plan.draws[: apart * negative])
    for block in range(apart):
        members = (
            _run(plan, block, runs),
            _run(plan, block + apart, runs),
            _run(plan, block + 2 * apart, runs),
        )
        draws, first_step = plan.draws[block * negative : (block + 1) * negative], count
        if negative <= _FEW:
            _add_block(plan, count, pairs, members, draws, _FEW, MOST_OWN)
        elif most == 1:
            _add_block(plan, count, pairs, members, draws, _BESIDE_OWN, 1)
        else:
            _add_block(plan, count, pairs, members, draws, _BESIDE_OWN, MOST_OWN)
        count += 1
        for first in range(_BESIDE_OWN, negative, MOST_ROWS):
            shared = even(min(negative - first, MOST_ROWS))
            _add_block(plan, count, pairs, members, draws[first:], shared, 0)
            count += 1
        if _any_clash(plan, first_step, draws):
            stand_ins = _replace_clashes(
                plan, first_step, pairs, members, draws, noise, source, stand_ins
            )
    return plan_links(plan.spare_links[:stand_ins], plan, count)


@noalloc_inlined
def _run(plan: Plan, number: int, runs: int) -> tuple[Any, Any]:
    """Where a run's pairs start, and how many they are. Past the last run, none."""
    place = np.uint64(min(number, runs - 1))
    first = np.int64(plan.runs[place])
    return first, (np.int64(plan.runs[place + ONE]) - first) * (number < runs)


@noalloc_inlined
def _add_block(
    plan: Plan, number: int, pairs: Any, members: Any, draws: np.ndarray, shared: int, own: int
) -> None:
    rows, weights = add_step(plan, number, MOST_INPUTS, shared, own)
    drawn, zero = min(len(draws), shared), splat(0.0)
    for slot in range(MOST_ROWS):  # What follows covers any that are too many.
        rows[np.uint64(MOST_INPUTS + slot)] = draws[np.uint64(min(slot, drawn - 1))]
    for member in range(MOST_INPUTS):
        first, size = members[member]
        rows[member] = pairs[np.uint64(first)].input
        for slot in range(MOST_OWN):
            pair = pairs[np.uint64(first + (slot if slot < size else 0))]
            rows[np.uint64(MOST_INPUTS + shared + member * own + slot)] = pair.target
        pulled = where_first(shared, zero, where_first(shared + min(size, own), splat(1.0), zero))
        simd.store(weights, member * MOST_ROWS, where_first(drawn, splat(-size), pulled))


@noalloc_inlined
def _any_clash(plan: Plan, number: int, draws: np.ndarray) -> bool:
    """Whether one of the draws is among the positives of a step."""
    step = plan.steps[np.uint64(number)]
    start, count = step.start + MOST_INPUTS + step.shared, MOST_INPUTS * step.own
    found = 0
    for row in draws:
        found |= simd.places_of(plan.rows, start, row)
    return found & ((1 << count) - 1) != 0


@noalloc
def _replace_clashes(
    plan: Plan,
    first_step: int,
    pairs: Any,
    members: Any,
    draws: np.ndarray,
    noise: Noise,
    source: Any,
    count: np.uint64,
) -> np.uint64:
    """A pair whose own word was drawn gets another negative, which goes into `spare_links`."""
    for number in range(len(draws)):
        place = number if number < _BESIDE_OWN else number + MOST_OWN
        step, slot = first_step + place // MOST_ROWS, place % MOST_ROWS
        for member in range(MOST_INPUTS):
            first, size = members[member]
            for pair in pairs[first : first + size]:
                if pair.target == draws[number]:
                    plan.weights[step * TERMS_IN_A_STEP + member * MOST_ROWS + slot] += 1
                    other = draw_negative(source, noise.table, noise.start, noise.stop, pair.target)
                    if other >= 0:
                        count = put(plan.spare_links, count, pair.input, ~other)
    return count
