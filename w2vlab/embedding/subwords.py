"""Character n-grams, hashed exactly as fastText hashes them, and vectors built from them.

All of it is NumPy, so that a query for an unseen word has nothing to compile.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from w2vlab.embedding.arguments import frozen_integers, frozen_rows, is_finite
from w2vlab.errors import InputError, require_count
from w2vlab.wording import counted

LONGEST_NGRAM = 64
_MOST_BUCKETS = 2**31 - 1
_FNV_OFFSET, _FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)
_WORDS_A_BLOCK = 1 << 13
_NUMBERS_A_BLOCK = 1 << 17  # Gathered and added while they are in the cache.


@dataclass(frozen=True, eq=False)
class Subwords:
    """The read-only vectors of a model's n-grams, which have `min_n` to `max_n` characters.

    An n-gram is hashed to a number below `bucket`. `buckets` lists, in rising order, the numbers
    that have a row in `matrix`.
    """

    min_n: int
    max_n: int
    bucket: int
    buckets: np.ndarray
    matrix: np.ndarray

    def __post_init__(self) -> None:
        for name in "min_n", "max_n", "bucket":
            require_count(name, getattr(self, name))
            object.__setattr__(self, name, int(getattr(self, name)))
        if not self.min_n <= self.max_n <= LONGEST_NGRAM or self.bucket > _MOST_BUCKETS:
            raise InputError(
                f"N-grams need min_n ≤ max_n ≤ {LONGEST_NGRAM} and at most {_MOST_BUCKETS:,} "
                f"buckets, but these have {self.min_n}, {self.max_n} and {self.bucket:,}."
            )
        buckets, matrix = frozen_integers(self.buckets, "buckets"), frozen_rows(self.matrix)
        if (np.diff(buckets, append=self.bucket) <= 0).any():
            raise InputError(f"buckets must rise, with no repeats, and stay below {self.bucket:,}.")
        if matrix.ndim != 2 or len(matrix) != len(buckets):
            raise InputError(
                f"The n-grams' matrix needs one row for each of the {len(buckets):,} buckets, "
                f"but its shape is {matrix.shape}."
            )
        if not is_finite(matrix):
            raise InputError("The vector of an n-gram holds NaN or infinity. Train it again.")
        object.__setattr__(self, "buckets", buckets)
        object.__setattr__(self, "matrix", matrix)

    def vector(self, word: str) -> np.ndarray | None:
        """The mean of those of a word's n-grams that have a row, or None if none has."""
        [total], [count] = self.sums([utf8(word)])
        return total / np.float32(count) if count else None

    def sums(self, words: Sequence[bytes]) -> tuple[np.ndarray, np.ndarray]:
        """For each word, the sum of its n-grams' rows, and how many rows that is."""
        sums = np.empty((len(words), self.matrix.shape[1]), np.float32)
        counts = np.empty(len(words), np.int64)
        for first in range(0, len(words), _WORDS_A_BLOCK):
            block = slice(first, first + _WORDS_A_BLOCK)
            starts, found = _hash_ngrams(words[block], self.min_n, self.max_n, self.bucket)
            rows = np.searchsorted(self.buckets, found)
            has_row = rows < len(self.buckets)
            has_row[has_row] = self.buckets[rows[has_row]] == found[has_row]
            starts = _starts(has_row)[starts]
            sums[block] = _sum_rows(self.matrix, starts, rows[has_row])
            counts[block] = np.diff(starts)
        return sums, counts

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy is made read-only too.
        return type(self), (self.min_n, self.max_n, self.bucket, self.buckets, self.matrix)

    def __repr__(self) -> str:
        rows = f"{len(self.buckets):,} of {counted(self.bucket, 'bucket')}"
        return f"<Subwords: n-grams of {self.min_n} to {self.max_n} characters, in {rows}>"


def utf8(word: str) -> bytes:
    """The bytes that are hashed, even of a word that is not valid Unicode."""
    return word.encode(errors="surrogatepass")


def ngram_buckets(
    words: Sequence[str], min_n: int, max_n: int, bucket: int
) -> tuple[np.ndarray, np.ndarray]:
    """`starts` and `buckets`: the n-grams of word w are in `buckets[starts[w]:starts[w + 1]]`.

    They are those of "<word>" with `min_n` to `max_n` characters, but for "<" and ">" alone.
    """
    return _hash_ngrams(list(map(utf8, words)), min_n, max_n, bucket)


def _hash_ngrams(
    words: Sequence[bytes], min_n: int, max_n: int, bucket: int
) -> tuple[np.ndarray, np.ndarray]:
    """32-bit FNV-1a, in which fastText takes each byte as signed.

    An n-gram begins at every character, and all of them grow by one character at a time.
    """
    text = np.frombuffer(b"".join(b"<%b>" % word for word in words) + b"\0", np.int8)
    is_inner = text.view(np.uint8) & 0xC0 == 0x80  # A byte within a character.
    characters = np.flatnonzero(~is_inner)
    firsts = np.searchsorted(characters, _starts([len(word) + 2 for word in words]))
    left = np.repeat(firsts[1:], np.diff(firsts)) - np.arange(firsts[-1])  # To the word's end.

    lengths = np.arange(min_n, max_n + 1)
    is_ngram = lengths <= left[:, None]
    if min_n == 1 <= max_n:
        is_ngram[firsts[:-1], 0] = is_ngram[firsts[1:] - 1, 0] = False
    table, hashes = np.empty(is_ngram.shape, np.uint32), np.full(len(left), _FNV_OFFSET)
    for length in range(1, max_n + 1):
        growing = np.flatnonzero(left >= length)
        places = characters[growing + length - 1]
        while len(growing):
            hashes[growing] = (hashes[growing] ^ text[places].astype(np.uint32)) * _FNV_PRIME
            goes_on = is_inner[places + 1]
            growing, places = growing[goes_on], places[goes_on] + 1
        if length >= min_n:
            table[:, length - min_n] = hashes
    return _starts(is_ngram.sum(axis=1))[firsts], table[is_ngram].astype(np.int64) % bucket


def _starts(sizes: Sequence[int] | np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def mean_rows(matrix: np.ndarray, starts: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """For each i, the mean of the rows `rows[starts[i]:starts[i + 1]]`, or zeros for none."""
    means = _sum_rows(matrix, starts, rows)
    means /= np.maximum(np.diff(starts), 1).astype(np.float32)[:, None]
    return means


def _sum_rows(matrix: np.ndarray, starts: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Words with equally many rows are summed together, which np.add.reduceat is too slow for."""
    sizes, most = np.diff(starts), max(_NUMBERS_A_BLOCK // matrix.shape[1], 1)
    sums = np.zeros((len(sizes), matrix.shape[1]), np.float32)
    for size in np.unique(sizes[sizes > 0]).tolist():
        alike, step = np.flatnonzero(sizes == size), max(most // size, 1)
        for block in np.split(alike, range(step, len(alike), step)):
            for first in range(0, size, most):
                places = starts[block] + np.arange(first, min(first + most, size))[:, None]
                sums[block] += matrix[rows[places]].sum(axis=0)
    return sums
