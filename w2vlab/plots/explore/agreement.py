"""How far runs agree about neighbours."""

import holoviews as hv
import numpy as np
import pandas as pd

from w2vlab.embedding.alignment import Comparison
from w2vlab.experiments.stability import Seeds
from w2vlab.plots.style import BLUE, GREY, padded, percent_ticks, styled, whole_x_ticks

_LONGEST_TICK = 20


def cosine_spread(seeds: Seeds, word: str, most: int = 16, row_height: int = 25) -> hv.Overlay:
    """A row for each of `Seeds.neighbours` and a dot for each seed, grey outside its top ten."""
    names = seeds.neighbours(word)["neighbour"][:most].tolist()
    dots = seeds.cosines(word)
    dots = dots[dots["neighbour"].isin(names)]
    dots = dots.assign(
        row=-dots["neighbour"].map(names.index), color=np.where(dots["rank"].notna(), BLUE, GREY)
    )
    spans = dots.groupby("row")["cosine"].agg(["min", "max"]).reset_index()
    parts = [
        hv.Segments(
            (spans["min"], spans["row"], spans["max"], spans["row"]), ["cosine", "row", "x1", "y1"]
        ).opts(color=GREY, alpha=0.5, line_width=2),
        hv.Points(dots, ["cosine", "row"], ["neighbour", "seed", "color"]).opts(
            color="color",
            size=8,
            alpha=0.8,
            hover_tooltips=[("", "@neighbour"), ("seed", "@seed"), ("cosine", "@cosine{0.000}")],
        ),
    ]
    return styled(
        hv.Overlay(parts),
        row_height * len(names) + 60,
        xlim=padded(dots["cosine"]),
        ylim=(0.5 - len(names), 0.5),
        yticks=[(-row, name[:_LONGEST_TICK]) for row, name in enumerate(names)],
        xlabel="Cosine, in each seed",
        ylabel="",
        fontsize={"labels": "13px", "ticks": "13px"},
        show_legend=False,
    )


def overlap_bars(comparison: Comparison, height: int = 230) -> hv.Overlay:
    """The share of words that keep 0, 1, 2 … neighbours: in blue, and between seeds in grey."""
    kept = np.arange(comparison.topn + 1)
    series = [("these two", comparison.table["overlap"].to_numpy(), BLUE)]
    if comparison.seed_overlaps.size:
        series.append(("two seeds", comparison.seed_overlaps.ravel(), GREY))
    width, bars = 0.8 / len(series), []
    for place, (name, overlaps, color) in enumerate(series):
        counts = np.bincount(np.rint(overlaps * comparison.topn).astype(int), minlength=len(kept))
        left = kept - 0.4 + place * width
        corners = {"x0": left, "y0": 0.0, "x1": left + width, "share": counts / counts.sum()}
        bars.append(pd.DataFrame(corners).assign(between=name, color=color))
    table = pd.concat(bars).assign(y1=lambda rows: rows["share"])
    drawn = hv.Rectangles(table, ["x0", "y0", "x1", "y1"], ["share", "between", "color"]).opts(
        color="color", line_alpha=0, hover_tooltips=[("between", "@between"), ("", "@share{0.0%}")]
    )
    return styled(
        hv.Overlay([drawn]),
        height,
        ylim=(0, 1.05 * table["share"].max()),
        xlabel=f"Neighbours in common, of {comparison.topn}",
        ylabel="Words",
        fontsize={"labels": "13px", "ticks": "12px"},
        yformatter=percent_ticks(),
        show_legend=False,
        hooks=[whole_x_ticks],
    )
