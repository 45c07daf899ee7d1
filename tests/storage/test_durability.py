"""Whatever happens to the process or the disk, finished work stays and the status is true."""

import json
import random
import resource
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from tests.training_rig import topical_sentences
from tests.waiting import until
from w2vlab import InputError, Run, Word2Vec, runs_table
from w2vlab.progress import Progress
from w2vlab.storage import writer

SETTINGS = {"vector_size": 32, "epochs": 4, "min_count": 1}


@pytest.fixture
def text(tmp_path):
    path = tmp_path / "text.txt"
    path.write_text("\n".join(map(" ".join, topical_sentences())))
    return path


def stopped_after_two_epochs(corpus, folder):
    model = Word2Vec(**SETTINGS)
    model.param.watch(lambda event: len(event.new) == 2 and model.stop(), "history")
    return model.fit(corpus, save=folder, progress=False)


def resuming(folder):
    command = [sys.executable, "-m", "w2vlab", "resume", folder]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def test_kills_at_many_moments_end_at_the_same_bits(text, tmp_path):
    settings, chance = SETTINGS | {"epochs": 1200}, random.Random(0)
    whole = Word2Vec(**settings).fit(text, progress=False)
    Word2Vec(**settings).prepare(text, save=tmp_path / "run")
    run, done = Run(tmp_path / "run"), 0
    for kill in [signal.SIGKILL] * 7 + [signal.SIGINT]:
        process = resuming(run.folder)
        until(lambda done=done: (run.state().saved or 0) > done)
        time.sleep(chance.uniform(0, 0.03))
        assert run.state().status == "running"
        process.send_signal(kill)
        process.wait()
        state, saved = run.state(), Word2Vec.load(run)
        assert state.status == ("interrupted" if kill == signal.SIGKILL else "stopped")
        assert len(state.history) == len(saved.history) > done
        done = len(saved.history)
        assert list(saved.history["loss"]) == list(whole.history["loss"][:done])

    assert resuming(run.folder).wait() == 0
    assert run.state().status == "finished"
    assert run.vectors().matrix.tobytes() == whole.vectors.matrix.tobytes()
    assert not list(run.folder.glob(".*draft*"))


def test_a_full_disk_fails_the_run_and_keeps_its_checkpoint(text, tmp_path):
    run = stopped_after_two_epochs(text, tmp_path / "run").run
    model, limits = Word2Vec.load(run), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    try:
        with pytest.raises(InputError, match="Could not write"):
            model.resume(progress=False)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (run.state().status, len(run.state().history)) == ("failed", 2)
    whole = Word2Vec(**SETTINGS).fit(text, progress=False)
    resumed = Word2Vec.load(run).resume(progress=False)
    assert np.array_equal(resumed.vectors.matrix, whole.vectors.matrix)


def test_costly_checkpoints_are_spaced_out_but_never_by_ten_seconds(text, tmp_path, monkeypatch):
    model = stopped_after_two_epochs(text, tmp_path / "run")
    checkpoint, clock, saved_at = model.run.checkpoint(), [0.0], []

    def save(self, _):
        saved_at.append(clock[0])
        self._save_cost = 100.0

    monkeypatch.setattr(writer.time, "monotonic", lambda: clock[0])
    monkeypatch.setattr(writer.RunWriter, "_save", save)
    with writer.RunWriter(model.run, Progress()) as writing:
        for _ in range(30):
            clock[0] += 1
            writing.offer(checkpoint)
            writing._finish_saving()
    assert saved_at[-1] == 30
    assert 2 < np.diff(saved_at).max() < 10


def test_resume_refuses_a_changed_corpus_and_finds_a_moved_one(text, tmp_path):
    run, original = stopped_after_two_epochs(text, tmp_path / "run").run, text.read_text()
    text.write_text(original + " more words")
    with pytest.raises(InputError, match="has changed since this run began"):
        Word2Vec.load(run).resume()
    moved = tmp_path / "moved.txt"
    moved.write_text(original)
    assert Word2Vec.load(run).resume(moved, progress=False).status == "finished"


def test_a_folder_is_never_overwritten_unasked(text, tmp_path):
    folder = tmp_path / "run"
    first = Word2Vec(**SETTINGS).fit(text, save=folder, progress=False)
    second = Word2Vec(**SETTINGS, seed=1).fit(text, progress=False)
    for action in lambda: second.save(folder), lambda: second.fit(text, save=folder):
        with pytest.raises(InputError, match="already holds a run"):
            action()
    assert np.array_equal(Run(folder).vectors().matrix, first.vectors.matrix)

    (folder / "notes.txt").write_text("mine")
    second.save(folder, overwrite=True)
    assert Word2Vec.load(folder).seed == 1
    assert (folder / "notes.txt").read_text() == "mine"
    with pytest.raises(InputError, match="is not a run"):
        second.save(tmp_path, overwrite=True)


def test_a_model_never_writes_into_a_run_that_replaced_its_own(text, tmp_path):
    stale = stopped_after_two_epochs(text, tmp_path / "run")
    Word2Vec(**SETTINGS, seed=1).fit(text, save=tmp_path / "run", overwrite=True, progress=False)
    with pytest.raises(InputError, match="another run"):
        stale.resume(progress=False)


def test_only_one_process_writes_a_run(text, tmp_path):
    model = stopped_after_two_epochs(text, tmp_path / "run")
    with (
        writer.RunWriter(model.run, Progress()),
        pytest.raises(InputError, match="being trained right now"),
    ):
        Word2Vec.load(model.run).resume()


def truncate(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def from_the_future(path):
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 99, "novel": 1}))


@pytest.mark.parametrize(
    ("name", "harm", "message"),
    [
        ("checkpoint.safetensors", truncate, "damaged: checkpoint"),
        ("checkpoint.safetensors", lambda path: path.unlink(), "damaged: checkpoint"),
        ("run.json", truncate, "damaged: run.json"),
        ("run.json", from_the_future, "format 99, from a newer"),
        ("run.json", lambda path: path.unlink(), "not a run folder"),
    ],
)
def test_a_damaged_folder_is_named_and_hides_no_other(text, tmp_path, name, harm, message):
    model = Word2Vec(**SETTINGS).fit(text, progress=False)
    good, bad = model.save(tmp_path / "good").folder, model.save(tmp_path / "bad").folder
    harm(bad / name)
    with pytest.raises(InputError, match=message):
        Word2Vec.load(bad)
    table = runs_table([bad, good])
    assert sorted(table["status"]) == ["finished", "unreadable"]
