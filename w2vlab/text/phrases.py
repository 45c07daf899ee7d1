"""Joins collocations, such as new_york, in a file of word ids.

Two neighbours are a phrase when they occur together at least MIN_COUNT times and their
normalised pointwise mutual information, ln(p(ab) / (p(a) p(b))) / -ln p(ab), passes a threshold.
It is 0 for independent words and 1 for words that never part, whatever the size of the corpus.
"""

import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from w2vlab.compiled import inlined, kernel
from w2vlab.progress import OnProgress
from w2vlab.text.store import map_ids
from w2vlab.text.tokenizer import Joins

MIN_COUNT = 5
_CHUNK = 1 << 20
_MAX_PARTITIONS = 1024
_PAIR_COUNT = np.dtype([("pair", np.int64), ("count", np.int64)])


class PhraseTable(NamedTuple):
    """One pass's pairs of word ids, in order. Word w's begin at `first_pair[w]`."""

    first_pair: np.ndarray
    seconds: np.ndarray
    scores: np.ndarray
    joined: np.ndarray

    @classmethod
    def of(cls, joins: Joins, number: Callable[[str], int]) -> "PhraseTable":
        """`number` gives a word's id, and a new one to a new word."""
        found = sorted((number(a), number(b), score, f"{a}_{b}") for a, b, score in joins)
        firsts, seconds, scores, phrases = zip(*found, strict=True) if found else [()] * 4
        return cls(
            np.searchsorted(firsts, np.arange(max(firsts, default=0) + 2)),
            np.array(seconds, np.int64),
            np.array(scores, np.float64),
            np.array(list(map(number, phrases)), np.int32),
        )

    def join(self, ids: np.ndarray, counts: np.ndarray) -> int:
        """Join phrases in place, add each word to `counts`, and return the new length."""
        return _join(ids, *self, counts)


def join_phrases(
    path: Path,
    vocabulary: list[str],
    counts: np.ndarray,
    threshold: float,
    progress: OnProgress,
) -> tuple[list[str], np.ndarray, Joins]:
    """Make one pass, in place. Returns the grown vocabulary, its counts, and what was joined."""
    ids = map_ids(path, "r+")
    found_pairs, found_scores = [np.empty(0, np.int64)], [np.empty(0)]
    for pairs, together in _frequent_pairs(ids, counts >= MIN_COUNT, path.parent, progress):
        scores = normalised_pmi(together, counts[pairs >> 32], counts[pairs & 0xFFFFFFFF], counts)
        found_pairs.append(pairs[scores > threshold])
        found_scores.append(scores[scores > threshold])
    pairs, scores = np.concatenate(found_pairs), np.concatenate(found_scores)
    order = np.argsort(pairs)
    joins = [
        (vocabulary[pair >> 32], vocabulary[pair & 0xFFFFFFFF], score)
        for pair, score in zip(pairs[order].tolist(), scores[order].tolist(), strict=True)
    ]

    # The text may already hold "new_york", and two pairs may spell the same phrase.
    numbers = {word: number for number, word in enumerate(vocabulary)}
    table = PhraseTable.of(joins, lambda word: numbers.setdefault(word, len(numbers)))
    counts = np.zeros(len(numbers), np.int64)
    size = table.join(ids, counts) * ids.itemsize
    del ids  # Windows cannot shorten a mapped file
    os.truncate(path, size)
    return list(numbers), counts, joins


def normalised_pmi(
    together: np.ndarray, first: np.ndarray, second: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """ln(p(ab) / (p(a) p(b))) / -ln p(ab), from the counts of a pair, its words and all words."""
    total = float(counts.sum())
    return np.log(together * total / first / second) / np.log(total / together)


def _frequent_pairs(
    ids: np.ndarray, frequent: np.ndarray, folder: Path, progress: OnProgress
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Pairs (first << 32 | second) and their exact counts, a partition at a time.

    Distinct pairs grow almost as fast as tokens, so each chunk's counts are spread over files
    that are small enough to add up one by one.
    """
    partitions = min(len(ids) // (4 * _CHUNK) + 1, _MAX_PARTITIONS)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        files = [Path(scratch, str(partition)) for partition in range(partitions)]
        for start in range(0, len(ids), _CHUNK):
            neighbours = _neighbours(ids[start : start + _CHUNK + 1], frequent)
            pairs, together = np.unique(neighbours, return_counts=True)
            partition_of = ((pairs >> 32) + pairs) % partitions
            order = np.argsort(partition_of.astype(np.uint16), kind="stable")
            records = np.rec.fromarrays([pairs[order], together[order]], dtype=_PAIR_COUNT)
            ends = np.bincount(partition_of, minlength=partitions).cumsum()
            for file, part in zip(files, np.split(records, ends[:-1]), strict=True):
                with file.open("ab") as opened:
                    opened.write(part.tobytes())
            progress(0.6 * start / len(ids))
        for done, file in enumerate(files):
            stored = np.fromfile(file, _PAIR_COUNT)
            pairs, together = _add_up(stored[np.argsort(stored["pair"], kind="stable")])
            yield pairs[together >= MIN_COUNT], together[together >= MIN_COUNT]
            progress(0.6 + 0.3 * done / partitions)


def _add_up(records: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each distinct pair of sorted records, and the sum of its counts."""
    firsts = np.flatnonzero(np.diff(records["pair"], prepend=-1))
    return records["pair"][firsts], np.add.reduceat(records["count"], firsts)


@kernel
def _neighbours(ids: np.ndarray, frequent: np.ndarray) -> np.ndarray:
    """Each pair of different, frequent words that stand side by side in a sentence."""
    pairs = np.empty(len(ids), np.int64)
    count = 0
    for position in range(len(ids) - 1):
        first, second = ids[position], ids[position + 1]
        if first >= 0 and second >= 0 and first != second and frequent[first] and frequent[second]:
            pairs[count] = np.int64(first) << 32 | second
            count += 1
    return pairs[:count]


@inlined
def _phrase_at(ids: np.ndarray, position: int, first_pair: np.ndarray, seconds: np.ndarray) -> int:
    """The number of the phrase that starts here, or -1."""
    first = ids[position]
    if first < 0 or first + 1 >= len(first_pair):
        return -1
    low, high = first_pair[first], first_pair[first + 1]
    while low < high:
        middle = (low + high) // 2
        if seconds[middle] == ids[position + 1]:
            return middle
        if seconds[middle] < ids[position + 1]:
            low = middle + 1
        else:
            high = middle
    return -1


@kernel
def _join(
    ids: np.ndarray,
    first_pair: np.ndarray,
    seconds: np.ndarray,
    scores: np.ndarray,
    joined: np.ndarray,
    counts: np.ndarray,
) -> int:
    """Join phrases in place, count the words, and return the new length.

    A phrase gives way to a stronger one that starts at its second word.
    """
    read = written = 0
    while read < len(ids):
        word = ids[read]
        phrase = _phrase_at(ids, read, first_pair, seconds)
        if phrase >= 0:
            overlapping = _phrase_at(ids, read + 1, first_pair, seconds)
            if overlapping < 0 or scores[overlapping] <= scores[phrase]:
                word = joined[phrase]
                read += 1
        if word >= 0:
            counts[word] += 1
        ids[written] = word
        read += 1
        written += 1
    return written
