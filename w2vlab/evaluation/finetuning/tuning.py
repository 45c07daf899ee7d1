"""The result of fine-tuning: its curves, which vectors moved, and which questions changed."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from w2vlab.embedding import Projection, Vectors
from w2vlab.embedding.cosines import unit_rows
from w2vlab.errors import InputError
from w2vlab.evaluation.analogies import Analogies
from w2vlab.evaluation.finetuning.settings import TuningSettings
from w2vlab.evaluation.finetuning.splits import Split, split_questions
from w2vlab.evaluation.matching import Match, match
from w2vlab.evaluation.scoring import Score, evaluate
from w2vlab.wording import counted

if TYPE_CHECKING:
    import pandas as pd

Figures = dict[str, Any]  # one row of the history, or of the similarity table

MOVED_DEGREES = 1.0
_SIMILARITY_COLUMNS = ["name", "before", "after", "answerable", "total", "coverage"]


class Tuning:
    """What `finetune` returns. `Tuning(original, vectors, analogies, **record)` rebuilds one."""

    def __init__(
        self,
        original: Vectors,
        vectors: Vectors,
        analogies: Analogies,
        settings: Mapping[str, Any],
        history: Iterable[Figures],
        similarity: Iterable[Figures] = (),
    ) -> None:
        import pandas as pd

        if original.words != vectors.words or original.vector_size != vectors.vector_size:
            raise InputError(
                "The tuned vectors differ from the original ones in their words or their size, "
                "so they were tuned from other vectors. Give those, or fine-tune again."
            )
        self.original, self.vectors, self.analogies = original, vectors, analogies
        self.settings = TuningSettings(**settings)
        # JSON has None for NaN.
        self.history = pd.DataFrame(list(history), dtype=float).astype({"epoch": int})
        self.similarity = pd.DataFrame(list(similarity), columns=_SIMILARITY_COLUMNS).astype(
            {"before": float, "after": float}
        )

    def record(self) -> dict[str, Any]:
        """The settings, history and similarity rows, fit for JSON."""
        tables = {"history": self.history, "similarity": self.similarity}
        return {"settings": self.settings.to_dict()} | {
            name: json.loads(table.to_json(orient="records", double_precision=15))
            for name, table in tables.items()
        }

    @cached_property
    def before(self) -> Score:
        """The score of the original vectors on the whole set."""
        return evaluate(self.original, self.analogies)

    @cached_property
    def after(self) -> Score:
        """The score of the tuned vectors on the whole set."""
        return evaluate(self.vectors, self.analogies)

    @property
    def trained(self) -> np.ndarray:
        """The positions in `analogies.questions` of those that were trained on."""
        return self._match.positions[self._split.trained]

    @property
    def held_out(self) -> np.ndarray:
        """The positions in `analogies.questions` of those that were held out."""
        return self._match.positions[self._split.held_out]

    @cached_property
    def angles(self) -> np.ndarray:
        """How many degrees each word of the vocabulary turned."""
        # The chord keeps its precision at small angles, where the cosine has none.
        chords = unit_rows(self.vectors.matrix)
        chords -= unit_rows(self.original.matrix)
        halves = np.sqrt(np.einsum("ij,ij->i", chords, chords)).astype(float) / 2
        return np.degrees(2 * np.arcsin(np.minimum(halves, 1)))

    @cached_property
    def moved(self) -> pd.DataFrame:
        """The words that were trained as answers or turned by a degree, as in `moved_beyond`."""
        chosen = self.angles >= MOVED_DEGREES
        chosen[self._match.questions[self._split.trained, 3]] = True
        return self._word_table(np.flatnonzero(chosen))

    def moved_beyond(self, degrees: float) -> pd.DataFrame:
        """The words that turned at least this far, furthest first.

        Columns: word, angle, category, times_trained (steps as the answer), and rank_before and
        rank_after (medians over the questions that it answers, or NaN).
        """
        return self._word_table(np.flatnonzero(self.angles >= degrees))

    def changes(self, word: str | None = None) -> pd.DataFrame:
        """The questions that tuning fixed or broke: all, or those that `word` is in or won.

        Columns: change ("fixed" or "broken"), part ("trained", "held out" or "neither"), category,
        a, b, c, expected, answer_before, answer_after, rank_before, rank_after.
        """
        table = self._questions
        chosen = (table["rank_before"] == 1) != (table["rank_after"] == 1)
        if word is not None:
            row, first = self.original.index(word), self._match.spellings.first
            won = table[["answer_before", "answer_after"]] == self.original.words[row]
            chosen &= (self._match.questions == first[row]).any(axis=1) | won.any(axis=1)
        table = table[chosen]
        table.insert(0, "change", np.where(table["rank_after"] == 1, "fixed", "broken"))
        return table

    def arrows(self, words: Sequence[str] | None = None) -> pd.DataFrame:
        """These words, or else `moved`, with their places before (x0, y0) and after (x1, y1).

        One projection is fitted to both sets of places, or the arrows would mean nothing.
        """
        names = self.moved["word"] if words is None else words
        table = self._word_table(np.array([self.original.index(name) for name in names], int))
        rows = [self.original.index(name) for name in table["word"]]
        old, new = self.original.unit_of(rows), self.vectors.unit_of(rows)
        places = np.empty((0, 4))
        if rows:
            projection = Projection.fit(old, new)
            places = np.hstack([projection.apply(old), projection.apply(new)])
        return table.assign(**dict(zip(["x0", "y0", "x1", "y1"], places.T, strict=True)))

    @cached_property
    def _match(self) -> Match:
        return match(self.original, self.analogies)

    @cached_property
    def _split(self) -> Split:
        return split_questions(self._match.questions, self.settings)

    @cached_property
    def _questions(self) -> pd.DataFrame:
        before, after = self.before.answers, self.after.answers
        part = np.full(len(before), "neither", object)
        part[self._split.trained], part[self._split.held_out] = "trained", "held out"
        table = before[["category", "a", "b", "c", "expected"]].assign(
            answer_before=before["answer"],
            answer_after=after["answer"],
            rank_before=before["rank"],
            rank_after=after["rank"],
        )
        table.insert(0, "part", part)
        return table

    @cached_property
    def _roles(self) -> pd.DataFrame:
        """What each word of the questions did there, indexed by its row."""
        import pandas as pd

        table, rows = self._questions, self._match.questions
        steps = (table["part"] == "trained") * self.settings.epochs
        roles = table[["rank_before", "rank_after"]].groupby(rows[:, 3]).median()
        roles.insert(0, "times_trained", steps.groupby(rows[:, 3]).sum())
        # A word belongs to the category where it is most often trained, or else asked, or used.
        uses = pd.DataFrame(
            {
                "row": rows.ravel(),
                "category": np.repeat(table["category"].to_numpy(), 4),
                "trained": np.outer(steps, [0, 0, 0, 1]).ravel(),
                "asked": np.tile([0, 0, 0, 1], len(rows)),
            }
        )
        ranked = uses.groupby(["row", "category"]).sum().sort_values(["trained", "asked"])
        categories = ranked.reset_index().groupby("row")[["category"]].last()
        return categories.join(roles)

    def _word_table(self, rows: np.ndarray) -> pd.DataFrame:
        rows = rows[np.argsort(-self.angles[rows], kind="stable")]
        table = self._roles.reindex(rows).fillna({"category": "", "times_trained": 0})
        table.insert(0, "word", [self.original.words[row] for row in rows])
        table.insert(1, "angle", self.angles[rows])
        return table.astype({"times_trained": int}).reset_index(drop=True)

    def __repr__(self) -> str:
        first, last = self.history["accuracy"].iloc[[0, -1]]
        return (
            f"<Tuning on {self.analogies.name}, {self.settings.split} split: accuracy "
            f"{first:.1%} → {last:.1%}, {counted(len(self.moved), 'vector')} moved>"
        )
