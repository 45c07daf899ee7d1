"""Two sets of vectors side by side: turned to face the same way, and compared word by word."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from w2vlab.embedding.cosines import Ranking
from w2vlab.embedding.vectors import Vectors
from w2vlab.errors import InputError, require_count

if TYPE_CHECKING:
    import pandas as pd

MOST_COMPARED = 50_000  # The time grows with the square.
_MOST_ANCHORS = 20_000
_COSINES_AT_ONCE = 2_000_000


def procrustes(moving: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """The R that keeps angles and minimises |moving·R − fixed|: UVᵀ, where movingᵀ·fixed = UΣVᵀ.

    Where `fixed` is narrower than `moving`, R also has to drop some directions.
    """
    left, _, right = np.linalg.svd(moving.T.astype(float) @ fixed, full_matrices=False)
    return left @ right


def align(vectors: Vectors, to: Vectors) -> Vectors:
    """`vectors`, turned to lie as near to `to` as can be. No cosine between them changes.

    The turn is fitted to the most frequent words that both have, at unit length.
    """
    if vectors.vector_size > to.vector_size:
        raise InputError(
            f"Vectors of {vectors.vector_size} numbers do not fit into {to.vector_size}. "
            "Align the narrower set to the wider."
        )
    fixed, moving = _shared_rows(to, vectors, _MOST_ANCHORS)
    turn = procrustes(vectors.unit_of(moving), to.unit_of(fixed)).astype(np.float32)
    grams = vectors.subwords and replace(vectors.subwords, matrix=vectors.subwords.matrix @ turn)
    turned, counts = vectors.matrix @ turn, vectors.counts
    return Vectors(vectors.words, turned, vectors.tokenizer, counts=counts, subwords=grams)


@dataclass(frozen=True, eq=False)
class Comparison:
    """What `compare` found. `table` has a row for each compared word, the most changed first.

    Its columns are word, rank (by frequency), overlap (the share of its neighbours that both sets
    name), seed_overlap (the same between seeds, or NaN) and cosine (with itself, once aligned).
    """

    table: pd.DataFrame
    first: Vectors  # Only the compared words, as are `second` and so the neighbours.
    second: Vectors
    topn: int
    seed_overlaps: np.ndarray  # A row for each other seed, and a column for each word of `first`.

    @property
    def overlap(self) -> float:
        """The mean share of a word's neighbours that both sets name."""
        return float(self.table["overlap"].mean())

    @property
    def seed_overlap(self) -> float:
        """How far two runs agree when only the seed differs. NaN if that is not known."""
        return float(self.table["seed_overlap"].mean())

    def neighbours(self, word: str) -> tuple[Ranking, Ranking]:
        """A word's neighbours in each set, among the compared words."""
        first, second = (
            side.most_similar(word, topn=self.topn) for side in (self.first, self.second)
        )
        return first, second

    def __repr__(self) -> str:
        seeds = "" if math.isnan(self.seed_overlap) else f", and seeds {self.seed_overlap:.0%}"
        return (
            f"<Comparison of {len(self.table):,} words: the sets share {self.overlap:.0%} of the "
            f"top {self.topn}{seeds}>"
        )


def compare(
    first: Vectors,
    second: Vectors,
    words: int = 5000,
    *,
    topn: int = 10,
    first_seeds: Iterable[Vectors] = (),
    second_seeds: Iterable[Vectors] = (),
) -> Comparison:
    """Compare the neighbourhoods of the most frequent `words` that both sets have.

    Neighbours come from those same words, so a word that one set lacks is no difference.
    `first_seeds` and `second_seeds` were trained like that set, but for the seed. With them, the
    words are ranked by how much more they differ here than between seeds.
    """
    import pandas as pd

    require_count("words", words)
    require_count("topn", topn)
    if not 2 <= words <= MOST_COMPARED:
        raise InputError(f"A comparison takes 2 to {MOST_COMPARED:,} words, not {words:,}.")
    anchors = _shared_rows(first, second, max(words, _MOST_ANCHORS))
    rows = anchors[:, :words]
    names, topn = [first.words[row] for row in rows[0]], min(topn, rows.shape[1] - 1)
    sides = first, second
    nearest = [_nearest(side.unit_of(own), topn) for side, own in zip(sides, rows, strict=True)]
    between_seeds = [
        _overlap(found, _nearest(_same_words(seed, side, own), topn))
        for seeds, side, own, found in zip(
            (first_seeds, second_seeds), sides, rows, nearest, strict=True
        )
        for seed in seeds
    ]
    one, other = first.unit_of(anchors[0]), second.unit_of(anchors[1])
    turn = procrustes(other, one).astype(np.float32)
    overlap = _overlap(*nearest)
    usual = np.mean(between_seeds, axis=0) if between_seeds else np.full(len(names), np.nan)
    cosine = np.einsum("ij,ij->i", one[:words], other[:words] @ turn).astype(float)
    table = pd.DataFrame(
        {"word": names, "rank": rows[0] + 1, "overlap": overlap, "seed_overlap": usual}
    ).assign(cosine=cosine)
    order = np.lexsort([cosine, (overlap - np.nan_to_num(usual)).round(9)])

    def compared(side: Vectors, own: np.ndarray) -> Vectors:
        """Without n-grams, which would stand in for a known word that was not compared."""
        counts = None if side.counts is None else side.counts[own]
        return Vectors(names, side.matrix[own], first.tokenizer, counts=counts)

    return Comparison(
        table.iloc[order].reset_index(drop=True),
        compared(first, rows[0]),
        compared(second, rows[1]),
        topn,
        np.reshape(between_seeds, (-1, len(names))),
    )


def _shared_rows(first: Vectors, second: Vectors, limit: int) -> np.ndarray:
    """The rows in each set, for the words that both have. Case counts only where both keep it."""
    pairs: dict[int, int] = {}
    both_cased = all(len(side.caseless_index) < len(side) for side in (first, second))
    for row, word in enumerate(first.words):
        if word in second and not (both_cased and second.words[second.index(word)] != word):
            pairs.setdefault(second.index(word), row)
            if len(pairs) == limit:
                break
    if len(pairs) < 2:
        raise InputError(
            f"These sets of vectors share {'one word' if pairs else 'no words'}, which is too few "
            "to compare. Choose two in the same language."
        )
    return np.array([list(pairs.values()), list(pairs)])


def _same_words(seed: Vectors, original: Vectors, rows: Sequence[int]) -> np.ndarray:
    if seed.words != original.words:
        raise InputError("Another seed of a run has the same vocabulary, and these vectors do not.")
    return seed.unit_of(rows)


def _nearest(unit: np.ndarray, topn: int) -> np.ndarray:
    """Each row's `topn` nearest other rows, in no order."""
    nearest = np.empty((len(unit), topn), np.int32)
    step = max(_COSINES_AT_ONCE // len(unit), 1)
    for start in range(0, len(unit), step):
        cosines = unit[start : start + step] @ unit.T
        np.fill_diagonal(cosines[:, start:], -np.inf)
        nearest[start : start + step] = np.argpartition(cosines, -topn)[:, -topn:]
    return nearest


def _overlap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The share of each row's entries that the same row of the other has too."""
    both = np.sort(np.hstack([first, second]))
    return (both[:, 1:] == both[:, :-1]).sum(axis=1) / first.shape[1]
