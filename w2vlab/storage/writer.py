"""Writing a run folder. Whenever the process dies, the folder holds its last whole checkpoint."""

import dataclasses
import shutil
import time
import uuid
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import filelock

from w2vlab import disk
from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies
from w2vlab.storage import run as files
from w2vlab.storage.checkpoints import write_checkpoint
from w2vlab.storage.records import Checkpoint, Description, State
from w2vlab.storage.run import Run, is_run

_REPORT_SECONDS = 0.2
_MOST_UNSAVED_SECONDS = 10
_WORK_PER_SAVE = 20  # Seconds of training between checkpoints, for each second that one costs.


class StoppedError(Exception):
    """Raised inside a run, to end it early because someone asked."""


def create_run(
    folder: disk.PathLike | None,
    description: Description,
    analogies: Analogies | None = None,
    checkpoint: Checkpoint | None = None,
    overwrite: bool = False,
) -> Run:
    """Make a run folder appear whole. With no `folder`, it goes where the dashboard lists it."""
    if folder is None:
        folder = disk.home("runs") / f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}"
    folder = Path(folder).expanduser().resolve()
    occupied = require_free(folder, overwrite)
    draft = folder.with_name(f".partial-{uuid.uuid4().hex[:8]}")
    try:
        draft.mkdir(parents=True)
        files.write_description(draft, description)
        if analogies is not None:
            analogies.save(draft / files.ANALOGIES)
        if checkpoint is not None:
            write_checkpoint(draft / files.CHECKPOINT, checkpoint)
            if checkpoint.finished or checkpoint.history:
                files.write_state(draft, State("finished" if checkpoint.finished else "stopped"))
        if occupied:
            _replace(folder, draft)
        elif folder.exists():  # It may be someone's working directory, so it stays in place.
            for path in sorted(draft.iterdir(), key=lambda path: path.name == files.DESCRIPTION):
                path.rename(folder / path.name)
        else:
            draft.rename(folder)
    except OSError as error:
        raise _cannot_write(folder, error) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return Run(folder)


def require_free(folder: Path, overwrite: bool) -> bool:
    """Refuse a place where a new run would destroy something. True if it replaces an old run."""
    occupied = folder.exists() and (folder.is_file() or any(folder.iterdir()))
    if occupied and not is_run(folder):
        raise InputError(f"{folder} already exists and is not a run. Choose a new or empty folder.")
    if occupied and not overwrite and not _came_to_nothing(folder):
        raise InputError(
            f"{folder} already holds a run. Choose another folder, resume it, or ask to overwrite."
        )
    return occupied


def _came_to_nothing(folder: Path) -> bool:
    """Whether a run failed before it saved anything, so that a second try may have its folder."""
    state = Run(folder).state()
    return state.status == "failed" and state.saved is None


def _replace(folder: Path, draft: Path) -> None:
    """Swap a new run in. Files that the user put beside the old one stay."""
    _acquire(folder).release()
    old = folder.rename(folder.with_name(f"{folder.name}.replaced-{uuid.uuid4().hex[:8]}"))
    draft.rename(folder)
    for path in old.iterdir():
        if path.name not in files.OWN_FILES:
            path.rename(folder / path.name)
    shutil.rmtree(old)


def _acquire(folder: Path) -> filelock.BaseFileLock:
    lock = filelock.FileLock(folder / files.LOCK, thread_local=False)
    try:
        lock.acquire(timeout=1)  # Readers hold it for an instant.
    except filelock.Timeout:
        raise InputError(f"{folder} is being trained right now. Stop that run first.") from None
    except OSError as error:
        raise _cannot_write(folder, error) from error
    return lock


def _cannot_write(folder: Path, error: OSError) -> InputError:
    return InputError(
        f"Could not write to {folder}: {error.strerror or error}. Free some space or check the "
        "folder's permissions. What was saved before is intact."
    )


class RunWriter:
    """The one process that works on a run. Leaving the block saves the work and its outcome."""

    def __init__(self, run: Run) -> None:
        self._folder, self._opened, self._created = run.folder, run.opened, run.description.created
        self._state = State("running")
        self._reported_at = 0.0
        self._unsaved: Checkpoint | None = None
        self._finished = False
        self._saver = ThreadPoolExecutor(1)
        self._saving: Future[None] | None = None
        self._save_cost = 0.0
        self._saved_at = self._offered_at = time.monotonic()

    def __enter__(self) -> Self:
        if Run(self._folder).description.created != self._created:
            raise InputError(f"{self._folder} now holds another run. Save this one elsewhere.")
        self._lock = _acquire(self._folder)
        # A killed writer leaves our drafts, and those of safetensors.
        for leftover in (*self._folder.glob(".partial-*"), *self._folder.glob(".tmp??????")):
            leftover.unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            if (self._folder / files.STOP).stat().st_mtime < self._opened:  # Not meant for us.
                (self._folder / files.STOP).unlink()
        self._write_state()
        (self._folder / files.QUEUED).unlink(missing_ok=True)
        return self

    def report(self, **changes: Any) -> None:
        """Publish fields of `State`, a few times a second. Raises if someone asked to stop."""
        before, self._state = self._state, dataclasses.replace(self._state, **changes)
        news = self._state.history is not before.history or self._state.message != before.message
        if news or time.monotonic() - self._reported_at > _REPORT_SECONDS:
            self._write_state()
        if (self._folder / files.STOP).exists():
            raise StoppedError

    def offer(self, checkpoint: Checkpoint) -> None:
        """Save in the background, if that is cheap or another epoch would put too much at risk."""
        now = time.monotonic()
        unsaved_seconds, epoch_seconds = now - self._saved_at, now - self._offered_at
        self._unsaved, self._offered_at, self._finished = checkpoint, now, checkpoint.finished
        cheap = unsaved_seconds >= _WORK_PER_SAVE * self._save_cost
        idle = self._saving is None or self._saving.done()
        # Half the limit, since the write itself takes time.
        if (cheap and idle) or unsaved_seconds + epoch_seconds > _MOST_UNSAVED_SECONDS / 2:
            self._finish_saving()
            self._saving = self._saver.submit(self._save, checkpoint)
            self._unsaved, self._saved_at = None, now

    def __exit__(self, _: object, error: BaseException | None, __: TracebackType | None) -> None:
        try:
            self._finish_saving()
            if self._unsaved is not None:
                self._save(self._unsaved)
        except BaseException as failure:
            error = failure
            raise
        finally:
            if isinstance(error, Exception) and not isinstance(error, StoppedError):
                self._state = State("failed", str(error) or type(error).__name__)
            else:
                self._state = State("finished" if self._finished and not error else "stopped")
            self._write_state()
            (self._folder / files.STOP).unlink(missing_ok=True)
            self._saver.shutdown()
            self._lock.release()

    def _finish_saving(self) -> None:
        saving, self._saving = self._saving, None
        if saving is not None:
            saving.result()

    def _save(self, checkpoint: Checkpoint) -> None:
        began = time.thread_time()  # Waiting for the disk takes nothing from training.
        try:
            write_checkpoint(self._folder / files.CHECKPOINT, checkpoint)
        except OSError as error:
            raise _cannot_write(self._folder, error) from error
        self._save_cost = time.thread_time() - began

    def _write_state(self) -> None:
        self._reported_at = time.monotonic()
        files.write_state(self._folder, self._state)
