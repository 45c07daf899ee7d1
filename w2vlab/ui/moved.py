"""Which vectors fine-tuning moved: a histogram, a table, a map, and one word in detail."""

from typing import Any

import pandas as pd
import panel_material_ui as pmui
from markupsafe import Markup

from w2vlab.evaluation import Tuning
from w2vlab.plots.movement import angle_histogram, arrow_map, nearest_word
from w2vlab.ui import text
from w2vlab.ui.downloads import csv_button
from w2vlab.ui.menus import Menu
from w2vlab.ui.session import Session
from w2vlab.ui.tables import Table, containing
from w2vlab.ui.text import Text
from w2vlab.ui.view import Plot, View, column, row

_THRESHOLDS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 2, 3, 5, 7, 10, 15, 20, 30, 45, 60, 90)
_MOST_ARROWS = 150
_FORMATS = {"angle": "0.00", "rank_before": "0,0.[0]", "rank_after": "0,0.[0]"}
_TITLES = {
    "angle": "Angle°",
    "times_trained": "Trained",
    "rank_before": "Rank was",
    "rank_after": "Rank is",
}
_CHANGES = {"answer_before": "Answer was", "answer_after": "Answer is"}


class Moved(View):
    """The part of the Fine-tune tab that lists and maps the vectors that turned."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._word: str | None = None
        self._beyond = self._listed = self._arrows = pd.DataFrame()
        self._split = Menu("Split", lambda _: self.refresh())
        self._category = Menu("Category", lambda _: self.refresh())
        self._threshold = pmui.DiscreteSlider(
            label="Turned by at least",
            options={f"{degrees}°": degrees for degrees in _THRESHOLDS},
            value=1,
            size="small",
            sizing_mode="stretch_width",
        )
        self._search = pmui.TextInput(label="Search", size="small", sizing_mode="stretch_width")
        self._count, self._about, self._about_changes = Text(), Text(), Text()
        self._caption = Text()
        self._histogram, self._map = Plot(), Plot(on_tap=self._tapped)
        self._table = Table(
            _FORMATS, _TITLES, selectable=1, page_size=12, widths={"category": "22%", "word": "18%"}
        )
        self._changes = Table(titles=_CHANGES | {name: name for name in "abc"}, page_size=6)
        self._threshold.param.watch(lambda _: self.refresh(), "value_throttled")
        self._search.param.watch(lambda _: self.refresh(), "value_input")
        self._table.on_click(self._clicked)
        download = csv_button(lambda: self._listed, "moved.csv")
        self.layout = column(
            Text(text.heading("Which vectors moved")),
            row(
                column(self._split.widget, self._threshold, self._count, max_width=320),
                self._histogram,
            ),
            row(self._search, self._category.widget, download),
            row(
                column(self._table, styles={"flex": "6 1 0"}),
                column(self._map, self._caption, styles={"flex": "5 1 0"}),
            ),
            *(self._about, self._about_changes, self._changes),
        )

    def look_at(self, tunings: dict[str, Tuning]) -> None:
        """Offer these tunings, by the name of their split, and show the first."""
        self._split.show(tunings, None)
        if tunings:
            self.refresh()

    def refresh(self) -> None:
        """Redraw whatever depends on a control that has changed."""
        tuning, threshold = self._split.value, self._threshold.value
        if self.changed("threshold", tuning, threshold):
            self._beyond = tuning.moved_beyond(threshold)
            self._histogram.show(angle_histogram(tuning.angles, threshold))
            answers = (self._beyond["times_trained"] > 0).sum()
            line = Markup(
                "<b>{:,}</b> of {:,} vectors turned that far. "
                "{:,} of those were trained as answers."
            )
            self._count.show(line.format(len(self._beyond), len(tuning.vectors), answers))
            categories = {name: name for name in sorted(set(self._beyond["category"]) - {""})}
            self._category.show({"All categories": None} | categories, self._category.value)
        category, search = self._category.value, self._search.value_input
        if self.changed("category", tuning, threshold, category):
            self._arrows = tuning.arrows(self._in_category()["word"][:_MOST_ARROWS])
            caption = (
                f"The {len(self._arrows)} that turned furthest, from their old places to their "
                "new ones. Choose a category for a closer look."
            )
            self._caption.show(text.hint(caption) if len(self._arrows) else "")
        if self.changed("list", tuning, threshold, category, search):
            self._listed = containing(self._in_category(), search)
            self._table.show(self._listed)
            self._table.page = 1
            words = self._listed["word"].tolist()
            self._select(self._word if self._word in words else next(iter(words), None))

    def _in_category(self) -> pd.DataFrame:
        table, category = self._beyond, self._category.value
        return table[table["category"] == category] if category else table

    def _clicked(self, event: Any) -> None:
        self._select(self._listed["word"][event.row])

    def _tapped(self, x: float, y: float) -> None:
        self._select(nearest_word(self._arrows, x, y))
        if self._table.selection and not self._table.sorters:
            self._table.page = self._table.selection[0] // self._table.page_size + 1

    def _select(self, word: str | None) -> None:
        self._word, tuning = word, self._split.value
        self._table.selection = self._listed.index[self._listed["word"] == word].tolist()
        self._map.show(arrow_map(self._arrows, word, height=350) if len(self._arrows) else None)
        changes = tuning.changes(word) if word else pd.DataFrame()
        self._changes.visible = not changes.empty
        if word is None:
            self._about.show(
                text.hint("No word is listed. Lower the threshold, or clear the search.")
            )
            self._about_changes.show()
            return
        angle = tuning.angles[tuning.vectors.index(word)]
        tables = [
            text.ranking_table(f"Neighbours {when}", vectors.most_similar(word, topn=7))
            for when, vectors in (("before", tuning.original), ("after", tuning.vectors))
        ]
        title = text.heading(
            f"{word}, turned by {angle:.1f}°", "Click a row or an arrow for another word."
        )
        self._about.show(title + text.columns(tables))
        fixed = (changes["change"] == "fixed").sum()
        self._about_changes.show(
            f"Its questions: {fixed:,} fixed, {len(changes) - fixed:,} broken."
        )
        self._changes.show(changes.drop(columns=["category", "rank_before", "rank_after"]))
