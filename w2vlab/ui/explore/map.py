"""The map: search it, hover over it, and lasso words into a table."""

from functools import partial
from typing import Any

import holoviews as hv
import pandas as pd
import panel as pn
from markupsafe import Markup

from w2vlab.embedding import Vectors
from w2vlab.embedding.maps import WordMap, word_map
from w2vlab.plots.explore.maps import map_plot
from w2vlab.ui import text
from w2vlab.ui.downloads import csv_button
from w2vlab.ui.explore.subject import Explorer, Given, Picker, Subject
from w2vlab.ui.jobs import Job
from w2vlab.ui.menus import Menu
from w2vlab.ui.progress import StatusBar
from w2vlab.ui.session import Session
from w2vlab.ui.tables import Table
from w2vlab.ui.text import Text
from w2vlab.ui.view import column, row

_WORDS = {f"{count:,} most frequent": (count, False) for count in (300, 1000, 3000, 10_000)} | {
    f"{count:,} around the word": (count, True) for count in (30, 100, 500)
}
_METHODS = {"PCA": "pca", "t-SNE": "tsne", "My own axes": "axes"}
_USUAL_AXES = [("he", "she"), ("good", "bad"), ("man", "woman"), ("small", "big"), ("好", "差")]
_CAVEATS = {
    "pca": "PCA flattens many dimensions into two, so words that touch here may be far apart.",
    "tsne": "t-SNE keeps neighbours together. Sizes of clusters and gaps between them mean little.",
    "axes": "A place is a word's cosine with the step from one end of the axis to the other.",
}
_HOW = "Drag to lasso words. Ctrl and the wheel zoom, and more labels appear."


class _SupersededError(Exception):
    """The visitor has asked for another map."""


class MapView(Explorer):
    """A map of vectors, a model or a run, or else of the workspace's runs."""

    def __init__(
        self, subject: Given | Picker | None = None, *, session: Session | None = None
    ) -> None:
        super().__init__(subject, session)
        self._map: WordMap | None = None
        self._wanted: dict[str, Any] = {}
        self._job: Job | None = None
        self._marked: str | None = None
        self._lassoed: list[int] = []
        self._listed = pd.DataFrame()
        self._word = self.word_input("Find a word", shared=True)
        self._words = Menu("Words", lambda _: self.refresh())
        self._words.show(_WORDS, (1000, False))
        self._method = Menu("Layout", lambda _: self.refresh())
        self._method.show(_METHODS, "pca")
        self._ends = [self.word_input(end) for end in ("Left", "Right", "Bottom", "Top")]
        self._axes = row(*(end.widget for end in self._ends), visible=False)
        self._status, self._caveat, self._about = StatusBar(), Text(), Text()
        self._pane = pn.pane.HoloViews(sizing_mode="stretch_width", linked_axes=False)
        self._table = Table({"rank": "0,0", "cosine": "0.000"}, page_size=12, selectable=False)
        self._table.on_click(lambda event: self._word.show(self._listed["word"][event.row]))
        download = csv_button(lambda: self._listed, "words.csv")
        self._drawn = row(
            column(self._pane, self._caveat, styles={"flex": "1 1 0"}),
            column(self._about, self._table, download, max_width=290),
            visible=False,
        )
        self.arrange(
            row(self._word.widget, self._words.widget, self._method.widget, margin=(6, 0, 0, 0)),
            *(self._axes, self.notice, self._status.layout, self._drawn),
        )

    def look(self, subject: Subject) -> None:
        """Lay the map out again if its choices have changed, and mark the word."""
        vectors, (count, around), method = subject.vectors, self._words.value, self._method.value
        if self.changed("vectors", vectors) and not all(end.word in vectors for end in self._ends):
            for end, word in zip(self._ends, _first_axes(vectors, self.picker.word), strict=True):
                end.show(word)
        self._axes.visible = method == "axes"
        left, right, bottom, top = (end.word for end in self._ends)
        self._wanted = wanted = {
            "words": count,
            "method": method,
            "around": self.picker.word if around else None,
            "axes": [(left, right), (bottom, top)] if method == "axes" else None,
        }
        work = partial(self._lay_out, vectors, wanted)
        self.fetch("map", (vectors, wanted), work, self._draw, self._failed)
        job = self._job
        busy = job is not None and job.state.message and not job.ended.is_set()
        self._status.layout.visible = bool(busy)
        if job and busy:
            self._status.show(job.state.message, job.state.progress)
        if self._map and self.changed("word", self._word.word):
            self._mark(self._map)

    def _lay_out(self, vectors: Vectors, wanted: dict[str, Any], job: Job) -> WordMap:
        def report(done: float) -> None:
            if self._wanted != wanted:
                raise _SupersededError
            job(done, message="Laying out by t-SNE…")

        self._job = job
        if wanted["method"] == "tsne":
            report(0)
        return word_map(vectors, progress=report, **wanted)

    def _failed(self, error: Exception) -> None:
        subject = self.picker.subject
        if self._map and subject and self._map.vectors is not subject.vectors:
            self._map, self._drawn.visible = None, False  # It would pass for these vectors' map.
        if isinstance(error, _SupersededError):
            self.forget("map")
        else:
            self.notice.warn(error)

    def _draw(self, layout: WordMap) -> None:
        self.notice.say()
        self._map, self._lassoed, self._drawn.visible = layout, [], True
        self._marked = self._found(layout)
        self._pipe = hv.streams.Pipe(map_plot(layout, self._marked))
        live = hv.DynamicMap(lambda data: data, streams=[self._pipe])
        self._lasso = hv.streams.Selection1D(source=live)
        self._lasso.add_subscriber(self._select)
        self._pane.object = live
        self._caveat.show(text.hint(f"{_HOW} {_CAVEATS[layout.method]}"))
        self._list(layout)

    def _found(self, layout: WordMap) -> str | None:
        """The word to measure from. While another is half typed, that is still the last one."""
        vectors, word = layout.vectors, self.picker.word
        return vectors.words[vectors.index(word)] if word in vectors else None

    def _mark(self, layout: WordMap) -> None:
        if (found := self._found(layout)) != self._marked:
            self._marked = found
            self._pipe.send(map_plot(layout, found))
        self._list(layout)

    def _select(self, index: list[int]) -> None:
        self._lassoed = index
        if self._map:
            self._list(self._map)

    def _list(self, layout: WordMap) -> None:
        vectors, word, typed = layout.vectors, self._marked, self._word.word
        if self._lassoed or word is None:
            listed = layout.table(word).iloc[sorted(self._lassoed)]
            how = f"With their cosines to {word}. Esc clears the lasso." if word else ""
            about = text.heading(f"{len(listed):,} lassoed", how)
        else:
            listed = layout.nearest(word)
            how = "Among the mapped words, where they are green. Rank is by frequency."
            if vectors.index(word) not in layout.rows:
                how = f"It is too rare for this map: to see it, choose words around it. {how}"
            about = text.heading(f"Nearest to {word}", how)
        if typed and typed not in vectors:
            about += Markup("<p><b>{}</b> is not in the vocabulary.</p>").format(typed)
        self._about.show(about)
        self._listed = listed.drop(columns=["x", "y"]).reset_index(drop=True)
        self._table.show(self._listed)
        self._table.page = 1


def _first_axes(vectors: Vectors, word: str) -> list[str]:
    """Four words to start from, which these vectors have."""
    usual = [end for pair in _USUAL_AXES if all(end in vectors for end in pair) for end in pair]
    others = [vectors.words[(vectors.index(word) + step) % len(vectors)] for step in range(4)]
    return [*usual, *others][:4]
