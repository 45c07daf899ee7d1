"""What a run consists of: its description, its questions and its saved work."""

from __future__ import annotations

import importlib.metadata
import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from w2vlab import datasets, disk
from w2vlab.embedding import Vectors
from w2vlab.embedding.rare_words import RareWords
from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies
from w2vlab.evaluation.trail import Trail
from w2vlab.progress import Row
from w2vlab.text import Corpus

if TYPE_CHECKING:
    import pandas as pd

KindName = Literal["training", "finetune", "imported", "sweep"]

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
        """The text as the run saw it, from its encoded copy if that is still whole."""
        for folder in Path(self.encoded), disk.home("corpora") / Path(self.encoded).name:
            with suppress(InputError):
                return self.verified(Corpus.open(folder))
        if self.source is None:
            raise InputError(f"This run's corpus, {self.name}, is gone or damaged. Give it again.")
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
    """What a run is. Only its name and its list of files ever change."""

    name: str
    kind: KindName
    settings: dict[str, Any] = field(default_factory=dict)
    corpus: CorpusRecord | None = None
    tokenizer: dict[str, Any] | None = None
    analogies: str | None = None  # The set's name. The folder keeps a copy of its questions.
    parent: str | None = None  # The folder of the run whose weights this one began with.
    details: dict[str, Any] = field(default_factory=dict)
    created: float = field(default_factory=time.time)
    library: str = field(default_factory=lambda: importlib.metadata.version("w2vlab"))
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    # By its usual name, each other file that we wrote: its name here, and its checksum.
    files: dict[str, list[Any]] = field(default_factory=dict)
    owner: str | None = None  # The visitor who began it. None from Python and the command line.

    def descends_from(self, other: Description) -> bool:
        """Whether the run that is now in its `parent` folder is the one that was there then."""
        if "parent_id" in self.details:
            return bool(self.details["parent_id"] == other.id)
        return other.created < self.created

    @property
    def planned(self) -> int:
        """The rows of history that it will have: a sweep's runs, or else its epochs."""
        return len(self.details.get("trials", ())) or self.settings.get("epochs", 1)

    @property
    def is_training(self) -> bool:
        """Whether it learns from a corpus, and so has output weights and a curve."""
        return self.kind == "training"

    @property
    def rare_words(self) -> RareWords | None:
        """What `min_count` kept out of a training run's vectors."""
        if not (self.is_training and self.corpus):
            return None
        return RareWords(self.settings["min_count"], self.corpus.encoded, self.corpus.fingerprint)

    @property
    def is_from_scratch(self) -> bool:
        """Whether it is trained from random weights, so that its settings and text decide it."""
        return self.is_training and not self.details.get("continued")


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """A run's work at the end of an epoch. It is saved and replaced as a whole."""

    vectors: Vectors | None = None
    arrays: Mapping[str, np.ndarray] = field(default_factory=dict)  # Z is "outputs".
    history: Sequence[Row] = ()
    categories: Sequence[Row] = ()
    details: Mapping[str, Any] = field(default_factory=dict)
    finished: bool = False


@dataclass(frozen=True, eq=False)
class Contents:
    """A whole run in memory: one that is yet to be stored, or one that was read."""

    description: Description
    analogies: Analogies | None = None
    checkpoint: Checkpoint = field(default_factory=Checkpoint)
    keeps_name: bool = False  # The user chose it, so it is stored as it is, even if it is taken.

    def described(self, **changes: Any) -> Contents:
        """The same run, with changes to its description."""
        return replace(self, description=replace(self.description, **changes))

    @property
    def progress(self) -> float:
        done = len(self.checkpoint.history) / self.description.planned
        return 1.0 if self.checkpoint.finished else min(done, 1.0)

    @property
    def trail(self) -> Trail | None:
        """What became of the words that were pinned before the run."""
        pins, saved = self.description.details.get("pins"), self.checkpoint
        if not pins or saved.vectors is None or not saved.history:
            return None
        named = ((*name.partition("."), array) for name, array in saved.arrays.items())
        arrays = {name: array for prefix, _, name, array in named if prefix == "trail"}
        return Trail(pins, saved.vectors.words, arrays)
