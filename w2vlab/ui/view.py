"""What all views share: a session, polling, and plots that update in place."""

from collections.abc import Callable
from functools import partial
from typing import Any

import holoviews as hv
import panel as pn

from w2vlab.ui.jobs import Job
from w2vlab.ui.session import Session
from w2vlab.ui.text import Notice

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
        self.fetching: set[str] = set()
        self._launched: Job | None = None

    def refresh(self) -> None:
        """Bring `layout` up to date with the session."""
        raise NotImplementedError

    def changed(self, topic: str, *values: Any) -> bool:
        """Whether these values differ from those last given for this topic."""
        before, self._seen[topic] = self._seen.get(topic, _UNSEEN), values
        return bool(before != values)

    def forget(self, topic: str) -> None:
        """Make this topic count as changed the next time."""
        self._seen.pop(topic, None)

    def fetch(
        self,
        topic: str,
        marks: Any,
        work: Callable[[Job], Any],
        done: Callable[[Any], None],
        failed: Callable[[Exception], None],
    ) -> None:
        """Do slow work on a thread whenever `marks` change, one piece at a time for a topic.

        Call it at every refresh: marks that changed in the meantime get their turn next.
        """
        if topic not in self.fetching and self.changed(topic, marks):
            self.fetching.add(topic)

            def then(handler: Callable[[Any], None], outcome: Any) -> None:
                self.fetching.remove(topic)
                handler(outcome)

            self.session.in_background(work, partial(then, done), partial(then, failed))

    @property
    def launching(self) -> Job | None:
        """The job that `launch` began, until it ends."""
        job = self._launched
        return job if job and not job.ended.is_set() else None

    def launch(
        self, work: Callable[[Job], Any], notice: Notice, done: Callable[[Any], None] | None = None
    ) -> None:
        """Prepare and queue runs on a thread, unless the last press is still doing so."""

        def launched(result: Any) -> None:
            self.session.hurry()
            if done:
                done(result)

        if not self.launching:
            notice.say()
            self._launched = self.session.in_background(work, launched, notice.fail)
            self.refresh()

    def act(self, action: Callable[[], object], notice: Notice) -> None:
        """Do something quick to the runs, and show its effect, or else its error in `notice`."""
        with notice.catching():
            action()
        self.session.poll(fresh=True)
        self.session.hurry()

    def __panel__(self) -> Any:
        self.session.show(self.refresh)
        return self.layout


class Plot(pn.pane.HoloViews):
    """A place for a plot. One with the same parts as the last sends only its data."""

    priority = False  # Never Panel's choice for a bare plot.

    def __init__(self, on_tap: Callable[[float, float], None] | None = None, **params: Any) -> None:
        defaults = {"sizing_mode": "stretch_width", "linked_axes": False, "visible": False}
        super().__init__(**defaults | params)
        self._parts: Any = None
        self._pipe: Any = None
        self._on_tap = on_tap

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

    def _sync_viewable_param(self, *events: Any) -> None:
        # Otherwise Panel also sets its own `design` on the figure, which raises.
        for _, pane in self._plots.values():
            pane._overrides = [name for name in pane._overrides if hasattr(pane.object, name)]
        super()._sync_viewable_param(*events)

    def _get_model(self, *arguments: Any, **options: Any) -> Any:
        figure, on_tap = super()._get_model(*arguments, **options), self._on_tap
        if on_tap and self.object is not None:
            figure.on_event("tap", lambda event: on_tap(event.x, event.y))
        return figure


def column(*parts: Any, **params: Any) -> pn.Column:
    """Parts one above another, filling the width."""
    return pn.Column(*parts, **{"sizing_mode": "stretch_width", "min_width": 0} | params)


def row(*parts: Any, **params: Any) -> pn.Row:
    """Parts side by side, filling the width."""
    return pn.Row(*parts, **{"sizing_mode": "stretch_width"} | params)
