"""One run of a sweep, as a worker does it. A worker needs this library and nothing else."""

import functools
import json
import math
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from w2vlab import disk, fitting
from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies, evaluate, finetune
from w2vlab.runs.workspace import SCORES
from w2vlab.storage import Checkpoint, Row
from w2vlab.text import Corpus, store
from w2vlab.training import Settings

CorpusFiles = Mapping[str, bytes]


@dataclass(frozen=True)
class Trial:
    """How one run differs from the sweep's own settings, and what else to measure in it."""

    changes: dict[str, Any]
    score_every: int = 0  # Epochs between the points of its curve. With 0 it keeps no curve.
    washout: dict[str, Any] | None = None  # Fine-tune, then train on with these changes.


@dataclass(frozen=True)
class Job:
    """A trial with all that a worker must know."""

    trial: Trial
    settings: dict[str, Any]
    corpus: str  # The encoded folder. Its name says what it holds, on any machine.
    questions: bytes | None  # From `packed`.
    keep_weights: bool
    library: str
    files: CorpusFiles | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Outcome:
    """A trial's figures, or else why there are none."""

    figures: Row = field(default_factory=dict)
    weights: Checkpoint | None = None
    error: str = ""
    needs_corpus: bool = False


def corpus_files(corpus: Corpus) -> CorpusFiles:
    """An encoded corpus as file names and contents, for `receive_corpus`."""
    names = store.MANIFEST, store.IDS, store.WORDS, store.FREQUENCIES
    return {name: (corpus.folder / name).read_bytes() for name in names}


def receive_corpus(name: str, files: CorpusFiles) -> None:
    """Keep a corpus from another machine. Its manifest comes last, and so marks it as whole."""
    folder = disk.home("corpora", name)
    if not store.is_encoded(folder):
        for file in sorted(files, key=lambda file: file == store.MANIFEST):
            with disk.replacing(folder / file) as scratch:
                scratch.write_bytes(files[file])


def run_job(job: Job, check: Callable[[], None] = lambda: None) -> Outcome:
    """Train and score. `check` is called several times a second, and may raise to give up."""
    try:
        if (here := version("w2vlab")) != job.library:
            raise InputError(f"A worker has w2vlab {here}. Install {job.library} on every worker.")
        name = Path(job.corpus).name
        if job.files:
            receive_corpus(name, job.files)
        for folder in disk.home("corpora") / name, Path(job.corpus):
            if store.is_encoded(folder):
                return _measure(job, Corpus.open(folder), check)
        return Outcome(needs_corpus=True)
    except InputError as error:
        return Outcome(error=str(error))
    except Exception as error:
        return Outcome(error=f"{type(error).__name__}: {error}")


def figures_of(checkpoint: Checkpoint) -> Row:
    """What a sweep's table says about a finished run."""
    last = checkpoint.history[-1]
    kept = {name: last[name] for name in ("loss", "held_out_loss", *SCORES) if name in last}
    return kept | {"seconds": sum(row["seconds"] for row in checkpoint.history)}


def _measure(job: Job, corpus: Corpus, check: Callable[[], None]) -> Outcome:
    trial, settings = job.trial, Settings(**job.settings)
    questions = _unpacked(job.questions) if job.questions else None
    trained = _train(corpus, settings, questions, trial.score_every, None, check)
    figures = figures_of(trained)
    if trial.score_every:
        figures["curve"] = list(trained.history)
    if trial.washout and questions and trained.vectors is not None:
        tuning = finetune(
            trained.vectors,
            questions,
            seed=settings.seed,
            similarity=(),
            on_epoch=lambda _: check(),
            workers=settings.workers,
        )
        origin = fitting.Origin(tuning.vectors, trained.arrays["outputs"])
        further = Settings(**job.settings | trial.washout)
        every = math.ceil(further.epochs / 50)
        figures["tuning"] = tuning.history.to_dict("records")
        figures["moved"] = len(tuning.moved)
        figures["washout"] = list(_train(corpus, further, questions, every, origin, check).history)
    return Outcome(figures, trained if job.keep_weights else None)


def _train(
    corpus: Corpus,
    settings: Settings,
    questions: Analogies | None,
    score_every: int,
    origin: fitting.Origin | None,
    check: Callable[[], None],
) -> Checkpoint:
    """Train to the end. Scoring can cost as much as an epoch, so most epochs go without."""
    description, latest = fitting.begin(corpus, settings, None, None, (), origin)
    epochs = fitting.epochs(corpus, description, settings, None, latest, lambda _: check())
    history: list[Row] = []
    categories: list[Row] = []
    for latest, _ in epochs:
        row = dict(latest.history[-1])
        due = latest.finished or (score_every and row["epoch"] % score_every == 0)
        if questions and due and latest.vectors is not None:
            score = evaluate(latest.vectors, questions, workers=settings.workers)
            row |= {name: getattr(score, name) for name in SCORES}
            categories = score.by_category.to_dict("records")
        history.append(row)
    return replace(latest, history=history, categories=categories)


def packed(analogies: Analogies) -> bytes:
    """Every job carries the questions, so they are made small."""
    fields = analogies.questions, analogies.question_categories, analogies.groups
    return zlib.compress(json.dumps(fields).encode())


@functools.lru_cache(1)
def _unpacked(analogies: bytes) -> Analogies:
    questions, categories, groups = json.loads(zlib.decompress(analogies))
    return Analogies(questions, categories, groups=dict.fromkeys(categories, "") | groups)
