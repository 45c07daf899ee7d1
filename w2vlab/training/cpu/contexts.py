"""CBOW's input: the mean of a window's rows, and how its move goes back to those rows.

Each centre of a round has two spare rows: its mean, which steps move like any input, and a copy
that tells afterwards how far it went. A shard's rows lie together.
"""

from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled.jit import noalloc, noalloc_inlined
from w2vlab.compiled.rows import add_up, fill_up, subtract_from
from w2vlab.training.cpu.network import Network
from w2vlab.training.cpu.pairs import put, separate
from w2vlab.training.cpu.reading import Text
from w2vlab.training.cpu.sampling import draw_window
from w2vlab.training.task import Task

_LONGEST_MOVE = 8  # η times the windows that move one word in a shard. Beyond it, words overshoot.
_WORDS_AHEAD = 6  # How far beyond the widest window a row is prefetched.
# Positions among the tokens. `left` and `right` are the window's first and last.
_WINDOW = np.dtype([("left", np.int32), ("center", np.int32), ("right", np.int32)], align=True)


class Contexts(NamedTuple):
    first_mean: int
    most: int  # Centres in a shard.
    windows: np.ndarray  # [shard]
    summed: np.ndarray  # [thread]: room for the rows of one sum.
    repeats: np.ndarray  # [thread]: how often a shard has each word.
    shares: np.ndarray  # For each token, the share of its move that it makes.
    most_repeats: float  # Times η.


def new_contexts(task: Task, text: Text, first_mean: int, most: int, threads: int) -> Contexts:
    return Contexts(
        first_mean=first_mean,
        most=most,
        windows=separate(len(text.centers), most, _WINDOW),
        summed=separate(threads, 2 * text.window + 1, np.int64),
        repeats=separate(threads, len(task.as_input), np.int32),
        shares=np.zeros(len(text.tokens), np.float32),
        most_repeats=_LONGEST_MOVE / task.context,
    )


@noalloc_inlined
def _mean_row(contexts: Contexts, shard: int, number: int) -> int:
    """The row for the mean of a shard's window. That of its copy is `most` further on."""
    return contexts.first_mean + 2 * shard * contexts.most + number


@noalloc
def pair_contexts(contexts: Contexts, shard: int, state: Any, text: Text, pairs: Any) -> Any:
    """Give each of a shard's centres a window, whose mean should predict it. Counts them."""
    count = np.uint64(0)
    for center in text.centers[shard, : state.centers]:
        left, right = draw_window(state, text.radii, text.tokens, center.input)
        if left < right:
            window = contexts.windows[shard, count]
            window.left, window.center, window.right = left, center.input, right
            count = put(pairs, count, _mean_row(contexts, shard, np.int64(count)), center.target)
    return np.int64(count)


@noalloc
def average_contexts(
    contexts: Contexts, shard: int, count: int, text: Text, network: Network, thread: int
) -> None:
    matrix, tokens, summed = network.matrix, text.tokens, contexts.summed[thread]
    width, zeros = matrix.shape[1], network.zeros * matrix.shape[1]
    for number in range(count):
        window, size = contexts.windows[shard, number], np.uint64(0)
        for position in range(window.left, window.right + 1):
            summed[size] = (network.first_input + tokens[np.uint64(position)]) * width
            size += np.uint64(position != window.center)
        later = tokens[min(window.center + text.window + _WORDS_AHEAD, len(tokens) - 1)]
        upcoming = (network.first_input + max(later, 0)) * width
        mean, share = _mean_row(contexts, shard, number) * width, np.float32(1 / size)
        rows = summed[: fill_up(summed, size, zeros)]
        add_up(matrix, rows, share, zeros, mean, mean + contexts.most * width, upcoming)


@noalloc
def measure_contexts(contexts: Contexts, shard: int, count: int, network: Network) -> None:
    """Turn the copy of each mean into that mean's move."""
    width = network.matrix.shape[1]
    for number in range(count):
        mean = _mean_row(contexts, shard, number) * width
        subtract_from(network.matrix, mean, mean + contexts.most * width)


@noalloc
def damp_bursts(
    contexts: Contexts, shard: int, end: int, text: Text, alpha: float, thread: int
) -> None:
    """Rounds are short enough for ordinary text. A word in a long run of itself moves less."""
    repeats, start = contexts.repeats[thread], shard * len(text.tokens) // len(text.centers)
    for word in text.tokens[start:end]:
        repeats[word] += 1
    for position in range(start, end):
        load = np.float32(alpha) * np.float32(repeats[text.tokens[position]])
        most = np.float32(contexts.most_repeats)
        contexts.shares[position] = most / load if load > most else 1
    for word in text.tokens[start:end]:
        repeats[word] = 0


@noalloc
def move_contexts(
    contexts: Contexts, shard: int, count: int, text: Text, network: Network, thread: int,
    start: int, stop: int,
) -> None:  # fmt: skip
    """Move the context words with rows from `start` to `stop`.

    Each goes as far as each of its means did, as in word2vec.c: not by its 1/n share.
    """
    matrix, windows = network.matrix, contexts.windows[shard, :count]
    width, first_move = matrix.shape[1], _mean_row(contexts, shard, contexts.most)
    if not count:
        return
    summed, first, last = contexts.summed[thread], 0, 0  # The windows near enough to a position.
    # Earlier and later positions may belong to the next shard, but no window holds them.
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
        rows = summed[: fill_up(summed, size, network.zeros * width)]
        add_up(matrix, rows, contexts.shares[position], row, row, row, row)
