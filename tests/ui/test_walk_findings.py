"""Faults that a random walk has found."""

import subprocess
import sys
import threading

from tests.ui.walk import files
from tests.waiting import until
from w2vlab import Corpus, InputError, Word2Vec
from w2vlab.ui.session import Session
from w2vlab.ui.view import View
from w2vlab.ui.widgets.fields import button, segments
from w2vlab.ui.widgets.files import report_download

_LOSE_TWO_TASKS = """
import asyncio
from tornado.websocket import WebSocketClosedError
from w2vlab.ui.server import serving

async def fail(error):
    raise error

async def lose():
    asyncio.ensure_future(fail(WebSocketClosedError()))
    asyncio.ensure_future(fail(ZeroDivisionError()))
    await asyncio.sleep(0)

serving._set_up((), 1)
asyncio.run(lose())
"""


def test_a_message_to_a_page_that_has_closed_is_not_logged_as_an_error():
    log = subprocess.run([sys.executable, "-c", _LOSE_TWO_TASKS], capture_output=True).stderr
    assert b"ZeroDivisionError" in log
    assert b"WebSocketClosedError" not in log


def test_a_report_is_written_with_whichever_bokeh_is_installed():
    corpus = Corpus.from_sentences(files.text(0).splitlines())
    model = Word2Vec(vector_size=8, epochs=1, sample=0).fit(corpus, progress=False)
    view = View(Session(), main=lambda _: report_download("tiny", model))
    view.settled()
    view.act("download.tiny-report.html")
    view.settled()
    assert [name for name, _ in view.session.downloads] == ["tiny-report.html"]


def test_a_refusal_outlives_a_quick_tap_elsewhere(monkeypatch):
    def refuse():
        raise InputError("Not that.")

    view = View(Session(), main=lambda _: button("One", refuse) + button("Two", lambda: None))
    view.settled()
    view.act("One")
    view.act("Two")
    assert "Not that." in view.settled().regions["main"]
    monkeypatch.setattr("w2vlab.ui.view._READING_SECONDS", -1)
    view.act("Two")
    assert "Not that." not in view.settled().regions["main"]


def test_a_button_works_while_its_tab_is_being_left():
    session, pressed = Session(), []

    def draw(_):
        tabs = segments(session.choice("tab"), {"train": "Train", "runs": "Runs"})
        return tabs + (button("Go", lambda: pressed.append(1)) if session.tab == "train" else "")

    view = View(session, main=draw)
    view.settled()
    view.act("tab", "runs")
    for _ in range(10):
        view.settled()
    view.act("Go")
    assert pressed == [1]


def test_a_job_stays_in_the_address_until_its_outcome_is_on_the_page(monkeypatch):
    session, may_end = Session(), threading.Event()
    session.launch("job", lambda _: may_end.wait() and (lambda page: setattr(page, "tab", "runs")))
    states = session.library.states

    def end_during_the_poll(fresh):
        may_end.set()
        until(lambda: all(job.ended for job in session.jobs.values()))
        return states(fresh)

    monkeypatch.setattr(session.library, "states", end_during_the_poll)
    session.poll()
    assert (session.tab, list(session.launches)) == ("train", ["job"])
    session.poll()
    assert (session.tab, session.launches) == ("runs", {})
