"""The process that works through the queue, so that training never slows a page."""

import os
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path

import filelock

from w2vlab import disk
from w2vlab.errors import InputError
from w2vlab.runs import queue
from w2vlab.runs.jobs import carry_on
from w2vlab.storage import Run, RunWriter
from w2vlab.storage.run import QUEUED

_POLL_SECONDS = 0.15


class Worker:
    def __init__(self) -> None:
        self._leaving = threading.Event()
        self._current: Run | None = None

    def serve(self) -> None:
        threading.Thread(target=self._leave_with_parent, daemon=True).start()
        # Several servers may share the workspace. Their workers take turns.
        turn = filelock.FileLock(disk.home() / "queue.lock", blocking=False)
        while not self._leaving.wait(_POLL_SECONDS):
            with suppress(filelock.Timeout), turn:
                for folder in queue.waiting()[:1]:
                    self._work_on(folder)

    def _work_on(self, folder: Path) -> None:
        try:
            run = self._current = Run(folder)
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


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(5)  # Visitors' probes come first.
    Worker().serve()
