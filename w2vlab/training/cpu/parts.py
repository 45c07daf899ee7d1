"""Subwords: a word's row is the mean of its parts, which are its own row and its n-grams' rows.

A round begins by composing the words that it has read, and trains their rows as usual. Then each
part moves as far as its words did, as in fastText.
"""

from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled.jit import noalloc, noalloc_inlined, noalloc_kernel
from w2vlab.compiled.rows import add_scaled, add_up, fill_up, subtract_from
from w2vlab.compiled.simd import LANES, prefetch
from w2vlab.training.cpu.network import Network
from w2vlab.training.cpu.pairs import separate
from w2vlab.training.cpu.partitions import Layout
from w2vlab.training.cpu.reading import Text
from w2vlab.training.task import WordParts

_PARTS_AHEAD = 12


class Parts(NamedTuple):
    starts: np.ndarray  # The word in row r has `rows[starts[r]:starts[r + 1]]`,
    rows: np.ndarray  # which count from the first part.
    bounds: np.ndarray  # The first part of each partition.
    first_copy: int  # Each thread's words have a copy, to tell afterwards how far they went.
    is_listed: np.ndarray  # For each word.
    words: np.ndarray  # Those of this round, from the first row of their thread.
    listed: np.ndarray  # [thread]: where its words begin and end.
    chosen: np.ndarray  # [thread]: room for two words' parts.


def new_parts(
    of_words: WordParts, inputs: Layout, parts: Layout, first_copy: int, threads: int
) -> Parts:
    sizes = np.diff(of_words.starts)
    by_row = np.argsort(np.repeat(inputs.rows, sizes), kind="stable")
    return Parts(
        starts=np.concatenate([[0], sizes[inputs.words].cumsum()]),
        rows=parts.rows[of_words.parts[by_row]],
        bounds=parts.starts,
        first_copy=first_copy,
        is_listed=np.zeros(len(sizes), np.uint8),
        words=np.zeros(len(sizes), np.int32),
        listed=separate(threads, 2, np.int64),
        chosen=separate(threads, 2 * (int(sizes.max()) + _PARTS_AHEAD), np.int64),
    )


@noalloc
def compose_words(
    parts: Parts, text: Text, states: Any, network: Network, thread: int, start: int, stop: int
) -> None:
    """Compose those words of the round that have rows from `start` to `stop`."""
    end = start
    for shard in range(len(states)):
        for word in text.tokens[shard * len(text.tokens) // len(states) : states[shard].end]:
            if start <= word < stop and not parts.is_listed[word]:
                parts.is_listed[word], parts.words[end], end = 1, word, end + 1
    parts.listed[thread, 0], parts.listed[thread, 1] = start, end
    for place in range(start, end):
        parts.is_listed[parts.words[place]] = 0
        upcoming = parts.words[min(place + 1, end - 1)]
        _compose(parts, parts.words[place], upcoming, parts.first_copy + place, network, thread)


@noalloc_kernel
def compose_all(parts: Parts, network: Network) -> None:
    for word in range(len(parts.words)):
        _compose(parts, word, min(word + 1, len(parts.words) - 1), parts.first_copy, network, 0)


@noalloc_inlined
def _compose(
    parts: Parts, word: int, upcoming: int, copy: int, network: Network, thread: int
) -> None:
    matrix, chosen, width = network.matrix, parts.chosen[thread], network.matrix.shape[1]
    for part in parts.rows[parts.starts[upcoming] : parts.starts[upcoming + 1]]:
        for column in range(0, width, LANES):
            prefetch(matrix, (network.first_part + part) * width + column, False)
    size, zeros, row = np.uint64(0), network.zeros * width, (network.first_input + word) * width
    for part in parts.rows[parts.starts[word] : parts.starts[word + 1]]:
        chosen[size], size = (network.first_part + part) * width, size + np.uint64(1)
    rows, later = chosen[: fill_up(chosen, size, zeros)], (network.first_input + upcoming) * width
    add_up(matrix, rows, np.float32(1 / size), zeros, row, copy * width, later)


@noalloc
def measure_words(parts: Parts, network: Network, thread: int) -> None:
    """Turn the copy of each word into that word's move."""
    width = network.matrix.shape[1]
    for place in range(parts.listed[thread, 0], parts.listed[thread, 1]):
        row = network.first_input + parts.words[place]
        subtract_from(network.matrix, row * width, (parts.first_copy + place) * width)


@noalloc
def move_parts(
    parts: Parts, network: Network, thread: int, threads: int, start: int, stop: int
) -> None:
    """Move the parts from `start` to `stop`, by the words of all threads."""
    matrix, chosen, width = network.matrix, parts.chosen[thread], network.matrix.shape[1]
    for other in range(threads):
        for place in range(parts.listed[other, 0], parts.listed[other, 1]):
            word, count = parts.words[place], np.uint64(0)
            for part in parts.rows[parts.starts[word] : parts.starts[word + 1]]:
                chosen[count] = network.first_part + part
                count += np.uint64(np.uint64(part - start) < np.uint64(stop - start))
            for row in chosen[:count]:
                move = (parts.first_copy + place) * width
                add_scaled(matrix, row * width, network.factors[row], move, row * width)
