"""The three things that a run consists of: what it is, how far it is, and its saved work."""

from __future__ import annotations

import importlib.metadata
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from w2vlab import datasets, disk
from w2vlab.embedding import Vectors
from w2vlab.errors import InputError
from w2vlab.text import Corpus

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]
Kind = Literal["training", "finetune", "imported", "sweep"]
Status = Literal["queued", "running", "finished", "stopped", "failed", "interrupted"]

HISTORY_COLUMNS = ["epoch", "alpha", "loss", "accuracy", "semantic", "syntactic", "seconds"]


def history_table(rows: Sequence[Row]) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(list(rows), columns=None if rows else HISTORY_COLUMNS)


@dataclass(frozen=True)
class CorpusRecord:
    """Enough to find a run's corpus again, and to tell whether it is still the same."""

    name: str
    fingerprint: str
    tokens: int
    generated: bool
    source: dict[str, Any] | None  # The arguments of `Corpus.load`, unless it came from memory.
    encoded: str

    @classmethod
    def of(cls, corpus: Corpus) -> CorpusRecord:
        facts = corpus.name, corpus.fingerprint, corpus.n_tokens, corpus.generated, corpus.source
        return cls(*facts, encoded=str(corpus.folder))

    def open(self) -> Corpus:
        """The text as the run saw it, from its encoded copy if that is still there."""
        for folder in Path(self.encoded), disk.home("corpora") / Path(self.encoded).name:
            if folder.is_dir():
                return self.verified(Corpus.open(folder))
        if self.source is None:
            raise InputError(f"This run's corpus, {self.name}, is gone. Give it again.")
        return self.verified(Corpus.load(**self.source))

    def reload(self, given: Any = None) -> Corpus:
        """The corpus to train on: `given`, or its file as that is now. It must be unchanged."""
        if given is not None:
            options = {key: value for key, value in (self.source or {}).items() if key != "source"}
            from_file = isinstance(given, str | Path)
            return self.verified(Corpus.of(given, **options if from_file else {}))
        name = self.source and self.source["source"]
        if self.source and name and name not in datasets.CATALOGUE and Path(name).exists():
            return self.verified(Corpus.load(**self.source))
        return self.open()

    def verified(self, corpus: Corpus) -> Corpus:
        if corpus.fingerprint != self.fingerprint:
            raise InputError(
                f"The corpus {self.name} has changed since this run began ({self.tokens:,} tokens "
                f"then, {corpus.n_tokens:,} now). Give the original text, or start a new run."
            )
        return corpus


@dataclass(frozen=True)
class Description:
    """What a run is. Only its name ever changes."""

    name: str
    kind: Kind
    settings: dict[str, Any] = field(default_factory=dict)
    corpus: CorpusRecord | None = None
    tokenizer: dict[str, Any] | None = None
    analogies: str | None = None  # The set's name. The folder keeps a copy of its questions.
    parent: str | None = None  # The folder of the run whose weights this one began with.
    details: dict[str, Any] = field(default_factory=dict)
    created: float = field(default_factory=time.time)
    library: str = field(default_factory=lambda: importlib.metadata.version("w2vlab"))


@dataclass(frozen=True)
class State:
    """How far a run is at this moment."""

    status: Status
    message: str = ""  # What it is doing, or why it failed.
    progress: float = 0.0
    words_per_second: float = 0.0
    seconds_left: float | None = None
    history: Sequence[Row] = ()
    categories: Sequence[Row] = ()  # `Score.by_category` for the last row of the history.
    saved: int | None = None  # Rows of history in the checkpoint, or None if there is none.

    @property
    def active(self) -> bool:
        return self.status in ("queued", "running")


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """A run's work at the end of an epoch. It is saved and replaced as a whole."""

    vectors: Vectors | None = None
    arrays: Mapping[str, np.ndarray] = field(default_factory=dict)  # Z is "outputs".
    history: Sequence[Row] = ()
    categories: Sequence[Row] = ()
    details: Mapping[str, Any] = field(default_factory=dict)
    finished: bool = False
