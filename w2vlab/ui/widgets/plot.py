"""Plots within a view. One with the same parts as the last sends only its data."""

from collections.abc import Callable
from functools import partial
from typing import Any

import holoviews as hv
import panel as pn
from markupsafe import Markup

from w2vlab.ui.widgets.frame import current
from w2vlab.ui.widgets.text import tag

Handler = Callable[[dict[str, Any]], object]
_MOST_PLOTS = 20  # The browser keeps a place for each, since adding one would redraw them all.


def plot(
    name: str,
    key: Any,
    make: Callable[[], Any],
    *,
    axes: Any = None,
    on_tap: Handler | None = None,
    on_lasso: Handler | None = None,
) -> Markup:
    """What `make` gives, made again when `key` changes, and from scratch when `axes` does.

    `on_tap` gets a place as x and y, and `on_lasso` the `index` of the chosen points.
    """
    frame = current()
    frame.handlers[f"plot.{name}"] = on_tap or on_lasso
    place, height = frame.plots.show(name, key, make, axes, bool(on_tap), bool(on_lasso))
    return tag("div", data_key=f"plot.{name}", data_plot=place, style=f"min-height: {height}px")


class Plots:
    """A view's plots by name. Each keeps its place, and so its zoom, while it is out of sight."""

    def __init__(self, act: Callable[[str, Any], None]) -> None:
        self._act = act
        self.places = [pn.Column(sizing_mode="stretch_width") for _ in range(_MOST_PLOTS)]
        self._shown: dict[str, dict[str, Any]] = {}

    def show(
        self, name: str, key: Any, make: Callable[[], Any], axes: Any, taps: bool, lassos: bool
    ) -> tuple[int, int]:
        """Returns the plot's place and its height."""
        shown = self._shown.setdefault(name, {"place": len(self._shown), "key": object()})
        if shown["key"] != (key, axes):
            figure = make()
            options = figure.opts.get("plot").kwargs
            if taps:
                figure.opts(hooks=[*options["hooks"], partial(self._hear_taps, name)])
            parts = figure.traverse(lambda part: (type(part), part.label, str(part.dimensions())))
            if shown.get("parts") == (parts, axes):
                shown["pipe"].send(figure)
            else:
                shown["pipe"] = hv.streams.Pipe(figure)
                live = hv.DynamicMap(lambda data: data, streams=[shown["pipe"]])
                if lassos:
                    shown["stream"] = hv.streams.Selection1D(source=live)
                    shown["stream"].add_subscriber(partial(self._heard, name))
                pane = pn.pane.HoloViews(
                    live, sizing_mode="stretch_width", linked_axes=False, margin=0
                )
                self.places[shown["place"]].objects = [pane]
            height = options.get("height", 0)
            shown.update(key=(key, axes), parts=(parts, axes), height=height)
        return shown["place"], shown["height"]

    def _hear_taps(self, name: str, drawn: Any, _: Any) -> None:
        """HoloViews' own Tap stream hears nothing from an overlay that is updated in place."""
        if "tap" not in drawn.handles:
            drawn.handles["tap"] = drawn.state
            drawn.state.on_event("tap", lambda event: self._heard(name, x=event.x, y=event.y))

    def _heard(self, name: str, **values: Any) -> None:
        self._act(f"plot.{name}", values)
