"""The process that works through the queue, so that training never slows a page."""

import gc
import os
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path

import filelock

from w2vlab import disk
from w2vlab.compiled.jit import on_compile
from w2vlab.errors import InputError
from w2vlab.model import Word2Vec
from w2vlab.runs import queue
from w2vlab.runs.dispatch import carry_on
from w2vlab.storage import Run, RunWriter
from w2vlab.storage.run import QUEUED

_POLL_SECONDS = 0.05


class Worker:
    """Takes one run at a time. If its parent ends, that run goes back into the queue."""

    def __init__(self) -> None:
        self._leaving = threading.Event()
        self._current: Run | None = None

    def serve(self) -> None:
        """Work until the parent closes this process's standard input."""
        threading.Thread(target=self._leave_with_parent, daemon=True).start()
        if not queue.waiting():
            _warm_up()
        gc.freeze()
        # Several servers may share the workspace. Their workers take turns.
        turn = filelock.FileLock(disk.home() / "queue.lock", blocking=False)
        while not self._leaving.wait(_POLL_SECONDS):
            if queue.waiting():
                with suppress(filelock.Timeout), turn:
                    for folder in queue.waiting()[:1]:
                        self._work_on(folder)
                        gc.collect()  # A model refers to itself, and holds its weights till then.

    def _work_on(self, folder: Path) -> None:
        try:
            run = self._current = Run(folder)
            if not self._leaving.is_set():  # From here on, leaving stops it.
                carry_on(run)
            if self._leaving.is_set():
                queue.enqueue(run)
            if run.state().status == "finished":  # One that was finished already kept its ticket.
                (folder / QUEUED).unlink(missing_ok=True)
        except Exception as error:
            if not isinstance(error, InputError):
                traceback.print_exc()
            # It may have failed before it could write anything, as with a changed corpus.
            with suppress(Exception), RunWriter(Run(folder)):
                raise
            (folder / QUEUED).unlink(missing_ok=True)
        finally:
            self._current = None

    def _leave_with_parent(self) -> None:
        while os.read(sys.stdin.fileno(), 1):
            pass
        self._leaving.set()
        if run := self._current:
            run.stop()


class _NotCompiledError(Exception):
    """Compiling is left to the first run, which can tell its visitor what they are waiting for."""


def _warm_up() -> None:
    """Load the compiled kernels and all that they import, while nobody is waiting for them."""

    def give_up() -> None:
        raise _NotCompiledError

    with suppress(_NotCompiledError, InputError), on_compile(give_up):
        Word2Vec.preset("demo", epochs=1, workers=1).fit("demo", "demo", progress=False)


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(5)  # Visitors' probes come first.
    Worker().serve()
