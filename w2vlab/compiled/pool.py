"""Running one kernel on several threads at once: on as many as turn out to be fastest."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from statistics import median

import numpy as np

from w2vlab.compiled.threads import abandon, new_barrier

_SECONDS_BETWEEN_TRIALS = 0.5, 10.0
_WORK_PER_SECOND_LOST = 100  # So failed trials cost about 1%.
_CLEARLY_FASTER = 0.95


class AdaptivePool:
    """Threads that meet at barriers crawl when other programs hold the cores.

    So now and then a pool does one job with all, half, a quarter ... of its threads, and keeps
    that number if it was faster. The work must give the same result on any number.
    """

    def __init__(self, most: int) -> None:
        self._usual = self.size = most
        self._executor = ThreadPoolExecutor(most)  # Its threads end when the pool is dropped.
        # Recent seconds for a unit of work, at the usual size. Their median forgets a hiccup.
        self._paces: deque[float] = deque(maxlen=5)
        self._until_trial = _SECONDS_BETWEEN_TRIALS[0]
        self._trials = cycle(most >> halvings for halvings in range(most.bit_length()))

    def run(self, work: Callable[[int, int, np.ndarray], None], amount: float) -> None:
        """Call `work(thread, threads, barrier)` on each thread, of which this one is the first."""
        began, barrier, others = time.perf_counter(), new_barrier(self.size), []
        try:
            for thread in range(1, self.size):
                others.append(self._executor.submit(work, thread, self.size, barrier))
            work(0, self.size, barrier)
        except BaseException:
            abandon(barrier)
            raise
        finally:
            for other in others:
                other.result()
        self.account(time.perf_counter() - began, amount)

    def account(self, seconds: float, amount: float) -> None:
        """Learn from a job at the present size, and choose the size for the next."""
        pace = seconds / amount
        if self.size != self._usual:
            usual_pace = median(self._paces)
            lost = seconds - usual_pace * amount
            self._until_trial = np.clip(_WORK_PER_SECOND_LOST * lost, *_SECONDS_BETWEEN_TRIALS)
            if pace < _CLEARLY_FASTER * usual_pace:
                self._usual, self._paces = self.size, deque([pace], self._paces.maxlen)
            self.size = self._usual
            return
        self._paces.append(pace)
        self._until_trial -= seconds
        if self._until_trial <= 0:
            self.size = next(self._trials)
