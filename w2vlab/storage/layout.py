"""The files of a run folder, and its two locks. Any other file in it belongs to the user."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from w2vlab import disk
from w2vlab.errors import InputError

DESCRIPTION, CHECKPOINT, ANALOGIES = "run.json", "checkpoint.safetensors", "analogies.txt"
STATUS, WRITER_LOCK = "status.json", "writer.lock"
EDIT_LOCK, STOP, QUEUED = (disk.PRIVATE + name for name in ("lock", "stop", "queued"))
REPLACEMENT = f"{disk.PRIVATE}replacement"  # A run that takes this folder once it is finished.
INCOMING = f"{disk.PRIVATE}incoming"  # One that has taken it, and whose files are being moved in.


def is_run(path: disk.PathLike) -> bool:
    return Path(path, DESCRIPTION).is_file() or Path(path, INCOMING, DESCRIPTION).is_file()


def final_folder(folder: Path) -> Path:
    """Where a run will be once it is finished."""
    return folder.parent if folder.name.startswith(REPLACEMENT) else folder


def replacements(folder: Path) -> list[Path]:
    """The unfinished runs that were begun to replace this one. Later ones have a number."""
    return sorted(folder.glob(f"{REPLACEMENT}*"))


def writer_lock(folder: Path) -> filelock.BaseFileLock:
    """A run and its replacement share one, so only one of them is worked on at a time."""
    return filelock.FileLock(final_folder(folder) / WRITER_LOCK, thread_local=False)


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Held for as long as a run is worked on."""
    with _holding(writer_lock(folder), 1, "is being trained right now. Stop that run first"):
        yield


@contextmanager
def editing(folder: Path) -> Iterator[None]:
    """Held for the instant in which run.json, or the run that the folder holds, changes."""
    lock = filelock.FileLock(final_folder(folder) / EDIT_LOCK)
    with _holding(lock, 30, "is being changed by another process. Try again"), disk.writing(folder):
        yield


@contextmanager
def _holding(lock: filelock.BaseFileLock, seconds: float, busy: str) -> Iterator[None]:
    folder = Path(lock.lock_file).parent
    if not folder.is_dir():  # filelock would make it again.
        raise InputError(f"{folder} has been deleted. Save the run elsewhere.")
    with disk.writing(folder):
        try:
            lock.acquire(timeout=seconds)
        except filelock.Timeout:
            raise InputError(f"{folder} {busy}.") from None
    try:
        yield
    finally:
        lock.release()
