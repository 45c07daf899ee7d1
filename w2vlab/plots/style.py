"""The look that all plots share. Every colour can be read on a light and on a dark page."""

from typing import Any

import holoviews as hv
import holoviews.plotting.bokeh  # Registers the backend, without touching a notebook's output.
import numpy as np
from bokeh.models import NumeralTickFormatter

hv.Store.set_current_backend("bokeh")

BLUE, ORANGE, GREEN, RED, PURPLE = "#3b7ddd", "#e8801a", "#1fa67a", "#e0526b", "#9670db"
GREY = "#868e9a"
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, "#1ba8c4", "#b59a12", "#c76fb1")
NO_AXES = {"xaxis": None, "yaxis": None, "show_grid": False, "show_legend": False}
TITLES = {
    "loss": "Loss",
    "held_out_loss": "Held-out loss",
    "accuracy": "Accuracy, all questions",
    "semantic": "Semantic accuracy",
    "syntactic": "Syntactic accuracy",
    "average": "Average of the two groups",
    "seconds": "Seconds of training",
}


def color(position: int) -> str:
    """The colour for a series. The palette repeats after eight."""
    return PALETTE[position % len(PALETTE)]


def styled(plot: Any, height: int = 260, **options: Any) -> Any:
    """A plot that fills its width, rescales with its data and has its legend below."""
    shared: dict[str, Any] = {
        "responsive": True,
        "height": height,
        "framewise": True,
        "show_grid": True,
        "toolbar": None,
        "active_tools": [],  # So that the wheel scrolls the page.
        "shared_axes": False,
        "hooks": [_plain, *options.pop("hooks", [])],
    }
    if isinstance(plot, hv.Overlay | hv.NdOverlay):
        shared |= {"legend_position": "bottom", "legend_opts": {"border_line_alpha": 0}}
        for part in plot:
            part.opts(framewise=True)
    return plot.opts(**shared | options)


def padded(values: Any, share: float = 0.06) -> tuple[float, float]:
    """Limits for an axis, with a share of the values' range to spare at each end."""
    low, high = float(np.min(values)), float(np.max(values))
    margin = share * (high - low or abs(high) or 1)
    return low - margin, high + margin


def percent_ticks() -> Any:
    """A formatter for an axis of fractions. Each plot needs its own."""
    return NumeralTickFormatter(format="0.[0000]%")


def whole_x_ticks(plot: Any, _: Any) -> None:
    """A hook for an axis of epochs, which has no tick at 1.5."""
    plot.state.xaxis[0].ticker.update(min_interval=1, num_minor_ticks=0)


def _plain(plot: Any, _: Any) -> None:
    plot.state.update(background_fill_alpha=0, border_fill_alpha=0, outline_line_color=None)
    plot.state.axis.axis_label_text_font_size = "13px"
    plot.state.toolbar.logo = None
    plot.state.output_backend = "canvas"  # WebGL can leave a plot blank, and few points need it.
    plot.state.styles = {"font-size": "13px"}  # The page's theme sizes the labels from this.
