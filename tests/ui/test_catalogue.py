"""The catalogue's downloads, asked for by a page, from a server on loopback."""

import hashlib
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.ui.conftest import serving
from tests.ui.using import (
    button,
    cells,
    choose,
    field,
    press,
    reload,
    see,
    visit,
)
from w2vlab.storage import create_run

TEXT = b"the cat sat on the mat\n" * 20_000
# Every download is pointed at the mirror, and each way of failing has a corpus of its own.
SERVER = """
from dataclasses import replace
from w2vlab.datasets import CATALOGUE, Dataset, fetching
from w2vlab.ui.server import serve

for name, entry in CATALOGUE.items():
    CATALOGUE[name] = replace(entry, url=entry.url and "MIRROR/" + name)
for name in "whole", "damaged", "stalled", "stopped":
    CATALOGUE[name] = Dataset(name, "corpus", name, "", name + ".txt", "MIRROR/" + name, "DIGEST")
fetching._TIMEOUT_SECONDS = 4
serve(port={port}, show=False)
"""


class Mirror(BaseHTTPRequestHandler):
    """The first answer for a name goes wrong as that name says. Later ones are whole."""

    def do_GET(self):
        name, server = self.path[1:], self.server
        is_first = name not in server.asked
        server.asked.append(name)
        self.send_response(200)
        self.send_header("Content-Length", str(len(TEXT)))
        self.end_headers()
        text = TEXT.upper() if is_first and name == "damaged" else TEXT
        self.wfile.write(text[:200_000])
        if is_first and name in ("stalled", "stopped"):
            server.released[name].wait()
        with suppress(OSError):
            self.wfile.write(text[200_000:])


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    home = tmp_path_factory.mktemp("catalogue")
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as mirror:
        mirror.asked, mirror.released = [], {x: threading.Event() for x in ("stalled", "stopped")}
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        code = SERVER.replace("MIRROR", f"http://127.0.0.1:{mirror.server_port}")
        code = code.replace("DIGEST", hashlib.sha256(TEXT).hexdigest())
        with serving("-c", code, W2VLAB_HOME=str(home), no_proxy="127.0.0.1") as url:
            yield SimpleNamespace(url=url, home=home, mirror=mirror)
        for event in mirror.released.values():
            event.set()
        mirror.shutdown()


def kept(lab, name):
    return [path.read_bytes() for path in (lab.home / "downloads").glob(f"*{name}*")]


def tries_again(page, lab, name):
    press(page, "Try again")
    see(page, "120,000 words")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert kept(lab, name) == [TEXT] and lab.mirror.asked.count(name) == 2


def test_a_download_is_used_and_not_repeated(page, lab):
    visit(page, lab.url, changes='{"epochs":1}')
    choose(page, "Corpus", "whole")
    see(page, "120,000 words")
    reload(page)
    press(page, "Train")
    see(page, "Finished 1 epoch")
    assert kept(lab, "whole") == [TEXT] and lab.mirror.asked.count("whole") == 1


@pytest.mark.parametrize(
    ("name", "reason"), [("damaged", "wrong checksum"), ("stalled", "Could not download stalled")]
)
def test_a_failed_download_says_why_and_keeps_nothing(name, reason, page, lab):
    visit(page, lab.url)
    choose(page, "Corpus", name)
    expect(page.get_by_role("alert")).to_contain_text(reason)
    assert not kept(lab, name)
    tries_again(page, lab, name)


def test_a_download_can_be_stopped(page, lab):
    visit(page, lab.url)
    field(page, "Corpus").select_option(label="stopped")
    see(page, "Downloading")
    press(page, "Stop")
    see(page, "Stopped.")
    lab.mirror.released["stopped"].set()
    tries_again(page, lab, "stopped")


def test_a_set_that_cannot_be_had_leaves_no_rows_of_the_last(page, lab, model):
    visit(page, lab.url, create_run(model.contents, lab.home / "runs" / "scored"), tab="probe")
    expect(cells(page, "wrong", "expected").first).to_be_visible()
    choose(page, "Scored on", "CA8 semantic")
    expect(page.get_by_role("alert")).to_contain_text("wrong checksum")
    for stale in cells(page, "wrong", "expected"), button(page, "CSV"), field(page, "Category"):
        expect(stale).to_have_count(0)
