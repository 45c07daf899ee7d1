"""A real browser on a real server. Any error in either, or outside request, fails the test."""

import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from w2vlab.runs import queue

APP = Path(__file__).parents[2] / "dashboards" / "app.py"
PATIENCE_SECONDS = 90  # The first run compiles.
expect.set_options(timeout=PATIENCE_SECONDS * 1000)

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
def serving(*arguments, program=(sys.executable,), **environment):
    """Run `program` with these arguments, in which "{port}" is a free port, and yield its URL."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [*program, *(str(part).replace("{port}", str(port)) for part in arguments)]
    server = subprocess.Popen(command, env=os.environ | environment, stderr=subprocess.PIPE)
    threading.Thread(target=_watch_log, args=(server.stderr,), daemon=True).start()
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            assert server.poll() is None and time.monotonic() < deadline, "The server did not start"
            time.sleep(0.1)
        yield f"http://localhost:{port}"
    finally:
        server.terminate()
        try:
            server.wait(15)
        finally:
            server.kill()


@pytest.fixture(scope="session")
def serve(scratch_home):
    """`serve(script, *paths)` puts a script under `panel serve` and returns its URL.

    It shares the tests' workspace, so a run that a test saves shows in the page.
    `serve("-c", code)` runs Python that listens on "{port}".
    """
    with ExitStack() as servers:

        def start(script, *arguments, **environment):
            if script == "-c":
                return servers.enter_context(serving(script, *arguments, **environment))
            command = "-m", "panel", "serve", script, "--address", "127.0.0.1", "--port", "{port}"
            url = servers.enter_context(serving(*command, "--args", *arguments, **environment))
            return f"{url}/{Path(script).stem}"

        yield start
    queue.stop_workers()


@pytest.fixture(scope="session")
def dashboard(browser, serve):
    """The URL of the one dashboard that the tests share."""
    return serve(APP)


@pytest.fixture(scope="session")
def browser():
    names = "chromium", "chromium-browser", "google-chrome"
    chromium = next(filter(None, map(shutil.which, names)), None)
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--enable-unsafe-swiftshader"]
        )


@pytest.fixture
def page(browser):
    """A Playwright page. `plotted(column)` lists that column of each plot that has it."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    page, faults = context.new_page(), _faults
    faults.clear()
    page.set_default_timeout(PATIENCE_SECONDS * 1000)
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
