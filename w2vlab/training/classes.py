"""Splitting rows into classes of equal work, so that threads can train side by side."""

import numpy as np

from w2vlab.compiled.jit import bare_kernel

# Light rows are dealt in blocks: a CPU reads on past a row's end, into another thread's row.
_LONGEST_BLOCK, _FEWEST_BLOCKS, _ROWS_PER_DOUBLING = 64, 512, 16


def deal(classes: int, loads: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A random class for each row. Each column of `loads` is spread evenly over the classes."""
    rows = np.arange(len(loads))
    longest = np.clip(len(rows) // _FEWEST_BLOCKS, 1, _LONGEST_BLOCK)
    sizes = 2 ** np.log2(np.minimum(1 + rows // _ROWS_PER_DOUBLING, longest)).astype(int)
    starts = np.flatnonzero(rows % sizes == 0)
    shares = np.ascontiguousarray(np.add.reduceat(loads, starts) / loads.sum(axis=0))
    dealt, totals = np.zeros(len(starts), np.uint8), np.zeros((classes, shares.shape[1]))
    _deal(shares, random.random((len(starts), classes)), totals, dealt)
    return np.repeat(dealt, np.diff(starts, append=len(rows)))


@bare_kernel
def _deal(shares: np.ndarray, luck: np.ndarray, totals: np.ndarray, dealt: np.ndarray) -> None:
    """Heavy blocks come first. Each joins the emptiest class, give or take twice its own weight."""
    for index in range(len(shares)):
        lowest = np.inf
        for candidate in range(len(totals)):
            cost = 0.0
            for kind in range(shares.shape[1]):
                share = shares[index, kind]
                cost += share * (totals[candidate, kind] + 2 * share * luck[index, candidate])
            if cost < lowest:
                lowest, dealt[index] = cost, candidate
        for kind in range(shares.shape[1]):
            totals[dealt[index], kind] += shares[index, kind]
