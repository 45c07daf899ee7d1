"""The random draws of training: which words are kept, how far a window reaches, the negatives.

A `source` is any record with a `random` field, which holds the generator's state.
"""

from typing import Any

import numpy as np

from w2vlab.compiled.jit import bare_inlined, bare_kernel
from w2vlab.text import SENTENCE_END
from w2vlab.training.plan import put

# One slot of Walker's alias method: `own` with the given chance, otherwise `other`.
ALIAS_SLOT = np.dtype([("chance", np.uint32), ("own", np.int32), ("other", np.int32)], align=True)
CERTAIN = 2**31  # Chances are whole numbers out of this.
_MOST_REDRAWS = 64


def as_chances(probabilities: np.ndarray) -> np.ndarray:
    return np.round(probabilities * CERTAIN).astype(np.uint32)


def alias_table(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A table from which `draw` picks one of `values` by weight, in constant time."""
    table = np.empty(len(values), ALIAS_SLOT)
    table["own"], table["other"], table["chance"] = values, values, CERTAIN
    shares = weights * (len(weights) / weights.sum())
    _fill_slots(table, shares, np.flatnonzero(shares < 1), np.flatnonzero(shares >= 1))
    return table


@bare_kernel
def _fill_slots(table: Any, shares: np.ndarray, short: np.ndarray, tall: np.ndarray) -> None:
    """Top each short slot up from a tall one, which may then be short itself."""
    waiting = len(short)
    for donor in tall:
        while waiting and shares[donor] >= 1:
            waiting -= 1
            slot = short[waiting]
            table[slot].chance = shares[slot] * CERTAIN
            table[slot].other = table[donor].own
            shares[donor] -= 1 - shares[slot]
        if shares[donor] < 1:
            short[waiting] = donor
            waiting += 1


@bare_inlined
def _random_bits(source: Any) -> np.uint64:
    """SplitMix64."""
    bits = source.random + np.uint64(0x9E3779B97F4A7C15)
    source.random = bits
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@bare_inlined
def happens(source: Any, chance: int) -> Any:
    return _random_bits(source) >> np.uint64(33) < chance


@bare_inlined
def draw(source: Any, table: Any, start: int, stop: int) -> int:
    """One value from the alias table that fills `table[start:stop]`."""
    bits = _random_bits(source)
    offset = (bits >> np.uint64(32)) * np.uint64(stop - start) >> np.uint64(32)
    slot = table[np.uint64(start) + offset]
    own, other = slot.own, slot.other
    return own if bits & np.uint64(CERTAIN - 1) < slot.chance else other


@bare_inlined
def draw_negative(source: Any, table: Any, start: int, stop: int, positive: int) -> int:
    """A draw other than `positive`, or -1 where the table holds next to nothing else."""
    for _ in range(_MOST_REDRAWS):
        negative = draw(source, table, start, stop)
        if negative != positive:
            return negative
    return -1


@bare_inlined
def draw_context(
    source: Any,
    reaches: Any,
    tokens: np.ndarray,
    center: int,
    row: int,
    terms: Any,
    count: np.uint64,
) -> np.uint64:
    """Add a term from `row` to each word of a window, which ends where the sentence does."""
    left, right = np.uint64(center - 1), np.uint64(center + 1)
    for _ in range(draw(source, reaches, 0, len(reaches))):
        before, after = tokens[left], tokens[right]
        has_before, has_after = np.uint64(before != SENTENCE_END), np.uint64(after != SENTENCE_END)
        put(terms, count, row, before, 1.0)
        put(terms, count + has_before, row, after, 1.0)
        left, right, count = left - has_before, right + has_after, count + has_before + has_after
    return count
