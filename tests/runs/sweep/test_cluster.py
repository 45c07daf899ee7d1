"""A real Dask cluster on loopback, whose workers each have a home of their own."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from distributed import Client

from w2vlab import InputError, Word2Vec, sweep
from w2vlab.runs import workspace
from w2vlab.runs.sweep import running

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture
def dask(tmp_path, eventually, monkeypatch):
    processes = {}

    def start(name, *arguments):
        processes[name] = subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *LOOPBACK],
            env=os.environ | {"W2VLAB_HOME": str(tmp_path / name)},
            cwd=tmp_path,
        )

    def add_worker(name):
        start(name, "worker", address, "--name", name, "--nthreads", "1", "--no-nanny")

    def busy():
        names = client.run(lambda dask_worker: dask_worker.state.executing and dask_worker.name)
        return [name for name in names.values() if name]

    monkeypatch.setattr(running, "store", None)  # No job may have to carry the corpus.
    note = tmp_path / "scheduler.json"
    try:
        start("scheduler", "scheduler", "--port", "0", "--scheduler-file", str(note))
        address = json.loads(eventually(lambda: note.exists() and note.read_text()))["address"]
        with Client(address, set_as_default=False) as client:
            yield SimpleNamespace(
                address=address,
                client=client,
                add_worker=add_worker,
                busy=busy,
                processes=processes,
            )
    finally:
        for process in processes.values():
            process.kill()
            process.wait()


def test_a_worker_is_killed_in_mid_run_and_another_joins(dask, corpus, model, eventually, tmp_path):
    model.epochs = 60
    dask.add_worker("first")
    with ThreadPoolExecutor(1) as thread:
        sweeping = thread.submit(
            sweep, corpus, model, {"window": [4, 5]}, 3, dask.address, keep_weights=True
        )
        eventually(lambda: any(run.state().history for run in workspace.list_runs()))
        eventually(dask.busy)
        dask.processes["first"].kill()
        assert not sweeping.done()
        dask.add_worker("second")
        table = sweeping.result(90)
    assert table["status"].tolist() == ["finished"] * 6
    for name in "first", "second":
        assert (tmp_path / name / "corpora" / corpus.folder.name / "ids.bin").exists()
    model.seed = 2
    kept = Word2Vec.load(table["folder"].iloc[-1]).vectors
    assert np.array_equal(kept.matrix, model.fit(corpus, progress=False).vectors.matrix)


def test_stopping_frees_the_workers_and_a_lost_scheduler_is_named(dask, corpus, model, eventually):
    dask.add_worker("only")
    dask.client.wait_for_workers(1)
    for executor in dask.client, dask.client.get_executor():
        model.seed += 1
        assert sweep(corpus, model, {}, 1, executor)["status"].item() == "finished"

    model.epochs = 100_000
    with ThreadPoolExecutor(1) as thread:
        sweeping = thread.submit(sweep, corpus, model, {}, 2, dask.address)
        eventually(dask.busy)
        workspace.list_runs()[0].stop()
        assert sweeping.result(90).empty
        eventually(lambda: not dask.busy())

        sweeping = thread.submit(sweep, corpus, model, {}, 2, dask.address)
        eventually(dask.busy)
        dask.processes["scheduler"].kill()
        with pytest.raises(InputError, match="start the same sweep again"):
            sweeping.result(90)


def test_an_address_that_is_none_is_named(corpus, model):
    with pytest.raises(InputError, match="No Dask scheduler answers at nonsense://"):
        sweep(corpus, model, {}, 1, "nonsense://127.0.0.1")
