"""Accuracy on analogies, overall, by group, by category and question by question."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from w2vlab.embedding import Vectors
from w2vlab.errors import InputError, did_you_mean
from w2vlab.evaluation.analogies import Analogies, AnalogySource
from w2vlab.evaluation.matching import Match, match
from w2vlab.evaluation.ranking import Ranks, rank_answers

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Score:
    """Accuracies are shares of the answerable questions, and NaN where there are none."""

    analogies: Analogies
    ranks: np.ndarray  # of each question's answer: 1 is right, and 0 marks an unknown word
    winners: np.ndarray  # for each question, the word that came first, or None

    @classmethod
    def from_ranks(
        cls, vectors: Vectors, analogies: Analogies, matched: Match, found: Ranks
    ) -> Score:
        """Spread the outcomes of the answerable questions over the whole set."""
        ranks, winners = np.zeros(len(analogies), int), np.full(len(analogies), None)
        ranks[matched.positions] = found.ranks
        words = vectors.words
        winners[matched.positions] = [
            words[row] if row >= 0 else None for row in found.winners.tolist()
        ]
        return cls(analogies, ranks, winners)

    @property
    def correct(self) -> int:
        """How many questions were answered rightly."""
        return int(np.count_nonzero(self.ranks == 1))

    @property
    def answerable(self) -> int:
        """How many questions have all four words in the vocabulary."""
        return int(np.count_nonzero(self.ranks))

    @property
    def total(self) -> int:
        """How many questions the set has, answerable or not."""
        return len(self.ranks)

    @property
    def accuracy(self) -> float:
        """correct / answerable, pooled over all categories."""
        return share(self.correct, self.answerable)

    @property
    def coverage(self) -> float:
        """answerable / total. Compare accuracies only at similar coverage."""
        return self.answerable / self.total

    @property
    def semantic(self) -> float:
        """The accuracy of the semantic group, or NaN if the set has none."""
        return self.by_group.get("semantic", math.nan)

    @property
    def syntactic(self) -> float:
        """The accuracy of the syntactic group, or NaN if the set has none."""
        return self.by_group.get("syntactic", math.nan)

    @cached_property
    def by_group(self) -> dict[str, float]:
        """The accuracy of each group, pooled over its questions."""
        groups = np.array([self.analogies.groups.get(name) for name in self.analogies.categories])
        correct, answerable = self._count(self.ranks == 1), self._count(self.ranks > 0)
        return {
            group: share(correct[groups == group].sum(), answerable[groups == group].sum())
            for group in self.analogies.groups.values()
        }

    @property
    def by_category(self) -> pd.DataFrame:
        """Columns: category, group ("" for none), correct, answerable, total, accuracy."""
        import pandas as pd

        categories = self.analogies.categories
        correct, answerable = self._count(self.ranks == 1), self._count(self.ranks > 0)
        return pd.DataFrame(
            {
                "category": categories,
                "group": [self.analogies.groups.get(name, "") for name in categories],
                "correct": correct,
                "answerable": answerable,
                "total": self._count(self.ranks >= 0),
                "accuracy": list(map(share, correct, answerable)),
            }
        )

    @property
    def answers(self) -> pd.DataFrame:
        """The answerable questions. Columns: category, a, b, c, expected, answer, rank, correct."""
        import pandas as pd

        words = np.array(self.analogies.words, object)[self.analogies.word_ids]
        table = pd.DataFrame(words, columns=["a", "b", "c", "expected"])
        table.insert(0, "category", self.analogies.question_categories)
        table = table.assign(answer=self.winners, rank=self.ranks, correct=self.ranks == 1)
        return table[self.ranks > 0]

    def wrong(self, category: str | None = None) -> pd.DataFrame:
        """The rows of `answers` that are wrong, in one category or in all."""
        if category is not None and category not in self.analogies.categories:
            raise InputError(
                f"{self.analogies.name} has no category {category!r}."
                + did_you_mean(category, self.analogies.categories)
            )
        table = self.answers
        table = table if category is None else table[table["category"] == category]
        return table[~table["correct"]].drop(columns="correct")

    def _count(self, chosen: np.ndarray) -> np.ndarray:
        categories = self.analogies.category_ids[chosen]
        return np.bincount(categories, minlength=len(self.analogies.categories))

    def __repr__(self) -> str:
        figures = {"accuracy": self.accuracy, **self.by_group}
        shown = "".join(f"{name} {x:.1%}, " for name, x in figures.items() if not math.isnan(x))
        return (
            f"<Score on {self.analogies.name}: {shown}{self.correct:,} right of "
            f"{self.answerable:,} answerable, coverage {self.coverage:.1%}>"
        )


def evaluate(
    vectors: Vectors,
    analogies: AnalogySource = "google",
    restrict_vocab: int | None = None,
    workers: int | None = None,
) -> Score:
    """Score vectors on analogies by 3CosAdd, over the whole vocabulary less the three inputs.

    Questions with an unknown word are left out and counted. `restrict_vocab` keeps only that many
    of the most frequent words, for the questions as for their answers. To score repeatedly, load
    the `Analogies` once.
    """
    analogies = Analogies.load(analogies)
    matched = match(vectors, analogies, restrict_vocab)
    found = rank_answers(
        vectors.matrix[:restrict_vocab], matched.questions, matched.spellings, workers
    )
    return Score.from_ranks(vectors, analogies, matched, found)


def share(part: float, whole: float) -> float:
    """part / whole, or NaN where the whole is zero."""
    return float(part / whole) if whole else math.nan
