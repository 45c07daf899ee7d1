"""What the visitors of one server share in memory, so that a class reads and scores a run once.

Each function may take a second the first time: call it on a thread.
"""

from __future__ import annotations

import functools
import threading
import weakref
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any

from w2vlab.embedding import Vectors
from w2vlab.evaluation import Analogies, Score, Tuning, evaluate
from w2vlab.experiments import stability
from w2vlab.runs.tunings import load_tuning
from w2vlab.storage import Checkpoint, Run
from w2vlab.storage.layout import CHECKPOINT

if TYPE_CHECKING:
    import pandas as pd

_RUNS_KEPT_OPEN, _SEED_SETS_KEPT_OPEN = 4, 2
_reading, _scoring, _reading_tuning = threading.Lock(), threading.Lock(), threading.Lock()
_scores: weakref.WeakKeyDictionary[Vectors, dict[Hashable, Any]] = weakref.WeakKeyDictionary()
_tunings: weakref.WeakValueDictionary[Run, Tuning] = weakref.WeakValueDictionary()


def checkpoint(run: Run) -> Checkpoint:
    """A run's latest history and vectors, which are ready to answer a query at once."""
    try:
        saved = (run.folder / CHECKPOINT).stat()
    except FileNotFoundError:
        return Checkpoint()
    with _reading:
        slot = _slot(run)
        if slot.get("version") != (version := (saved.st_ino, saved.st_mtime_ns)):
            latest = run.checkpoint(with_arrays=False)
            if latest.vectors is not None:
                _ = latest.vectors.caseless_index
            slot.update(checkpoint=latest, version=version)
        return slot["checkpoint"]


def analogies(run: Run) -> Analogies | None:
    """A run's own questions."""
    with _reading:
        slot = _slot(run)
        if slot.get("created") != run.description.created:
            slot.update(analogies=run.analogies, created=run.description.created)
        return slot["analogies"]


def score(
    vectors: Vectors, source: Hashable, read: Callable[[], Analogies]
) -> tuple[Score, pd.DataFrame]:
    """The score and its wrong answers, on the questions that `source` names and `read` gives."""
    if source not in _scores.get(vectors, {}):
        questions = read()  # Outside the lock: it may be a download.
        with _scoring:
            known = _scores.setdefault(vectors, {})
            if source not in known:
                result = evaluate(vectors, questions, workers=1)
                known[source] = result, result.wrong()
    return _scores[vectors][source]


def tuning(run: Run) -> Tuning:
    """A finished fine-tuning, already scored. It is kept for as long as anyone holds it."""
    with _reading_tuning:
        loaded = _tunings[run] = _tunings.get(run) or load_tuning(run)
        _ = loaded.moved
        return loaded


def seeds(runs: Sequence[Run]) -> stability.Seeds:
    """`stability.load_seeds`, of which the latest few are kept."""
    return _seeds(tuple(runs), tuple(run.description.created for run in runs))


def release() -> None:
    """Keep nothing that no one holds."""
    _slot.cache_clear()
    _seeds.cache_clear()


@functools.lru_cache(_SEED_SETS_KEPT_OPEN)
def _seeds(runs: tuple[Run, ...], _created: tuple[float, ...]) -> stability.Seeds:
    return stability.load_seeds(runs)


@functools.lru_cache(_RUNS_KEPT_OPEN)
def _slot(run: Run) -> dict[str, Any]:
    return {}
