"""The process that works through the queue, so that training never slows a page."""

import gc
import os
import sys
import threading
import time
import traceback
from contextlib import suppress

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

TURN_SECONDS = 15  # After this long, a run gives way to another owner's.
_POLL_SECONDS, _SECONDS_BETWEEN_LOOKS = 0.05, 0.5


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
                for ticket in queue.tickets()[:1]:
                    with queue.turn_of(ticket.owner):
                        _work_on(ticket, leaving)


def _work_on(ticket: queue.Ticket, leaving: threading.Event) -> None:
    progress, folder, next_look = Progress(), ticket.folder, time.monotonic() + TURN_SECONDS

    def leave(_: State) -> None:
        if leaving.is_set():
            progress.stop()

    def gives_way() -> bool:
        nonlocal next_look
        if time.monotonic() < next_look:
            return False
        if any(other.owner != ticket.owner for other in queue.tickets()):
            return True
        next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
        return False

    try:
        run = Run(folder)
        with progress.heard_by(leave), RunWriter(run, progress) as writer:
            try:
                progress(0)
                kind_of(run.description).work(writer, progress, gives_way=gives_way)
            except StoppedError:
                if not (
                    folder / STOP
                ).exists():  # Before the writer ends, or it would look stopped.
                    queue.write_ticket(run, ticket.issued)
                    if (folder / STOP).exists():  # A visitor was just too early to see the ticket.
                        run.stop()
                raise
    except Exception as error:
        if not isinstance(error, InputError):
            traceback.print_exc()
        (folder / QUEUED).unlink(missing_ok=True)


def _warm_up() -> None:
    """Load the compiled kernels and all that they import, while nobody is waiting for them."""

    def give_up() -> None:
        """Compiling is left to the first run, which can tell its visitor about the wait."""
        raise StoppedError

    with suppress(InputError, StoppedError), on_compile(give_up):
        Word2Vec.preset("demo", epochs=1, workers=1).fit("demo", "demo", progress=False)


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(5)  # Visitors' probes come first.
    server, leaving = int(sys.argv[1]), threading.Event()
    parent.follow(server, leaving.set, queue.dismissal(disk.home(), server).exists)
    serve(leaving)
