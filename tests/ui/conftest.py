"""A real browser on a real server. Any error in either, or outside request, fails the test."""

import os
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks import pages
from w2vlab.runs import queue

APP = Path(__file__).parents[2] / "dashboards" / "app.py"
expect.set_options(timeout=pages.PATIENCE_SECONDS * 1000)

_PLOTTED = """name => [...Bokeh.documents[0].all_models]
    .filter(model => model.type == "ColumnDataSource" && name in model.data)
    .map(model => Array.from(model.data[name]))"""


_SERVER_FAULTS = "Error thrown from periodic callback", "Callback failed", "An action failed"
_faults = []


def _watch_log(log):
    for line in (raw.decode(errors="replace") for raw in log):
        sys.stderr.write(line)
        if any(mark in line for mark in _SERVER_FAULTS):
            _faults.append(f"Server error: {line}")


@contextmanager
def serving(*arguments, **options):
    """The URL of `pages.serving`, whose log is watched for faults."""
    with pages.serving(*arguments, stderr=subprocess.PIPE, **options) as server:
        threading.Thread(target=_watch_log, args=(server.process.stderr,), daemon=True).start()
        yield server.url


def _servers():
    with ExitStack() as servers:

        def start(script, *arguments, **environment):
            if script in ("-c", "-m"):
                return servers.enter_context(serving(script, *arguments, **environment))
            command = "-m", "panel", "serve", script, "--address", "127.0.0.1", "--port", "{port}"
            url = servers.enter_context(serving(*command, "--args", *arguments, **environment))
            return f"{url}/{Path(script).stem}"

        yield start


@pytest.fixture
def serve_briefly():
    """`serve`, but its servers end with the test."""
    yield from _servers()


@pytest.fixture(scope="session")
def serve(scratch_home):
    """`serve(script, *paths)` puts a script under `panel serve` and returns its URL.

    It shares the tests' workspace, so a run that a test saves shows in the page.
    `serve("-c", code)` runs Python that listens on "{port}", and so does `serve("-m", module)`.
    """
    yield from _servers()
    queue.stop_workers()


@pytest.fixture(scope="session")
def dashboard(browser, serve):
    """The URL of the one dashboard that the tests share."""
    return serve(APP)


@pytest.fixture(scope="session")
def browser():
    if pages.CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no Chromium on PATH")
    with pages.chromium() as chromium:
        yield chromium


@pytest.fixture
def page(browser):
    """A Playwright page. `plotted(column)` lists that column of each plot that has it."""
    page, faults = pages.new_page(browser), _faults
    context = page.context
    faults.clear()
    page.on("pageerror", lambda error: faults.append(f"Page error: {error}"))
    page.on("dialog", lambda dialog: (faults.append("A script opened a dialog"), dialog.dismiss()))

    def refuse(route):
        faults.append(f"Outside request: {route.request.url}")
        route.abort()

    context.route(lambda url: urlsplit(url).hostname not in ("localhost", "127.0.0.1"), refuse)
    page.plotted = lambda column: page.evaluate(_PLOTTED, column)
    page.wait_for_plotted = lambda column, count: page.wait_for_function(
        f"([name, count]) => window.Bokeh?.documents[0] && ({_PLOTTED})(name)"
        ".some(values => values.length >= count)",
        arg=[column, count],
        polling=100,
    )
    yield page
    context.close()
    assert not faults
