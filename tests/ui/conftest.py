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
from w2vlab import Word2Vec
from w2vlab.runs import queue

APP = Path(__file__).parents[2] / "dashboards" / "app.py"
expect.set_options(timeout=pages.PATIENCE_SECONDS * 1000)

_PLOTTED = """name => [...Bokeh.documents[0].all_models]
    .filter(model => model.type == "ColumnDataSource" && name in model.data)
    .map(model => Array.from(model.data[name]))"""


_SERVER_FAULTS = "Error thrown from", "Callback failed", "An action failed"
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


@pytest.fixture(scope="session")
def model():
    """A few epochs on the demo. Tests may save it, but not change it."""
    return Word2Vec.preset("demo", epochs=3).fit("demo", "demo", progress=False)


@pytest.fixture(scope="session")
def trained(model, scratch_home):
    """A run in the shared dashboard's workspace."""
    return model.save()


@pytest.fixture
def own_home(model, tmp_path, monkeypatch):
    """An empty workspace, whose queue no worker serves."""
    monkeypatch.setenv("W2VLAB_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(queue, "ensure_worker", lambda: None)


@pytest.fixture
def novel(tmp_path):
    (path := tmp_path / "novel.txt").write_text("the cat sat on the mat\n" * 100)
    return path


@pytest.fixture
def new_visitor(browser):
    """Each call gives a page in a browser of its own. Its options are those of a context."""
    _faults.clear()
    with ExitStack() as contexts:

        def arrive(**options):
            laptop = {"viewport": {"width": 1366, "height": 768}}
            context = contexts.enter_context(browser.new_context(**laptop | options))
            context.set_default_timeout(pages.PATIENCE_SECONDS * 1000)
            return _watched(context.new_page())

        yield arrive
    assert not _faults


@pytest.fixture
def page(new_visitor):
    """A Playwright page. `plotted(column)` lists that column of each plot that has it."""
    return new_visitor()


def _watched(page):
    page.on("pageerror", lambda error: _faults.append(f"Page error: {error}"))
    page.on("dialog", lambda x: (_faults.append("A script opened a dialog"), x.dismiss()))

    def refuse(route):
        _faults.append(f"Outside request: {route.request.url}")
        route.abort()

    page.context.route(lambda url: urlsplit(url).hostname not in ("localhost", "127.0.0.1"), refuse)
    page.plotted = lambda column: page.evaluate(_PLOTTED, column)
    page.wait_for_plotted = lambda column, count: page.wait_for_function(
        f"([name, count]) => window.Bokeh?.documents[0] && ({_PLOTTED})(name)"
        ".some(values => values.length >= count)",
        arg=[column, count],
        polling=100,
    )
    return page
