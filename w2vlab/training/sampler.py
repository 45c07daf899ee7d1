"""Turns counts and settings into the tables and the working space that the kernels draw from."""

import os

import numpy as np

from w2vlab.compiled.threads import new_barrier
from w2vlab.training import objectives
from w2vlab.training.architectures import Text, Work
from w2vlab.training.classes import deal
from w2vlab.training.distributions import keep_probability, noise_distribution, pair_probability
from w2vlab.training.huffman import huffman_paths
from w2vlab.training.objectives import Objective
from w2vlab.training.plan import LANE, empty_plan
from w2vlab.training.sampling import alias_table, as_chances
from w2vlab.training.settings import Settings

_TERMS_IN_A_LANE = int(os.environ.get("TERMS", 40_000))
_CBOW_BATCHES = 32, int(os.environ.get("CB", 256))  # A lane's tokens: fewer are not worth a thread.
_CBOW_STALENESS = float(os.environ.get("STALE", 0.25))
_MOST_MERGED = int(os.environ.get("MERGE", 3))
_LARGEST_MERGED_RATE = float(os.environ.get("MRATE", 0.1))


def most_merged(alpha: float) -> int:
    """Merging n pairs makes a negative's step n times as long, so a high η merges fewer."""
    return max(1, int(min(_MOST_MERGED, _LARGEST_MERGED_RATE / alpha))) if alpha else _MOST_MERGED


class Sampler:
    """What stays the same through a run. `dealt` adds what changes with each epoch."""

    def __init__(self, counts: np.ndarray, settings: Settings) -> None:
        self._settings = settings
        keep, every = keep_probability(counts, settings.sample), np.ones(len(counts))
        in_text, as_center = (keep, every) if settings.subsampling == "corpus" else (every, keep)
        self.keep_chances, self.center_chances = as_chances(in_text), as_chances(as_center)

        by_distance = pair_probability(settings.window, settings.window_shape)
        reaches = np.arange(1, settings.window + 1)
        self._reaches = alias_table(reaches, -np.diff(by_distance, append=0))

        centers, contexts = counts * keep, counts * in_text
        self._cbow = settings.architecture == "cbow"
        inputs, predicted = (contexts, centers) if self._cbow else (centers, contexts)
        self._input_load = inputs / inputs.sum()
        self._noise = noise_distribution(counts, settings.ns_exponent)
        self._kind = _objective_kind(settings)
        tree = self._kind == objectives.HUFFMAN_PATH
        self._paths = huffman_paths(counts if tree else counts[:1])
        if tree:
            visits = np.bincount(self._paths.nodes, np.repeat(predicted, self._paths.lengths))
            self._output_loads = visits[:, None]
        else:
            self._output_loads = np.column_stack([predicted / predicted.sum(), self._noise])
        self.output_rows = len(self._output_loads)
        # With Z = 0, each term is a coin toss, and the softmax is even over all words.
        terms = visits.sum() / predicted.sum() if tree else 1 + settings.negative
        softmax = self._kind == objectives.SOFTMAX
        self.untrained_loss = float(np.log(len(counts)) if softmax else terms * np.log(2))

        # CBOW moves the context rows once a batch. A word that recurs often in one batch would
        # overshoot, so the batch shrinks with η, the window and the chance of such a repeat.
        repeats = 2 * by_distance.sum() * float(self._input_load @ self._input_load)
        self._stable_tokens = max(int(_CBOW_STALENESS / (settings.alpha * repeats)), 1)
        self.classes = self._count_classes()

    def _count_classes(self) -> int:
        """As many as the settings allow, while no single word dominates its class."""
        if self._kind == objectives.SOFTMAX:
            return 1
        limits = [self._settings.word_classes, 1 / self._input_load.max()]
        if self._kind == objectives.SHARED_NEGATIVES:
            limits.append(1 / (4 * self._output_loads.max()))
        if self._cbow:
            limits.append(self._stable_tokens / _CBOW_BATCHES[0])
        return max(int(min(limits)), 1)

    def dealt(self, random: np.random.Generator) -> tuple[Text, Objective]:
        """Tables for one epoch, with the words dealt into classes afresh. The text is empty."""
        input_classes = deal(self.classes, self._input_load[:, None], random)
        output_classes = deal(self.classes, self._output_loads, random)
        if self._kind == objectives.SHARED_NEGATIVES:
            groups = [np.flatnonzero(output_classes == index) for index in range(self.classes)]
        else:
            groups = [np.arange(len(self._noise))]
        negative = self._settings.negative
        objective = Objective(
            kind=self._kind,
            output_classes=output_classes,
            negative=negative,
            noise=np.concatenate([alias_table(words, self._noise[words]) for words in groups]),
            noise_starts=np.cumsum([0, *map(len, groups)]),
            shared=np.zeros((self.classes, self.classes, negative + 32), np.int32),
            most_merged=1,
            paths=self._paths,
        )
        no_tokens = np.zeros(0, np.int32)
        return Text(no_tokens, no_tokens, self._reaches, input_classes), objective

    def new_work(self, threads: int) -> Work:
        classes, window = self.classes, 2 * self._settings.window
        # The most terms that one prediction can add: a shared negative may need a stand-in.
        terms = max(1 + 2 * self._settings.negative, int(self._paths.lengths.max()))
        if self._cbow:
            batch = min(self._stable_tokens // classes, _CBOW_BATCHES[1])
            plan, contexts = empty_plan(classes, batch * terms), empty_plan(classes, batch * window)
        else:
            batch = _TERMS_IN_A_LANE // classes
            plan, contexts = empty_plan(classes, batch + window * terms), empty_plan(classes, 0)
        words = np.zeros((classes, window + 32), np.int32)
        lanes = np.zeros(classes, LANE)
        return Work(lanes, plan, contexts, words, batch, threads, new_barrier(threads))


def _objective_kind(settings: Settings) -> int:
    if settings.objective == "softmax":
        return objectives.SOFTMAX
    if settings.objective == "hierarchical_softmax":
        return objectives.HUFFMAN_PATH
    return objectives.SHARED_NEGATIVES if settings.shared_negatives else objectives.FRESH_NEGATIVES
