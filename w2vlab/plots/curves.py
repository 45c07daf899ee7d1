"""Figures against epochs, for any number of runs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import holoviews as hv
import numpy as np

from w2vlab.plots.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    padded,
    percent_ticks,
    styled,
    whole_x_ticks,
)

# The lines of a fine-tuning: how their columns begin, their labels and their colours.
TUNING_LINES = ("trained_", "Trained", BLUE), ("held_out_", "Held out", ORANGE), ("", "All", GREEN)
_MOST_MARKERS = 40


@dataclass(frozen=True)
class Line:
    """One column of a history, and how to draw it."""

    label: str
    history: Sequence[Mapping[str, Any]]
    column: str
    color: str
    dashed: bool = False

    @property
    def points(self) -> list[tuple[int, float]]:
        """Each epoch that has a finite value, with that value."""
        values = ((row["epoch"], row.get(self.column)) for row in self.history)
        return [(epoch, y) for epoch, y in values if y is not None and math.isfinite(y)]


def epoch_curves(
    lines: Sequence[Line], quantity: str, title: str, epochs: int = 1, height: int = 240
) -> hv.Overlay:
    """`quantity` against epochs, up to at least `epochs`. All but "loss" are fractions.

    The overlay has the same three parts however many lines it draws, so it updates in place.
    """
    drawn = [(line, points) for line in lines if (points := line.points)]
    rows = [
        (*point, line.label, line.color, 5 if len(points) <= _MOST_MARKERS else 2)
        for line, points in drawn
        for point in points
    ]
    # From a part that starts empty, HoloViews cannot tell that "color" holds colours.
    blank: Any = (math.nan, math.nan, "", GREY, 0)
    names = "epoch", quantity, "run", "color", "size"
    columns = dict(zip(names, map(np.array, zip(*rows or [blank], strict=True)), strict=True))
    is_loss = quantity == "loss"
    markers = hv.Scatter(columns, "epoch", list(names[1:])).opts(
        color="color",
        size="size",
        hover_tooltips=[
            ("", "@run"),
            ("epoch", "@epoch"),
            (quantity, f"@{quantity}{{{'0.0000' if is_loss else '0.0%'}}}"),
        ],
        show_legend=False,
    )
    paths = [
        hv.Contours(
            [
                {("epoch", quantity): np.array(points), "color": line.color}
                for line, points in drawn
                if line.dashed == dashed
            ]
            or [{("epoch", quantity): np.full((2, 2), math.nan), "color": GREY}],
            ["epoch", quantity],
            "color",
        ).opts(
            color="color",
            line_width=2,
            line_dash="dashed" if dashed else "solid",
            show_legend=False,
        )
        for dashed in (False, True)
    ]
    values = columns[quantity] if rows else np.array([0, 1])
    high, last = values.max(), max([epochs, *(row[0] for row in rows)])
    return styled(
        hv.Overlay([*paths, markers]),
        height,
        title=title,
        xlabel="Epoch",
        ylabel="",
        xlim=(-0.03 * last, 1.03 * last),
        ylim=padded(values) if is_loss else (-0.02 * high, max(1.06 * high, 0.02)),
        show_legend=False,
        hooks=[whole_x_ticks],
        **({} if is_loss else {"yformatter": percent_ticks()}),
    )
