"""Which questions fine-tuning trains on, which it is judged on, and in what order it steps."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from w2vlab.errors import InputError
from w2vlab.evaluation.finetuning.settings import TuningSettings
from w2vlab.evaluation.queries import repeats_an_input

PAIRS_SET_ASIDE = 0.3
_DRAWS = 50  # in a small set, some choices of pairs leave nothing to train on


class Split(NamedTuple):
    """Positions among the answerable questions."""

    trained: np.ndarray
    held_out: np.ndarray


def split_questions(questions: np.ndarray, settings: TuningSettings) -> Split:
    """Choose by `split`, `fraction` and `seed`, so that a stored tuning can choose again."""
    rng = np.random.default_rng([settings.seed, 0])
    trainable = ~repeats_an_input(questions)
    if not trainable.any():
        raise InputError(
            "Every answerable question has its answer among its first three words, which are "
            "left out of the search. Give questions whose fourth word is a new one."
        )
    wanted = round(settings.fraction * len(questions))
    if settings.fraction < 1:
        wanted = min(wanted, len(questions) - 1)
    if not wanted:
        raise InputError(
            f"Too few questions to split: {len(questions)} can be answered, and a fraction of "
            f"{settings.fraction:g} leaves none to train on or none to hold out. Add questions, "
            'or train on them all with fraction=1.0 and the "random" split.'
        )
    held_out = None
    if settings.split == "unseen_pairs":
        trainable, held_out = _set_pairs_aside(questions, trainable, rng)
    trained = np.sort(rng.permutation(np.flatnonzero(trainable))[:wanted])
    if held_out is None:
        rest = np.setdiff1d(np.arange(len(questions)), trained)
        held_out = rest if settings.fraction < 1 else rest[:0]
    return Split(trained, held_out)


def epoch_orders(count: int, settings: TuningSettings) -> Iterator[np.ndarray]:
    """A fresh shuffle of the trained questions for each epoch."""
    rng = np.random.default_rng([settings.seed, 1])
    return (rng.permutation(count) for _ in range(settings.epochs))


def _set_pairs_aside(
    questions: np.ndarray, trainable: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Mark the questions with no word of the pairs set aside, and list those that ask for one."""
    # A pair and its reverse are one fact.
    pairs, ids = np.unique(np.sort(questions.reshape(-1, 2)), axis=0, return_inverse=True)
    asked = ids.reshape(-1, 2)[:, 1]
    for _ in range(_DRAWS):
        aside = rng.permutation(len(pairs))[: max(1, round(PAIRS_SET_ASIDE * len(pairs)))]
        free = trainable & ~np.isin(questions, pairs[aside]).any(axis=1)
        held_out = np.flatnonzero(np.isin(asked, aside))
        if free.any() and len(held_out):
            return free, held_out
    raise InputError(
        f'Too few questions for the "unseen_pairs" split: with {PAIRS_SET_ASIDE:.0%} of the '
        f"{len(pairs):,} word pairs set aside, no question is free of their words. Add questions "
        'about other words, or use the "random" split.'
    )
