"""Probe's list of wrong answers, with the scores that they add up to."""

from collections.abc import Callable, Sequence

import pandas as pd

from w2vlab.embedding import Vectors
from w2vlab.evaluation import Analogies, Score
from w2vlab.ui import shared, text
from w2vlab.ui.downloads import csv_button
from w2vlab.ui.jobs import Job
from w2vlab.ui.menus import Menu
from w2vlab.ui.session import Session
from w2vlab.ui.tables import Table
from w2vlab.ui.text import Notice, Text, percent
from w2vlab.ui.view import View, column, row

_QUESTION = ["a", "b", "c", "expected"]


class Mistakes(View):
    """`on_pick` gets the four words of the row that is clicked."""

    def __init__(self, session: Session, on_pick: Callable[[Sequence[str]], None]) -> None:
        super().__init__(session)
        self._vectors: Vectors | None = None
        self._own: Analogies | None = None
        self._wrong = pd.DataFrame(columns=["category", *_QUESTION, "answer", "rank"])
        self._set = Menu("Scored on", lambda _: self.refresh())
        self._category = Menu("Category", lambda _: self._list())
        self._summary, self._notice = Text(margin=(0, 10, 4, 10)), Notice()
        self._table = Table(titles={name: name for name in "abc"}, page_size=7)
        self._table.on_click(lambda event: on_pick(self._table.value.iloc[event.row][_QUESTION]))
        download = csv_button(lambda: self._wrong, "wrong-answers.csv")
        self.layout = column(
            Text(text.heading("Wrong answers", "Click a row to probe it.")),
            row(self._set.widget, self._category.widget, download),
            *(self._summary, self._notice),
        )

    def look_at(self, vectors: Vectors | None, own: Analogies | None) -> None:
        """Use these vectors from the next refresh. `own` are the questions of their run."""
        self._vectors, self._own = vectors, own

    def refresh(self) -> None:
        """Score again if the vectors or the chosen set have changed."""
        vectors, library = self._vectors, self.session.library
        if vectors is None:
            return
        own = {f"This run's ({self._own.name})": self._own} if self._own else {}
        if self.changed("own", self._own):
            chosen = self._own or self.session.real_analogies()
        else:
            chosen = self._set.value
        self._set.show(own | library.choices("analogies"), chosen)
        source = self._set.value

        def score(job: Job) -> tuple[Score, pd.DataFrame]:
            def read() -> Analogies:
                is_own = isinstance(source, Analogies)
                return source if is_own else library.analogies(source, job)

            return shared.score(vectors, source, read)

        self.fetch("score", (vectors, source), score, self._show, self._fail)
        if "score" in self.fetching and not self._summary.visible:
            self._summary.show(text.hint("Scoring…"))

    def _show(self, result: tuple[Score, pd.DataFrame]) -> None:
        score, self._wrong = result
        self._notice.say()
        shares = {"accuracy": score.accuracy, **score.by_group}
        line = ", ".join(f"{name} {percent(share)}" for name, share in shares.items())
        coverage = f"{score.answerable:,} of {score.total:,} questions are answerable."
        if score.answerable:
            coverage = f"{line[0].upper()}{line[1:]}. {coverage}"
        else:
            coverage += " Upload analogies in the text's language to score it."
        self._summary.show(text.hint(coverage))
        categories = {name: name for name in score.analogies.categories}
        self._category.show({"All categories": None} | categories, self._category.value)
        self._list()

    def _fail(self, error: Exception) -> None:
        self._summary.show()
        self._table.visible = False
        self._notice.fail(error)

    def _list(self) -> None:
        wrong, category = self._wrong, self._category.value
        shown = wrong[wrong["category"] == category] if category else wrong
        self._table.show(shown.drop(columns="category"))
        self._table.visible = not shown.empty
        if self._table not in self.layout:  # Tabulator fails if its columns change as it starts.
            self.layout.append(self._table)
