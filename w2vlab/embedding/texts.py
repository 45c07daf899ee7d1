"""From whole texts to vectors: a weighted mean of the vectors of each text's words."""

from __future__ import annotations

import itertools
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np

from w2vlab.compiled import kernel
from w2vlab.embedding.subwords import utf8
from w2vlab.errors import InputError
from w2vlab.text import Tokenizer
from w2vlab.text.building import is_tokens
from w2vlab.text.spelling import TEXT_END, Spelling, TextSpeller

if TYPE_CHECKING:
    from w2vlab.embedding.vectors import Vectors

SIF_SMOOTHING = 1e-3
_BATCH_TEXTS, _BATCH_LENGTH = 4096, 1 << 19  # the length is in characters or tokens
_MOST_WORDS = 1 << 19  # remembered between batches
_UNKNOWN, _NOT_LOOKED_UP = -1, -2
_CASE_SAMPLE = 10_000
_spellings: WeakKeyDictionary[Vectors, Spelling] = WeakKeyDictionary()


class NoKnownWordWarning(UserWarning):
    """Some texts had no word with a vector, so their rows are zeros."""


def tokenize(vectors: Vectors, text: Any) -> list[str]:
    """A text's words as the corpus would have them, whether or not they have vectors."""
    checked = _checked_text(text, 0)
    if not isinstance(checked, str):
        return checked
    speller = TextSpeller(_spelling(vectors))
    return speller.ids.words(speller.of_strings([checked])[:-1])


def embed(vectors: Vectors, texts: Iterable[Any], weighting: str = "mean") -> np.ndarray:
    """A float32 row for each text."""
    gathered = bytearray()  # It grows in place, where joining the batches would hold them twice.
    for rows in embed_batches(vectors, texts, weighting):
        gathered += rows.data
    return np.frombuffer(gathered, np.float32).reshape(-1, vectors.vector_size)


def embed_batches(vectors: Vectors, texts: Iterable[Any], weighting: str) -> Iterator[np.ndarray]:
    """The rows of `embed`, some thousands at a time, in memory that does not grow with them."""
    check_weighting(weighting)
    if weighting == "sif" and (vectors.counts is None or not vectors.counts.any()):
        raise InputError(
            "The weighting 'sif' needs the words' counts, which these vectors lack. Use 'mean'."
        )
    embedder, total, empty = _Embedder(vectors, weighting), 0, 0
    for batch in _batches(checked_texts(texts)):
        if embedder.speller.ids.size > _MOST_WORDS:
            embedder = _Embedder(vectors, weighting)
        rows, sizes = embedder.embed(batch)
        total, empty = total + len(rows), empty + int(np.count_nonzero(sizes == 0))
        yield rows
    if empty:
        message = f"Texts with no known word: {empty:,} of {total:,}. Each has a row of zeros."
        warnings.warn(NoKnownWordWarning(message), stacklevel=4)


def check_weighting(weighting: str) -> None:
    """Refuse a weighting that does not exist."""
    if weighting not in ("mean", "sif"):
        raise InputError(f"weighting must be 'mean' or 'sif', not {weighting!r:.60}.")


def checked_texts(texts: Iterable[Any]) -> Iterator[str | list[str]]:
    """Each text as a string or a list of tokens. A missing value has no tokens."""
    if hasattr(texts, "columns"):
        raise InputError("A table has several columns. Pass the one with text, as table['review'].")
    if isinstance(texts, str | bytes | Mapping) or not isinstance(texts, Iterable):
        raise InputError(
            f"Expected a list of texts, not one {type(texts).__name__}. For one text, write [text]."
        )
    if isinstance(texts, np.ndarray) and texts.shape[1:] == (1,):
        texts = texts[:, 0]  # a column, whose cells are texts and not lone tokens
    return map(_checked_text, texts, itertools.count())


def smooth_inverse_frequency(counts: np.ndarray, total: int) -> np.ndarray:
    """Arora, Liang and Ma's weight a / (a + p), where p is a word's share of the corpus."""
    return SIF_SMOOTHING / (SIF_SMOOTHING + counts / total)


class _Embedder:
    """Embeds batches, and looks each distinct word up only once."""

    def __init__(self, vectors: Vectors, weighting: str) -> None:
        self.speller = TextSpeller(_spelling(vectors))
        self._vectors, self._rows = vectors, np.empty(0, np.int64)
        self._counts = vectors.counts if weighting == "sif" else None
        self._total = 0 if self._counts is None else int(self._counts.sum())

    def embed(self, texts: list[Any]) -> tuple[np.ndarray, np.ndarray]:
        """The texts' rows, and how many words each is the mean of."""
        speller, matrix = self.speller, self._vectors.matrix
        ids = np.concatenate(
            [
                (speller.of_strings if is_string else speller.of_tokens)(list(group))
                for is_string, group in itertools.groupby(texts, lambda t: isinstance(t, str))
            ]
        )
        occurs = np.zeros(speller.ids.size - TEXT_END, bool)  # with room for TEXT_END at the end
        occurs[ids] = True
        present = np.flatnonzero(occurs[: speller.ids.size])
        self._look_up(present)
        rows, weights = self._rows.copy(), np.ones(len(self._rows), np.float32)
        if self._counts is not None:
            known = present[rows[present] >= 0]
            weights[known] = smooth_inverse_frequency(self._counts[rows[known]], self._total)
        built_ids, built = self._built(present[rows[present] == _UNKNOWN])
        rows[built_ids] = len(matrix) + np.arange(len(built))
        return weighted_means(ids, rows, weights, matrix, built, len(texts))

    def _look_up(self, ids: np.ndarray) -> None:
        vectors, more = self._vectors, self.speller.ids.size - len(self._rows)
        self._rows = np.concatenate([self._rows, np.full(more, _NOT_LOOKED_UP)])
        new = ids[self._rows[ids] == _NOT_LOOKED_UP]
        words = self.speller.ids.words(new)
        self._rows[new] = [vectors.index(word) if word in vectors else _UNKNOWN for word in words]

    def _built(self, unknown: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Those ids whose words can be built from n-grams, and their vectors."""
        subwords, tokenizer = self._vectors.subwords, self._vectors.tokenizer
        if subwords is None:
            return unknown[:0], np.empty((0, self._vectors.vector_size), np.float32)
        words = map(tokenizer.normalize if tokenizer else str, self.speller.ids.words(unknown))
        sums, sizes = subwords.sums(list(map(utf8, words)))
        return unknown[sizes > 0], sums[sizes > 0] / sizes[sizes > 0, None].astype(np.float32)


def _spelling(vectors: Vectors) -> Spelling:
    """Imported vectors get the default tokenizer, which keeps capitals if they have any."""
    if vectors not in _spellings:
        cased = any(word != word.lower() for word in vectors.words[:_CASE_SAMPLE])
        tokenizer = vectors.tokenizer or Tokenizer(keep_case=cased)
        _spellings[vectors] = Spelling(tokenizer, vectors.words)
    return _spellings[vectors]


def _checked_text(text: Any, number: int) -> str | list[str]:
    if isinstance(text, str):
        return text
    return list(text) if is_tokens(text, number) else []


def _batches(texts: Iterable[str | list[str]]) -> Iterator[list[Any]]:
    batch, length = [], 0
    for text in texts:
        batch.append(text)
        length += len(text)
        if len(batch) == _BATCH_TEXTS or length >= _BATCH_LENGTH:
            yield batch
            batch, length = [], 0
    if batch:
        yield batch


@kernel
def weighted_means(
    ids: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    matrix: np.ndarray,
    built: np.ndarray,
    texts: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Σ weight × vector / n over each text's n known words, and n. `built` continues `matrix`."""
    size = matrix.shape[1]
    means, sizes = np.zeros((texts, size), np.float32), np.zeros(texts, np.int64)
    total, text = np.zeros(size), 0
    for word in ids:
        if word == TEXT_END:
            for column in range(size):
                means[text, column] = total[column] / max(sizes[text], 1)
                total[column] = 0
            text += 1
        elif rows[word] >= 0:
            row, weight = rows[word], weights[word]
            vector = matrix[row] if row < len(matrix) else built[row - len(matrix)]
            for column in range(size):
                total[column] += weight * vector[column]
            sizes[text] += 1
    return means, sizes
