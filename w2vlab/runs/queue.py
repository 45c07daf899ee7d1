"""One queue for the workspace. A run is in it while its folder holds a ticket.

The queue lives on disk, so it outlasts the page that filled it and the server itself. It takes
the runs' owners in turn.
"""

import json
import math
import os
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from w2vlab import disk
from w2vlab.errors import InputError
from w2vlab.runs.kinds import Limits, kind_of
from w2vlab.runs.workspace import is_listed
from w2vlab.storage import Contents, Run, create_run
from w2vlab.storage.layout import QUEUED

LONGEST_QUEUE = 50  # For each owner.
_TURNS = f"{disk.PRIVATE}turns"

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
        owners = [(x.description.owner if isinstance(x, Run) else owner) or "" for x in due]
        counts = Counter([*owners, *(ticket.owner for ticket in tickets())])
        if any(counts[each] > LONGEST_QUEUE for each in owners):
            raise InputError(
                f"The queue holds at most {LONGEST_QUEUE} runs for each visitor. Wait for some to "
                "finish."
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


class Ticket(NamedTuple):
    issued: int  # In nanoseconds since 1970.
    owner: str  # Empty for a run that has none.
    folder: Path


def write_ticket(run: Run, issued: int | None = None) -> None:
    """A run that gave way passes its old ticket's time, to stay first among its owner's."""
    with disk.replacing(run.folder / QUEUED) as ticket:
        owner = json.dumps(run.description.owner or "")
        ticket.write_text(f"{issued or time.time_ns():020} {owner}")


def tickets() -> list[Ticket]:
    """Each owner's first, then each one's second, and so on. Who has waited longest leads."""
    found = []
    for path in disk.home("runs").glob(f"[!.]*/{QUEUED}"):
        with suppress(OSError, ValueError):  # The worker has just taken it, or it is damaged.
            issued, _, owner = path.read_text().partition(" ")
            found.append(Ticket(int(issued or 0), str(json.loads(owner or '""')), path.parent))
    turns, order = _turns(), {}
    since: dict[str, float] = {}
    ahead: Counter[str] = Counter()
    for ticket in sorted(found):
        since.setdefault(ticket.owner, max(ticket.issued, turns.get(ticket.owner, 0)))
        order[ticket] = ahead[ticket.owner], since[ticket.owner]
        ahead[ticket.owner] += 1
    return sorted(order, key=order.__getitem__)


def waiting() -> list[Path]:
    """The folders of the queued runs, the next one first."""
    return [ticket.folder for ticket in tickets()]


@contextmanager
def turn_of(owner: str) -> Iterator[None]:
    """Within the block the owner counts as last, and after it as waiting since its end."""

    def note(end: float) -> None:
        turns, now = _turns(), time.time_ns()
        # A worker that was killed leaves a turn without an end.
        kept = {each.owner: min(turns.get(each.owner, 0), now) for each in tickets()}
        with suppress(InputError), disk.replacing(disk.home() / _TURNS, flushed=False) as scratch:
            scratch.write_text(json.dumps(kept | {owner: end}))

    note(math.inf)
    try:
        yield
    finally:
        note(time.time_ns())


def _turns() -> dict[str, float]:
    """When each owner's last turn ended. Without the file, the tickets alone decide."""
    try:
        return dict(json.loads((disk.home() / _TURNS).read_bytes()))
    except (OSError, ValueError):
        return {}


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
