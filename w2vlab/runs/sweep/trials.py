"""One run of a sweep, as a worker does it. A worker needs this library and nothing else."""

import functools
import json
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from w2vlab import disk, fitting
from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies
from w2vlab.progress import Progress, Row
from w2vlab.storage import Checkpoint, Contents
from w2vlab.text import Corpus, store
from w2vlab.training import Settings

# What else to measure once a trial has been trained.
Afterwards = Callable[["Task", Corpus, Contents, Progress], Row]


@dataclass(frozen=True)
class Trial:
    """How one run differs from the sweep's own settings, and what else to measure in it."""

    changes: dict[str, Any]
    score_every: int = 0  # Epochs between the points of its curve. With 0 it keeps no curve.
    washout: dict[str, Any] | None = None  # Fine-tune, then train on with these changes.


@dataclass(frozen=True)
class Task:
    """A trial with all that a worker must know."""

    trial: Trial
    settings: dict[str, Any]
    corpus: str  # The encoded folder. Its name says what it holds, on any machine.
    questions: bytes | None  # From `packed`.
    keep_weights: bool
    library: str
    afterwards: Afterwards | None
    files: Mapping[str, bytes] | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Outcome:
    """A trial's figures, or else why there are none."""

    figures: Row = field(default_factory=dict)
    weights: Checkpoint | None = None
    error: str = ""
    needs_corpus: bool = False


def run_task(task: Task, progress: Progress | None = None) -> Outcome:
    """Train and score. Whatever goes wrong is the outcome."""
    try:
        if (here := version("w2vlab")) != task.library:
            raise InputError(f"A worker has w2vlab {here}. Install {task.library} on every worker.")
        name = Path(task.corpus).name
        if task.files:
            store.unpack(name, task.files)
        for folder in disk.home("corpora") / name, Path(task.corpus):
            if store.is_whole(folder):
                return _measure(task, Corpus.open(folder), progress or Progress())
        return Outcome(needs_corpus=True)
    except InputError as error:
        return Outcome(error=str(error))
    except Exception as error:
        return Outcome(error=f"{type(error).__name__}: {error}")


def figures_of(checkpoint: Checkpoint) -> Row:
    """What a sweep's table says about a finished run."""
    last = checkpoint.history[-1]
    kept = {name: last[name] for name in ("loss", "held_out_loss", *fitting.SCORES) if name in last}
    return kept | {"seconds": sum(row["seconds"] for row in checkpoint.history)}


def _measure(task: Task, corpus: Corpus, progress: Progress) -> Outcome:
    """Scoring can cost as much as an epoch, so most epochs go without."""
    questions = _unpacked(task.questions) if task.questions else None
    start = fitting.begin(corpus, Settings(**task.settings), questions)
    trained = fitting.to_the_end(corpus, start, progress, task.trial.score_every)
    figures = figures_of(trained.checkpoint)
    if task.trial.score_every:
        figures["curve"] = trained.checkpoint.history
    if task.afterwards:
        figures |= task.afterwards(task, corpus, trained, progress)
    return Outcome(figures, trained.checkpoint if task.keep_weights else None)


def packed(analogies: Analogies) -> bytes:
    """Every task carries the questions, so they are made small."""
    fields = analogies.questions, analogies.question_categories, analogies.groups
    return zlib.compress(json.dumps(fields).encode())


@functools.lru_cache(1)
def _unpacked(analogies: bytes) -> Analogies:
    questions, categories, groups = json.loads(zlib.decompress(analogies))
    return Analogies(questions, categories, groups=dict.fromkeys(categories, "") | groups)
