"""One page of a visitor's browser: what it shows, and what has gone wrong in it."""

import json
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

from benchmarks import pages

_WORK_SECONDS = 1.5  # A result that takes longer is stopped.
_WHILE_OFFLINE = "Failed to load resource", "WebSocket", "websocket"


def new_visitor(browser, secret, dead_end):
    """A browser context. Requests to the outside meet a dead proxy: a route would end caching."""
    context = browser.new_context(
        viewport={"width": 1366, "height": 768},
        proxy={"server": dead_end, "bypass": "localhost"},
        permissions=["clipboard-write"],
        reduced_motion="reduce",
    )
    context.set_default_timeout(pages.PATIENCE_SECONDS * 1000)
    context.add_init_script(f"if (location.host) localStorage['w2vlab-visitor'] = {secret!r}")
    context.add_init_script(path=Path(__file__).with_name("watch.js"))
    return context


class Window:
    def __init__(self, name, page):
        self.name, self.page = name, page
        self.faults, self.downloads, self.is_cut_off = [], [], False
        self.seen = None  # At the last look.
        self.typed = set()  # The keys of the fields that were set since the page was loaded.
        self.doomed = set()  # The runs that its open question names.
        page.on("pageerror", lambda error: self.faults.append(f"Page error: {error.stack}"))
        page.on("crash", lambda _: self.faults.append("The page crashed"))
        page.on("dialog", lambda x: (self.faults.append("A script opened a dialog"), x.dismiss()))
        page.on("download", lambda download: self.downloads.append(download))
        page.on("console", self._logged)
        page.on("request", self._requested)

    def look(self):
        """What the page shows once it has answered, and whatever was launched has ended."""
        for _ in range(int(pages.PATIENCE_SECONDS / _WORK_SECONDS)):
            waits = [_WORK_SECONDS * 1000, pages.PATIENCE_SECONDS * 1000]
            answer = self.page.evaluate("waits => walk.look(waits)", waits)
            assert answer, f"{self.name} does not answer. {self.faults}"
            self.seen = seen = SimpleNamespace(**json.loads(answer))
            if "launches=" not in seen.url:
                if seen.clicks:
                    self.page.evaluate("walk.forgetClicks()")
                assert not seen.failure, f"{self.name} says: {seen.failure}"
                assert not self.faults, f"{self.name}: {self.faults}"
                return seen
        raise AssertionError(f"What {self.name} launched never ends.")

    def _logged(self, message):
        is_excused = self.is_cut_off and any(mark in message.text for mark in _WHILE_OFFLINE)
        if message.type == "error" and not is_excused:
            self.faults.append(f"Console error: {message.text} {message.location['url']}")

    def _requested(self, request):
        if urlsplit(request.url).hostname not in (None, "localhost"):
            self.faults.append(f"Outside request: {request.url}")
