"""Means over seeds, with their spread."""

from collections.abc import Mapping, Sequence
from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd

from w2vlab.plots.style import TITLES, color, padded, percent_ticks, styled
from w2vlab.runs.labels import SYMBOLS
from w2vlab.runs.sweep import mean_and_spread
from w2vlab.training import Settings

SEPARATE_RUNS = "Epochs (a separate run for each point)"
_FRACTIONS = "accuracy", "semantic", "syntactic", "average"
_MOST_TICKS, _MOST_MARKERS = 12, 25
_WIDE = 15  # The ratio of largest to smallest at which an axis turns logarithmic.


def sweep_plot(
    table: pd.DataFrame, x: str, measure: str = "accuracy", by: Sequence[str] = (), **options: Any
) -> hv.Overlay:
    """A column of `sweep`'s table against a setting, with a line for each combination of `by`."""
    label = SEPARATE_RUNS if x == "epochs" else Settings.param[x].label
    return mean_curves(lines_of(table, by), x, measure, xlabel=label, **options)


def lines_of(table: pd.DataFrame, by: Sequence[str]) -> dict[str, pd.DataFrame]:
    """The rows for each combination of some settings, under a label."""
    if not by:
        return {"": table}
    return {
        ", ".join(
            f"{SYMBOLS.get(name, name)}={value}" for name, value in zip(by, values, strict=True)
        ): rows
        for values, rows in table.groupby(list(by))
    }


def mean_curves(
    lines: Mapping[str, pd.DataFrame],
    x: str,
    measure: str,
    height: int = 300,
    along_a_run: bool = False,
    **options: Any,
) -> hv.Overlay:
    """Each line's mean over its rows at each x, in a band of one standard deviation."""
    stops = sorted({stop for rows in lines.values() for stop in rows[x].tolist()})
    named = any(isinstance(stop, str | bool) for stop in stops)
    place = {stop: position if named else stop for position, stop in enumerate(stops)}
    digits = "0.0%" if measure in _FRACTIONS else "0.000"
    parts, extremes = [], []
    for position, (label, rows) in enumerate(lines.items()):
        means, hue = mean_and_spread(rows, [x], measure), color(position)
        at, mean = means[x].map(place).to_numpy(float), means["mean"].to_numpy(float)
        spread = means["spread"].to_numpy(float)
        low, high = mean - np.nan_to_num(spread), mean + np.nan_to_num(spread)
        extremes += [*low, *high]
        if not named:
            parts += [
                hv.Area((at, low, high), "x", ["mean", "high"]).opts(
                    color=hue, alpha=0.16, line_alpha=0
                ),
                hv.Curve((at, mean), "x", "mean", label=label).opts(color=hue, line_width=2),
            ]
        columns = at, mean, spread, means["runs"], means[x].astype(str), [label] * len(at)
        parts += [
            hv.Segments((at, low, at, high), ["x", "mean", "x1", "high"]).opts(color=hue),
            hv.Scatter(columns, "x", ["mean", "spread", "runs", "value", "line"], label=label).opts(
                color=hue,
                size=8 if named else 5 if len(at) <= _MOST_MARKERS else 2,
                hover_tooltips=[
                    *([("", "@line")] if label else []),
                    (x, "@value"),
                    ("mean", f"@mean{{{digits}}} ± @spread{{{digits}}}"),
                    ("seeds", "@runs"),
                ],
            ),
        ]
    axes = {"title": TITLES[measure], "ylabel": "", "show_legend": len(lines) > 1, "padding": 0.06}
    if measure in _FRACTIONS:
        axes["yformatter"] = percent_ticks()
    if extremes:  # Stated, because an overlay that is updated in place keeps its old range.
        axes["ylim"] = padded(extremes)
    if named:
        axes["xlim"] = -0.5, len(stops) - 0.5
    if stops and not along_a_run:
        axes["logx"] = not named and stops[0] > 0 and stops[-1] / stops[0] >= _WIDE
        if named or len(stops) <= _MOST_TICKS:
            axes["xticks"] = [(place[stop], str(stop).replace("_", " ")) for stop in stops]
    return styled(hv.Overlay(parts or [hv.Curve([], "x", "mean")]), height, **axes | options)
