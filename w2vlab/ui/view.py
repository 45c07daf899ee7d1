"""What makes a function of a session into a live view: drawing it, and hearing the visitor."""

import asyncio
import base64
import time
from collections import ChainMap, deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import panel as pn
from panel.io.state import set_curdoc

from w2vlab.model import Word2Vec
from w2vlab.ui.compat import Surface
from w2vlab.ui.session import Session
from w2vlab.ui.widgets.control import section
from w2vlab.ui.widgets.fields import button
from w2vlab.ui.widgets.frame import Frame
from w2vlab.ui.widgets.plot import Plots
from w2vlab.ui.widgets.text import explain, join, row, tag

_POLL_SECONDS, _HURRIED_SECONDS, _PULSE_SECONDS = 0.4, 0.15, 1
_PATIENCE_SECONDS = 0.15  # A result that comes this soon is shown without "Working…" first.
_FIRST_LOOK_SECONDS, _LAG_SECONDS = 3, 5
_READING_SECONDS = 2  # A note outlives the actions that follow its own this quickly.
_CHUNK_BYTES = 1 << 20


class View(pn.viewable.Viewer):
    """Regions of HTML, each drawn by a function of the session whenever a param of that changes."""

    mode = "notebook"

    def __init__(self, session: Session, **regions: Callable[[Session], str]) -> None:
        super().__init__()
        self.session = session
        self._regions: dict[str, Callable[[], str]] = {
            name: partial(section, draw, session) for name, draw in regions.items()
        }
        self._regions["main"] = lambda: section(regions["main"], session) + self._question()
        self._plots = Plots(lambda *action: self._later(0, partial(self.act, *action)))
        self._frames: deque[Frame] = deque()  # Those that may be on the screen, latest first.
        self._surface: Surface | None = None
        self._loop: asyncio.AbstractEventLoop | None = None
        self._document: Any = None
        self._seen: dict[str, int] = {}  # By client, as a notebook may show a view twice.
        self._latest_client = self._latest_key = ""
        self._inbox: dict[tuple[str, int], dict[str, Any]] = {}
        self._noted: dict[str, float] = {}  # When each note was first drawn.
        self._sent: dict[str, Any] = {}
        self._is_stale, self._is_due = True, False
        self._pressed_at = self._sent_at = 0.0
        session.param.watch(lambda *_: self._touch(), list(session.param))
        session.wake = self._wake
        session.poll()

    def __panel__(self) -> Surface:
        if self._surface is None:
            first = {} if self.mode == "page" else self.settled(_FIRST_LOOK_SECONDS).regions
            options = {"first": first, "mode": self.mode, "plots": self._plots.places}
            self._surface = Surface(sizing_mode="stretch_width", margin=0, **options)
            self._surface.on_msg(lambda event: self._hear(event.data))
        return self._surface

    def settled(self, seconds: float = 60) -> Frame:
        """The drawing once its results have come, so that a notebook's output starts with them."""
        deadline = time.monotonic() + seconds
        while True:
            self.session.poll(fresh=True)
            is_busy = self._is_busy()
            frame = self._draw()
            if not (is_busy or self._is_busy()) or time.monotonic() > deadline:
                return frame
            time.sleep(0.01)

    def act(self, key: str, value: Any = None) -> None:
        """Do what a control does. Its failure is shown beside it."""
        if self._is_stale and (value is None or key != self._latest_key):
            self._draw()  # A button must use what was typed just before.
        self._latest_key = key
        # A control that the last action removed may still have been on the screen.
        handler = ChainMap(*(frame.handlers for frame in self._frames)).get(key)
        for noted, since in list(self._noted.items()):
            if noted == key or time.monotonic() - since > _READING_SECONDS:
                self.session.notes.pop(noted, None)
                del self._noted[noted]
        try:
            if handler:
                handler(value)
        except Exception as error:
            self.session.notes[key] = explain(error), "error"
        if value is None:
            self._pressed_at = time.monotonic()
            self.session.poll(fresh=True)
        self._touch()

    def _hear(self, action: dict[str, Any]) -> None:
        """Panel may call this on any thread, and out of order."""
        document = pn.state.curdoc
        self._document = document if document is not None and document.session_context else None
        self._inbox[action["client"], action["number"]] = action
        self._on_loop(self._read_inbox)

    def _read_inbox(self) -> None:
        for (client, number), action in sorted(self._inbox.items()):
            if client not in self._seen and action["key"] == "hello":
                self._seen[client], self._sent = number - 1, {}
                self._greet(action.get("value"))
            if self._seen.get(client) != number - 1:
                continue
            del self._inbox[client, number]
            self._seen[client], self._latest_client = number, client
            self._touch()
            if action["key"] == "address":
                self.session.recall(action["value"])
                self.session.param.update(asking=None, playing=False)
                self._sent.pop("address", None)
            elif action["key"] != "hello":
                self.act(action["key"], action.get("value"))

    def _greet(self, visitor: dict[str, str] | None) -> None:
        if self._loop is None:
            self._loop = asyncio.get_running_loop()
            if self._document:
                self._document.on_session_destroyed(self._close)
            self._later(_POLL_SECONDS, self._poll)
        if visitor:
            self.session.arrive(**visitor)

    def _close(self, _: object) -> None:
        self._loop = None
        self.session.results.drop_unasked()

    def _on_loop(self, callback: Callable[[], None]) -> None:
        """All pages are drawn on the event loop's thread, so that what they share needs no lock."""

        def guarded() -> None:
            try:
                callback()
            except Exception as error:
                explain(error)

        async def with_the_page() -> None:  # Bokeh 3.10 runs any other callback on a thread.
            with set_curdoc(self._document):
                guarded()

        if self._document:
            self._document.add_next_tick_callback(with_the_page)
        else:
            guarded()

    def _later(self, seconds: float, callback: Callable[[], None]) -> None:
        """Any thread may call this."""

        def run() -> None:
            if self._loop:
                self._on_loop(callback)

        if loop := self._loop:
            with suppress(RuntimeError):  # The server is shutting down.
                loop.call_soon_threadsafe(loop.call_later, seconds, run)

    def _wake(self) -> None:
        self._later(0, self._touch)

    def _touch(self) -> None:
        self._is_stale = True
        if self._loop and not self._is_due:
            self._is_due = True
            self._later(0, self._publish)

    def _poll(self) -> None:
        now = time.monotonic()
        hurried = (
            now - self._pressed_at < 1.5
        )  # The visitor may have asked the worker for something.
        self._later(_HURRIED_SECONDS if hurried else _POLL_SECONDS, self._poll)
        self.session.poll()
        models = any(isinstance(each, Word2Vec) for each in self.session.given.values())
        if self._is_stale or models or self._is_busy():
            self._touch()
        elif self._document and now - self._sent_at > _PULSE_SECONDS:
            self._send(regions={}, seen=dict(self._seen), busy=False)

    def _draw(self) -> Frame:
        self._is_stale = False
        self._frames.appendleft(Frame(self.session, self._plots).draw(self._regions))
        # A drawing can be on the screen until a while after the next one was made.
        while len(self._frames) > 1 and self._frames[-2].drawn_at < time.monotonic() - _LAG_SECONDS:
            self._frames.pop()
        self.session.results.drop_unasked()
        self._noted = {x: self._noted.get(x, time.monotonic()) for x in self.session.notes}
        return self._frames[0]

    def _publish(self) -> None:
        session = self.session
        try:
            session.poll()
        finally:
            self._is_due = False
        drawn, now = dict(self._draw().regions), time.monotonic()
        young = any(now - job.began < _PATIENCE_SECONDS for job in session.results.pending)
        if young and now - self._sent_at < 2 * _PULSE_SECONDS + _PATIENCE_SECONDS:
            self._is_stale = True
            self._later(_PATIENCE_SECONDS, self._touch)
            return
        if self.mode == "page":
            drawn["address"] = session.address()
        news = {name: html for name, html in drawn.items() if html != self._sent.get(name)}
        url, self._sent = news.pop("address", None), drawn
        address = url and {"url": url, "place": f"{session.tab} {session.view}"}
        self._send(regions=news, seen=dict(self._seen), busy=self._is_busy(), address=address)
        while session.downloads:
            name, content = session.downloads.pop()
            for start in range(0, len(content) or 1, _CHUNK_BYTES):
                data = base64.b64encode(content[start : start + _CHUNK_BYTES]).decode()
                self._send(
                    file={"name": name, "data": data, "last": start + _CHUNK_BYTES >= len(content)}
                )

    def _send(self, **message: Any) -> None:
        assert self._surface is not None
        self._sent_at = time.monotonic()
        self._surface.send(message | {"client": self._latest_client})

    def _is_busy(self) -> bool:
        jobs = self.session.jobs.values()
        return bool(self.session.results.pending) or any(not job.error for job in jobs)

    def _question(self) -> str:
        session = self.session
        if (question := session.asking) is None:
            return ""

        def agree() -> None:
            question.action()
            session.asking = None

        answers = row(
            button(question.answer, agree, "danger", f"agree.{id(question)}"),
            button("Cancel", partial(setattr, session, "asking", None)),
        )
        return tag(
            "div", join(tag("p", question.text), answers), class_="question", role="alertdialog"
        )
