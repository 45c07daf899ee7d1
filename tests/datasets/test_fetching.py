import dataclasses
import hashlib
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from w2vlab.datasets import CATALOGUE, is_available, locate
from w2vlab.errors import InputError
from w2vlab.progress import Progress, StoppedError

CONTENT = b"one two three " * 30_000


@pytest.fixture(autouse=True)
def downloads(tmp_path, monkeypatch):
    """An empty home, and a catalogue whose addresses are all a closed port on loopback."""
    monkeypatch.setenv("W2VLAB_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("no_proxy", "*")
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        closed = f"http://127.0.0.1:{reserved.getsockname()[1]}/file"
        for name, entry in CATALOGUE.items():
            if not entry.generated:
                monkeypatch.setitem(CATALOGUE, name, dataclasses.replace(entry, url=closed))
        checksum = hashlib.sha256(CONTENT).hexdigest()
        CATALOGUE["text8"] = dataclasses.replace(CATALOGUE["text8"], sha256=checksum)
        yield tmp_path / "home" / "downloads"


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.requests += 1
            self.send_response(served.status)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(served.body)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.requests, served.status, served.body = 0, 200, CONTENT
        url = f"http://127.0.0.1:{served.server_port}/text8.zip"
        CATALOGUE["text8"] = dataclasses.replace(CATALOGUE["text8"], url=url)
        threading.Thread(target=served.serve_forever, args=(0.01,)).start()
        yield served
        served.shutdown()


def test_a_download_happens_once_and_reports_progress(server, downloads):
    assert not is_available("text8")
    reports = []
    path = locate("text8", "corpus", progress=lambda *report: reports.append(report))
    assert path == downloads / "text8.zip"
    assert path.read_bytes() == CONTENT
    assert reports == sorted(reports)
    assert reports[0][0] < len(CONTENT)
    assert reports[-1] == (len(CONTENT), len(CONTENT))
    assert is_available("text8")
    assert locate("text8", "corpus") == path
    assert server.requests == 1


def test_a_progress_hears_the_share_done_and_can_stop_a_download(server, downloads):
    stopped, progress = Progress(), Progress()
    stopped.stop()
    with pytest.raises(StoppedError):
        locate("text8", "corpus", stopped)
    assert list(downloads.iterdir()) == []
    shares = []
    with progress.heard_by(lambda state: shares.append(state.progress)):
        locate("text8", "corpus", progress)
    assert 0 < shares[0] < shares[-1] == 1


@pytest.mark.parametrize("progress", [True, False])
def test_the_bar_shows_only_when_asked(server, capsys, progress):
    locate("text8", "corpus", progress=progress)
    assert ("100%" in capsys.readouterr().err) == progress


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [(200, CONTENT[::-1], "wrong checksum"), (404, b"", "404"), (200, CONTENT[:99], "connection")],
    ids=["altered", "missing", "cut off"],
)
def test_a_failed_download_leaves_nothing(server, downloads, status, body, cause):
    server.status, server.body = status, body
    with pytest.raises(InputError, match=cause):
        locate("text8", "corpus", progress=False)
    assert list(downloads.iterdir()) == []


def test_a_damaged_copy_is_downloaded_again(server):
    locate("text8", "corpus", progress=False).write_bytes(b"damaged")
    assert not is_available("text8")
    assert locate("text8", "corpus", progress=False).read_bytes() == CONTENT


def test_the_offline_message_says_where_to_put_the_file(downloads):
    with pytest.raises(InputError, match="no connection") as raised:
        locate("text8", "corpus", progress=False)
    place = downloads / "text8.zip"
    assert str(place) in str(raised.value)
    assert CATALOGUE["text8"].url in str(raised.value)
    place.write_bytes(b"something else")
    with pytest.raises(InputError, match="there now has the wrong checksum"):
        locate("text8", "corpus", progress=False)
    place.write_bytes(CONTENT)
    assert locate("text8", "corpus") == place


@pytest.mark.parametrize("name", ["google", "wordsim353", "simlex999"])
def test_gensims_copies_need_no_download(name):
    assert is_available(name)
    assert "gensim" in locate(name, CATALOGUE[name].kind).parts


def test_finding_gensims_copy_imports_nothing_heavy():
    code = (
        "import sys; from w2vlab.datasets import is_available; assert is_available('google'); "
        "assert not {'gensim', 'pooch'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_demo_names_both_the_corpus_and_its_analogies():
    assert locate("demo", "analogies") == locate("demo-analogies", "analogies")
    assert locate("demo", "analogies") != locate("demo", "corpus")
    assert [name for name, entry in CATALOGUE.items() if entry.generated] == [
        name for name, entry in CATALOGUE.items() if "(generated)" in entry.title
    ]


def test_a_name_wins_over_a_file_unless_written_as_a_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "demo").write_text("mine")
    assert locate("demo", "corpus").name == "demo.txt"
    assert locate("./demo", "corpus").read_text() == "mine"
    assert locate(tmp_path, "corpus") == tmp_path


@pytest.mark.parametrize(
    ("source", "kind", "message"),
    [
        ("txet8", "corpus", "Did you mean 'text8'"),
        ("Google", "analogies", "Did you mean 'google'"),
        ("google", "corpus", "one of: demo, text8"),
        ("a sentence, not a path " * 50, "corpus", "no file or corpus"),
        ("", "corpus", "Name the corpus"),
        (None, "similarity", "Name the similarity set"),
    ],
    ids=["typo", "case", "other kind", "too long", "empty", "none"],
)
def test_an_unknown_source_is_explained(source, kind, message):
    with pytest.raises(InputError, match=message):
        locate(source, kind)
