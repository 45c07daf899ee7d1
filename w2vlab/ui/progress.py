"""A run as it trains: its status, its figures and its curves."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import panel_material_ui as pmui
from markupsafe import Markup

from w2vlab.plots.curves import Line, epoch_curves
from w2vlab.plots.style import BLUE, GREY, TITLES, color
from w2vlab.progress import Row, State
from w2vlab.runs import queue
from w2vlab.storage import Run
from w2vlab.ui import text
from w2vlab.ui.text import Text, percent
from w2vlab.ui.view import Plot, column, row

_GROUPS = "semantic", "syntactic"
_MOST_CATEGORIES = 60


@dataclass(frozen=True)
class Trace:
    """One run among those that are drawn."""

    label: str
    epochs: int
    state: State


class StatusBar:
    """A line of text over a progress bar."""

    def __init__(self) -> None:
        self._line = Text(margin=(0, 10, 2, 10))
        self._bar = pmui.LinearProgress(
            value=0, variant="determinate", sizing_mode="stretch_width", margin=(2, 10)
        )
        self.layout = column(self._line, self._bar, align="center", margin=(0, 0, 0, 6))

    def show(self, line: str, progress: float | None = None) -> None:
        """Show a line, and a bar for `progress` from 0 to 1 unless that is None."""
        self._line.show(line)
        self._bar.param.update(value=round(100 * (progress or 0)), visible=progress is not None)


def describe_wait(run: Run) -> str:
    """Where a queued run stands."""
    place = queue.place(run)
    return f"Number {place} in the queue" if place and place > 1 else "Waiting to start"


def describe(state: State, epochs: int, run: Run | None = None) -> str:
    """How far training is. Only a `run` can be queued."""
    done = len(state.history)
    if run and state.status == "queued":
        return describe_wait(run)
    if state.status == "running":
        if state.message or not state.words_per_second:
            return state.message or "Starting"
        minutes, seconds = divmod(round(state.seconds_left or 0), 60)
        speed = f"{state.words_per_second / 1e6:.2f}M words a second"
        return f"Epoch {min(done + 1, epochs)} of {epochs} · {speed} · {minutes}:{seconds:02} left"
    if state.status == "finished":
        seconds = sum(row.get("seconds", 0) for row in state.history)
        return f"Finished {done} epoch{'s' * (done != 1)} in {seconds:,.1f} s"
    return f"{state.status.capitalize()} after {done} of {epochs} epochs"


class Curves:
    """Loss and accuracy for several runs, and the figures of the one in focus."""

    def __init__(self) -> None:
        self._figures, self._legend, self._categories = Text(), Text(), Text()
        self._plots = [Plot(margin=(0, 4), min_width=220) for _ in range(3)]
        self.layout = column(self._figures, self._legend, row(*self._plots), self._categories)

    def show(self, traces: Sequence[Trace], focus: Trace | None) -> None:
        """Draw the traces together, with the figures and categories of `focus`."""
        self.layout.visible = bool(traces)
        if not traces:
            return

        def lines(name: str, dashed: bool = False) -> list[Line]:
            return [
                Line(trace.label, trace.state.history, name, color(place), dashed)
                for place, trace in enumerate(traces)
            ]

        held_out = [line for line in lines("held_out_loss", True) if line.points]
        entries = [(line.label, line.color, False) for line in lines("loss")]
        self._legend.show(text.legend(entries + [("held-out loss", GREY, True)] * bool(held_out)))
        epochs = max(trace.epochs for trace in traces)
        plots = [epoch_curves(lines("loss") + held_out, "loss", "Loss", epochs)]
        scored = {
            name: any(line.points for line in lines(name))
            for name in (*_GROUPS, "accuracy", "loss")
        }
        if scored["semantic"] or scored["syntactic"] or not scored["loss"]:
            plots += [epoch_curves(lines(name), name, TITLES[name], epochs) for name in _GROUPS]
        elif scored["accuracy"]:
            plots.append(epoch_curves(lines("accuracy"), "accuracy", "Accuracy", epochs))
        for pane, plot in zip(self._plots, [*plots, None, None], strict=False):
            pane.show(plot)
        hue = color(traces.index(focus)) if focus in traces else BLUE
        self._figures.show(_figures(focus) if focus else "")
        self._categories.show(by_category(focus.state.categories, hue) if focus else "")


def _figures(trace: Trace) -> Markup:
    history, categories = trace.state.history, trace.state.categories
    latest = history[-1] if history else {}
    values = {"Epoch": f"{len(history)} / {trace.epochs}"}
    values["Loss"] = f"{latest['loss']:.3f}" if latest else "–"
    if "held_out_loss" in latest:
        values["Held-out loss"] = f"{latest['held_out_loss']:.3f}"
    for name in "accuracy", *_GROUPS:
        if not latest or not math.isnan(latest[name]):
            values[name.capitalize()] = percent(latest.get(name))
    if categories:
        answerable, total = (sum(row[key] for row in categories) for key in ("answerable", "total"))
        values["Answerable"] = f"{answerable:,} / {total:,}"
    return text.figures(values)


def by_category(categories: Sequence[Row], hue: str = BLUE) -> Markup:
    """`Score.by_category` as bars, with a column for each group."""
    if not categories:
        return Markup()
    if not any(row["answerable"] for row in categories):
        return text.notice(
            "No analogy has all four of its words in this vocabulary, so there is no accuracy. "
            "Choose analogies in the text's language, or look at neighbours in Probe."
        )
    shown = sorted(categories[:_MOST_CATEGORIES], key=lambda row: row["group"])
    tables = [
        text.small_table(
            [group.capitalize() or "Category", "Right", "Accuracy"],
            [
                (
                    row["category"],
                    f"{row['correct']:,} / {row['answerable']:,}",
                    text.bar(row["accuracy"], percent(row["accuracy"]), hue),
                )
                for row in rows
            ],
        )
        for group, rows in groupby(shown, lambda row: row["group"])
    ]
    more = (
        f", the first {len(shown)} of {len(categories):,}" if len(shown) < len(categories) else ""
    )
    return text.heading(f"Accuracy by category{more}") + text.columns(tables)
