"""What the visitors of one server share in memory, so that a class reads and scores a run once.

Each function may take a second the first time: call it on a thread.
"""

import threading
import weakref
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import cachetools
import pandas as pd

from w2vlab.embedding import Vectors
from w2vlab.evaluation import Analogies, Score, Tuning, evaluate
from w2vlab.experiments import stability
from w2vlab.runs.tunings import load_tuning
from w2vlab.storage import Contents, CorpusRecord, Run
from w2vlab.storage.layout import CHECKPOINT
from w2vlab.text import Corpus

_caches: list[Any] = []
_scoring = threading.Lock()
_scores: weakref.WeakKeyDictionary[Vectors, dict[Hashable, Any]] = weakref.WeakKeyDictionary()


def _latest(count: int, key: Callable[..., Hashable]) -> Callable[[Any], Any]:
    """Keep that many results. Those who ask for one at the same time wait for the first."""

    def decorate(function: Any) -> Any:
        kept = cachetools.cached(cachetools.LRUCache(count), key, condition=threading.Condition())
        _caches.append(cached := kept(function))
        return cached

    return decorate


def _version(run: Run) -> Hashable:
    saved = (run.folder / CHECKPOINT).stat()
    return run, run.name, saved.st_ino, saved.st_mtime_ns


@_latest(4, _version)
def contents(run: Run) -> Contents:
    """A run's latest history and vectors, which are ready to answer a query at once."""
    latest = Run(run.folder)
    checkpoint = latest.checkpoint(with_arrays=False)
    if checkpoint.vectors is not None:
        _ = checkpoint.vectors.caseless_index
    return Contents(latest.description, _analogies(latest), checkpoint)


@_latest(8, lambda run: run.description.id)
def _analogies(run: Run) -> Analogies | None:
    return run.analogies


@_latest(2, lambda record: record.fingerprint)
def corpus(record: CorpusRecord) -> Corpus:
    return record.open()


@_latest(4, _version)
def tuning(run: Run) -> Tuning:
    """A finished fine-tuning, already scored."""
    loaded = load_tuning(run)
    _ = loaded.moved
    return loaded


@_latest(2, lambda runs: tuple(map(_version, runs)))
def seeds(runs: Sequence[Run]) -> stability.Seeds:
    return stability.load_seeds(runs)


def score(vectors: Vectors, name: Hashable, questions: Analogies) -> tuple[Score, pd.DataFrame]:
    """The score and its wrong answers. `name` stands for the questions."""
    with _scoring:
        known = _scores.setdefault(vectors, {})
        if name not in known:
            result = evaluate(vectors, questions, workers=1)
            known[name] = result, result.wrong()
        return known[name]


def release() -> None:
    """Keep nothing that no one holds."""
    for cached in _caches:
        cached.cache_clear()
