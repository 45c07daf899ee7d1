"""Word similarity: how well cosines order pairs of words as people's ratings do."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path

import numpy as np

from w2vlab import datasets
from w2vlab.disk import PathLike
from w2vlab.embedding import Vectors
from w2vlab.errors import InputError
from w2vlab.evaluation.matching import find_rows
from w2vlab.evaluation.rows import HEADER_DEPTH, Row, column_names, find_column, read_rows, tidied
from w2vlab.text.decoding import read_text
from w2vlab.wording import counted

Rated = tuple[str, str, float]

_FIRST_HEADINGS = ("word1", "w1", "worda", "term1", "first")
_SECOND_HEADINGS = ("word2", "w2", "wordb", "term2", "second")
_RATING_HEADINGS = (
    "simlex999", "humanmean", "similarity", "rating", "score", "sim", "relatedness", "mean",
)  # fmt: skip
_HEADING = re.compile(r"(?!(na|nan|inf|null|none)$)[^\W\d]{2}\D*", re.IGNORECASE)
_FORMS = (
    'Write two words and a number, as in "tiger cat 7.35". A table with more columns needs the '
    "headings word1, word2 and rating."
)


class WordPairs:
    """Pairs of words, each with a rating of how alike they are."""

    def __init__(self, pairs: Iterable[Rated], *, name: str = "custom") -> None:
        self.name = name
        self.pairs = tuple(_checked(pair) for pair in pairs)
        if not self.pairs:
            raise InputError(f"There are no rated word pairs in {name}. {_FORMS}")

    @classmethod
    def load(cls, source: "PairSource") -> "WordPairs":
        """Open a catalogue name or a file. A `WordPairs` or a list of triples also serves."""
        if isinstance(source, WordPairs):
            return source
        if not isinstance(source, str) and isinstance(source, Iterable):
            return cls(source)
        path = datasets.locate(source, "similarity")
        return cls.from_text(read_text(path), name=Path(source).name)

    @classmethod
    def from_text(cls, text: str, *, name: str = "the text") -> "WordPairs":
        """Read what a file would hold: two words and a number on each line."""
        rows, columns = _below_header(list(read_rows(tidied(text), name)))
        return cls((_rated(row, columns) for row in rows), name=name)

    def __len__(self) -> int:
        return len(self.pairs)

    def __repr__(self) -> str:
        return f"<WordPairs {self.name!r}: {counted(len(self), 'pair')}>"


PairSource = WordPairs | PathLike | Iterable[Rated]


@dataclass(frozen=True)
class SimilarityScore:
    """`spearman` is over the pairs whose words are both known, and NaN if nothing varies there."""

    name: str
    spearman: float
    answerable: int
    total: int

    @property
    def coverage(self) -> float:
        """The share of the pairs whose words are both known."""
        return self.answerable / self.total


def evaluate_similarity(
    vectors: Vectors, pairs: PairSource = "wordsim353", restrict_vocab: int | None = None
) -> SimilarityScore:
    """The rank correlation between the pairs' cosines and their ratings."""
    pairs = WordPairs.load(pairs)
    firsts, seconds, ratings = zip(*pairs.pairs, strict=True)
    rows = find_rows(vectors, firsts + seconds, restrict_vocab).reshape(2, -1)
    known = (rows >= 0).all(axis=0)
    cosines = np.einsum("ij,ij->i", *vectors.unit_of(rows[:, known]), dtype=np.float64)
    # Rounded, so that equal cosines tie rather than rank by their rounding errors.
    correlation = spearman(cosines.round(6), np.array(ratings)[known])
    return SimilarityScore(pairs.name, correlation, int(known.sum()), len(pairs))


def spearman(first: np.ndarray, second: np.ndarray) -> float:
    """Pearson's correlation of the ranks, with ties given their mean rank."""
    x, y = _centered_ranks(first), _centered_ranks(second)
    spread = math.sqrt((x @ x) * (y @ y))
    return float(x @ y / spread) if spread else math.nan


def _centered_ranks(values: np.ndarray) -> np.ndarray:
    _, positions, ties = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(ties) - ties / 2)[positions] - len(values) / 2


def _checked(pair: Rated) -> Rated:
    try:
        first, second, rating = pair
        if isinstance(first, str) and isinstance(second, str) and math.isfinite(rating):
            return first, second, float(rating)
    except (TypeError, ValueError):
        pass
    raise InputError(f"{pair!r} is not a rated pair. Give triples such as ('tiger', 'cat', 7.35).")


def _number(field: str) -> float | None:
    try:
        return float(field.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None


def _below_header(rows: list[Row]) -> tuple[list[Row], Sequence[int] | None]:
    """The rows of data, and which columns to read if a header names them."""
    for position, row in enumerate(rows[:HEADER_DEPTH]):
        fields = row.fields(3)
        if len(fields) == 3 and _number(fields[2]) is not None:
            break
        names = column_names(fields)
        first, second, rating = (
            find_column(names, wanted)
            for wanted in (_FIRST_HEADINGS, _SECOND_HEADINGS, _RATING_HEADINGS)
        )
        if first is not None and second is not None and rating is not None:
            below = [other for other in rows[position + 1 :] if other.text != row.text]
            return below, (first, second, rating)
    # Three headings in any language are told from data by having a word for a rating.
    table = list(dropwhile(lambda row: len(row.fields(3)) == 1, rows))
    top = table[0].fields(3) if len(table) > 1 else []
    if len(top) == 3 and _HEADING.fullmatch(top[2]):
        return table[1:], None
    return rows, None


def _rated(row: Row, columns: Sequence[int] | None) -> Rated:
    fields = row.fields(3)
    if columns:
        fields = [fields[column] for column in columns if column < len(fields)]
    elif all(_number(note) is None for note in fields[3:]):
        fields = fields[:3]
    if len(fields) != 3 or not all(fields):
        raise row.error(f"is not two words and a rating. {_FORMS}")
    rating = _number(fields[2])
    if rating is None or not math.isfinite(rating):
        raise row.error(f"has {fields[2][:40]!r} for its rating, which must be a finite number.")
    return fields[0], fields[1], rating
