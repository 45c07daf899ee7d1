"""Pinned words and analogies as they were at one epoch, with the way that they came."""

import math
from collections.abc import Sequence

import holoviews as hv
import pandas as pd

from w2vlab.errors import InputError
from w2vlab.evaluation.trail import Trail, pin_label
from w2vlab.plots.explore.maps import label_points
from w2vlab.plots.style import GREY, NO_AXES, color, padded, styled, whole_x_ticks

_ROOM_FOR_LABELS = 0.12


def pin_colors(trail: Trail) -> dict[str, str]:
    """A colour for each pin's label."""
    return {pin_label(pin): color(place) for place, pin in enumerate(trail.pins)}


def trail_map(
    trail: Trail, epoch: int | None = None, words: Sequence[str] | None = None, height: int = 380
) -> hv.Overlay:
    """Places at `epoch`, by default all words' at the last. The frame is the same for each epoch.

    Dashed lines join a to b and c to d, and run parallel once an analogy is learnt.
    """
    epoch, colors = _checked(trail, epoch), pin_colors(trail)
    places = trail.places_of(words or trail.words)
    by_word = {word: colors[pin_label(pin)] for pin in trail.pins[::-1] for word in pin}
    places["color"] = places["word"].map(by_word)
    now = places[places["epoch"] == epoch].assign(size=10)
    at = now.set_index("word")
    pairs = [pair for pin in trail.pins if len(pin) == 4 for pair in (pin[:2], pin[2:])]
    joins = [
        (*at.loc[start, ["x", "y"]], *at.loc[end, ["x", "y"]])
        for start, end in pairs
        if {start, end} <= set(at.index)
    ]
    parts = [
        _steps(places[places["epoch"] <= epoch], "word", "x", "y").opts(alpha=0.45),
        hv.Segments(joins or [(math.nan,) * 4], ["x", "y", "x1", "y1"]).opts(
            color=GREY, line_dash="dashed"
        ),
        hv.Points(now, ["x", "y"], ["word", "color", "size"]).opts(
            color="color", size="size", hover_tooltips=[("", "@word")], hooks=[label_points]
        ),
    ]
    xlim, ylim = (padded(places[axis], _ROOM_FOR_LABELS) for axis in "xy")
    return styled(hv.Overlay(parts), height, xlim=xlim, ylim=ylim, **NO_AXES)


def rank_curves(
    trail: Trail, epoch: int | None = None, height: int = 380, legend: bool = False
) -> hv.Overlay:
    """The rank of each pinned analogy's expected word, with 1 at the top and `epoch` marked."""
    epoch, ranks = _checked(trail, epoch), trail.ranks.dropna()
    if ranks.empty:
        raise InputError("This run followed no analogy. Pin one, as 'man woman king queen'.")
    ranks = ranks.assign(
        color=ranks["analogy"].map(pin_colors(trail)), size=4 + 7 * (ranks["epoch"] == epoch)
    )
    tips = [("", "@analogy"), ("epoch", "@epoch"), ("rank", "@rank{0,0}"), ("winner", "@answer")]
    parts = [
        _steps(ranks, "analogy", "epoch", "rank"),
        hv.Points(ranks, ["epoch", "rank"]).opts(color="color", size="size", hover_tooltips=tips),
    ]
    for part in parts:
        part.opts(show_legend=False)
    for name, own in ranks.groupby("analogy", sort=False) if legend else ():
        line = hv.Curve(own, "epoch", "rank", label=name)
        parts.append(line.opts(color=pin_colors(trail)[name], line_width=2))
    worst = max(ranks["rank"].max(), 10)
    ticks = [step * 10**power for power in range(8) for step in ((1,) if worst > 300 else (1, 3))]
    return styled(
        hv.Overlay(parts),
        height,
        logy=True,
        invert_yaxis=True,
        ylim=(worst**-0.07, worst**1.07),
        xlim=padded([1, trail.epochs]),
        yticks=[(tick, f"{tick:,}") for tick in ticks],
        fontsize={"labels": "13px", "ticks": "12px"},
        xlabel="Epoch",
        ylabel="Expected word's rank",
        show_legend=legend,
        legend_cols=1,
        hooks=[whole_x_ticks],
    )


def _steps(table: pd.DataFrame, line: str, x: str, y: str) -> hv.Segments:
    """A stroke from each row to the one before it in the same `line`."""
    before = table.groupby(line)[[x, y]].shift().fillna(table[[x, y]])
    strokes = table.assign(x1=before[x], y1=before[y])
    return hv.Segments(strokes, [x, y, "x1", "y1"], "color").opts(color="color", line_width=2)


def _checked(trail: Trail, epoch: int | None) -> int:
    if epoch is not None and epoch not in range(1, trail.epochs + 1):
        raise InputError(f"This trail has the epochs 1 to {trail.epochs}, not {epoch!r}.")
    return epoch or trail.epochs
