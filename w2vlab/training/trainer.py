"""One run, epoch by epoch. A back end does the arithmetic."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Protocol

import numpy as np

from w2vlab.errors import DivergenceError, InputError
from w2vlab.training.cpu import CpuBackend
from w2vlab.training.schedules import learning_rate
from w2vlab.training.task import Task
from w2vlab.training.weights import Weights, random_rows
from w2vlab.training.workload import nothing_to_train

_DIVERGED = 3  # Times the loss of an untrained model.
_START, _TRAINING, _HELD_OUT = range(3)  # Independent streams of random numbers.


class Backend(Protocol):
    """Holds the weights of a `Task`, and moves them as `training.reference` does."""

    def compile(self) -> None:
        """Do now what would otherwise slow the first epoch."""

    def assign(self, weights: Weights) -> None:
        """Go on from these."""

    def epoch(
        self,
        random: np.random.Generator,
        rate_at: Callable[[float], float],
        on_progress: Callable[[float], None],
        held_out: bool = False,
        locked: bool = False,
    ) -> float | None:
        """Go through the text, or its held-out part, and return the mean loss of a prediction.

        Both functions get the share of the epoch that is done. While `locked`, only Z moves.
        Returns None if the text gave no pair.
        """

    def weights(self, recenter: bool) -> Weights:
        """A read-only copy, from which a run would go on exactly as this one will.

        With `recenter`, its offset is the present mean of H. Raises OverflowError if a weight has
        blown up.
        """


class Trainer:
    """Trains one run. An epoch depends only on the seed, its number and the weights before it.

    A run that is `continued` from other vectors keeps their centre, and so stays in their space.
    """

    def __init__(
        self,
        task: Task,
        start: Weights | None = None,
        continued: bool = False,
        backend: Callable[[Task], Backend] = CpuBackend,
    ) -> None:
        task.corpus.verify()
        self._task, self._backend = task, backend(task)
        self._recenters = task.settings.center and not continued
        start = start or starting_weights(task)
        self._backend.assign(start)
        self._locked = start if task.settings.locked_epochs else None

    def compile(self) -> None:
        """Compile the kernels or load them from the cache, so that no epoch's time includes it."""
        self._backend.compile()

    def train_epoch(
        self, epoch: int, on_progress: Callable[[float], None]
    ) -> tuple[float, Weights]:
        """Train epoch 1, 2, ... and return its mean loss and a copy of the weights.

        `on_progress` gets the epochs done so far, as a fraction. It may raise, to stop.
        """
        settings = self._task.settings
        self._locked = self._locked if epoch <= settings.locked_epochs else None
        loss = self._backend.epoch(
            np.random.default_rng(_seeds(self._task, _TRAINING, epoch)),
            lambda done: learning_rate(settings, (epoch - 1 + done) / settings.epochs),
            lambda done: on_progress(epoch - 1 + done),
            locked=self._locked is not None,
        )
        if loss is None:
            raise nothing_to_train(self._task.corpus, settings, self._task.vocabulary)
        if loss <= _DIVERGED * self._task.untrained_loss + 1:
            with suppress(OverflowError):  # In the very last steps, which the loss has not seen.
                return loss, self._weights()
        kept = f"Epoch {epoch - 1} is kept. " if epoch > 1 else ""
        raise DivergenceError(
            f"Training diverged in epoch {epoch}, with a loss of {loss:.3g}: the learning "
            f"rate alpha={settings.alpha:g} is too high for these settings. {kept}Lower alpha."
        )

    def held_out_loss(self, on_progress: Callable[[], None]) -> float:
        """The mean loss on the text set aside, with the same draws every time."""
        random = np.random.default_rng(_seeds(self._task, _HELD_OUT))
        loss = self._backend.epoch(random, lambda _: 0.0, lambda _: on_progress(), held_out=True)
        if loss is None:
            raise InputError(
                f"validation={self._task.settings.validation:g} sets aside too little text to hold "
                "a pair of words. Raise validation, or set it to 0."
            )
        return loss

    def _weights(self) -> Weights:
        if self._locked is None:
            return self._backend.weights(self._recenters)
        weights = replace(self._locked, outputs=self._backend.weights(False).outputs)
        self._backend.assign(weights)
        return weights


def starting_weights(task: Task) -> Weights:
    """What a run begins with, unless it is given other weights: H uniform in ±1/M, and Z zero."""
    size = task.settings.vector_size
    outputs = np.broadcast_to(np.float32(0), (len(task.as_output), size))
    rows = random_rows(_seeds(task, _START), len(task.as_part), size, task.threads)
    if task.parts is None:
        return Weights(rows, outputs)
    return Weights(task.parts.compose(rows), outputs, parts=rows)


def _seeds(task: Task, *stream: int) -> np.random.SeedSequence:
    return np.random.SeedSequence(task.settings.seed, spawn_key=stream)
