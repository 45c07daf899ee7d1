"""What a query consists of, and which words may answer it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from w2vlab.embedding.cosines import ranking, unit_rows
from w2vlab.errors import InputError, require_count

if TYPE_CHECKING:
    from w2vlab.embedding.vectors import Vectors

Term = str | np.ndarray | tuple[str | np.ndarray, float]
Terms = Term | Iterable[Term] | None

_SCORES_A_BLOCK = 1 << 24


@dataclass(frozen=True)
class Query:
    """A row and a weight for each term, and the vocabulary's rows of the words among them."""

    terms: np.ndarray
    weights: np.ndarray
    inputs: list[int]

    @classmethod
    def of(cls, vectors: Vectors, positive: Terms, negative: Terms = None) -> Query:
        """As in gensim, a term's own weight takes the place of its list's sign."""
        pairs = [
            term if _is_weighted(term) else (term, sign)
            for terms, sign in ((positive, 1), (negative, -1))
            for term in _listed(terms)
        ]
        if not pairs:
            raise InputError("A query needs at least one positive or negative word.")
        rows = np.empty((len(pairs), vectors.vector_size), np.float32)
        for place, (term, weight) in enumerate(pairs):
            if not math.isfinite(weight):
                raise InputError(f"The weight of {term!r:.60} must be finite, not {weight}.")
            if isinstance(term, np.ndarray):
                rows[place] = checked_vector(term, vectors.vector_size)
            else:
                rows[place] = unit_rows(vectors[checked_word(term)])
        inputs = [vectors.index(term) for term, _ in pairs if term in vectors]
        return cls(rows, np.array([weight for _, weight in pairs], float), inputs)

    @property
    def direction(self) -> np.ndarray:
        """Σ weight × term, at length 1."""
        shares = (self.weights / (np.abs(self.weights).max() or 1)).astype(np.float32)
        return unit_rows((shares[:, None] * self.terms).sum(axis=0))


class Candidates:
    """The words that may be answers: those that are listed, the most frequent, or else all."""

    def __init__(
        self,
        vectors: Vectors,
        restrict_vocab: int | None = None,
        listed: Iterable[str] | None = None,
    ) -> None:
        if restrict_vocab is not None:
            require_count("restrict_vocab", restrict_vocab)
        self._words = vectors.words
        self._places: dict[int, int] | None = None  # By a listed word's row, its place here.
        self._as_listed: Any = slice(None)
        if listed is None:
            lengths = vectors._lengths
            self._matrix = (vectors.unit if lengths is None else vectors.matrix)[:restrict_vocab]
            self._lengths = None if lengths is None else lengths[:restrict_vocab]
            return
        if restrict_vocab is not None:
            raise InputError("Give either candidates or restrict_vocab, not both.")
        is_list = isinstance(listed, Iterable) and not isinstance(listed, str)
        if not is_list or not (given := list(map(vectors.index, listed))):
            raise InputError(f"candidates must be a list of at least one word, not {listed!r:.60}.")
        rows, self._as_listed = np.unique(given, return_inverse=True)
        self._places = {row: place for place, row in enumerate(rows.tolist())}
        self._words = tuple(vectors.words[row] for row in self._places)
        self._matrix, self._lengths = vectors.unit_of(rows), None

    def products(self, terms: np.ndarray) -> np.ndarray:
        """A vector's dot product with each candidate at length 1, or a row of them for each."""
        products = terms @ self._matrix.T
        if self._lengths is not None:
            products /= self._lengths
        return products

    def by_sum(self, queries: list[Query], topn: int | None) -> list[Any]:
        """Each query's answers by 3CosAdd. A block of queries shares one pass over the rows."""
        step, answers = max(_SCORES_A_BLOCK // len(self._matrix), 1), []
        for first in range(0, len(queries), step):
            block = queries[first : first + step]
            cosines = self.products(np.array([query.direction for query in block]))
            answers += [self._answers(*pair, topn) for pair in zip(block, cosines, strict=True)]
        return answers

    def by_product(self, query: Query, topn: int | None) -> Any:
        """A query's answers by 3CosMul."""
        if (np.abs(query.weights) != 1).any():
            raise InputError("3CosMul takes no weights. Give plain words, or use most_similar.")
        shifted = (1 + self.products(query.terms)) / 2
        up, down = (shifted[query.weights == sign].prod(axis=0) for sign in (1, -1))
        return self._answers(query, up / (down + 1e-6), topn)

    def _answers(self, query: Query, scores: np.ndarray, topn: int | None) -> Any:
        if topn is None:
            return scores[self._as_listed]
        inputs = query.inputs
        if self._places is not None:
            inputs = [self._places[row] for row in inputs if row in self._places]
        return ranking(self._words, scores, topn, without=inputs)


def checked_word(word: Any) -> str:
    if not isinstance(word, str):
        raise InputError(f"A word must be a string, not {word!r:.60}.")
    return word


def checked_vector(vector: np.ndarray, size: int) -> np.ndarray:
    given = np.asarray(vector)
    if given.shape != (size,) or given.dtype.kind not in "fiub" or not np.isfinite(given).all():
        raise InputError(f"A vector in a query must be {size} finite numbers.")
    return given.astype(np.float32, copy=False)


def _is_weighted(term: Any) -> bool:
    is_pair = isinstance(term, tuple | list) and len(term) == 2
    return is_pair and isinstance(term[0], str | np.ndarray) and isinstance(term[1], Real)


def _listed(terms: Any) -> list[Any]:
    """A query's terms as a list, whether none, one or several were given."""
    if terms is None:
        return []
    is_vector = isinstance(terms, np.ndarray) and terms.ndim == 1 and terms.dtype.kind in "fiu"
    is_one = isinstance(terms, str) or is_vector or _is_weighted(terms)
    return list(terms) if isinstance(terms, Iterable) and not is_one else [terms]
