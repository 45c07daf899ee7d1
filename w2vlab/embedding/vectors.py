"""Words with their vectors, and the questions that one can ask of them."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from numbers import Integral
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from w2vlab.disk import PathLike
from w2vlab.embedding.spelling import unknown_word
from w2vlab.errors import InputError

if TYPE_CHECKING:
    from w2vlab.text import Tokenizer

Ranking = list[tuple[str, float]]
Terms = str | np.ndarray | Iterable[str | np.ndarray] | None


class Vectors:
    """An immutable table with one float32 row for each word, most frequent word first.

    `tokenizer` is the one that made the words. Queries are spelled its way, so that "King"
    finds "king".
    """

    def __init__(
        self, words: Iterable[str], matrix: ArrayLike, tokenizer: Tokenizer | None = None
    ) -> None:
        self._words = _checked_words(words)
        self._rows = dict(zip(self._words, range(len(self._words)), strict=True))
        if len(self._rows) < len(self._words):
            [(word, times)] = Counter(self._words).most_common(1)
            raise InputError(f"{word!r} is listed {times} times. Keep one vector for each word.")
        self._matrix = _checked_matrix(matrix, self._words)
        self._tokenizer = tokenizer

    @property
    def words(self) -> tuple[str, ...]:
        return self._words

    @property
    def matrix(self) -> np.ndarray:
        """The vectors as rows, read-only."""
        return self._matrix

    @property
    def tokenizer(self) -> Tokenizer | None:
        return self._tokenizer

    @property
    def vector_size(self) -> int:
        return self._matrix.shape[1]

    @cached_property
    def unit(self) -> np.ndarray:
        """The rows scaled to length 1, read-only. A zero row stays zero."""
        unit = unit_rows(self._matrix)
        unit.flags.writeable = False
        return unit

    @cached_property
    def caseless_index(self) -> Mapping[str, int]:
        """Each case-folded word's first row, which is its most frequent spelling."""
        rows: dict[str, int] = {}
        for row, word in enumerate(self._words):
            rows.setdefault(word.casefold(), row)
        return MappingProxyType(rows)

    def index(self, word: str) -> int:
        """A word's row: as it is spelled, else as the tokenizer spells it, else in any case."""
        if not isinstance(word, str):
            raise InputError(f"A word must be a string, not {word!r:.60}.")
        row = self._find(word)
        if row is None:
            raise unknown_word(word, self._words)
        return row

    def similarity(self, first: str, second: str) -> float:
        """The cosine between two words."""
        return float(self.unit[self.index(first)] @ self.unit[self.index(second)])

    def most_similar(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int = 10,
        restrict_vocab: int | None = None,
    ) -> Ranking:
        """The (word, cosine) pairs nearest to Σ positive − Σ negative, without those words.

        A term is a word, which counts with unit length, or a vector, which counts as it is.
        `restrict_vocab` takes the answers from that many of the most frequent words.
        """
        added, subtracted, inputs = self._query(positive, negative)
        direction = unit_rows(added.sum(axis=0) - subtracted.sum(axis=0))
        cosines = self._candidates(restrict_vocab) @ direction
        return ranking(self._words, cosines, topn, without=inputs)

    def most_similar_cosmul(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int = 10,
        restrict_vocab: int | None = None,
    ) -> Ranking:
        """The best (word, score) pairs by Levy and Goldberg's 3CosMul.

        score(x) = Π s(x, positive) / (Π s(x, negative) + 10⁻⁶), where s = (1 + cosine) / 2.
        """
        added, subtracted, inputs = self._query(positive, negative)
        closeness = (
            1 + unit_rows(np.vstack([added, subtracted])) @ self._candidates(restrict_vocab).T
        ) / 2
        scores = closeness[: len(added)].prod(axis=0) / (
            closeness[len(added) :].prod(axis=0) + 1e-6
        )
        return ranking(self._words, scores, topn, without=inputs)

    def analogy(
        self, a: str, b: str, c: str, topn: int = 10, restrict_vocab: int | None = None
    ) -> Ranking:
        """Answers to "a is to b as c is to ?" by 3CosAdd: the words nearest to b − a + c."""
        return self.most_similar([b, c], [a], topn, restrict_vocab)

    def doesnt_match(self, words: Iterable[str]) -> str:
        """The word that lies furthest from the mean of them all."""
        rows = [self.index(word) for word in (words.split() if isinstance(words, str) else words)]
        if len(rows) < 3:
            raise InputError(f"An odd one out takes at least three words, not {len(rows)}.")
        unit = self.unit[rows]
        return self._words[rows[np.argmin(unit @ unit.mean(axis=0))]]

    @classmethod
    def load(
        cls,
        path: PathLike,
        limit: int | None = None,
        max_bytes: int | None = None,
        encoding: str | None = None,
    ) -> Vectors:
        """Open word2vec text or binary, GloVe or fastText .vec, compressed or not.

        `limit` reads only that many words, and `max_bytes` refuses a file that unpacks to more.
        Repeated words and words that are not UTF-8 are reported as a VectorFileWarning.
        """
        from w2vlab.embedding.files.reading import read_vectors

        if limit is not None:
            require_count("limit", limit)
        return cls(*read_vectors(Path(path), limit, max_bytes, encoding))

    def save(self, path: PathLike) -> list[Path]:
        """Write word2vec text (.vec, .txt) or binary (.bin), or the Embedding Projector's .tsv.

        Returns the files written: the Projector takes the words from a second one.
        """
        from w2vlab.embedding.files.writing import write_vectors

        return write_vectors(Path(path).expanduser(), self._words, self._matrix)

    def to_gensim(self) -> Any:
        """A copy as gensim's KeyedVectors."""
        from gensim.models import KeyedVectors

        keyed = KeyedVectors(self.vector_size)
        keyed.index_to_key = list(self._words)
        keyed.key_to_index = dict(self._rows)
        keyed.vectors = self._matrix.copy()
        return keyed

    @classmethod
    def from_gensim(cls, source: Any) -> Vectors:
        """A copy of gensim's KeyedVectors, or of those of a gensim model."""
        keyed = getattr(source, "wv", source)
        if not hasattr(keyed, "index_to_key"):
            raise InputError(f"Expected gensim's KeyedVectors, not {type(source).__name__}.")
        return cls(map(str, keyed.index_to_key), keyed.vectors)

    def __getitem__(self, word: str) -> np.ndarray:
        return self._matrix[self.index(word)]

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._find(word) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self._words)

    def __len__(self) -> int:
        return len(self._words)

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process gets read-only rows too, and none of the caches.
        return type(self), (self._words, self._matrix, self._tokenizer)

    def __repr__(self) -> str:
        sample = ", ".join(map(repr, self._words[:5])) + (", …" if len(self) > 5 else "")
        return f"<Vectors: {len(self):,} words × {self.vector_size} dimensions: {sample}>"

    def _find(self, word: str) -> int | None:
        if word in self._rows:
            return self._rows[word]
        spelled = self._tokenizer.normalize(word) if self._tokenizer else word
        if spelled in self._rows:
            return self._rows[spelled]
        # Imported words may have their accents composed or not.
        folded = spelled.casefold()
        forms = [folded, *(unicodedata.normalize(form, folded) for form in ("NFC", "NFD"))]
        return next((self.caseless_index[f] for f in forms if f in self.caseless_index), None)

    def _candidates(self, restrict_vocab: int | None) -> np.ndarray:
        if restrict_vocab is not None:
            require_count("restrict_vocab", restrict_vocab)
        return self.unit[:restrict_vocab]

    def _query(self, positive: Terms, negative: Terms) -> tuple[np.ndarray, np.ndarray, list[int]]:
        """The positive terms as rows, the negative ones, and the rows of the words among them."""
        added = _as_list(positive)
        terms = added + _as_list(negative)
        if not terms:
            raise InputError("A query needs at least one positive or negative word.")
        stack = np.empty((len(terms), self.vector_size), np.float32)
        inputs = []
        for place, term in enumerate(terms):
            if not isinstance(term, np.ndarray):
                inputs.append(self.index(term))
                stack[place] = self.unit[inputs[-1]]
            elif term.shape == (self.vector_size,) and np.isfinite(term).all():
                stack[place] = term
            else:
                raise InputError(f"A vector in a query must be {self.vector_size} finite numbers.")
        return stack[: len(added)], stack[len(added) :], inputs


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """x / |x| along the last axis, as float32. Zero stays zero."""
    # In float32 the squares of very large or small numbers would overflow or vanish.
    lengths = np.sqrt(np.einsum("...i,...i", matrix, matrix, dtype=np.float64))[..., None]
    scale = 1 / np.where(lengths > 0, lengths, 1)
    return np.multiply(matrix, scale, out=np.empty(matrix.shape, np.float32))


def ranking(
    words: Sequence[str], scores: np.ndarray, topn: int, without: Sequence[int] = ()
) -> Ranking:
    """The best (word, score) pairs outside the rows `without`. The earlier row wins a tie."""
    require_count("topn", topn)
    cut = max(len(scores) - topn - len(without), 0)
    rows = np.flatnonzero(scores >= np.partition(scores, cut)[cut])
    rows = rows[~np.isin(rows, without)]
    best = rows[np.argsort(-scores[rows], kind="stable")[:topn]]
    return [(words[row], float(scores[row])) for row in best]


def require_count(name: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise InputError(f"{name} must be a whole number of at least 1, not {value!r}.")


def _as_list(terms: Terms) -> list[Any]:
    if terms is None:
        return []
    is_vector = isinstance(terms, np.ndarray) and terms.ndim == 1 and terms.dtype.kind in "fiu"
    is_several = isinstance(terms, Iterable) and not isinstance(terms, str) and not is_vector
    return list(terms) if is_several else [terms]


def _checked_words(words: Iterable[str]) -> tuple[str, ...]:
    if isinstance(words, str) or not isinstance(words, Iterable):
        raise InputError("Give Vectors a list of words. To open a file, use Vectors.load(path).")
    listed = tuple(words)
    if not listed:
        raise InputError("Vectors need at least one word.")
    if set(map(type, listed)) == {str}:
        return listed
    for word in listed:
        if not isinstance(word, str):
            raise InputError(f"Words must be strings, but one is {word!r:.60}.")
    return tuple(map(str, listed))  # such as NumPy's strings


def _checked_matrix(matrix: ArrayLike, words: Sequence[str]) -> np.ndarray:
    # An array that its owner has frozen is shared, which halves the memory to open a large file.
    frozen = isinstance(matrix, np.ndarray) and matrix.flags.owndata and not matrix.flags.writeable
    try:
        with np.errstate(over="ignore"):
            rows = np.array(matrix, np.float32, order="C", copy=None if frozen else True)
    except (TypeError, ValueError) as error:
        raise InputError(f"The matrix must be rows of numbers, of one length: {error}") from error
    if rows.ndim != 2 or len(rows) != len(words) or not rows.size:
        raise InputError(
            f"The matrix needs one row of numbers for each of the {len(words):,} words, "
            f"but its shape is {rows.shape}."
        )
    if not np.isfinite([rows.min(), rows.max()]).all():
        word = words[int(np.argmin(np.isfinite(rows).all(axis=1)))]
        raise InputError(f"The vector of {word!r} holds NaN or infinity. Remove or mend that row.")
    rows.flags.writeable = False
    return rows
