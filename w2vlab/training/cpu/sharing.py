"""Shared negatives: one draw serves three bundles, in the step that also has their targets."""

from typing import Any

import numpy as np

from w2vlab.compiled import simd
from w2vlab.compiled.jit import noalloc, noalloc_inlined
from w2vlab.compiled.rows import MOST_INPUTS, MOST_OWN, MOST_ROWS
from w2vlab.compiled.simd import splat, where_first
from w2vlab.training.cpu.plan import TERMS_IN_A_STEP, Plan, add_step, even
from w2vlab.training.cpu.sampling import draw_many, draw_negative

_FEW, _BESIDE_OWN = 2, MOST_ROWS - MOST_OWN  # The negatives in a step that also has targets.
_TARGETS, _NEGATIVES = 1, 2  # What a bundle has: one of them, or their sum.
_SORTED_AT_ONCE = 192  # With more, a row would be pulled for long before it is pushed.


def plan_shared(bundles: Any, noise: Any, partition: int, source: Any, plan: Plan) -> int:
    """Plan steps of three bundles that are alike in what they have. Returns their number."""
    count = 0
    for first in range(0, len(bundles), _SORTED_AT_ONCE):
        some = bundles[first : first + _SORTED_AT_ONCE]
        for kind in range(_TARGETS, _TARGETS + _NEGATIVES + 1):
            found = np.uint64(0)
            for place in range(len(some)):
                plan.places[found] = place
                has = _TARGETS * (some[place].size > 0) + _NEGATIVES * (some[place].weight > 0)
                found += np.uint64(has == kind)
            count = _plan_alike(some, np.int64(found), kind, noise, partition, source, plan, count)
    return count


@noalloc_inlined
def _plan_alike(
    bundles: Any, found: int, kind: int, noise: Any, partition: int, source: Any, plan: Plan,
    count: int,
) -> int:  # fmt: skip
    """An input learns much less from a draw that it meets again, so the three lie far apart."""
    start, stop = noise.starts[partition], noise.starts[partition + 1]
    negative = noise.negative if kind & _NEGATIVES else 0
    apart = (found + MOST_INPUTS - 1) // MOST_INPUTS
    draw_many(source, noise.table, start, stop, plan.draws[: apart * negative])
    for block in range(apart):
        members = (
            _member(bundles, plan, block, found),
            _member(bundles, plan, block + apart, found),
            _member(bundles, plan, block + 2 * apart, found),
        )
        draws, first_step = plan.draws[block * negative : (block + 1) * negative], count
        beside_targets = 0
        if kind & _TARGETS:
            own = 1 if max(members[0][1], members[1][1], members[2][1]) == 1 else MOST_OWN
            beside_targets = _BESIDE_OWN if negative > _FEW or own == 1 else _FEW
            beside_targets *= negative > 0
            _add_block(plan, count, bundles, members, draws, beside_targets, own)
            count += 1
        for first in range(beside_targets, negative, MOST_ROWS):
            shared = even(min(negative - first, MOST_ROWS))
            _add_block(plan, count, bundles, members, draws[first:], shared, 0)
            count += 1
        for member in range(MOST_INPUTS):
            bundle, weight = bundles[members[member][0]], members[member][2]
            for number in range(negative if _is_among(draws, bundle.excluded) else 0):
                if draws[number] == bundle.excluded and weight:
                    slot = number + (MOST_ROWS - beside_targets) * (0 < beside_targets <= number)
                    step = first_step + slot // MOST_ROWS
                    plan.weights[step * TERMS_IN_A_STEP + member * MOST_ROWS + slot % MOST_ROWS] = 0
                    other = draw_negative(source, noise.table, start, stop, bundle.excluded)
                    count = _add_stand_in(plan, count, bundle.row, other, weight)
    return count


@noalloc_inlined
def _member(bundles: Any, plan: Plan, number: int, found: int) -> tuple[Any, Any, Any]:
    """A bundle's place, size and weight. Past the last one, its place with nothing."""
    place, counts = plan.places[np.uint64(min(number, found - 1))], number < found
    return place, bundles[place].size * counts, bundles[place].weight * np.float32(counts)


@noalloc_inlined
def _add_block(
    plan: Plan, number: int, bundles: Any, members: Any, draws: np.ndarray, shared: int, own: int
) -> None:
    rows, weights = add_step(plan, number, MOST_INPUTS, shared, own)
    drawn, zero = min(len(draws), shared), splat(0.0)
    for slot in range(MOST_ROWS if drawn else 0):  # What follows covers any that are too many.
        rows[np.uint64(MOST_INPUTS + slot)] = draws[np.uint64(min(slot, drawn - 1))]
    for member in range(MOST_INPUTS):
        place, size, weight = members[member]
        bundle = bundles[place]
        rows[member] = bundle.row
        for slot in range(MOST_OWN):
            target = bundle.partners[np.uint64(slot if slot < size else 0)]
            rows[np.uint64(MOST_INPUTS + shared + member * own + slot)] = target
        pulled = where_first(shared, zero, where_first(shared + min(size, own), splat(1.0), zero))
        simd.store(weights, member * MOST_ROWS, where_first(drawn, splat(-weight), pulled))


@noalloc_inlined
def _is_among(draws: np.ndarray, row: int) -> bool:
    """Rarely also true of a row that lies just beyond them."""
    found = 0
    for first in range(0, len(draws), simd.LANES):
        found |= simd.places_of(draws, first, row)
    return found != 0


@noalloc
def _add_stand_in(plan: Plan, count: int, row: int, negative: int, weight: float) -> int:
    """A bundle whose own word was drawn gets another negative, if there is one."""
    if negative < 0:
        return count
    rows, weights = add_step(plan, count, 1, _FEW, 0)
    rows[0], rows[1], rows[2] = row, negative, negative
    simd.store(weights, 0, where_first(1, splat(-weight), splat(0.0)))
    return count + 1
