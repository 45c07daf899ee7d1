"""Which vectors fine-tuning moved, and how far."""

import holoviews as hv
import numpy as np
import pandas as pd

from w2vlab.plots.style import BLUE, GREY, NO_AXES, ORANGE, styled

SMALLEST_ANGLE = 0.001
_MOST_LABELS = 30
_LABEL_ROOM = 0.2, 0.055  # As shares of the map's width and height.


def angle_histogram(angles: np.ndarray, threshold: float, height: int = 190) -> hv.Overlay:
    """`Tuning.angles` over the whole vocabulary. Words that hardly turned fall in the first bar."""
    edges = np.geomspace(SMALLEST_ANGLE, 180, 54)
    counts, _ = np.histogram(np.clip(angles, edges[0], edges[-1]), edges)
    floor = 0.7  # A log axis has no zero, and a count of one must still show.
    bars = pd.DataFrame(
        {"x0": edges[:-1], "y0": floor, "x1": edges[1:], "y1": np.maximum(counts, floor)}
    ).assign(words=counts, color=np.where(edges[1:] > threshold, BLUE, GREY))
    top = 2 * counts.max()
    parts = [
        hv.Rectangles(bars, vdims=["words", "color"]).opts(
            color="color", line_alpha=0, hover_tooltips=[("from", "@x0°"), ("words", "@words")]
        ),
        hv.Curve([(threshold, floor), (threshold, top)], "x0", "y0").opts(color=ORANGE),
    ]
    return styled(
        hv.Overlay(parts),
        height,
        logx=True,
        logy=True,
        xlim=(edges[0], edges[-1]),
        ylim=(floor, top),
        xticks=[
            (SMALLEST_ANGLE, f"≤{SMALLEST_ANGLE}°"),
            *((x, f"{x}°") for x in (0.01, 0.1, 1, 10, 90)),
        ],
        xlabel="",
        ylabel="Words",
        show_legend=False,
    )


def arrow_map(arrows: pd.DataFrame, selected: str | None = None, height: int = 400) -> hv.Overlay:
    """`Tuning.arrows`: from each word's old place to its new one. It needs at least one row."""
    chosen = (arrows["word"] == selected).to_numpy()
    table = arrows.assign(
        color=np.where(chosen, ORANGE, BLUE),
        width=np.where(chosen, 3, 1.2),
        alpha=np.where(chosen, 1, 0.6),
    )
    start, end = table[["x0", "y0"]].to_numpy(), table[["x1", "y1"]].to_numpy()
    low, span = _extent(arrows)
    along = (end - start) / span
    along /= np.maximum(np.linalg.norm(along, axis=1, keepdims=True), 1e-9)
    across = along[:, ::-1] * (-1, 1)
    barbs = [end + (side * across - 2 * along) * 0.009 * span for side in (-1, 1)]
    strokes = pd.concat([table, *(table.assign(x0=barb[:, 0], y0=barb[:, 1]) for barb in barbs)])
    named = table.iloc[_spaced((end - low) / span, np.argsort(~chosen, kind="stable"))]
    parts = [
        hv.Segments(strokes, ["x0", "y0", "x1", "y1"], ["color", "width", "alpha"]).opts(
            color="color", line_width="width", alpha="alpha"
        ),
        hv.Points(table, ["x1", "y1"], ["word", "angle", "category"]).opts(
            size=10,
            alpha=0,
            hover_tooltips=[("", "@word"), ("turned", "@angle{0.0}°"), ("", "@category")],
        ),
        hv.Labels(
            named.assign(y1=named["y1"] + 0.03 * span[1], color=named["color"].replace(BLUE, GREY)),
            ["x1", "y1"],
            ["word", "color"],
        ).opts(text_color="color", text_font_size="13px"),
    ]
    (left, bottom), (right, top) = low - 0.1 * span, low + 1.1 * span
    return styled(hv.Overlay(parts), height, xlim=(left, right), ylim=(bottom, top), **NO_AXES)


def nearest_word(arrows: pd.DataFrame, x: float, y: float) -> str:
    """The word whose arrow ends nearest to a place on `arrow_map`."""
    gaps = (arrows[["x1", "y1"]].to_numpy() - (x, y)) / _extent(arrows)[1]
    return str(arrows["word"].iloc[np.linalg.norm(gaps, axis=1).argmin()])


def _extent(arrows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    places = arrows[["x0", "y0", "x1", "y1"]].to_numpy().reshape(-1, 2)
    return places.min(axis=0), np.maximum(np.ptp(places, axis=0), 1e-3)


def _spaced(places: np.ndarray, order: np.ndarray) -> list[int]:
    """The first rows, in this order, whose labels would not cover one another."""
    kept: list[int] = []
    for row in order:
        if (np.abs(places[kept] - places[row]) > _LABEL_ROOM).any(axis=1).all():
            kept.append(row)
        if len(kept) == _MOST_LABELS:
            break
    return kept
