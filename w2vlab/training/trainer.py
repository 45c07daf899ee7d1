"""The epoch loop: passages of text go to the threads, and losses and weights come back."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from w2vlab.compiled.pool import AdaptivePool
from w2vlab.errors import DivergenceError, InputError
from w2vlab.machine import usable_cores
from w2vlab.text import Corpus
from w2vlab.training.architectures import train_cbow, train_skipgram
from w2vlab.training.objectives import Objective
from w2vlab.training.passages import Text, passages
from w2vlab.training.sampler import Sampler, begin_epoch
from w2vlab.training.schedules import learning_rate
from w2vlab.training.settings import Settings
from w2vlab.training.steps import Network
from w2vlab.training.weights import LiveWeights, Weights
from w2vlab.training.workload import check_workload, nothing_to_train

# Between passages, the rate changes and Python can report progress and stop. They grow with the
# number of lanes, so that each lane has enough work between two barriers.
_LONGEST_PASSAGE_PER_LANE, _PASSAGE_SECONDS_PER_LANE, _MOST_LANES_COUNTED = 1 << 18, 0.05, 16
_RATE_CHANGES_TIMES_LANES, _FEWEST_RATE_CHANGES = 400, (50, 200)
_DIVERGED = 3  # Times the loss of an untrained model.
_START, _TRAINING, _HELD_OUT = range(3)  # Independent streams of random numbers.


class Trainer:
    """Trains one run. An epoch depends only on the seed, its number and the weights before it."""

    def __init__(self, corpus: Corpus, settings: Settings, start: Weights | None = None) -> None:
        corpus.verify()
        load = check_workload(corpus, settings)
        self._corpus, self.settings = corpus, settings
        self.sampler = sampler = Sampler(corpus.frequencies[: load.vocabulary], settings)
        self._kernel = train_cbow if settings.architecture == "cbow" else train_skipgram

        lanes = min(sampler.classes, _MOST_LANES_COUNTED)
        shares = (
            lanes * _PASSAGE_SECONDS_PER_LANE / load.thread_seconds,
            settings.epochs / np.clip(_RATE_CHANGES_TIMES_LANES / lanes, *_FEWEST_RATE_CHANGES),
        )
        length = min(math.ceil(len(corpus.ids) * min(shares)), lanes * _LONGEST_PASSAGE_PER_LANE)
        self._text = sampler.new_text(corpus.ids, length)
        self.work = sampler.new_work()
        self.network = sampler.new_network(self.work)
        self._threads = min(settings.workers, sampler.classes, usable_cores())
        self._pool = AdaptivePool(self._threads)

        layouts = sampler.inputs, sampler.outputs
        self.weights = LiveWeights(self.network, settings.vector_size, *layouts)
        if start is None:
            self.weights.randomize(self._random(_START))
        else:
            self.weights.assign(start)

    def compile(self) -> None:
        """Compile the kernels or load them from the cache, so that no epoch's time includes it."""
        nothing = self._text._replace(starts=self._text.starts[:0])
        self._kernel(0, nothing, self.sampler.objective(0.0), self.network, self.work)

    def train_epoch(
        self, epoch: int, on_progress: Callable[[float], None]
    ) -> tuple[float, Weights]:
        """Train epoch 1, 2, ... and return its mean loss and a copy of the weights.

        `on_progress` gets the epochs done so far, as a fraction. It may raise, to stop.
        """
        settings = self.settings
        self.network = self.network._replace(gain=float(epoch > settings.locked_epochs))
        loss = self._mean_loss(
            self._random(_TRAINING, epoch),
            lambda done: learning_rate(settings, (epoch - 1 + done) / settings.epochs),
            lambda done: on_progress(epoch - 1 + done),
        )
        if loss is None:
            raise nothing_to_train(self._corpus, settings)
        if loss <= _DIVERGED * self.sampler.untrained_loss + 1:
            with suppress(OverflowError):  # In the very last steps, which the loss has not seen.
                return loss, self.weights.copy(self._threads)
        kept = f"Epoch {epoch - 1} is kept. " if epoch > 1 else ""
        raise DivergenceError(
            f"Training diverged in epoch {epoch}, with a loss of {loss:.3g}: the learning "
            f"rate alpha={settings.alpha:g} is too high for these settings. {kept}Lower alpha."
        )

    def held_out_loss(self, on_progress: Callable[[], None]) -> float:
        """The mean loss on the text set aside, with the same draws every time."""
        random = self._random(_HELD_OUT)
        loss = self._mean_loss(random, lambda _: 0.0, lambda _: on_progress(), held_out=True)
        if loss is None:
            raise InputError(
                f"validation={self.settings.validation:g} sets aside too little text to hold a "
                "pair of words. Raise validation, or set it to 0."
            )
        return loss

    def passages(
        self, random: np.random.Generator, held_out: bool = False
    ) -> Iterator[tuple[Text, float, float]]:
        """Begin an epoch. Each passage comes with the share that is done before and after it."""
        begin_epoch(self.work, random)
        return passages(self._text, held_out, random)

    def _random(self, *stream: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self.settings.seed, spawn_key=stream))

    def _mean_loss(
        self,
        random: np.random.Generator,
        rate_at: Callable[[float], float],
        on_progress: Callable[[float], None],
        held_out: bool = False,
    ) -> float | None:
        lanes = self.work.lanes
        for passage, before, after in self.passages(random, held_out):
            alpha = rate_at((before + after) / 2)
            network = self.network._replace(alpha=alpha)
            share = partial(self._train_share, passage, self.sampler.objective(alpha), network)
            self._pool.run(share, amount=len(passage.starts))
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
        work = self.work._replace(threads=threads, barrier=barrier)
        self._kernel(thread, text, objective, network, work)


def starting_weights(corpus: Corpus, settings: Settings) -> Weights:
    """What a run begins with, unless it is given other weights."""
    return Trainer(corpus, settings).weights.copy()
