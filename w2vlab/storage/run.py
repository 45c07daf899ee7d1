"""Reading a run folder, which another process may be writing at the same time."""

import dataclasses
import json
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import filelock
from safetensors import SafetensorError

from w2vlab.disk import PathLike, replacing
from w2vlab.embedding import Vectors
from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies
from w2vlab.evaluation.trail import Trail
from w2vlab.storage.checkpoints import read_checkpoint, read_summary
from w2vlab.storage.records import Checkpoint, CorpusRecord, Description, State
from w2vlab.text import Corpus, Tokenizer

FORMAT = 1
DESCRIPTION, CHECKPOINT, ANALOGIES = "run.json", "checkpoint.safetensors", "analogies.txt"
STATUS, LOCK, STOP, QUEUED = "status.json", "writer.lock", "stop", "queued"
OWN_FILES = DESCRIPTION, CHECKPOINT, ANALOGIES, STATUS, LOCK, STOP, QUEUED
LONGEST_NAME = 200

_probing = threading.Lock()  # One probe of a folder's lock must not take another for a writer.


def is_run(path: PathLike) -> bool:
    return Path(path, DESCRIPTION).is_file()


def write_description(folder: Path, description: Description) -> None:
    text = json.dumps({"format": FORMAT} | dataclasses.asdict(description), indent=1)
    with replacing(folder / DESCRIPTION) as scratch:
        scratch.write_text(text)


def write_state(folder: Path, state: State) -> None:
    """Never flushed to the disk, and never fatal: the checkpoint alone is the run's work."""
    scratch = folder / f".partial-{os.getpid()}-{STATUS}"
    with suppress(OSError):
        scratch.write_text(json.dumps(vars(state)))
        scratch.replace(folder / STATUS)


class Run:
    """A run folder. Opening it checks the format; the weights are read only when asked for."""

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self.opened = time.time()
        if not is_run(self.folder):
            raise InputError(
                f"{self.folder} is not a run folder: it has no {DESCRIPTION}. Give a folder that "
                "`save` or `w2vlab train` wrote."
            )
        with self._reading(DESCRIPTION) as path:
            fields = json.loads(path.read_bytes())
            version = fields.pop("format")
            if version <= FORMAT:
                corpus = fields["corpus"] and CorpusRecord(**fields["corpus"])
                self.description = Description(**fields | {"corpus": corpus})
        if version > FORMAT:
            raise InputError(
                f"{self.folder.name} has format {version}, from a newer w2vlab. This one reads "
                f"format {FORMAT}. Upgrade w2vlab to open it."
            )

    @property
    def name(self) -> str:
        return self.description.name

    def state(self) -> State:
        """The truth now: a run whose writer died is "interrupted", with its saved history."""
        queued, reported = (self.folder / QUEUED).exists(), self._reported()
        live = reported.get("status") == "running" and self._has_writer()
        if not live:  # The writer may have ended since the first look.
            reported = self._reported()
        saved = self.summary()
        count = len(saved.history) if saved else None
        if live:
            return dataclasses.replace(State(**reported), saved=count)
        saved = saved or Checkpoint()
        outcome = State("queued" if queued else "interrupted")
        if saved.finished:
            outcome = State("finished", progress=1.0)
        elif not queued and reported.get("status") in ("stopped", "failed"):
            outcome = State(reported["status"], reported["message"])
        if self.description.kind == "training":
            share = len(saved.history) / self.description.settings["epochs"]
            outcome = dataclasses.replace(outcome, progress=share)
        return dataclasses.replace(
            outcome, history=saved.history, categories=saved.categories, saved=count
        )

    def summary(self) -> Checkpoint | None:
        """The latest checkpoint without its weights."""
        if not self._has_checkpoint():
            return None
        with self._reading(CHECKPOINT) as path:
            return read_summary(path)

    def checkpoint(self, with_arrays: bool = True) -> Checkpoint:
        """The latest checkpoint, which is empty before the first epoch ends."""
        if not self._has_checkpoint():
            return Checkpoint()
        with self._reading(CHECKPOINT) as path:
            tokenizer = self.description.tokenizer
            spelling = Tokenizer.from_dict(tokenizer) if tokenizer else None
            return read_checkpoint(path, spelling, with_arrays)

    def vectors(self) -> Vectors:
        vectors = self.checkpoint(with_arrays=False).vectors
        if vectors is None:
            raise InputError(f"{self.name} has no vectors yet, or did not keep them.")
        return vectors

    def trail(self) -> Trail | None:
        """What became of the words that were pinned before the run."""
        return trail_of(self.description, self.checkpoint(with_arrays=False))

    @cached_property
    def analogies(self) -> Analogies | None:
        if self.description.analogies is None:
            return None
        with self._reading(ANALOGIES) as path:
            return Analogies.from_text(path.read_text("utf-8"), name=self.description.analogies)

    def corpus(self) -> Corpus:
        if self.description.corpus is None:
            raise InputError(f"{self.name} was not trained here, so it has no corpus.")
        return self.description.corpus.open()

    def rename(self, name: str) -> None:
        name = " ".join(name.split())
        if not 0 < len(name) <= LONGEST_NAME:
            raise InputError(f"A run's name needs between 1 and {LONGEST_NAME} characters.")
        self.description = dataclasses.replace(self.description, name=name)
        write_description(self.folder, self.description)

    def stop(self) -> None:
        """Take the run out of the queue, or ask whichever process is training it to stop."""
        (self.folder / STOP).touch()
        with suppress(FileNotFoundError):
            (self.folder / QUEUED).unlink()
            write_state(self.folder, State("stopped"))

    def disk_bytes(self) -> int:
        size = 0
        for path in self.folder.rglob("*"):
            with suppress(FileNotFoundError):
                size += path.stat().st_size
        return size

    def _reported(self) -> dict[str, Any]:
        """What the last writer said. Only the checkpoint has to survive a crash."""
        try:
            return dict(json.loads((self.folder / STATUS).read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def _has_checkpoint(self) -> bool:
        """Or ought to have one, so that a missing file is reported."""
        return (self.folder / CHECKPOINT).exists() or self._reported().get("status") == "finished"

    def _has_writer(self) -> bool:
        try:
            with _probing, filelock.FileLock(self.folder / LOCK, blocking=False):
                return False
        except OSError as error:  # Nobody writes to a folder that is read-only.
            return isinstance(error, filelock.Timeout)

    @contextmanager
    def _reading(self, name: str) -> Iterator[Path]:
        try:
            yield self.folder / name
        except (OSError, ValueError, KeyError, TypeError, AttributeError, SafetensorError) as error:
            raise InputError(
                f"{self.folder.name} is damaged: {name} cannot be read ({error}). Restore it from "
                "a backup, or delete the run."
            ) from error

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Run) and other.folder == self.folder

    def __hash__(self) -> int:
        return hash(self.folder)

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return f"<Run {self.name!r} in {self.folder}>"


def trail_of(description: Description, checkpoint: Checkpoint) -> Trail | None:
    pins = description.details.get("pins")
    if not pins or checkpoint.vectors is None or not checkpoint.history:
        return None
    arrays = {
        name.removeprefix("trail."): array
        for name, array in checkpoint.arrays.items()
        if name.startswith("trail.")
    }
    return Trail(pins, checkpoint.vectors.words, arrays)
