"""Local worker processes.

Unlike those of `multiprocessing`, they never import the user's script, they end with their parent
however it dies, and the death of one does not break the others.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from w2vlab.runs.sweep.trials import Job, Outcome, run_job

_ATTEMPTS = 2
# Ctrl-C reaches the whole group, and is for the parent to act on.
_PROGRAM = (
    "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    f"from {__name__} import serve; serve()"
)
_BLAS_THREADS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"


class Processes:
    """Each of a few threads hands its jobs to a process of its own."""

    def __init__(self, count: int, threads: int) -> None:
        self._threads = ThreadPoolExecutor(count)
        self._children: dict[int, subprocess.Popen[bytes]] = {}
        self._starting = threading.Lock()
        self._closed = False
        same_library = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
        self._environment = (
            os.environ | dict.fromkeys(_BLAS_THREADS, str(threads)) | {"PYTHONPATH": same_library}
        )

    def submit(self, job: Job) -> Future[Outcome]:
        """Run a job in the next free process. If that dies, the job gets one more try."""
        return self._threads.submit(self._delegate, job)

    def close(self) -> None:
        """End the processes now, with any jobs in hand."""
        with self._starting:
            self._closed = True
            for child in self._children.values():
                child.kill()
        self._threads.shutdown(cancel_futures=True)
        for child in self._children.values():
            _bury(child)

    def _delegate(self, job: Job) -> Outcome:
        thread = threading.get_ident()
        for _ in range(_ATTEMPTS):
            with self._starting:
                if self._closed:
                    break
                child = self._children.get(thread) or subprocess.Popen(
                    [sys.executable, "-P", "-c", _PROGRAM],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=self._environment,
                )
                self._children[thread] = child
            assert child.stdin and child.stdout
            try:
                pickle.dump(job, child.stdin)
                child.stdin.flush()
                return pickle.load(child.stdout)
            except (OSError, EOFError, pickle.UnpicklingError):
                with self._starting:
                    _bury(self._children.pop(thread))
        return Outcome(
            error="Its process died twice, perhaps out of memory. Lower vector_size or workers."
        )


def _bury(child: subprocess.Popen[bytes]) -> None:
    child.kill()
    with suppress(OSError), child:  # Closes the pipes, which may be broken, and waits.
        pass


def serve() -> None:
    """A worker's life: jobs come in on standard input, and outcomes leave on standard output."""
    outcomes = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A stray print must not land among the outcomes.
    jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                jobs.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)  # The parent is gone, even if a run is in hand.

    threading.Thread(target=listen, daemon=True).start()
    while True:
        pickle.dump(run_job(jobs.get()), outcomes)
        outcomes.flush()
