"""Making a run folder appear whole, and removing one."""

import dataclasses
import itertools
import os
import shutil
import time
import uuid
from contextlib import nullcontext, suppress
from pathlib import Path

from w2vlab import disk
from w2vlab.errors import InputError
from w2vlab.progress import State
from w2vlab.storage import layout
from w2vlab.storage.checkpoints import write_checkpoint
from w2vlab.storage.descriptions import attach, own_files, write_description
from w2vlab.storage.moving import finish_moving_in, move_in
from w2vlab.storage.naming import numbered
from w2vlab.storage.records import Contents
from w2vlab.storage.run import UNREADABLE, Run, write_state


def new_folder(parent: Path | None = None) -> Path:
    """A name that no run has, by default where the dashboard lists it."""
    name = f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}"
    return (parent or disk.home("runs")) / name


def create_run(new: Contents, folder: disk.PathLike | None = None, overwrite: bool = False) -> Run:
    """Store a run. One that is yet to be worked on replaces saved work only once it finishes.

    With no `folder` it goes in the workspace, where a default name gets a number if it is taken.
    """
    naming = nullcontext if folder is not None or new.keeps_name else numbered
    folder = new_folder() if folder is None else Path(os.path.realpath(os.path.expanduser(folder)))  # noqa: PTH111
    require_free(folder, overwrite)
    is_new = not folder.exists()
    try:
        with disk.writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            with disk.draft(folder) as draft:
                _write(new, draft)
                with naming(draft), layout.sole_writer(folder), layout.editing(folder):
                    target = _place(new, draft, folder, overwrite)
    except BaseException:
        if is_new:
            with suppress(OSError):  # It is not empty, so another process has it.
                folder.rmdir()
        raise
    return Run(target)


def require_free(folder: Path, overwrite: bool) -> Run | None:
    """Refuse a place where a new run would destroy something. Returns the run that it replaces."""
    if not layout.is_run(folder):
        with disk.writing(folder):
            taken = folder.is_file() or any(not _is_private(path) for path in folder.glob("*"))
        if not taken:
            return None
        if not layout.is_run(folder):  # Another process may have been moving one in.
            raise InputError(f"{folder} exists and is not a run. Choose a new or empty folder.")
    try:
        old = Run(folder)
    except InputError as error:
        raise InputError(
            f"{folder} is not a run that this w2vlab can read, so it is left alone. Choose a new "
            "or empty folder."
        ) from error
    if not overwrite and (_has_work(old) or old.state().status != "failed"):
        raise InputError(
            f"{folder} already holds a run. Choose another folder, resume it, or ask to overwrite."
        )
    return old


def remove_run(folder: Path) -> None:
    """Delete a run's own files, even if it is damaged, and its folder if that empties it."""
    with layout.sole_writer(folder), layout.editing(folder):
        names = [layout.DESCRIPTION, layout.STATUS]
        with suppress(*UNREADABLE):
            finish_moving_in(folder)
            names += own_files(folder)
        for name in *names, layout.CHECKPOINT:
            (folder / name).unlink(missing_ok=True)
    with suppress(OSError):
        for path in filter(_is_private, list(folder.iterdir())):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        folder.rmdir()


def _write(new: Contents, draft: Path) -> None:
    write_description(draft, dataclasses.replace(new.description, files={}))
    if new.analogies is not None:
        attach(draft, layout.ANALOGIES, new.analogies.to_text().encode())
    saved = new.checkpoint
    if saved.vectors is not None:
        write_checkpoint(draft / layout.CHECKPOINT, saved, new.description.id)
    status = "finished" if saved.finished else "stopped" if saved.history else "interrupted"
    write_state(draft, State(status))  # type: ignore[arg-type]


def _place(new: Contents, draft: Path, folder: Path, overwrite: bool) -> Path:
    finish_moving_in(folder)
    old = require_free(folder, overwrite)
    if old and old.description.id == new.description.id:
        _require_no_step_back(old, new)
    if old and _has_work(old) and not (new.checkpoint.finished or new.checkpoint.history):
        if old.reported().status == "running":  # The replacement's lock would pass for its own.
            write_state(folder, State("interrupted"))
        for earlier in layout.replacements(folder):
            if not (earlier / layout.CHECKPOINT).exists():
                shutil.rmtree(earlier)
        names = (layout.REPLACEMENT + f"-{number}" * (number > 1) for number in itertools.count(1))
        return draft.rename(next(folder / x for x in names if not (folder / x).exists()))
    move_in(draft, folder)
    return folder


def _require_no_step_back(old: Run, new: Contents) -> None:
    saved = None
    with suppress(InputError):  # It is damaged, and this copy mends it.
        saved = old.checkpoint(with_arrays=False)
    if saved and len(saved.history) > len(new.checkpoint.history):
        raise InputError(
            f"{old.folder} holds this run after {len(saved.history)} epochs, and this copy has "
            f"only {len(new.checkpoint.history)}. Load that folder, or save this copy elsewhere."
        )


def _has_work(run: Run) -> bool:
    return (run.folder / layout.CHECKPOINT).exists()


def _is_private(path: Path) -> bool:
    return path.name.startswith(disk.PRIVATE) or path.name == layout.WRITER_LOCK
