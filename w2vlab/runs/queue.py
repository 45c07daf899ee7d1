"""One queue for the workspace. A run is in it while its folder holds a `queued` file.

The queue lives on disk, so it outlasts the page that filled it and the server itself.
"""

import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from w2vlab import disk
from w2vlab.errors import InputError
from w2vlab.storage import Run
from w2vlab.storage.run import QUEUED, STOP

LONGEST_QUEUE = 50
RESUMABLE = "stopped", "interrupted", "failed"

_workers: dict[Path, subprocess.Popen[bytes]] = {}
_starting = threading.Lock()


def waiting() -> list[Path]:
    """The folders of the queued runs, the next one first."""
    tickets = []
    for ticket in disk.home("runs").glob(f"[!.]*/{QUEUED}"):
        with suppress(OSError):  # The worker has just taken it.
            tickets.append((ticket.read_text(), ticket.parent))
    return [folder for _, folder in sorted(tickets)]


def place(run: Run) -> int | None:
    """1 for the run that starts next, and None for one that is not waiting."""
    folders = waiting()
    return folders.index(run.folder) + 1 if run.folder in folders else None


def require_room(runs: int = 1) -> None:
    """Call this before creating the runs, so that a refusal leaves nothing behind."""
    if len(waiting()) + runs > LONGEST_QUEUE:
        raise InputError(f"The queue holds at most {LONGEST_QUEUE} runs. Wait for some to finish.")


def enqueue(run: Run) -> None:
    """Put a run that is new or was cut short at the end of the queue."""
    if run.folder.parent.resolve() != disk.home("runs").resolve():
        raise InputError(f"{run.name} is outside the workspace. Use `w2vlab resume` on its folder.")
    if run.state().status in RESUMABLE:
        (run.folder / STOP).unlink(missing_ok=True)
        with disk.replacing(run.folder / QUEUED) as ticket:
            ticket.write_text(f"{time.time_ns():020}")


def submit(run: Run) -> Run:
    """Queue a run, and see that a worker process is there to take it."""
    require_room()
    enqueue(run)
    ensure_worker()
    return run


def stop(runs: Iterable[Run]) -> None:
    """Stop those that are queued or training. Queued ones go first, so that none starts instead."""
    statuses = {run: run.state().status for run in runs}
    for wanted in "queued", "running":
        for run, status in statuses.items():
            if status == wanted:
                run.stop()


def ensure_worker() -> None:
    """Start the worker, unless it is alive. It ends with this process, through its input pipe."""
    with _starting:
        worker = _workers.get(disk.home())
        if worker is None or worker.poll() is not None:
            command = [sys.executable, "-P", "-m", "w2vlab.runs.worker"]
            # A group of its own: Ctrl-C is for the server, whose exit then stops it cleanly.
            _workers[disk.home()] = subprocess.Popen(
                command, stdin=subprocess.PIPE, process_group=0
            )


def stop_workers() -> None:
    """End this process's workers now. A run in hand is saved and goes back into the queue."""
    with _starting:
        while _workers:
            _workers.popitem()[1].communicate()
