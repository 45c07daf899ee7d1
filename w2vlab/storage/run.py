"""Reading a run folder, which another process may be writing at the same time."""

import dataclasses
import json
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import filelock
from safetensors import SafetensorError

from w2vlab import disk
from w2vlab.embedding import Vectors
from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies
from w2vlab.evaluation.trail import Trail
from w2vlab.progress import State
from w2vlab.storage import descriptions, layout
from w2vlab.storage.checkpoints import read_checkpoint
from w2vlab.storage.moving import finish_moving_in
from w2vlab.storage.records import Checkpoint, Contents, Description
from w2vlab.text import Corpus

LONGEST_NAME = 200
UNREADABLE = (
    OSError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    RecursionError,
    SafetensorError,
)

_LARGE_ARRAYS = "outputs", "original", "own_rows"  # No query needs them.

Part = TypeVar("Part")
_probing = threading.Lock()  # One probe of a folder's lock must not take another for a writer.


def write_state(folder: Path, state: State) -> None:
    """Never flushed to the disk, and never fatal: the checkpoint alone is the run's work."""
    with suppress(InputError), disk.replacing(folder / layout.STATUS, flushed=False) as scratch:
        scratch.write_text(json.dumps(vars(state)))


class Run:
    """A run folder. Opening it checks the format; the weights are read only when asked for."""

    def __init__(self, folder: disk.PathLike) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self.description = self._describe()

    @property
    def name(self) -> str:
        return self.description.name

    def state(self) -> State:
        """The truth now: a run whose writer died is "interrupted", with its saved history."""
        ticket = self.folder / layout.QUEUED
        queued, reported = ticket.exists(), self.reported()
        live = reported.status == "running" and self._has_writer()
        if not live:  # The writer may have ended since the first look.
            queued, reported = queued or ticket.exists(), self.reported()
        saved = self.summary()
        count = len(saved.history) if saved else None
        if live:
            return dataclasses.replace(reported, saved=count)
        saved, outcome = saved or Checkpoint(), State("interrupted")
        if queued:
            outcome = State("queued")
        elif saved.finished:
            outcome = State("finished")
        elif reported.status in ("stopped", "failed"):
            outcome = State(reported.status, reported.message)
        done = Contents(self.description, checkpoint=saved).progress
        return dataclasses.replace(
            outcome, progress=done, history=saved.history, categories=saved.categories, saved=count
        )

    def reported(self) -> State:
        """What the last writer said. Only the checkpoint has to survive a crash."""
        try:
            return State(**json.loads((self.folder / layout.STATUS).read_bytes()))
        except UNREADABLE:
            return State("interrupted")

    def summary(self) -> Checkpoint | None:
        """The latest checkpoint without its weights."""
        return self._checkpoint(lambda _: False)

    def checkpoint(self, with_arrays: bool = True) -> Checkpoint:
        """The latest checkpoint, which is empty before the first epoch ends."""
        wanted = lambda name: with_arrays or name not in _LARGE_ARRAYS  # noqa: E731
        return self._checkpoint(wanted) or Checkpoint()

    def contents(self, with_arrays: bool = True) -> Contents:
        """All of one run, even if another takes the folder meanwhile."""
        while True:
            about = self.description = self._describe()
            read = Contents(about, self.analogies, self.checkpoint(with_arrays))
            if self.description is about:
                return read

    def vectors(self) -> Vectors:
        vectors = self.checkpoint(with_arrays=False).vectors
        if vectors is None:
            raise InputError(f"{self.name} has no vectors yet, or did not keep them.")
        return vectors

    def trail(self) -> Trail | None:
        """What became of the words that were pinned before the run."""
        return self.contents(with_arrays=False).trail

    @property
    def analogies(self) -> Analogies | None:
        def read() -> Analogies | None:
            if self.description.analogies is None:
                return None
            name, written = self.description.files[layout.ANALOGIES]
            content = (self.folder / name).read_bytes()
            if written not in (None, descriptions.checksum(content)):
                raise ValueError("it is not as it was saved")
            return Analogies.from_text(content.decode(), name=self.description.analogies)

        return self._read(layout.ANALOGIES, read)

    def corpus(self) -> Corpus:
        if self.description.corpus is None:
            raise InputError(f"{self.name} was not trained here, so it has no corpus.")
        return self.description.corpus.open()

    def parent(self) -> "Run | None":
        """The run whose weights it began with, unless that is gone or has been replaced."""
        with suppress(InputError):
            found = Run(self.description.parent) if self.description.parent else None
            if found and self.description.descends_from(found.description):
                return found
        return None

    def path_of(self, usual_name: str) -> Path:
        """Where one of its files is. The name differs if the user had a file of the usual one."""
        return self.folder / self.description.files.get(usual_name, [usual_name])[0]

    def attach(self, usual_name: str, text: str) -> Path:
        """Write one of its files, such as a table of results."""
        with layout.editing(self.folder):
            self.require_same()
            path = descriptions.attach(self.folder, usual_name, text.encode(errors="replace"))
            self.require_same()
        return path

    def rename(self, name: str) -> None:
        name = " ".join(name.split())
        if not 0 < len(name) <= LONGEST_NAME:
            raise InputError(f"A run's name needs between 1 and {LONGEST_NAME} characters.")
        with layout.editing(self.folder):
            self.require_same()
            renamed = dataclasses.replace(self.description, name=name)
            descriptions.write_description(self.folder, renamed)
            self.description = renamed

    def require_same(self, run_id: str | None = None) -> None:
        """Catch up with the folder, under its `editing` lock, unless it now holds another run."""
        finish_moving_in(self.folder)
        now = self._describe()
        if now.id != (run_id or self.description.id):
            raise InputError(f"{self.folder} now holds another run. Open it again.")
        self.description = now

    def stop(self) -> None:
        """Take the run out of the queue, or ask whichever process is training it to stop."""
        with disk.writing(self.folder):
            for folder in filter(layout.is_run, (self.folder, *layout.replacements(self.folder))):
                (folder / layout.STOP).touch()
        with suppress(FileNotFoundError):
            (self.folder / layout.QUEUED).unlink()
            write_state(self.folder, State("stopped"))

    def withdraw_stop(self) -> None:
        """A request to stop stands until someone asks for the run to go on."""
        with suppress(OSError):
            (self.folder / layout.STOP).unlink()

    def disk_bytes(self) -> int:
        size = 0
        for path in self.folder.rglob("*"):
            with suppress(OSError):
                size += path.stat().st_size
        return size

    def _describe(self) -> Description:
        try:
            if (self.folder / layout.INCOMING).exists():
                with layout.editing(self.folder):
                    finish_moving_in(self.folder)
            if layout.is_run(self.folder):
                return descriptions.read_description(self.folder)
        except descriptions.NewerFormatError:
            raise
        except UNREADABLE as error:
            raise self._damaged(layout.DESCRIPTION, error) from error
        raise InputError(
            f"{self.folder} is not a run folder: it has no {layout.DESCRIPTION}. Give a folder "
            "that `save` or `w2vlab train` wrote."
        )

    def _checkpoint(self, wanted: Callable[[str], bool]) -> Checkpoint | None:
        def read() -> Checkpoint | None:
            path, about = self.folder / layout.CHECKPOINT, self.description
            due = about.details.get("continued") or self.reported().status == "finished"
            return read_checkpoint(path, about, wanted) if due or path.exists() else None

        return self._read(layout.CHECKPOINT, read)

    def _read(self, name: str, read: Callable[[], Part]) -> Part:
        """A file that does not fit the description is damaged, unless the run was replaced."""
        while True:
            try:
                return read()
            except UNREADABLE as error:
                before, self.description = self.description, self._describe()
                if self.description.id == before.id:
                    raise self._damaged(name, error) from error

    def _damaged(self, name: str, error: Exception) -> InputError:
        return InputError(
            f"{self.folder.name} is damaged: {name} cannot be read ({error}). Restore it from a "
            "backup, or delete the run."
        )

    def _has_writer(self) -> bool:
        try:
            with _probing, layout.writer_lock(self.folder).acquire(blocking=False):
                return False
        except OSError as error:  # Nobody writes to a folder that is read-only.
            return isinstance(error, filelock.Timeout)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Run) and other.folder == self.folder

    def __hash__(self) -> int:
        return hash(self.folder)

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return f"<Run {self.name!r} in {self.folder}>"
