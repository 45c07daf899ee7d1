"""Real kills, of a script that has no `__main__` guard and of its workers."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from w2vlab import sweep
from w2vlab.runs import workspace
from w2vlab.runs.sweep import sweep_table

SCRIPT = """
from w2vlab import Corpus, Word2Vec, sweep
print("started", flush=True)
model = Word2Vec(vector_size=16, sample=0, alpha=0.025, workers=1)
sweep(Corpus.open({folder!r}), model, {{"epochs": [{epochs}]}}, {seeds}, analogies=None)
"""


@pytest.fixture
def script(corpus, tmp_path):
    started = []

    def start(epochs, seeds):
        path = tmp_path / "script.py"
        path.write_text(SCRIPT.format(folder=str(corpus.folder), epochs=epochs, seeds=seeds))
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(psutil.Popen([sys.executable, path], start_new_session=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def rows():
    return sum(len(run.state().history) for run in workspace.list_runs())


def workers(parent):
    commands = {child: child.as_dict(["cmdline"], ad_value=[]) for child in parent.children()}
    return [child for child, found in commands.items() if "popen_loky" in str(found)]


def gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_a_killed_worker_costs_no_run(script, eventually):
    parent = script(epochs=40, seeds=6)
    eventually(rows)
    workers(parent)[0].kill()
    assert parent.communicate()[0] == b"started\n" and parent.returncode == 0
    assert sweep_table(workspace.list_runs()[0])["status"].tolist() == ["finished"] * 6


def test_a_run_that_keeps_dying_fails_alone(script, eventually):
    parent, killed = script(epochs="100000, 1", seeds=1), []
    for _ in range(2):
        killed.extend(eventually(lambda: set(workers(parent)) - set(killed)))
        killed[-1].kill()
    parent.communicate()
    table = sweep_table(workspace.list_runs()[0])
    assert table["status"].tolist() == ["failed", "finished"] and "died twice" in table["error"][0]


@pytest.mark.parametrize("ending", ["kill", "ctrl-c", "stop"])
def test_an_interrupted_sweep_leaves_no_process_and_carries_on(
    script, eventually, corpus, model, ending
):
    parent = script(epochs=40, seeds=1000)
    eventually(rows)
    (run,), (worker,) = workspace.list_runs(), workers(parent)
    before = sweep_table(run)
    if ending == "kill":
        parent.kill()
    elif ending == "ctrl-c":
        os.killpg(parent.pid, signal.SIGINT)
    else:
        run.stop()
    parent.communicate()
    eventually(lambda: gone(worker))
    assert run.state().status == ("interrupted" if ending == "kill" else "stopped")
    after = sweep(corpus, model, {"epochs": [40]}, len(before), analogies=None)
    assert after["seconds"].tolist() == before["seconds"].tolist()  # Not trained a second time.
