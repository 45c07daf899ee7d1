"""Starting values for what a grown model lacks: its new words, and the mean of centred vectors."""

import numpy as np

from w2vlab.embedding import Vectors
from w2vlab.embedding.cosines import unit_rows
from w2vlab.embedding.subwords import mean_rows
from w2vlab.training.distributions import keep_probability
from w2vlab.training.task import Task

_CONTEXT_WINDOW, _CONTEXT_SAMPLE = 5, 1e-3
_OCCURRENCES = 100  # Of a new word, that its guess rests on.
_CONFIDENCE = 0.75  # A guess's length, as a share of an old word's.
_TYPICAL_WORDS = 10_000


def guessed_rows(old: Vectors, task: Task) -> np.ndarray:
    """Where each new word starts: among the old words that are found beside it more than usual.

    One that differs from an old word only in its case starts as that word.
    """
    vocabulary, known = task.vocabulary, len(old)
    met = np.flatnonzero(vocabulary.in_corpus[:known])
    uses, rows = vocabulary.in_corpus[met], old.matrix[met]
    middle = rows.mean(axis=0, dtype=float).astype(np.float32)
    weights = keep_probability(uses, _CONTEXT_SAMPLE)
    directions = unit_rows(rows - middle)
    directions -= np.average(directions, axis=0, weights=uses * weights).astype(np.float32)
    directions *= weights.astype(np.float32)[:, None]
    starts, contexts = _old_contexts(task, known)
    guesses = unit_rows(mean_rows(directions, starts, np.searchsorted(met, contexts)))
    length = _CONFIDENCE * np.median(np.linalg.norm(rows - middle, axis=1))
    guesses = middle + guesses * np.float32(length)
    for row, word in enumerate(vocabulary.words[known:]):
        if (other_case := old.caseless_index.get(word.casefold())) is not None:
            guesses[row] = old.matrix[other_case]
    return guesses


def _old_contexts(task: Task, known: int) -> tuple[np.ndarray, np.ndarray]:
    """New word i first occurs among the old words `contexts[starts[i]:starts[i + 1]]`."""
    ids, of_ids = task.ids, np.append(task.vocabulary.of_ids, -1)  # The id −1 ends a sentence.
    places = np.flatnonzero((of_ids >= known)[ids])
    places = places[np.argsort(of_ids[ids[places]], kind="stable")]
    words = of_ids[ids[places]]
    is_early = np.arange(len(words)) - np.searchsorted(words, words) < _OCCURRENCES
    places, words, sides = places[is_early], words[is_early], []
    for direction in -1, 1:
        beside = places[:, None] + direction * np.arange(1, _CONTEXT_WINDOW + 1)
        near = ids[np.maximum(beside, -1).clip(max=len(ids) - 1)]
        sides.append(np.where(np.logical_and.accumulate(near >= 0, axis=1), of_ids[near], -1))
    contexts = np.hstack(sides)
    is_old = (contexts >= 0) & (contexts < known)
    having = np.repeat(words, is_old.sum(axis=1))
    starts = np.searchsorted(having, np.arange(known, len(task.vocabulary.words) + 1))
    return starts, contexts[is_old]


def missing_mean(matrix: np.ndarray) -> np.ndarray | None:
    """An offset for vectors that were centred elsewhere.

    Scores have no bias term, so a part that all vectors share stands in for one. Without it,
    training would move the words of the new text off together, away from the others.
    """
    rows = matrix[:_TYPICAL_WORDS]
    mean = rows.mean(axis=0, dtype=float)
    lacking = np.median(np.linalg.norm(rows - mean, axis=1)) - np.linalg.norm(mean)
    return unit_rows(mean.astype(np.float32)) * np.float32(lacking) if lacking > 0 else None
