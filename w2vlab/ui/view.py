"""What all views share: a session, polling, and plots that update in place."""

from typing import Any

import holoviews as hv
import panel as pn

from w2vlab.ui.session import Session

_UNSEEN = object()


class View(pn.viewable.Viewer):
    """A tab. A subclass builds `self.layout` once, and keeps it up to date in `refresh`.

    `refresh` runs twice a second while the view is showing, so it must cost next to nothing
    unless `changed` says that there is news. Without a session, the view stands alone.
    """

    layout: Any

    def __init__(self, session: Session | None = None) -> None:
        super().__init__()
        self.session = session or Session()
        self._seen: dict[str, Any] = {}

    def refresh(self) -> None:
        raise NotImplementedError

    def changed(self, topic: str, *values: Any) -> bool:
        """Whether these values differ from those last given for this topic."""
        before, self._seen[topic] = self._seen.get(topic, _UNSEEN), values
        return bool(before != values)

    def __panel__(self) -> Any:
        self.session.show(self.refresh)
        return self.layout


class Plot(pn.pane.HoloViews):
    """A place for a plot. One with the same parts as the last sends only its data."""

    priority = False  # Never Panel's choice for a bare plot.

    def __init__(self, **params: Any) -> None:
        defaults = {"sizing_mode": "stretch_width", "linked_axes": False, "visible": False}
        super().__init__(**defaults | params)
        self._parts: Any = None

    def show(self, plot: Any = None) -> None:  # type: ignore[override]
        """Draw a HoloViews element or overlay, or hide with None."""
        self.visible = plot is not None
        if plot is None:
            return
        parts = plot.traverse(lambda part: (type(part), part.label, str(part.dimensions())))
        if parts == self._parts:
            self._pipe.send(plot)
        else:
            self._parts, self._pipe = parts, hv.streams.Pipe(plot)
            self.object = hv.DynamicMap(lambda data: data, streams=[self._pipe])


def column(*parts: Any, **params: Any) -> pn.Column:
    return pn.Column(*parts, **{"sizing_mode": "stretch_width", "min_width": 0} | params)


def row(*parts: Any, **params: Any) -> pn.Row:
    return pn.Row(*parts, **{"sizing_mode": "stretch_width"} | params)
