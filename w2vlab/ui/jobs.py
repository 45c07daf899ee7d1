"""Slow work on a thread. It carries on to its end even if the page that began it closes."""

import threading
import uuid
import weakref
from collections.abc import Callable
from typing import Any

from w2vlab.progress import Progress

RUNNING: "weakref.WeakValueDictionary[str, Job]" = weakref.WeakValueDictionary()


class Job(Progress):
    """`work` gets the job, as its `Progress`. It must touch no widget."""

    def __init__(self, work: Callable[["Job"], Any], on_end: Callable[[], None]) -> None:
        super().__init__()
        self.id = uuid.uuid4().hex[:12]
        self.result: Any = None
        self.error: Exception | None = None
        self.ended = threading.Event()
        RUNNING[self.id] = self
        threading.Thread(target=self._run, args=(work, on_end), daemon=True).start()

    def _run(self, work: Callable[["Job"], Any], on_end: Callable[[], None]) -> None:
        try:
            self.result = work(self)
        except Exception as error:
            self.error = error
        self.ended.set()
        on_end()
