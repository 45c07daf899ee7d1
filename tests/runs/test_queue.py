"""The queue, with its real worker process."""

import numpy as np
import pytest

from tests.training_rig import topical_corpus, topical_sentences
from tests.waiting import until
from w2vlab import InputError, Word2Vec, fitting
from w2vlab.runs import queue, workspace
from w2vlab.runs.kinds import Limits
from w2vlab.training import Settings


@pytest.fixture(autouse=True)
def own_workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("W2VLAB_HOME", str(tmp_path / "home"))
    yield
    queue.stop_workers()


def new_run(corpus=None, **settings):
    model = Word2Vec(**{"vector_size": 16, "epochs": 2} | settings)
    model.prepare(corpus or topical_corpus(), save=True)
    return model.run


def test_runs_wait_their_turn_and_can_be_stopped_there(tmp_path):
    endless, dropped, last = new_run(epochs=100_000), new_run(), new_run()
    changed = tmp_path / "text.txt"
    changed.write_text("\n".join(map(" ".join, topical_sentences())))
    doomed = new_run(changed)
    changed.write_text("other text")
    for run in endless, dropped, doomed, last:
        queue.submit(run)
    until(lambda: endless.state().history)
    assert [queue.place(run) for run in (endless, dropped, doomed, last)] == [None, 1, 2, 3]
    with pytest.raises(InputError, match="Stop it first"):
        workspace.delete_run(endless.folder)

    dropped.stop()
    endless.stop()
    until(lambda: last.state().status == "finished")
    assert [run.state().status for run in (endless, dropped, doomed)] == [
        "stopped",
        "stopped",
        "failed",
    ]
    assert "has changed" in doomed.state().message
    expected = Word2Vec(vector_size=16, epochs=2).fit(topical_corpus(), progress=False)
    assert np.array_equal(last.vectors().matrix, expected.vectors.matrix)


def test_a_run_carries_on_after_the_server_restarts():
    run = queue.submit(new_run(epochs=100_000))[0]
    until(lambda: run.state().history)
    queue.stop_workers()
    state = run.state()
    assert state.status == "queued"
    queue.ensure_worker()
    until(lambda: len(run.state().history) > len(state.history))


def test_a_stop_while_the_server_shuts_down_is_not_lost():
    [run] = queue.submit(new_run(epochs=100_000))
    until(lambda: run.state().history)
    run.stop()
    queue.stop_workers()
    assert run.state().status == "stopped"


def test_a_refusal_queues_and_stores_nothing():
    small, large = (
        fitting.begin(topical_corpus(), Settings(vector_size=size)) for size in (4, 999)
    )
    with pytest.raises(InputError, match="max-model-mb"):
        queue.submit(small, large, limits=Limits(model_mb=0.1))
    assert workspace.run_folders() == []


def test_the_queue_has_a_limit(monkeypatch):
    monkeypatch.setattr(queue, "LONGEST_QUEUE", 1)
    queue.write_ticket(new_run())
    with pytest.raises(InputError, match="at most 1 runs"):
        queue.submit(new_run())


def test_rename_and_delete(tmp_path):
    run, other = new_run(), new_run()
    run.rename("  <b>mine</b> ")
    workspace.delete_run(other.folder)
    assert list(workspace.runs_table()["name"]) == ["<b>mine</b>"]
    with pytest.raises(InputError, match="not in the workspace"):
        workspace.delete_run(tmp_path)
