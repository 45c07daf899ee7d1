"""Turns counts and settings into the tables and the working space that the kernels draw from."""

import numpy as np

from w2vlab.compiled.threads import new_barrier
from w2vlab.training import objectives
from w2vlab.training.architectures import Work
from w2vlab.training.classes import deal
from w2vlab.training.distributions import keep_probability, noise_distribution, pair_probability
from w2vlab.training.huffman import huffman_paths
from w2vlab.training.objectives import MOST_MERGED, Objective
from w2vlab.training.passages import Text, new_text
from w2vlab.training.plan import LANE, MARGIN, TERM, by_lane, empty_plan
from w2vlab.training.sampling import alias_table
from w2vlab.training.settings import Settings

# Room for a skip-gram batch. A small model stays in the cache beside a short plan. A large one
# needs long turns, because rows that change hands come slowly from another core's cache.
_TERMS_PER_WEIGHT, _TERMS_IN_A_BATCH = 0.6, (160_000, 12_000_000)
_CBOW_BATCHES = 32, 256  # A lane's centres: fewer are not worth a thread.
_CBOW_STALENESS = 0.25
# In a long turn, a frequent centre drifts towards one class. That harms less than in CBOW.
_SKIPGRAM_LENIENCE = 8
_LARGEST_MERGED_RATE = 0.1
_LARGEST_RATE_PER_DRAW, _MOST_PAIRS_PER_DRAW = 0.38, 15


def at_rate(objective: Objective, alpha: float) -> Objective:
    """Share negatives as far as this learning rate allows. A very high one shares none.

    Merging n pairs makes a negative's step n times as long. And each use of a draw pushes it
    away, so that it resists the later pairs less than fresh negatives would.
    """
    rate = max(alpha, 1e-9)
    merged = int(np.clip(_LARGEST_MERGED_RATE / rate, 1, MOST_MERGED))
    pairs = int(np.clip(_LARGEST_RATE_PER_DRAW / rate, merged, _MOST_PAIRS_PER_DRAW))
    return objective._replace(most_merged=merged, uses_per_draw=pairs // merged)


class Sampler:
    """What stays the same through a run. `begin_epoch` adds what changes with each epoch."""

    def __init__(self, counts: np.ndarray, settings: Settings) -> None:
        self._settings = settings
        keep, every = keep_probability(counts, settings.sample), np.ones(len(counts))
        from_text = settings.subsampling == "corpus"
        self._in_text: np.ndarray = keep if from_text else every
        self._as_center: np.ndarray = every if from_text else keep

        centers, contexts = counts * keep, counts * self._in_text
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
        context = 2 * pair_probability(settings.window, settings.window_shape).sum()
        repeats = context * float(self._input_load @ self._input_load)
        self._stable_centers = max(int(_CBOW_STALENESS / (settings.alpha * repeats)), 1)
        self.classes = self._count_classes()

    def _count_classes(self) -> int:
        """As many as the settings allow, while no single word dominates its class."""
        if self._kind == objectives.SOFTMAX:
            return 1
        limits = [self._settings.word_classes, 1 / self._input_load.max()]
        if self._kind == objectives.SHARED_NEGATIVES:
            limits.append(1 / (4 * self._output_loads.max()))
        if self._cbow:
            limits.append(self._stable_centers / _CBOW_BATCHES[0])
        return max(int(min(limits)), 1)

    def new_text(self, ids: np.ndarray, length: int) -> Text:
        """The corpus, to be read in passages of about `length` ids."""
        settings = self._settings
        chances = self._in_text, self._as_center
        return new_text(ids, settings.validation, *chances, settings.window, length, self.classes)

    def new_work(self, batch: int | None = None) -> Work:
        settings, classes, widest = self._settings, self.classes, 2 * self._settings.window
        # The most terms that one pair can become: a shared negative may need a stand-in.
        terms = max(1 + 2 * settings.negative, int(self._paths.lengths.max()))
        if self._cbow:
            batch = batch or min(self._stable_centers // classes, _CBOW_BATCHES[1])
        else:
            for_speed = _TERMS_PER_WEIGHT * self.output_rows * settings.vector_size
            for_quality = _SKIPGRAM_LENIENCE * self._stable_centers * widest * terms
            room = int(np.clip(min(for_speed, for_quality), *_TERMS_IN_A_BATCH))
            batch = batch or max(room // (classes * widest * terms), 1)
        pairs = batch if self._cbow else batch * widest
        by_distance = pair_probability(settings.window, settings.window_shape)
        return Work(
            lanes=np.zeros(classes, LANE),
            threads=1,
            barrier=new_barrier(1),
            # Whichever side has more rows in a step should stay in one core's cache.
            outputs_stay=not self._cbow,
            batch=batch,
            input_classes=np.zeros(len(self._noise), np.uint8),
            reaches=alias_table(np.arange(1, settings.window + 1), -np.diff(by_distance, append=0)),
            chosen=by_lane(classes, batch, np.int32),
            pairs=by_lane(classes, pairs, TERM),
            plan=empty_plan(classes, pairs * terms),
            contexts=empty_plan(classes, batch * widest if self._cbow else 0),
        )

    def begin_epoch(self, work: Work, random: np.random.Generator) -> Objective:
        """Seed the lanes, and deal the words into classes afresh."""
        work.lanes[:] = 0
        work.lanes["random"] = random.integers(2**63, size=self.classes)
        work.input_classes[:] = deal(self.classes, self._input_load[:, None], random)
        output_classes = deal(self.classes, self._output_loads, random)
        if self._kind == objectives.SHARED_NEGATIVES:
            groups = [np.flatnonzero(output_classes == index) for index in range(self.classes)]
        else:
            groups = [np.arange(len(self._noise))]
        record = objectives.DRAW_HEADER + self._settings.negative + MARGIN
        return Objective(
            kind=self._kind,
            output_classes=output_classes,
            negative=self._settings.negative,
            noise=np.concatenate([alias_table(words, self._noise[words]) for words in groups]),
            noise_starts=np.cumsum([0, *map(len, groups)]),
            draws=np.zeros((self.classes, objectives.DRAWS_IN_ROTATION, record), np.int32),
            most_merged=1,
            uses_per_draw=1,
            paths=self._paths,
        )


def _objective_kind(settings: Settings) -> int:
    if settings.objective == "softmax":
        return objectives.SOFTMAX
    if settings.objective == "hierarchical_softmax":
        return objectives.HUFFMAN_PATH
    return objectives.SHARED_NEGATIVES if settings.shared_negatives else objectives.FRESH_NEGATIVES
