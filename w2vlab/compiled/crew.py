"""Running one kernel on several threads at once, and on fewer while the machine is busy."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from w2vlab.compiled.threads import abandon, new_barrier

_SECONDS_TO_JUDGE, _SECONDS_BEFORE_RETRY = 0.3, 3.0
_STARVED = 0.6  # Of a core for each thread.


class Crew:
    """Threads that meet at barriers crawl when they must take turns at the cores with others.

    So a crew shrinks to the cores that it really gets, and now and then tries again in full. The
    work must give the same result on any number of threads.
    """

    def __init__(self, most: int) -> None:
        self._most = self.size = most
        self._pool = ThreadPoolExecutor(most)  # Its threads end when the crew is dropped.
        self._seconds = self._cpu_seconds = 0.0

    def run(self, work: Callable[[int, int, np.ndarray], None]) -> None:
        """Call `work(thread, threads, barrier)` on each thread, of which this one is the first."""
        began, cpu_began, barrier = time.perf_counter(), time.process_time(), new_barrier(self.size)
        others = []
        try:
            for thread in range(1, self.size):
                others.append(self._pool.submit(work, thread, self.size, barrier))
            work(0, self.size, barrier)
        except BaseException:
            abandon(barrier)
            raise
        finally:
            for other in others:
                other.result()
        self.account(time.perf_counter() - began, time.process_time() - cpu_began)

    def account(self, seconds: float, cpu_seconds: float) -> None:
        self._seconds += seconds
        self._cpu_seconds += cpu_seconds
        full = self.size == self._most
        if self._seconds >= (_SECONDS_TO_JUDGE if full else _SECONDS_BEFORE_RETRY):
            cores = self._cpu_seconds / self._seconds
            starved = full and cores < _STARVED * self.size
            self.size = max(int(cores), 1) if starved else self._most
            self._seconds = self._cpu_seconds = 0.0
