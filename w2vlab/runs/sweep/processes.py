"""Local worker processes, which unlike those of `multiprocessing` never import the script."""

import os
import threading
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import suppress

import loky

from w2vlab.runs import parent
from w2vlab.runs.sweep.trials import Outcome, Task, run_task

_ATTEMPTS = 2
_BLAS_THREADS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"


class Processes:
    """Each of a few threads has a pool of one process, since a death breaks its whole pool."""

    def __init__(self, count: int, threads: int) -> None:
        self._threads = ThreadPoolExecutor(count)
        self._pools: dict[int, loky.ProcessPoolExecutor] = {}
        self._environment = dict.fromkeys(_BLAS_THREADS, str(threads))
        self._starting, self._closed = threading.Lock(), False

    def submit(self, task: Task) -> Future[Outcome]:
        """Run a task in the next free process. If that dies, the task gets one more try."""
        return self._threads.submit(self._delegate, task)

    def close(self) -> None:
        """End the processes now, with any tasks in hand."""
        with self._starting:
            self._closed = True
            for pool in self._pools.values():
                pool.shutdown(kill_workers=True)
        self._threads.shutdown(cancel_futures=True)

    def _delegate(self, task: Task) -> Outcome:
        thread = threading.get_ident()
        for _ in range(_ATTEMPTS):
            with suppress(BrokenExecutor):
                with self._starting:
                    if self._closed:
                        break
                    self._pools[thread] = self._pools.get(thread) or loky.ProcessPoolExecutor(
                        1, initializer=parent.follow, initargs=[os.getpid()], env=self._environment
                    )
                    outcome = self._pools[thread].submit(run_task, task)
                return outcome.result()
            with self._starting:
                del self._pools[thread]
        return Outcome(
            error="Its process died twice, perhaps out of memory. Lower vector_size or workers."
        )
