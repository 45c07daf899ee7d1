"""Character n-grams, hashed exactly as fastText hashes them, and vectors built from them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from w2vlab.compiled import kernel


@dataclass(frozen=True, eq=False)
class Subwords:
    """The vectors of a model's n-grams."""

    min_n: int
    max_n: int
    bucket: int
    buckets: np.ndarray  # Those that have a row, in rising order.
    matrix: np.ndarray


def ngram_buckets(
    words: Sequence[str], min_n: int, max_n: int, bucket: int
) -> tuple[np.ndarray, np.ndarray]:
    """`starts` and `buckets`: the n-grams of word w are in `buckets[starts[w]:starts[w + 1]]`.

    They are those of "<word>" with `min_n` to `max_n` characters, but for "<" and ">" alone.
    """
    marked = [f"<{word}>".encode(errors="surrogatepass") for word in words]
    ends = np.cumsum([len(word) for word in marked], dtype=np.int64)
    letters = np.frombuffer(b"".join(marked), np.int8)
    starts = np.zeros(len(marked) + 1, np.int64)
    buckets = np.empty(len(letters) * max(max_n - min_n + 1, 0), np.int64)
    _hash_ngrams(letters, ends, min_n, max_n, bucket, starts, buckets)
    return starts, buckets[: starts[-1]]


@kernel
def _hash_ngrams(
    letters: np.ndarray, ends: np.ndarray, min_n: int, max_n: int, bucket: int, starts: np.ndarray,
    buckets: np.ndarray,
) -> None:  # fmt: skip
    """32-bit FNV-1a over UTF-8, in which fastText takes each byte as signed."""
    count = begin = 0
    for word, end in enumerate(ends):
        for first in range(begin, end):
            if letters[first] & 0xC0 == 0x80:  # Within a character.
                continue
            hashed, length = 2166136261, 0
            for place in range(first, end):
                hashed = ((hashed ^ letters[place]) * 16777619) & 0xFFFFFFFF
                if place + 1 < end and letters[place + 1] & 0xC0 == 0x80:
                    continue
                length += 1
                if length > max_n:
                    break
                if length >= min_n and (length > 1 or begin < first < end - 1):
                    buckets[count], count = hashed % bucket, count + 1
        starts[word + 1], begin = count, end


def mean_rows(matrix: np.ndarray, starts: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """For each i, the mean of the rows `rows[starts[i]:starts[i + 1]]`, or zeros for none."""
    means = np.zeros((len(starts) - 1, matrix.shape[1]), np.float32)
    _add_rows(matrix, starts, rows, means)
    means /= np.maximum(np.diff(starts), 1).astype(np.float32)[:, None]
    return means


@kernel
def _add_rows(matrix: np.ndarray, starts: np.ndarray, rows: np.ndarray, sums: np.ndarray) -> None:
    for number in range(len(sums)):
        for row in rows[starts[number] : starts[number + 1]]:
            for column in range(matrix.shape[1]):
                sums[number, column] += matrix[row, column]
