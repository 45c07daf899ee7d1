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
from w2vlab.progress import Progress, State, StoppedError
from w2vlab.runs import parent, queue
from w2vlab.runs.kinds import kind_of
from w2vlab.storage import Run, RunWriter
from w2vlab.storage.layout import QUEUED, STOP

_POLL_SECONDS = 0.05


def serve(leaving: threading.Event) -> None:
    """Take one run at a time, until `leaving` is set."""
    if not queue.waiting():
        _warm_up()
    gc.freeze()
    # Several servers may share the workspace. Their workers take turns.
    turn = filelock.FileLock(disk.home() / "queue.lock", blocking=False)
    while not leaving.wait(_POLL_SECONDS):
        if queue.waiting():
            with suppress(filelock.Timeout), turn:
                for folder in queue.waiting()[:1]:
                    _work_on(folder, leaving)


def _work_on(folder: Path, leaving: threading.Event) -> None:
    progress = Progress()

    def give_way(_: State) -> None:
        if leaving.is_set():
            progress.stop()

    try:
        run = Run(folder)
        with progress.heard_by(give_way), RunWriter(run, progress) as writer:
            progress(0)
            kind_of(run.description).work(writer, progress)
        if leaving.is_set() and run.state().status == "stopped":
            queue.write_ticket(run)
            if (folder / STOP).exists():  # A visitor stopped it as well.
                run.stop()
    except Exception as error:
        if not isinstance(error, InputError):
            traceback.print_exc()
        (folder / QUEUED).unlink(missing_ok=True)


def _warm_up() -> None:
    """Load the compiled kernels and all that they import, while nobody is waiting for them."""

    def give_up() -> None:
        """Compiling is left to the first run, which can tell its visitor about the wait."""
        raise StoppedError

    with suppress(InputError), on_compile(give_up):
        Word2Vec.preset("demo", epochs=1, workers=1).fit("demo", "demo", progress=False)


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(5)  # Visitors' probes come first.
    server, leaving = int(sys.argv[1]), threading.Event()
    parent.follow(server, leaving.set, queue.dismissal(disk.home(), server).exists)
    serve(leaving)
