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
from w2vlab.training.cpu.pairs import MARGIN, PAIR, put, separate
from w2vlab.training.cpu.partitions import Layout
from w2vlab.training.cpu.reading import Text
from w2vlab.training.task import WordParts

_PARTS_AHEAD, _WORDS_AT_ONCE = 6, 16


class Parts(NamedTuple):
    starts: np.ndarray  # The word in row r has `rows[starts[r]:starts[r + 1]]`,
    rows: np.ndarray  # which count from the first part, in rising order.
    bounds: np.ndarray  # The first part of each partition.
    partitions: np.ndarray  # Of each word.
    first_copy: int  # Each listed word has a copy, to tell afterwards how far it went.
    is_listed: np.ndarray  # For each word.
    words: np.ndarray  # Those of this round, from the first row of their partition.
    listed: np.ndarray  # [partition]: where its words begin and end.
    summed: np.ndarray  # [thread]: room for a word's parts,
    chosen: np.ndarray  # and for some words' parts, each paired with its move.


def new_parts(
    of_words: WordParts, inputs: Layout, parts: Layout, first_copy: int, threads: int
) -> Parts:
    sizes = np.diff(of_words.starts)
    rows = parts.rows[of_words.parts]
    return Parts(
        starts=np.concatenate([[0], sizes[inputs.words].cumsum()]),
        rows=np.sort(np.repeat(inputs.rows, sizes).astype(int) << 32 | rows).astype(np.int32),
        bounds=parts.starts,
        partitions=inputs.partitions,
        first_copy=first_copy,
        is_listed=np.zeros(len(sizes), np.uint8),
        words=np.zeros(len(sizes), np.int32),
        listed=np.repeat(inputs.starts[:-1, None], MARGIN, axis=1),
        summed=separate(threads, sizes.max(), np.int64),
        chosen=separate(threads, _WORDS_AT_ONCE * sizes.max(), PAIR),
    )


@noalloc
def compose_words(
    parts: Parts, text: Text, states: Any, network: Network, thread: int, first: int, last: int
) -> None:
    """Compose those words of the round that are in the partitions from `first` to `last`."""
    for partition in range(first, last):
        parts.listed[partition, 1] = parts.listed[partition, 0]
    for shard in range(len(states)):
        for word in text.tokens[shard * len(text.tokens) // len(states) : states[shard].end]:
            if word >= 0 and first <= parts.partitions[word] < last and not parts.is_listed[word]:
                ends = parts.listed[parts.partitions[word]]
                parts.is_listed[word], parts.words[ends[1]], ends[1] = 1, word, ends[1] + 1
    for partition in range(first, last):
        end = parts.listed[partition, 1]
        for place in range(parts.listed[partition, 0], end):
            word, upcoming = parts.words[place], parts.words[min(place + 1, end - 1)]
            parts.is_listed[word] = 0
            _compose(parts, word, upcoming, parts.first_copy + place, network, thread)


@noalloc_kernel
def compose_all(parts: Parts, network: Network) -> None:
    for word in range(len(parts.words)):
        _compose(parts, word, min(word + 1, len(parts.words) - 1), parts.first_copy, network, 0)


@noalloc_inlined
def _compose(
    parts: Parts, word: int, upcoming: int, copy: int, network: Network, thread: int
) -> None:
    matrix, summed, width = network.matrix, parts.summed[thread], network.matrix.shape[1]
    for part in parts.rows[parts.starts[upcoming] : parts.starts[upcoming + 1]]:
        for column in range(0, width, LANES):
            prefetch(matrix, (network.first_part + part) * width + column, False)
    size, zeros, row = np.uint64(0), network.zeros * width, (network.first_input + word) * width
    for part in parts.rows[parts.starts[word] : parts.starts[word + 1]]:
        summed[size], size = (network.first_part + part) * width, size + np.uint64(1)
    rows, later = summed[: fill_up(summed, size, zeros)], (network.first_input + upcoming) * width
    add_up(matrix, rows, np.float32(1 / size), zeros, row, copy * width, later)


@noalloc
def measure_words(parts: Parts, network: Network, partition: int) -> None:
    """Turn the copy of each word into that word's move."""
    width = network.matrix.shape[1]
    for place in range(parts.listed[partition, 0], parts.listed[partition, 1]):
        row = network.first_input + parts.words[place]
        subtract_from(network.matrix, row * width, (parts.first_copy + place) * width)


@noalloc
def move_parts(parts: Parts, network: Network, thread: int, start: int, stop: int) -> None:
    """Move the parts from `start` to `stop`, by the words of all partitions."""
    matrix, chosen, width = network.matrix, parts.chosen[thread], network.matrix.shape[1]
    for ends in parts.listed:
        for first in range(ends[0], ends[1], _WORDS_AT_ONCE):
            count = np.uint64(0)
            for place in range(first, min(first + _WORDS_AT_ONCE, ends[1])):
                word, previous = parts.words[place], -1
                for part in parts.rows[parts.starts[word] : parts.starts[word + 1]]:
                    put(chosen, count, network.first_part + part, parts.first_copy + place)
                    # A part that a word has twice also counts twice in its mean, so it moves once.
                    is_mine = np.uint64(part - start) < np.uint64(stop - start)
                    count, previous = count + np.uint64(is_mine & (part != previous)), part
            for number in range(np.int64(count)):
                row, move = chosen[number].input, chosen[number].target
                upcoming = chosen[min(number + _PARTS_AHEAD, np.int64(count) - 1)].input
                add_scaled(
                    matrix, row * width, network.factors[row], move * width, upcoming * width
                )
