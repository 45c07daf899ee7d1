"""Rows split into classes of equal work, so that threads can train side by side.

Each class lies in one stretch of memory. A CPU reads on past the end of a row, and would take a
neighbour of another class away from the core that is working on it.
"""

from typing import NamedTuple

import numpy as np

from w2vlab.compiled.jit import noalloc_kernel


class Layout(NamedTuple):
    """Where each word, or each node of the Huffman tree, has its row while training."""

    rows: np.ndarray  # Of each word.
    words: np.ndarray  # Of each row.
    classes: np.ndarray  # Of each row.
    starts: np.ndarray  # The first row of each class, and then the end of the last.


def lay_out(classes: int, *loads: np.ndarray, leaders: np.ndarray | None = None) -> Layout:
    """Spread each of the `loads` evenly over the classes. Within one, words keep their order.

    With `leaders`, each word goes wherever its leader does.
    """
    shares = np.column_stack([load / load.sum() for load in loads])
    dealt = np.zeros(len(shares), np.uint8)
    _deal(shares, np.zeros((classes, len(loads))), dealt)
    dealt = dealt if leaders is None else dealt[leaders]
    words = np.argsort(dealt, kind="stable").astype(np.int32)
    rows = np.empty_like(words)
    rows[words] = np.arange(len(words))
    return Layout(rows, words, dealt[words], np.searchsorted(dealt[words], np.arange(classes + 1)))


@noalloc_kernel
def _deal(shares: np.ndarray, totals: np.ndarray, dealt: np.ndarray) -> None:
    """Frequent words come first. Each joins the class that has least of what it brings."""
    for word in range(len(shares)):
        lowest = np.inf
        for candidate in range(len(totals)):
            cost = 0.0
            for load in range(shares.shape[1]):
                cost += shares[word, load] * totals[candidate, load]
            if cost < lowest:
                lowest, dealt[word] = cost, candidate
        for load in range(shares.shape[1]):
            totals[dealt[word], load] += shares[word, load]
