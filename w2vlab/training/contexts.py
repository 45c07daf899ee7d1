"""CBOW's input: the mean of a window's rows, and how its move goes back to those rows.

Each centre of a batch has two spare rows: its mean, which steps move like any input, and a copy
that tells afterwards how far it went. A lane's rows lie together.
"""

from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled.jit import noalloc_inlined, noalloc_kernel
from w2vlab.compiled.rows import ROWS_IN_A_SUM, add_up
from w2vlab.compiled.simd import LANES, load, store
from w2vlab.training.links import by_lane
from w2vlab.training.passages import Text
from w2vlab.training.steps import Network

_WORDS_AHEAD = 6  # How far beyond the widest window a row is prefetched.
# Positions in the passage. `left` and `right` are the window's first and last.
_WINDOW = np.dtype([("left", np.int32), ("center", np.int32), ("right", np.int32)], align=True)


class Contexts(NamedTuple):
    batch: int
    windows: np.ndarray  # [lane]
    summed: np.ndarray  # [lane]: room for the rows of one sum.


def new_contexts(lanes: int, batch: int, window: int) -> Contexts:
    return Contexts(batch, by_lane(lanes, batch, _WINDOW), by_lane(lanes, 2 * window + 1, np.int64))


def spare_rows(contexts: Contexts) -> int:
    return 2 * contexts.batch * len(contexts.windows)


@noalloc_inlined
def mean_row(contexts: Contexts, network: Network, lane: int, number: int) -> int:
    """The row for the mean of a lane's window. That of its copy is `batch` further on."""
    return network.first_spare + 1 + 2 * lane * contexts.batch + number


@noalloc_kernel
def average_contexts(
    contexts: Contexts, lane: int, count: int, text: Text, network: Network
) -> None:
    matrix, tokens, summed = network.matrix, text.tokens, contexts.summed[lane]
    width = matrix.shape[1]
    for number in range(count):
        window, size = contexts.windows[lane, number], np.uint64(0)
        for position in range(window.left, window.right + 1):
            summed[size] = (network.first_input + tokens[np.uint64(position)]) * width
            size += np.uint64(position != window.center)
        later = tokens[min(window.center + text.window + _WORDS_AHEAD, len(tokens) - 1)]
        upcoming = (network.first_input + max(later, 0)) * width
        mean, share = mean_row(contexts, network, lane, number) * width, np.float32(1 / size)
        rows, zeros = summed[: _filled_up(summed, size, network)], network.first_spare * width
        add_up(matrix, rows, share, zeros, mean, mean + contexts.batch * width, upcoming)


@noalloc_kernel
def measure_moves(contexts: Contexts, lane: int, count: int, network: Network) -> None:
    """Turn the copy of each mean into that mean's move."""
    matrix, width = network.matrix, network.matrix.shape[1]
    first, apart = mean_row(contexts, network, lane, 0) * width, contexts.batch * width
    for place in range(first, first + count * width, LANES):
        store(matrix, place + apart, load(matrix, place) - load(matrix, place + apart))


@noalloc_kernel
def move_contexts(
    contexts: Contexts, lane: int, count: int, text: Text, network: Network, start: int, stop: int
) -> None:
    """Move the context words with rows from `start` to `stop`.

    Each goes as far as each of its means did, as in word2vec.c: not by its 1/n share.
    """
    matrix, windows, summed = network.matrix, contexts.windows[lane, :count], contexts.summed[lane]
    width, first_move = matrix.shape[1], mean_row(contexts, network, lane, contexts.batch)
    if not count:
        return
    first = last = 0  # The windows whose centres are near enough to reach a position.
    end = min(windows[count - 1].center + text.window + 1, len(text.tokens))
    for position in range(max(windows[0].center - text.window, 0), end):
        first += first < count and windows[np.uint64(first)].center < position - text.window
        while last < count and windows[np.uint64(last)].center <= position + text.window:
            last += 1
        word, size = text.tokens[np.uint64(position)], np.uint64(0)
        if not start <= word < stop:
            continue
        for number in range(first, last):
            window, summed[size] = windows[np.uint64(number)], (first_move + number) * width
            inside = (window.left <= position) & (position <= window.right)
            size += np.uint64(inside & (position != window.center))
        row = (network.first_input + word) * width
        add_up(matrix, summed[: _filled_up(summed, size, network)], 1.0, row, row, row, row)


@noalloc_inlined
def _filled_up(rows: np.ndarray, size: np.uint64, network: Network) -> Any:
    """Add the row of zeros until `add_up` can take the rows. Returns their new number."""
    for extra in range(ROWS_IN_A_SUM):
        rows[size + np.uint64(extra)] = network.first_spare * network.matrix.shape[1]
    return (np.int64(size) + ROWS_IN_A_SUM - 1) // ROWS_IN_A_SUM * ROWS_IN_A_SUM
