"""Slow work on threads, so that a page always answers."""

import threading
import time
import uuid
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from w2vlab.progress import Progress, StoppedError

Value = TypeVar("Value")

RUNNING: "weakref.WeakValueDictionary[str, Job]" = weakref.WeakValueDictionary()


class Job(Progress):
    """`work` gets the job as its `Progress`, and carries on even if the page closes."""

    def __init__(
        self, work: Callable[[Progress], Any], on_end: Callable[[], None], inputs: Any = None
    ) -> None:
        super().__init__()
        self.id, self.inputs, self.began = uuid.uuid4().hex[:12], inputs, time.monotonic()
        self.result: Any = None
        self.error: Exception | None = None
        self.ended = False
        RUNNING[self.id] = self
        threading.Thread(target=self._run, args=(work, on_end), daemon=True).start()

    def stop(self) -> None:
        """For the page it ends at once, even if the work is waiting on a stalled download."""
        super().stop()
        if not self.ended:
            self.error, self.ended = StoppedError(), True

    def _run(self, work: Callable[[Progress], Any], on_end: Callable[[], None]) -> None:
        try:
            self.result = work(self)
        except Exception as error:
            self.error = self.error or error
        self.ended = True
        on_end()


class UnreadyError(Exception):
    """A result is still being worked out, or has failed. `section` shows which, in its place."""

    def __init__(self, topic: str, job: Job) -> None:
        self.topic, self.job = topic, job


@dataclass
class _Slot:
    key: Any
    job: Job
    earlier: Job | None = None


class Results:
    """What views have asked for, by topic. A result is only ever given for its own key."""

    def __init__(self, on_end: Callable[[], None]) -> None:
        self._on_end = on_end
        self._slots: dict[str, _Slot] = {}
        self._kept: dict[str, tuple[Any, Any]] = {}
        self._asked: set[str] = set()
        self._awaited: list[Job] = []
        self.pending: list[Job] = []  # What the last drawing lacked, even if it has come since.

    def get(
        self, topic: str, key: Any, work: Callable[[Progress], Value], version: Any = None
    ) -> Value:
        """The result of slow work, or `UnreadyError`.

        While only the `version` is new, as after an epoch, the last result stands in.
        """
        self._asked.add(topic)
        slot = self._slots.get(topic)
        if slot is None or slot.key != key:
            self.forget(topic)
            slot = self._slots[topic] = _Slot(key, Job(work, self._on_end, version))
        elif slot.job.ended and slot.job.inputs != version:
            slot.earlier, slot.job = slot.job, Job(work, self._on_end, version)
        if slot.job.ended:
            slot.earlier = None
        job = slot.earlier if slot.earlier and not slot.earlier.error else slot.job
        if not job.ended:
            self._awaited.append(job)
            raise UnreadyError(topic, job)
        if job.error:
            raise UnreadyError(topic, job)
        return job.result

    def kept(self, topic: str, key: Any, work: Callable[[], Value]) -> Value:
        """The result of quick work, which is not repeated at each drawing."""
        if topic not in self._kept or self._kept[topic][0] != key:
            self._kept[topic] = key, work()
        return self._kept[topic][1]

    def forget(self, topic: str) -> None:
        if slot := self._slots.pop(topic, None):
            slot.job.stop()

    def drop_unasked(self) -> None:
        """After a drawing: stop the work that it no longer wanted."""
        for topic in set(self._slots) - self._asked:
            if not self._slots[topic].job.ended:
                self.forget(topic)
        self.pending, self._asked, self._awaited = self._awaited, set(), []
