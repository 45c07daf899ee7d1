"""The epoch loop: passages of text go to the threads, and losses and weights come back."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from w2vlab.compiled import usable_cores
from w2vlab.compiled.crew import Crew
from w2vlab.compiled.rows import padded_zeros
from w2vlab.compiled.simd import LANES
from w2vlab.errors import DivergenceError, InputError
from w2vlab.text import Corpus
from w2vlab.training.architectures import Network, train_cbow, train_skipgram
from w2vlab.training.objectives import Objective
from w2vlab.training.passages import Text, passages
from w2vlab.training.sampler import Sampler, at_rate
from w2vlab.training.schedules import learning_rate
from w2vlab.training.settings import Settings
from w2vlab.training.workload import check_workload, nothing_to_train

_LONGEST_PASSAGE = 1 << 19
_PASSAGE_THREAD_SECONDS = 0.1  # Between passages, Python can report progress and stop.
_FEWEST_RATE_CHANGES = 200
_DIVERGED = 3  # Times the loss of an untrained model.
_OVERFLOWING = 1e15
_START, _TRAINING, _HELD_OUT = range(3)  # Independent streams of random numbers.


@dataclass(frozen=True)
class Weights:
    """H, a row for each word, and Z, a row for each word or inner node of the Huffman tree."""

    inputs: np.ndarray
    outputs: np.ndarray


class Trainer:
    """Trains one run. An epoch depends only on the seed, its number and the weights before it."""

    def __init__(self, corpus: Corpus, settings: Settings) -> None:
        load = check_workload(corpus, settings)
        self._corpus, self._settings = corpus, settings
        self._sampler = Sampler(corpus.frequencies[: load.vocabulary], settings)
        self._kernel = train_cbow if settings.architecture == "cbow" else train_skipgram

        shares = (
            _PASSAGE_THREAD_SECONDS / load.thread_seconds,
            settings.epochs / _FEWEST_RATE_CHANGES,
        )
        length = min(math.ceil(len(corpus.ids) * min(shares)), _LONGEST_PASSAGE)
        self._text = self._sampler.new_text(corpus.ids, length)

        size, classes = settings.vector_size, self._sampler.classes
        with_spares = padded_zeros(load.vocabulary + classes, size)
        inputs = with_spares[: load.vocabulary]
        outputs = padded_zeros(self._sampler.output_rows, size)
        self._random(_START).random(dtype=np.float32, out=inputs)
        inputs -= 0.5
        inputs *= 2 / size
        inputs[:, size:] = 0
        self._matrices = inputs, outputs
        self.weights = Weights(inputs[:, :size], outputs[:, :size])  # Live views, free to set.

        self._work = self._sampler.new_work()
        self._crew = Crew(min(settings.workers, classes, usable_cores()))
        hidden_rows = classes * self._work.batch if settings.architecture == "cbow" else 0
        self._network = Network(
            inputs=with_spares,
            outputs=outputs,
            alpha=0.0,
            locked=False,
            hidden=padded_zeros(hidden_rows + classes, size),
            changes=padded_zeros(hidden_rows + classes, size),
            scores=np.zeros(len(outputs) + 2 * LANES, np.float32),
        )

    def compile(self) -> None:
        """Compile the kernels or load them from the cache, so that no epoch's time includes it."""
        nothing = self._text._replace(starts=self._text.starts[:0])
        objective = self._sampler.begin_epoch(self._work, self._random(_START))
        self._kernel(0, nothing, objective, self._network, self._work)

    def train_epoch(self, epoch: int, on_progress: Callable[[float], None]) -> float:
        """Train epoch 1, 2, ... and return its mean loss.

        `on_progress` gets the epochs done so far, as a fraction. It may raise, to stop.
        """
        settings = self._settings
        self._network = self._network._replace(locked=epoch <= settings.locked_epochs)
        loss = self._mean_loss(
            self._random(_TRAINING, epoch),
            lambda done: learning_rate(settings, (epoch - 1 + done) / settings.epochs),
            lambda done: on_progress(epoch - 1 + done),
        )
        if loss is None:
            raise nothing_to_train(self._corpus, settings)
        # A weight that overflows in the very last steps has not shown in the loss yet.
        bounded = all(-_OVERFLOWING < m.min() <= m.max() < _OVERFLOWING for m in self._matrices)
        if not (loss <= _DIVERGED * self._sampler.untrained_loss + 1 and bounded):
            kept = f"Epoch {epoch - 1} is kept. " if epoch > 1 else ""
            raise DivergenceError(
                f"Training diverged in epoch {epoch}, with a loss of {loss:.3g}: the learning "
                f"rate alpha={settings.alpha:g} is too high for these settings. {kept}Lower alpha."
            )
        return loss

    def held_out_loss(self, on_progress: Callable[[], None]) -> float:
        """The mean loss on the text set aside, with the same draws every time."""
        random = self._random(_HELD_OUT)
        loss = self._mean_loss(random, lambda _: 0.0, lambda _: on_progress(), held_out=True)
        if loss is None:
            raise InputError(
                f"validation={self._settings.validation:g} sets aside too little text to hold a "
                "pair of words. Raise validation, or set it to 0."
            )
        return loss

    def _random(self, *stream: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self._settings.seed, spawn_key=stream))

    def _mean_loss(
        self,
        random: np.random.Generator,
        rate_at: Callable[[float], float],
        on_progress: Callable[[float], None],
        held_out: bool = False,
    ) -> float | None:
        objective, lanes = self._sampler.begin_epoch(self._work, random), self._work.lanes
        for passage, before, after in passages(self._text, held_out, random):
            alpha = rate_at((before + after) / 2)
            network = self._network._replace(alpha=alpha)
            share = partial(self._train_share, passage, at_rate(objective, alpha), network)
            self._crew.run(share, amount=len(passage.starts))
            if not np.isfinite(lanes["loss"].sum()):
                break
            on_progress(after)
        predictions = int(lanes["predictions"].sum())
        return float(lanes["loss"].sum()) / predictions if predictions else None

    def _train_share(
        self,
        text: Text,
        objective: Objective,
        network: Network,
        thread: int,
        threads: int,
        barrier: np.ndarray,
    ) -> None:
        work = self._work._replace(threads=threads, barrier=barrier)
        self._kernel(thread, text, objective, network, work)
