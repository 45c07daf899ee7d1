"""Two runs or imported sets: which words' neighbourhoods differ, and by more than seeds do?"""

import math
from functools import partial

import pandas as pd
import panel_material_ui as pmui
from markupsafe import Markup

from w2vlab.embedding.alignment import Comparison, compare
from w2vlab.experiments import stability
from w2vlab.plots.explore import overlap_bars
from w2vlab.plots.style import BLUE, GREY
from w2vlab.storage import Run
from w2vlab.ui import text
from w2vlab.ui.downloads import csv_button
from w2vlab.ui.explore.subject import Explorer, Given, Picker, Subject, read_subject
from w2vlab.ui.jobs import Job
from w2vlab.ui.menus import Menu, RunMenu
from w2vlab.ui.session import Session
from w2vlab.ui.tables import Table, containing
from w2vlab.ui.text import Notice, Text
from w2vlab.ui.view import Plot, column, row

_FORMATS = {"rank": "0,0", "overlap": "0%", "seed_overlap": "0%", "cosine": "0.000"}
_TITLES = {"overlap": "In common", "seed_overlap": "Between seeds", "cosine": "Aligned cosine"}


class CompareView(Explorer):
    """Compare vectors, a model or a run with `other`, or else with a run of the workspace."""

    def __init__(
        self,
        subject: Given | Picker | None = None,
        other: Given | None = None,
        *,
        session: Session | None = None,
    ) -> None:
        super().__init__(subject, session)
        self._given = None if other is None else Picker(other, self.session)
        self._comparison: Comparison | None = None
        self._listed = pd.DataFrame()
        self._other = RunMenu("Compare with", self._choose, none="Choose…", visible=other is None)
        self._words = Menu("Words", lambda _: self.refresh(), width=220)
        self._words.show({f"{n:,} most frequent": n for n in (1000, 5000, 20_000)}, 5000)
        self._search = pmui.TextInput(label="Search", size="small", sizing_mode="stretch_width")
        self._search.param.watch(lambda _: self._list(), "value_input")
        self._hint, self._summary, self._legend, self._detail = Notice(), Text(), Text(), Text()
        self._plot = Plot()
        self._table = Table(_FORMATS, _TITLES, selectable=1)
        self._table.on_click(lambda event: self._select(event.row))
        download = csv_button(lambda: self._listed, "differences.csv")
        meaning = "Fewest neighbours in common, allowing for what seeds change. Click a row."
        self._results = column(
            row(self._summary, column(self._plot, self._legend)),
            row(
                column(
                    Text(text.heading("The words that differ most", meaning)),
                    row(self._search, download),
                    self._table,
                    styles={"flex": "4 1 0"},
                ),
                column(self._detail, styles={"flex": "3 1 0"}),
            ),
            visible=False,
        )
        self.arrange(
            row(self._other.widget, self._words.widget, margin=(6, 0, 0, 0)),
            *(self.notice, self._hint, self._results),
        )

    def look(self, subject: Subject) -> None:
        """Compare the subject with the other vectors, whenever either changes."""
        session, count = self.session, self._words.value
        other: Subject | Run | None
        if self._given:
            self._given.refresh()
            other = self._given.subject
        else:
            self._other.follow(session, session.compared)
            other = self._other.value
        finished = [run for run, state in session.states.items() if state.status == "finished"]
        saved = session.states[other].saved if isinstance(other, Run) else None
        if self.changed("choice", subject.origin, self._other.value, count):
            self._show(None)
        work = partial(_compare, subject, other, count, finished)
        self.fetch("both", (subject, other, saved, count, finished), work, self._show, self._fail)
        if other is None:
            self._hint.say("Choose other vectors, to see which words they place differently.")
        else:
            self._hint.say("Comparing…" if "both" in self.fetching and not self._comparison else "")

    def _choose(self, run: Run | None) -> None:
        self.session.compared = run
        self.refresh()

    def _fail(self, error: Exception) -> None:
        self._show(None)
        self.notice.fail(error)

    def _show(self, comparison: Comparison | None) -> None:
        self.notice.say()
        self._comparison, self._results.visible = comparison, comparison is not None
        if comparison:
            self._summary.show(_summary(comparison))
            self._plot.show(overlap_bars(comparison, 170))
            entries = [("Between these two", BLUE, False), ("Between seeds", GREY, False)]
            self._legend.show(text.legend(entries) if comparison.seed_overlaps.size else "")
            self._list()

    def _list(self) -> None:
        if self._comparison:
            table = self._comparison.table.dropna(axis=1, how="all")
            self._listed = containing(table, self._search.value_input)
            self._table.show(self._listed)
            self._table.page = 1
            self._select(0)

    def _select(self, place: int) -> None:
        if self._comparison is None or self._listed.empty:
            self._detail.show(text.hint("No compared word matches."))
            return
        self._table.selection, word = [place], self._listed["word"][place]
        rankings = self._comparison.neighbours(word)
        both = dict(rankings[0]).keys() & dict(rankings[1]).keys()
        tables = [
            text.ranking_table(title, ranking, both, GREY)
            for title, ranking in zip(("Here", "In the other"), rankings, strict=True)
        ]
        title = text.heading(f"Neighbours of {word}", "Among the compared words. Green is in both.")
        self._detail.show(title + text.columns(tables, 170))


def _compare(
    first: Subject, other: Subject | Run | None, words: int, finished: list[Run], _: Job
) -> Comparison | None:
    second = read_subject(other) if isinstance(other, Run) else other
    if second is None:
        return None
    runs = [side.origin if isinstance(side.origin, Run) else None for side in (first, second)]
    first_seeds, second_seeds = stability.other_seeds(*runs, among=finished)
    return compare(
        first.vectors, second.vectors, words, first_seeds=first_seeds, second_seeds=second_seeds
    )


def _summary(comparison: Comparison) -> Markup:
    known = not math.isnan(comparison.seed_overlap)
    tiles = {
        "Neighbours in common": text.percent(comparison.overlap),
        "Between other seeds": text.percent(comparison.seed_overlap),
        "Mean aligned cosine": f"{comparison.table['cosine'].mean():.3f}",
    }
    meaning = Markup(
        "<p>This compares {:,} words that both sets have, by their {} nearest ones. An aligned "
        "cosine is between a word's two vectors, once one set is turned to fit the other.</p>"
    ).format(len(comparison.table), comparison.topn)
    advice = "Seeds alone change neighbours too. To see how much, train some in “Can I trust it?”."
    return text.figures(tiles) + meaning + ("" if known else text.hint(advice))
