"""Loss and accuracy for several runs, and the figures of the one in focus."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from markupsafe import Markup

from w2vlab.plots.curves import Line, epoch_curves
from w2vlab.plots.style import BLUE, GREY, TITLES, color
from w2vlab.progress import Row, State
from w2vlab.runs.labels import provenance
from w2vlab.storage import Description
from w2vlab.ui.widgets import text
from w2vlab.ui.widgets.plot import plot
from w2vlab.ui.widgets.text import percent

_GROUPS = "semantic", "syntactic"
_MOST_CATEGORIES = 60


@dataclass(frozen=True)
class Trace:
    """One run among those that are drawn."""

    label: str
    about: Description
    state: State


def curves(traces: Sequence[Trace], focus: int) -> Markup:
    def lines(name: str, dashed: bool = False) -> list[Line]:
        return [
            Line(trace.label, trace.state.history, name, color(place), dashed)
            for place, trace in enumerate(traces)
        ]

    latest = [trace.state.history[-1] for trace in traces if trace.state.history]
    has = {name for row in latest for name, value in row.items() if not math.isnan(value)}
    names = _GROUPS if has & {*_GROUPS} or not latest else ["accuracy"] * ("accuracy" in has)
    held_out = lines("held_out_loss", True) * ("held_out_loss" in has)
    drawn = {"loss": lines("loss") + held_out} | {name: lines(name) for name in names}
    entries = [(line.label, line.color, False) for line in lines("loss")]
    key = [(trace.about.id, trace.label, len(trace.state.history)) for trace in traces]
    epochs, shown = max(trace.about.planned for trace in traces), traces[focus]
    plots = (
        plot(f"curve.{place}", (key, x), partial(epoch_curves, drawn[x], x, TITLES[x], epochs))
        for place, x in enumerate(drawn)
    )
    return text.join(
        _figures(shown),
        text.legend(entries + [("held-out loss", GREY, True)] * bool(held_out)),
        text.columns(plots, 210),
        by_category(shown.state.categories, color(focus)),
        text.hint(f"{shown.about.name} · {provenance(shown.about, shown.state.categories)}"),
    )


def _figures(trace: Trace) -> Markup:
    history, categories = trace.state.history, trace.state.categories
    latest = history[-1] if history else {}
    values = {"Epoch": f"{len(history)} / {trace.about.planned}"}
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
                    text.tag("nobr", f"{row['correct']:,} / {row['answerable']:,}"),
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
