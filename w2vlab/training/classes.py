"""Splitting rows into classes of equal work, so that threads can train side by side."""

import numpy as np

from w2vlab.compiled.jit import bare_kernel


def deal(classes: int, loads: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A random class for each row. Each column of `loads` is spread evenly over the classes."""
    dealt = np.zeros(len(loads), np.uint8)
    if classes > 1:
        shares = np.ascontiguousarray(loads / loads.sum(axis=0))
        totals = np.zeros((classes, shares.shape[1]))
        _deal(shares, random.random((len(loads), classes), np.float32), totals, dealt)
    return dealt


@bare_kernel
def _deal(shares: np.ndarray, luck: np.ndarray, totals: np.ndarray, dealt: np.ndarray) -> None:
    """Heavy rows come first. Each joins the emptiest class, give or take twice its own weight."""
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
