"""A server of our own on loopback, and a browser. The tests of the views use them too."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

PATIENCE_SECONDS = 90  # The first run compiles.
COMMAND = "-m", "w2vlab"
SERVE = *COMMAND, "serve", "--no-show", "--port", "{port}"
PROGRESS = "words a second|Finished"  # A short run can end between two polls.
CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)

# Playwright's own waits poll too slowly to time anything. So the page notes each text that it
# gains, with the time from the visitor's last action to the frame that shows it.
_STOPWATCH = """{
  let acted = 0
  window.shown = []
  for (const type of ["pointerup", "input", "keydown"])
    addEventListener(type, (event) => { acted = event.timeStamp; window.shown = [] }, true)
  const observer = new MutationObserver((changes) => {
    const texts = changes
      .flatMap((change) => change.type == "childList" ? [...change.addedNodes] : [change.target])
      .filter((node) => node.nodeName != "STYLE")
      .map((node) => node.textContent)
    const log = window.shown
    requestAnimationFrame(() => log.push([texts.join(" "), (performance.now() - acted) / 1000]))
  })
  const attach = Element.prototype.attachShadow
  Element.prototype.attachShadow = function (options) {
    const root = attach.call(this, options)
    observer.observe(root, {subtree: true, childList: true, characterData: true})
    return root
  }
}"""
_SHOWN = "pattern => window.shown.find(([text]) => RegExp(pattern).test(text))?.[1]"


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen[bytes]


@contextmanager
def serving(
    *arguments: Any,
    program: Sequence[Any] = (sys.executable,),
    stderr: int | None = None,
    **environment: str,
) -> Iterator[Server]:
    """Run `program` with these arguments, in which "{port}" is a free port, until it listens."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [str(part).replace("{port}", str(port)) for part in (*program, *arguments)]
    process = subprocess.Popen(
        command, env=os.environ | environment, stdout=subprocess.DEVNULL, stderr=stderr
    )
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not _listens(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError("The server did not start.")
            time.sleep(0.02)
        yield Server(f"http://localhost:{port}", process)
    finally:
        process.terminate()
        try:
            process.wait(15)
        finally:
            process.kill()


@contextmanager
def chromium() -> Iterator[Browser]:
    """The browser on PATH, or else Playwright's own."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--enable-unsafe-swiftshader"]
        )


def new_page(browser: Browser) -> Page:
    """A laptop's window, with nothing in its cache."""
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.set_default_timeout(PATIENCE_SECONDS * 1000)
    return page


def timed_page(browser: Browser) -> Page:
    """A `new_page` for `seconds_until`."""
    page = new_page(browser)
    page.add_init_script(_STOPWATCH)
    return page


def seconds_until(page: Page, pattern: str) -> float:
    """From the last click, keystroke or navigation until the page gains text that matches."""
    return float(page.wait_for_function(_SHOWN, arg=pattern, polling=25).json_value())


def with_bytecode(scratch: Path) -> dict[str, str]:
    """An environment in which Python keeps compiled modules, as it does after `pip install`."""
    return {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(scratch / "bytecode")}


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
