"""Slow work on a thread. It carries on to its end even if the page that began it closes."""

import threading
import uuid
import weakref
from collections.abc import Callable
from typing import Any

RUNNING: "weakref.WeakValueDictionary[str, Job]" = weakref.WeakValueDictionary()


class CancelledError(Exception):
    """Raised inside a job's work, when it next reports after `cancel`."""


class Job:
    """`work` gets the job, to `report` to. It must touch no widget."""

    def __init__(self, work: Callable[["Job"], Any], on_end: Callable[[], None]) -> None:
        self.id = uuid.uuid4().hex[:12]
        self.message, self.progress = "", 0.0
        self.result: Any = None
        self.error: Exception | None = None
        self.ended = threading.Event()
        self._cancelled = False
        RUNNING[self.id] = self
        threading.Thread(target=self._run, args=(work, on_end), daemon=True).start()

    def report(self, message: str, progress: float = 0.0) -> None:
        """Say what the work is doing and the share that is done. Raises after `cancel`."""
        if self._cancelled:
            raise CancelledError
        self.message, self.progress = message, progress

    def cancel(self) -> None:
        """End the work at its next `report`."""
        self._cancelled = True

    def _run(self, work: Callable[["Job"], Any], on_end: Callable[[], None]) -> None:
        try:
            self.result = work(self)
        except Exception as error:
            self.error = error
        self.ended.set()
        on_end()
