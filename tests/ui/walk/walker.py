"""The walk itself: who does what next, and the checks after each step."""

import random
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from playwright.sync_api import Error

from benchmarks import pages
from tests.ui.walk import choices, stored
from tests.ui.walk.controls import FIELDS, Hand
from tests.ui.walk.lab import Lab
from tests.ui.walk.window import Window, new_visitor
from w2vlab.ui.session import Session

_VISITORS = "Ann", "Bob"
_STEPS_IN_CLASSROOM = 10


def walk(browser, seed, steps, screenshots):
    """Returns the finished `Walk`. A failure says how to get there, and leaves screenshots."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, Lab() as lab:
        lab.open(Path(folder).resolve(), map(_known_as, _VISITORS))
        with Walk(lab, seed) as walker:
            try:
                walker.take(browser, steps)
            except Exception as error:
                saved = walker.photograph(screenshots / f"seed-{seed}")
                story = "\n".join([*walker.story, "".join(lab.log[-60:]), *saved])
                raise AssertionError(f"{story}\nSeed {seed} failed: {error}") from error
    return walker


def report_of_walk(seed, steps, screenshots):
    """In a browser of its own. Returns the seconds a step, and the uses of each control it met."""
    with pages.chromium() as browser:
        done = walk(browser, seed, steps, screenshots)
    return done.seconds / steps, {name: done.hand.used[name] for name in done.hand.met}


def _known_as(secret):
    session = Session()
    session.arrive("", secret)
    return session.visitor


class Walk(ExitStack):
    def __init__(self, lab, seed):
        super().__init__()
        self.lab, self.chance, self.story = lab, random.Random(seed), []
        self.hand = Hand(self.chance)
        self.windows = {}  # By visitor. The last of each is in front.

    def take(self, browser, steps):
        for name in _VISITORS:
            page = self.enter_context(new_visitor(browser, name, self.lab.dead_end)).new_page()
            self.windows[name] = [Window(name, page)]
            page.goto(self.lab.url)
        for window in self._all():
            window.look()
        self.runs, began = self.lab.runs(), time.monotonic()
        restart = self.chance.randrange(steps // 4, steps)
        for self.number in range(steps):
            self.visitor = self.chance.choice(_VISITORS)
            self._step(self._restart if self.number == restart else self._next_move())
        self.seconds = time.monotonic() - began

    def photograph(self, stem):
        for place, window in enumerate(self._all()):
            with suppress(Error):
                window.page.screenshot(path=(path := f"{stem}-{place}.png"), timeout=10_000)
                yield f"{window.name} at {window.page.url}: {path}"

    def _all(self):
        return [window for windows in self.windows.values() for window in windows]

    def _say(self, deed):
        self.story.append(f"{self.number:4} {self.windows[self.visitor][-1].name} {deed}")

    def _next_move(self):
        *behind, front = self.windows[self.visitor]
        moves = {self._use_one: 70, self._tap_quickly: 16, self._repeat: 6, self._reload: 2}
        moves[self._travel] = 5 * bool(front.seen.back or front.seen.forward)
        moves[self._close] = 100 / _STEPS_IN_CLASSROOM * bool(behind)
        return self.chance.choices(list(moves), list(moves.values()))[0]

    def _step(self, move):
        window = self.windows[self.visitor][-1]
        earlier = {each: each.seen for each in self._all()}
        self.keys, self.values = [], []  # The controls that are used, and what each is set to.
        window.downloads.clear()
        move(window)
        for each in sorted(self._all(), key=lambda each: each is window):
            each.look()
        self._stop_slow_work(self.windows[self.visitor][-1])  # The move may have closed a page.
        before, self.runs = self.runs, self.lab.runs()
        for each in filter(earlier.get, self._all()):
            if not (each is window and move == self._travel):
                choices.check_choices(each, earlier[each], self.keys * (each is window))
        for place, (key, value) in enumerate(zip(self.keys, self.values, strict=True)):
            if value:
                choices.check_kept(window, key, *value, self.keys[place + 1 :])
        stored.check_stored(window, self.keys, before, self.runs)
        stored.note_question(window, earlier[window], self.runs)
        if self.keys[-1:] and self.keys[-1].startswith("download."):
            self._check_download(window)
        agreed = any(click["key"].startswith("agree.") for click in window.seen.clicks)
        assert agreed or not self.lab.is_interrupted(), "Another's run stopped with no question."
        assert not self.lab.has_failed(), "The server logged an error."
        window.seen.clicks = []
        self.lab.tend(self.runs.values())

    def _stop_slow_work(self, window):
        clicks = window.seen.clicks
        slow = [x for x in window.seen.controls if x["key"].startswith("stop.result.")]
        if slow and window.seen.busy and self.chance.random() < 0.5:
            errors = window.seen.errors
            self.hand.use(window, slow[0], self._say)
            window.look()
            window.seen.clicks, window.seen.errors = clicks, errors

    def _check_download(self, window):
        if window.seen.clicks and not window.seen.errors:
            file = (window.downloads or [None])[0] or window.page.wait_for_event(
                "download", timeout=30_000
            )
            assert Path(file.path()).stat().st_size, f"{file.suggested_filename} is empty."

    def _use(self, window, controls, clicks=1):
        for control in controls:
            self.keys.append(control["key"])
            self.values.append(self.hand.use(window, control, self._say, clicks))
        if any(control["kind"] == "text" for control in controls):
            window.page.evaluate("walk.leaveField()")  # Some report only once they are left.

    def _pick(self, window, *kinds):
        controls = [x for x in window.seen.controls if not kinds or x["kind"] in kinds]
        return [self.hand.pick(controls)] if controls else []

    def _use_one(self, window):
        if (controls := self._pick(window))[0]["kind"] != "link":
            return self._use(window, controls)
        with window.page.context.expect_page() as opened:
            self._use(window, controls)
        self.windows[self.visitor].append(Window(f"{self.visitor}'s second page", opened.value))
        return opened.value.wait_for_url("**/?*")

    def _tap_quickly(self, window):
        """Set a few fields and press a button or two, with no wait for the server."""
        self._say("hurries:")
        kinds = [FIELDS] * self.chance.randint(0, 2) + [["button"]] * self.chance.randint(1, 2)
        self._use(window, [control for each in kinds for control in self._pick(window, *each)])

    def _repeat(self, window):
        clicks, times = self.chance.choice([(2, 1), (1, 2), (1, 3)])
        self._use(window, self._pick(window, "button") * times, clicks)
        if clicks > 1:  # The second click meets whatever is under the pointer by then.
            extra = [x for x in window.page.evaluate("walk.clicked()") if x not in self.keys]
            self.keys += extra
            self.values += [None] * len(extra)

    def _reload(self, window):
        self._say("reloads")
        window.typed.clear()
        window.page.reload()

    def _travel(self, window):
        ways = [way for way in ("back", "forward") if getattr(window.seen, way)]
        wanted = getattr(window.seen, way := self.chance.choice(ways))
        self._say(f"goes {way}")
        getattr(window.page, f"go_{way}")()
        seen = window.look()
        choices.check_same_address(window.name, wanted, seen.url, ["launches.*"])
        for key, value in choices.chosen(wanted).items():
            # None follows the corpus, so its field shows what that comes to.
            if key.startswith("changes.") and key in seen.fields and value is not None:
                shown = seen.fields[key]  # A number field shows text.
                assert shown in (value, str(value)), f"{key} is {shown!r}, not {value!r}."

    def _close(self, window):
        self._say("is closed")
        self.windows[self.visitor].pop()
        window.page.close()

    def _restart(self, _):
        self._say("sees the server restart")
        for window in self._all():
            window.is_cut_off = True
            window.typed.clear()
            window.page.evaluate("window.isOld = true")
        self.lab.stop_server()
        for window in self._all():
            window.page.get_by_text("The connection is lost").wait_for()
        self.lab.start_server()
        for window in self._all():
            window.page.wait_for_function("!window.isOld && window.walk", polling=100)
            window.look()
            window.is_cut_off = False
