"""Rows split into partitions of equal work, and the order in which partitions meet.

Each partition lies in one stretch of memory. A CPU reads on past the end of a row, and would take
a neighbour of another partition away from the core that is working on it.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from w2vlab.compiled.jit import noalloc_kernel

_WHOLE = 2**30  # Loads are whole numbers, so that every CPU breaks their ties alike.


class Layout(NamedTuple):
    """Where each word, tree node or n-gram has its row while training."""

    rows: np.ndarray  # Of each word.
    words: np.ndarray  # Of each row.
    partitions: np.ndarray  # Of each row.
    starts: np.ndarray  # The first row of each partition, and then the end of the last.


def lay_out(partitions: int, *loads: np.ndarray, leaders: np.ndarray | None = None) -> Layout:
    """Spread each of the `loads` evenly over the partitions. Within one, words keep their order.

    With `leaders`, each word goes wherever its leader does.
    """
    shares = np.column_stack([np.rint(load / load.sum() * _WHOLE) for load in loads]).astype(int)
    heaviest_first = np.argsort(-shares.sum(axis=1), kind="stable")
    chosen = np.zeros(len(shares), np.uint8)
    _assign(shares, heaviest_first, np.zeros((partitions, len(loads)), int), chosen)
    chosen = chosen if leaders is None else chosen[leaders]
    words = np.argsort(chosen, kind="stable").astype(np.int32)
    rows = np.empty_like(words)
    rows[words] = np.arange(len(words))
    starts = np.searchsorted(chosen[words], np.arange(partitions + 1))
    return Layout(rows, words, chosen[words], starts)


@noalloc_kernel
def _assign(shares: np.ndarray, order: np.ndarray, totals: np.ndarray, chosen: np.ndarray) -> None:
    """Each word joins the partition that has least of what it brings."""
    for word in order:
        lowest = 2**62
        for candidate in range(len(totals)):
            cost = 0
            for load in range(shares.shape[1]):
                cost += shares[word, load] * totals[candidate, load]
            if cost < lowest:
                lowest, chosen[word] = cost, candidate
        for load in range(shares.shape[1]):
            totals[chosen[word], load] += shares[word, load]


@cache
def cell_order(partitions: int, threads: int) -> np.ndarray:
    """Each cell as (turn, inputs, outputs), in an order in which threads can take their own.

    The number of partitions is a power of two. Each meets the others in one fixed order, and its
    own number last, so the result never depends on the threads.
    """
    turns, outputs = np.divmod(np.arange(partitions**2), partitions)
    cells = np.column_stack([turns, outputs ^ (partitions - 1 - turns), outputs])
    if partitions % threads:
        return cells
    # Squares of cells go together: their rows stay in the cache, and threads seldom wait.
    digits = [numbers >> bit & 1 for bit in range(6) for numbers in (outputs, turns)]
    return cells[np.lexsort(digits)]
