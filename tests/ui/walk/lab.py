"""The server's side of a walk: a workspace with some runs, a run that never ends, and a server."""

import os
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from unittest import mock
from urllib.parse import urlsplit

from benchmarks import pages
from tests.ui.walk import files
from tests.ui.walk.latency import SlowLink
from w2vlab import Analogies, Corpus, InputError, Word2Vec, fitting
from w2vlab.progress import Progress, StoppedError
from w2vlab.runs import tunings, workspace
from w2vlab.runs.kinds import kind_of
from w2vlab.runs.labels import run_id
from w2vlab.runs.sweep import plan_sweep
from w2vlab.storage import RunWriter, create_run
from w2vlab.storage.layout import STOP
from w2vlab.training import Settings

_SMALL = {"vector_size": 8, "epochs": 3, "sample": 0, "workers": 1}
_EPOCH_SECONDS, _LONGEST_RUN_SECONDS = 1, 3
_SERVER_FAULTS = "Traceback", "Callback failed", "An action failed", "ERROR", "Error thrown"


class Lab(ExitStack):
    def open(self, folder, owners):
        self.enter_context(mock.patch.dict(os.environ, W2VLAB_HOME=str(folder / "home")))
        self.log, self._running_since = [], {}
        self._named = folder / "tiny.txt", folder / "pairs.txt"
        for path, content in zip(self._named, (files.text(0), files.ANALOGIES), strict=True):
            path.write_text(content, "utf-8")
        closed = self.enter_context(socket.socket())  # Ours, and it refuses every connection.
        closed.bind(("127.0.0.1", 0))
        self.dead_end = f"http://127.0.0.1:{closed.getsockname()[1]}"
        self._link = self.enter_context(SlowLink())
        self.url = f"http://{self._link.host}/"
        self._furnish(list(owners))
        self._train_on()
        self.callback(self._end_training)
        self._serving = self.enter_context(ExitStack())
        self.start_server()

    def start_server(self):
        arguments = Path(__file__).with_name("server.py"), "{port}", self._link.host, self.dead_end
        serving = pages.serving(*arguments, *self._named, stderr=subprocess.PIPE)
        server = self._serving.enter_context(serving)
        lines = (line.decode(errors="replace") for line in server.process.stderr)
        threading.Thread(target=lambda: [self.log.append(x) for x in lines], daemon=True).start()
        self._link.target = urlsplit(server.url).port

    def stop_server(self):
        self._link.target = None
        self._serving.close()

    def has_failed(self):
        return any(mark in line for line in self.log for mark in _SERVER_FAULTS)

    def runs(self):
        return {run_id(run): run for run in workspace.list_runs()}

    def is_interrupted(self):
        """Whether the endless run has been told to stop."""
        return (self._endless.folder / STOP).exists() or not self._trainer.is_alive()

    def tend(self, runs):
        """Keep the endless run going, and cut short whatever else is heavy."""
        if self.is_interrupted():
            self._trainer.join()
            self._train_on()
        now = time.monotonic()
        running = [x for x in runs if x != self._endless and x.state().status == "running"]
        self._running_since = {run: self._running_since.get(run, now) for run in running}
        for run, since in self._running_since.items():
            if now - since > _LONGEST_RUN_SECONDS:
                run.stop()

    def _furnish(self, owners):
        corpus, analogies = Corpus.load(self._named[0]), Analogies.load(self._named[1])

        def training(**changes):
            settings = Settings(**_SMALL | changes)
            return fitting.begin(corpus, settings, analogies, follow="man woman king queen")

        def finished(contents, owner):
            run = create_run(contents.described(owner=owner))
            _work(run)
            return run

        trained = [finished(training(seed=x), owner) for x, owner in enumerate(owners * 2)]
        for tuning in tunings.begin_both_splits(trained[0], analogies, epochs=3)[0]:
            finished(tuning, owners[0])
        plan = plan_sweep(corpus, Word2Vec(**_SMALL), {"window": [2, 3]}, 2, analogies=analogies)
        finished(plan.as_run(), owners[1])
        self._endless = create_run(training(epochs=100_000).described(owner="Teacher"))

    def _train_on(self):
        """Outside the queue, where it would make every other run wait for its turn to end."""
        began = threading.Event()

        def rest():
            began.set()
            time.sleep(_EPOCH_SECONDS)

        self._endless.withdraw_stop()
        self._trainer = threading.Thread(target=_work, args=(self._endless, rest), daemon=True)
        self._trainer.start()
        assert began.wait(pages.PATIENCE_SECONDS), "The endless run did not start."

    def _end_training(self):
        with suppress(InputError):
            self._endless.stop()
        self._trainer.join()


def _work(run, between_epochs=None):
    with suppress(StoppedError), RunWriter(run, progress := Progress()) as writer:
        kind_of(run.description).work(writer, progress, gives_way=between_epochs)
