"""What a corpus looks like to the trainer, against each word's frequency rank."""

from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd

from w2vlab.plots.style import BLUE, GREEN, ORANGE, styled

_MOST_POINTS = 400


def zipf(table: pd.DataFrame, height: int = 300) -> hv.Overlay:
    """`CorpusReport.zipf`: each word's count, and how much of it an epoch keeps."""
    curves = [
        _by_rank(table[table[column] > 0], column, label, hue)
        for column, label, hue in (("count", "In the text", BLUE), ("kept", "Trained on", ORANGE))
    ]
    return _framed(curves, "Word frequencies (Zipf)", "Occurrences an epoch", height, logy=True)


def rows_touched(table: pd.DataFrame, height: int = 300) -> hv.Overlay:
    """`training.costs.rows_touched`: what one prediction costs, by its target's frequency.

    The full softmax touches every row, far off this scale, so the title gives its figure.
    """
    shown = table.iloc[np.unique(np.geomspace(1, len(table), _MOST_POINTS).round().astype(int)) - 1]
    curves = [
        _by_rank(shown, "hierarchical_softmax", "Hierarchical softmax", GREEN),
        _by_rank(shown, "negative_sampling", "Negative sampling", BLUE),
    ]
    highest = shown[["hierarchical_softmax", "negative_sampling"]].to_numpy().max()
    title = f"Cost of one prediction (full softmax: {len(table):,} rows)"
    return _framed(curves, title, "Output rows touched", height, ylim=(0, 1.1 * highest))


def _by_rank(table: pd.DataFrame, column: str, label: str, hue: str) -> hv.Curve:
    tooltips = [("word", "@word"), ("rank", "@rank"), (label, f"@{column}{{0,0.[0]}}")]
    return hv.Curve(table, "rank", [column, "word"], label=label).opts(
        color=hue, line_width=2, hover_tooltips=tooltips
    )


def _framed(curves: list[hv.Curve], title: str, ylabel: str, height: int, **options: Any) -> Any:
    axes = {"xlabel": "Frequency rank (1 is the commonest word)", "ylabel": ylabel, "logx": True}
    return styled(hv.Overlay(curves), height, title=title, **axes, **options)
