"""The queue takes owners in turn. The worker runs in this process, and turns are very short."""

import threading

import numpy as np
import pytest

from tests.training_rig import topical_corpus
from w2vlab import InputError, Word2Vec, fitting
from w2vlab.runs import queue, worker
from w2vlab.runs.sweep.planning import plan_sweep
from w2vlab.storage import RunWriter
from w2vlab.training import Settings

SETTINGS = {"vector_size": 8, "epochs": 3, "sample": 0, "workers": 1}


@pytest.fixture(autouse=True)
def own_workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("W2VLAB_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(queue, "ensure_worker", lambda: None)
    monkeypatch.setattr(worker, "TURN_SECONDS", 0)


def submit(owner):
    return queue.submit(fitting.begin(topical_corpus(), Settings(**SETTINGS)), owner=owner)[0]


def one_turn():
    ticket = queue.tickets()[0]
    with queue.turn_of(ticket.owner):
        worker._work_on(ticket, threading.Event())
    return ticket.owner


def test_owners_alternate_and_the_one_being_served_is_last():
    a1, a2, a3, b1, b2, c1 = runs = list(map(submit, "aaabbc"))
    assert list(map(queue.place, runs)) == [1, 4, 6, 2, 5, 3]
    with queue.turn_of("a"):
        assert queue.waiting() == [run.folder for run in (b1, c1, a1, b2, a2, a3)]
    assert queue.place(submit("d")) == 4


def test_the_limit_is_for_each_owner(monkeypatch):
    monkeypatch.setattr(queue, "LONGEST_QUEUE", 1)
    submit("a"), submit("b")
    with pytest.raises(InputError, match="at most 1"):
        submit("a")


def test_training_gives_way_without_looking_stopped_or_changing_its_result(monkeypatch):
    runs, seen, conclude = list(map(submit, "aba")), set(), RunWriter._conclude

    def watched(writer, *arguments, **options):
        conclude(writer, *arguments, **options)
        seen.add(writer.run.state().status)

    monkeypatch.setattr(RunWriter, "_conclude", watched)
    assert "".join(one_turn() for _ in range(7)) == "abababa"
    assert seen == {"queued", "finished"}
    expected = Word2Vec(**SETTINGS).fit(topical_corpus(), progress=False).vectors.matrix
    assert all(np.array_equal(run.vectors().matrix, expected) for run in runs)


def test_a_stop_while_a_run_gives_way_is_not_lost(monkeypatch):
    run, _, write = submit("a"), submit("b"), queue.write_ticket
    monkeypatch.setattr(queue, "write_ticket", lambda *given: (run.stop(), write(*given)))
    one_turn()
    assert (run.state().status, queue.place(run)) == ("stopped", None)


def test_a_sweep_gives_way_and_carries_on():
    plan = plan_sweep(
        topical_corpus(), Word2Vec(**SETTINGS | {"epochs": 30}), {}, 20, analogies=None
    )
    [sweep], other = queue.submit(plan.as_run(), owner="a"), submit("b")
    one_turn()
    early = sweep.state()
    assert (early.status, queue.place(other)) == ("queued", 1)
    assert 0 < len(early.history) < 20
    other.stop()
    one_turn()
    assert (sweep.state().status, len(sweep.state().history)) == ("finished", 20)
    kept = {row["seconds"] for row in sweep.state().history}
    assert kept >= {row["seconds"] for row in early.history}
