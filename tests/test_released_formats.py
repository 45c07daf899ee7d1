"""A workspace of each released format opens whole, and its stopped runs carry on."""

import json
import shutil
from pathlib import Path

import pytest

from tests.released.store import READING, corpus_contents, run_contents
from w2vlab import Corpus, Run, Word2Vec, cli, load_tuning, report, runs_table, washout
from w2vlab.runs.sweep import sweep_table

STORED = sorted((Path(__file__).parent / "released").glob("format*"))
RUNS = sorted(folder.name for folder in (STORED[0] / "runs").iterdir())


@pytest.fixture(params=STORED, ids=lambda folder: folder.name)
def home(request, tmp_path, monkeypatch):
    """A copy of the workspace. The paths that its runs recorded lead nowhere."""
    monkeypatch.setenv("W2VLAB_HOME", str(tmp_path / "home"))
    return shutil.copytree(request.param, tmp_path / "home")


def contents(home):
    return json.loads((home / "contents.json").read_bytes())


def leaves(value, path=""):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, f"{path}/{key}")
    else:
        yield path, value


def assert_holds(found, then):
    """Later releases may add fields and columns."""
    found, then = dict(leaves(found)), dict(leaves(then))
    assert {path: found[path] for path in then} == pytest.approx(then, abs=1e-5, nan_ok=True)


@pytest.mark.parametrize("name", RUNS)
def test_a_run_opens_whole(home, name):
    assert_holds(run_contents(home / "runs" / name), contents(home)[name])


def test_the_workspace_lists_its_runs(home):
    assert sorted(runs_table()["status"]) == sorted(contents(home)[name]["status"] for name in RUNS)


def test_the_encoded_corpus_opens_whole(home):
    [manifest] = home.glob("corpora/*/corpus.json")
    assert_holds(corpus_contents(Corpus.open(manifest.parent)), contents(home)["corpus"])


def test_the_text_is_encoded_as_it_was(home):
    """Otherwise a run would refuse to resume on its own file."""
    shutil.rmtree(home / "corpora")
    assert_holds(
        corpus_contents(Corpus.load(home / "text.txt", **READING)), contents(home)["corpus"]
    )


@pytest.mark.parametrize("name", ["stopped", "stopped-tree"])
def test_a_stopped_run_resumes_from_its_weights(home, name):
    folder = home / "runs" / name
    before = list(Word2Vec.load(folder).history["loss"])
    Word2Vec.load(folder).resume(progress=False)
    model = Word2Vec.load(folder)
    losses = list(model.history["loss"])
    assert (model.status, len(losses), losses[:3]) == ("finished", 6, before)
    # Zeroed or reordered weights lose most of an epoch's gain.
    assert max(losses[3:]) < (before[1] + before[2]) / 2


def test_a_stopped_sweep_trains_only_what_is_left(home):
    folder = home / "runs" / "stopped-sweep"
    [before] = sweep_table(folder)["seconds"]
    assert cli.main(["resume", str(folder)]) == 0
    table = sweep_table(folder)
    assert list(table["status"]) == ["finished", "finished"]
    assert before in list(table["seconds"])


def test_stored_runs_serve_for_new_work(home):
    model, tuning = Word2Vec.load(home / "runs/finished"), load_tuning(home / "runs/tuned")
    washed = washout(model, tuning, locked_epochs=1, free_epochs=1, progress=False)
    assert (washed.status, washed.vectors.words) == ("finished", tuning.vectors.words)
    report(Run(home / "runs/tuned"), home / "report.html")
    assert "princess" in (home / "report.html").read_text("utf-8")


@pytest.mark.parametrize("notes", ["", "my notes"])
def test_a_sweeps_table_is_replaced_unless_it_was_edited(home, notes):
    table = home / "runs/stopped-sweep/results.csv"
    table.write_text(before := table.read_text() + notes)
    assert cli.main(["resume", str(table.parent)]) == 0
    assert (table.read_text() == before) == bool(notes)
    assert len(Run(table.parent).path_of(table.name).read_text().splitlines()) == 3
