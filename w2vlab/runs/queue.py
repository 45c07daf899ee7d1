"""One queue for the workspace. A run is in it while its folder holds a ticket.

The queue lives on disk, so it outlasts the page that filled it and the server itself.
"""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from w2vlab import disk
from w2vlab.errors import InputError
from w2vlab.runs.kinds import Limits, kind_of
from w2vlab.runs.workspace import is_listed
from w2vlab.storage import Contents, Run, create_run
from w2vlab.storage.layout import QUEUED

LONGEST_QUEUE = 50

_workers: dict[Path, subprocess.Popen[bytes]] = {}
_starting, _submitting = threading.Lock(), threading.Lock()


def submit(
    *runs: Contents | Run, limits: Limits | None = None, owner: str | None = None
) -> list[Run]:
    """Queue new runs of any kind, or stored ones that have work left. A refusal queues none."""
    for run in runs:
        if isinstance(run, Run) and not is_listed(run.folder):
            raise InputError(f"{run.name} is outside the workspace. Use `w2vlab resume` on it.")
        if isinstance(run, Contents) and limits:
            kind_of(run.description).check_size(run, limits)
    with _submitting:
        due = [run for run in runs if isinstance(run, Contents) or can_resume(run)]
        if len(waiting()) + len(due) > LONGEST_QUEUE:
            raise InputError(
                f"The queue holds at most {LONGEST_QUEUE} runs. Wait for some to finish."
            )
        stored = [
            create_run(run.described(owner=owner)) if isinstance(run, Contents) else run
            for run in runs
        ]
        for given, run in zip(runs, stored, strict=True):
            if given in due:
                run.withdraw_stop()
                write_ticket(run)
    ensure_worker()
    return stored


def can_resume(run: Run) -> bool:
    state = run.state()
    return not state.active and kind_of(run.description).has_work_left(run, state)


def write_ticket(run: Run) -> None:
    with disk.replacing(run.folder / QUEUED) as ticket:
        ticket.write_text(f"{time.time_ns():020}")


def waiting() -> list[Path]:
    """The folders of the queued runs, the next one first."""
    tickets = []
    for ticket in disk.home("runs").glob(f"[!.]*/{QUEUED}"):
        with suppress(OSError):  # The worker has just taken it.
            tickets.append((ticket.read_bytes(), ticket.parent))
    return [folder for _, folder in sorted(tickets)]


def place(run: Run) -> int | None:
    """1 for the run that starts next, and None for one that is not waiting."""
    folders = waiting()
    return folders.index(run.folder) + 1 if run.folder in folders else None


def stop(runs: Iterable[Run]) -> None:
    """Stop those that are queued or training. Queued ones go first, so that none starts instead."""
    statuses = {run: run.state().status for run in runs}
    for wanted in "queued", "running":
        for run, status in statuses.items():
            if status == wanted:
                run.stop()


def ensure_worker() -> None:
    """Start the worker, unless it is alive. It ends with this process."""
    with _starting:
        worker = _workers.get(home := disk.home())
        if worker is None or worker.poll() is not None:
            dismissal(home, os.getpid()).unlink(missing_ok=True)
            command = [sys.executable, "-P", "-m", "w2vlab.runs.worker", str(os.getpid())]
            # A group of its own: Ctrl-C is for the server, whose exit then stops it cleanly.
            _workers[home] = subprocess.Popen(command, stdin=subprocess.DEVNULL, process_group=0)


def stop_workers() -> None:
    """End this process's workers now. A run in hand is saved and goes back into the queue."""
    with _starting:
        while _workers:
            home, worker = _workers.popitem()
            try:
                dismissal(home, os.getpid()).touch()
            except OSError:  # The disk is full, or the workspace is gone.
                worker.kill()
            worker.wait()
            dismissal(home, os.getpid()).unlink(missing_ok=True)


def dismissal(home: Path, parent: int) -> Path:
    """The file by which a process tells its worker to end. Windows has no signal for that."""
    return home / f"{disk.PRIVATE}dismissed-{parent}"
