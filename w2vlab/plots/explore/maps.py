"""A map of words, whose labels never cover one another at any zoom."""

from pathlib import Path
from typing import Any

import holoviews as hv
from bokeh.models import ColumnDataSource, CustomJS, WheelZoomTool

from w2vlab.embedding.maps import WordMap
from w2vlab.plots.style import BLUE, GREEN, GREY, NO_AXES, ORANGE, PURPLE, styled

_PLACE_LABELS = Path(__file__).with_name("labels.js").read_text("utf-8")


def map_plot(layout: WordMap, word: str | None = None, height: int = 520) -> hv.Points:
    """A `word_map`. `word`, or else the map's centre, is marked with the ten nearest to it.

    The points are the rows of `layout.table(word)`, in order.
    """
    word, vectors = word or layout.around, layout.vectors
    table, crowd = layout.table(word), len(layout.rows)
    size = 7 if crowd <= 300 else 5 if crowd <= 2000 else 4
    table = table.assign(
        color=BLUE, size=size, alpha=0.7 if crowd <= 300 else 0.5 if crowd <= 2000 else 0.3
    )
    tips = [("", "@word"), ("frequency rank", "@rank{0,0}")]
    if word:
        table.loc[layout.nearest(word).index, ["color", "size", "alpha"]] = GREEN, 9, 1
        table.loc[layout.rows == vectors.index(word), ["color", "size", "alpha"]] = ORANGE, 13, 1
        tips.append(("cosine", "@cosine{0.000}"))
    return styled(
        hv.Points(table, ["x", "y"]),
        height,
        color="color",
        size="size",
        alpha="alpha",
        line_alpha=0,
        selection_color=PURPLE,
        selection_alpha=0.9,
        nonselection_alpha=0.15,
        hover_tooltips=tips,
        xlabel=layout.axis_labels[0],
        ylabel=layout.axis_labels[1],
        fontsize={"labels": "13px", "ticks": "12px"},
        padding=0.08,
        framewise=False,  # Marking another word keeps the zoom.
        toolbar="above",
        default_tools=[],
        tools=["lasso_select", "pan", WheelZoomTool(modifiers={"ctrl": True}), "box_zoom", "reset"],
        active_tools=["lasso_select"],
        hooks=[label_points, _calm_tools],
        **NO_AXES if layout.method == "tsne" else {},
    )


def label_points(plot: Any, _: Any) -> None:
    """A hook for points with a word, size and color. The larger get their labels first."""
    if "word_labels" in plot.handles:
        return
    figure, points = plot.state, plot.handles["source"]
    marks, labels = (
        ColumnDataSource({name: [] for name in ("x", "y", *columns)}, syncable=False)
        for columns in (("size", "color"), ("text", "right", "up", "style"))
    )
    plot.handles["word_labels"] = labels
    figure.scatter(
        source=marks, size="size", color="color", selection_color="color", nonselection_alpha=1
    )
    glyph = figure.text(
        source=labels,
        x_offset="right",
        y_offset="up",
        text_font_style="style",
        text_font_size="13px",
        text_baseline="middle",
        text_color=GREY,
        background_fill_alpha=0.6,
    ).glyph
    arguments = {"plot": figure, "points": points, "marks": marks, "labels": labels, "glyph": glyph}
    place = CustomJS(args=arguments, code=_PLACE_LABELS)
    points.js_on_change("data", place)
    figure.js_on_change("inner_width", place)
    for axis in figure.x_range, figure.y_range:
        axis.js_on_change("start", place)
        axis.js_on_change("end", place)


def _calm_tools(plot: Any, _: Any) -> None:
    """The lasso reports only when it is let go, and the wheel's zoom needs no button."""
    for tool in plot.state.tools:
        if "continuous" in tool.properties():
            tool.continuous = False
        if isinstance(tool, WheelZoomTool):
            plot.state.toolbar.active_scroll = tool
