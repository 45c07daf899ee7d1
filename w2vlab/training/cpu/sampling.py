"""The random draws of training: which words are kept, how wide a window is, the negatives.

A `source` is any record with a `random` field, which holds the generator's state.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from w2vlab.compiled.jit import noalloc, noalloc_inlined, noalloc_kernel
from w2vlab.compiled.simd import choose, folded_product
from w2vlab.text import SENTENCE_END

# One slot of Walker's alias method: its own place with the given chance, otherwise `other`.
ALIAS_SLOT = np.dtype([("chance", np.uint32), ("other", np.int32)], align=True)
CERTAIN = 2**31  # Chances are whole numbers out of this.
_MOST_REDRAWS = 64


def as_chances(probabilities: np.ndarray) -> np.ndarray:
    return np.round(probabilities * CERTAIN).astype(np.uint32)


def alias_table(weights: np.ndarray, starts: np.ndarray | None = None) -> np.ndarray:
    """A table from which `draw` picks a place by weight, in constant time.

    With `starts`, it is a table of its own from each start to the next.
    """
    table = np.empty(len(weights), ALIAS_SLOT)
    table["other"], table["chance"] = np.arange(len(weights)), CERTAIN
    for start, stop in pairwise([0, len(weights)] if starts is None else starts):
        if weights[start:stop].any():  # Whole numbers, so that every CPU makes the same table.
            shares = np.rint(weights[start:stop] / weights[start:stop].mean() * CERTAIN).astype(int)
            short, tall = np.flatnonzero(shares < CERTAIN), np.flatnonzero(shares >= CERTAIN)
            _fill_slots(table[start:stop], int(start), shares, short, tall)
    return table


@noalloc_kernel
def _fill_slots(
    table: Any, start: int, shares: np.ndarray, short: np.ndarray, tall: np.ndarray
) -> None:
    """Top each short slot up from a tall one, which may then be short itself."""
    waiting = len(short)
    for donor in tall:
        while waiting and shares[donor] >= CERTAIN:
            waiting -= 1
            slot = short[waiting]
            table[slot].chance, table[slot].other = shares[slot], start + donor
            shares[donor] -= CERTAIN - shares[slot]
        if shares[donor] < CERTAIN:
            short[waiting] = donor
            waiting += 1


@noalloc_inlined
def _random_bits(source: Any) -> np.uint64:
    """Wang Yi's wyrand, which needs one multiplication."""
    state = source.random + np.uint64(0xA0761D6478BD642F)
    source.random = state
    return folded_product(state, state ^ np.uint64(0xE7037ED1A0B428DB))


@noalloc_inlined
def happens(source: Any, chance: int) -> Any:
    return _random_bits(source) >> np.uint64(33) < chance


@noalloc_inlined
def draw_below(source: Any, limit: int) -> Any:
    return np.int64((_random_bits(source) >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32))


@noalloc_inlined
def draw(source: Any, table: Any, start: int, stop: int) -> int:
    """One place from the alias table that fills `table[start:stop]`."""
    bits = _random_bits(source)
    own = np.uint64(start) + ((bits >> np.uint64(32)) * np.uint64(stop - start) >> np.uint64(32))
    return choose(bits & np.uint64(CERTAIN - 1) < table[own].chance, own, table[own].other)


@noalloc
def draw_many(source: Any, table: Any, start: int, stop: int, into: np.ndarray) -> None:
    """The table is seldom in the cache, and a loop this short waits for many slots at once."""
    for place in range(len(into)):
        into[place] = draw(source, table, start, stop)


@noalloc_inlined
def draw_negative(source: Any, table: Any, start: int, stop: int, positive: int) -> int:
    """A draw other than `positive`, or -1 where the table holds next to nothing else."""
    for _ in range(_MOST_REDRAWS):
        negative = draw(source, table, start, stop)
        if negative != positive:
            return negative
    return -1


@noalloc_inlined
def draw_window(source: Any, radii: Any, tokens: np.ndarray, center: int) -> tuple[Any, Any]:
    """The first and last position of a window, which ends where the sentence does."""
    left = right = np.int64(center)
    radius = draw(source, radii, 0, len(radii))
    for gap in range(len(radii)):  # Stopping early would be a mispredicted branch.
        left -= (gap <= radius) & (tokens[np.uint64(left - 1)] != SENTENCE_END)
        right += (gap <= radius) & (tokens[np.uint64(right + 1)] != SENTENCE_END)
    return left, right
