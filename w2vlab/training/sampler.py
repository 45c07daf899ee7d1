"""Turns counts and settings into the tables and the working space that the kernels draw from."""

import numpy as np

from w2vlab.compiled.rows import MOST_OWN, MOST_ROWS, padded_zeros
from w2vlab.compiled.simd import LANES
from w2vlab.compiled.threads import new_barrier
from w2vlab.training import objectives
from w2vlab.training.architectures import Work
from w2vlab.training.buckets import new_buckets
from w2vlab.training.contexts import new_contexts, spare_rows
from w2vlab.training.distributions import keep_probability, noise_distribution, pair_probability
from w2vlab.training.huffman import HuffmanPaths, huffman_paths
from w2vlab.training.layout import lay_out
from w2vlab.training.links import LANE, LINK, by_lane, new_grouping
from w2vlab.training.objectives import Objective
from w2vlab.training.passages import Text, new_text
from w2vlab.training.plan import new_plans
from w2vlab.training.sampling import alias_table
from w2vlab.training.settings import Settings
from w2vlab.training.steps import Network

_STALENESS = 0.25  # How far a word's repeats in one batch may move it before it sees the result.
_CBOW_BATCHES = 32, 256  # A lane's centres: fewer are not worth a thread.
# In a long turn, a frequent centre drifts towards one class. That harms less than in CBOW.
_SKIPGRAM_LENIENCE = 32
_SKIPGRAM_LINKS, _MOST_LINKS_IN_ALL = (4096, 1_000_000), 4_000_000  # In a batch of each lane.
_BUCKET_SLACK = 1.5
_PAIRS_IN_A_GROUP = 24  # Of one centre word, for each class.
_LARGEST_MERGED_RATE = 0.1
_WORDS_IN_A_CLASS = 3  # Like its heaviest, so that shared negatives have a choice.


class Sampler:
    """What stays the same through a run."""

    def __init__(self, counts: np.ndarray, settings: Settings) -> None:
        self._settings, self._cbow = settings, settings.architecture == "cbow"
        self._kind = _objective_kind(settings)
        keep, every = keep_probability(counts, settings.sample), np.ones(len(counts))
        self._chances = (keep, every) if settings.subsampling == "corpus" else (every, keep)
        centers, contexts = counts * keep, counts * self._chances[0]
        inputs, predicted = (contexts, centers) if self._cbow else (centers, contexts)
        inputs, predicted = inputs / inputs.sum(), predicted / predicted.sum()
        noise = noise_distribution(counts, settings.ns_exponent)
        self._shared = self._kind == objectives.SHARED_NEGATIVES

        # CBOW moves the context rows once a batch. A word that recurs often in one batch would
        # overshoot, so the batch shrinks with η, the window and the chance of such a repeat.
        self._by_distance = pair_probability(settings.window, settings.window_shape)
        self._context = 2 * float(self._by_distance.sum())
        repeats = self._context * float(inputs @ inputs)
        self._stable_centers = max(int(_STALENESS / (settings.alpha * repeats)), 1)

        if self._kind == objectives.HUFFMAN_PATH:
            paths = self._lay_out_tree(huffman_paths(counts), inputs, predicted)
        else:
            self._lay_out_words(inputs, predicted, noise)
            paths = np.zeros(0, np.int32), np.zeros(0, np.int64)
        table = alias_table(noise[self.inputs.words], self.outputs.starts if self._shared else None)
        self._objective = Objective(self._kind, self.outputs, settings.negative, table, 1, *paths)

    def _lay_out_words(self, inputs: np.ndarray, predicted: np.ndarray, noise: np.ndarray) -> None:
        """H and Z have a row for each word, and share their classes."""
        negative, softmax = self._settings.negative, self._kind == objectives.SOFTMAX
        # With Z = 0, each term is a coin toss, and the softmax is even over all words.
        self.untrained_loss = float(np.log(len(noise)) if softmax else (1 + negative) * np.log(2))
        heaviest = self._shared * _WORDS_IN_A_CLASS * max(predicted.max(), noise.max())
        self.classes = 1 if softmax else self._count_classes(inputs.max(), heaviest)
        self.inputs = self.outputs = lay_out(self.classes, inputs, predicted, noise)
        # A shared negative may need a stand-in, in a step of its own.
        self._steps_per_link = 2 + self._shared * (negative + negative // MOST_ROWS)

    def _lay_out_tree(
        self, tree: HuffmanPaths, inputs: np.ndarray, predicted: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Z has a row for each node. Returns the `paths` and `path_starts` of an Objective."""
        visits = np.bincount(tree.nodes, np.repeat(predicted, tree.lengths))
        self.untrained_loss = float(visits.sum() * np.log(2))
        self.classes = classes = self._count_classes(inputs.max(), visits.max() / visits.sum())
        # A path makes fewer, fuller steps if it stays in one class for several levels.
        tops = tree.band_tops(int(np.clip(round(visits.sum() / classes), 1, MOST_ROWS)))
        self.inputs = lay_out(classes, inputs)
        self.outputs = lay_out(classes, visits * (tops == np.arange(len(tops))), leaders=tops)
        self._steps_per_link = 1 + int(tree.lengths.max()) // MOST_ROWS

        rows = self.outputs.rows[tree.nodes]
        entries = np.repeat(self.inputs.rows * classes, tree.lengths) + self.outputs.classes[rows]
        sizes = np.bincount(entries, minlength=len(inputs) * classes)
        signed = np.where(tree.turns > 0, rows, ~rows)
        return signed[np.argsort(entries, kind="stable")], np.concatenate([[0], sizes.cumsum()])

    def _count_classes(self, *heaviest: float) -> int:
        """As many as the settings allow, while none of these shares of the work overfills one."""
        limits = [self._settings.word_classes, 1 / max(heaviest)]
        if self._cbow:
            limits.append(self._stable_centers / _CBOW_BATCHES[0])
        return max(int(min(limits)), 1)

    def objective(self, alpha: float) -> Objective:
        """Merging n pairs makes a shared row's step n times as long, so a high rate merges none."""
        merged = int(np.clip(_LARGEST_MERGED_RATE / max(alpha, 1e-9), 1, MOST_OWN))
        one_pair_each = self._cbow and self._shared
        return self._objective._replace(most_merged=1 if one_pair_each else merged)

    def new_text(self, ids: np.ndarray, length: int) -> Text:
        """The corpus, to be read in passages of about `length` ids."""
        settings, (keep, center), rows = self._settings, self._chances, self.inputs.rows
        return new_text(
            ids, settings.validation, keep, center, rows, settings.window, length, self.classes
        )

    def new_work(self, batch: int | None = None) -> Work:
        settings, classes = self._settings, self.classes
        links_per_pair = 1 + settings.negative * (self._kind == objectives.FRESH_NEGATIVES)
        if self._cbow:
            pairs = batch = batch or min(self._stable_centers // classes, _CBOW_BATCHES[1])
            bucket = pairs * links_per_pair
        else:
            links_per_center = self._context * links_per_pair
            stable = _SKIPGRAM_LENIENCE * self._stable_centers * links_per_center
            links = np.clip(min(stable, _MOST_LINKS_IN_ALL) / classes, *_SKIPGRAM_LINKS)
            batch = batch or max(int(links / links_per_center), 1)
            pairs = batch * 2 * settings.window
            bucket = int(_BUCKET_SLACK * batch * links_per_center / classes) + links_per_pair
        tree = self._kind == objectives.HUFFMAN_PATH
        # A full softmax gains nothing from groups, and Huffman paths make their own.
        alone = self._kind in (objectives.SOFTMAX, objectives.HUFFMAN_PATH)
        return Work(
            lanes=np.zeros(classes, LANE),
            threads=1,
            barrier=new_barrier(1),
            batch=batch,
            grouped=1 if alone else max(round(_PAIRS_IN_A_GROUP * classes / self._context), 1),
            input_starts=self.inputs.starts,
            reaches=alias_table(-np.diff(self._by_distance, append=0)),
            centers=by_lane(classes, 2 * batch, LINK),
            pairs=by_lane(classes, pairs, LINK),
            grouping=new_grouping(classes, pairs if tree else batch),
            buckets=new_buckets(classes, *((1, pairs) if tree else (classes, bucket))),
            plans=new_plans(classes, self._steps_per_link),
            contexts=new_contexts(classes, batch if self._cbow else 1, settings.window),
        )

    def new_network(self, work: Work) -> Network:
        """With all weights zero."""
        outputs, inputs = len(self.outputs.rows), len(self.inputs.rows)
        softmax = self._kind == objectives.SOFTMAX
        rows = outputs + inputs + spare_rows(work.contexts) + 2
        return Network(
            matrix=padded_zeros(rows, self._settings.vector_size),
            first_input=outputs,
            first_spare=outputs + inputs,
            alpha=float(self._settings.alpha),
            gain=1.0,
            scores=np.zeros(outputs + 2 * LANES, np.float32) if softmax else None,
        )


def begin_epoch(work: Work, random: np.random.Generator) -> None:
    work.lanes[:] = 0
    work.lanes["random"] = random.integers(2**63, size=len(work.lanes))


def _objective_kind(settings: Settings) -> int:
    if settings.objective == "softmax":
        return objectives.SOFTMAX
    if settings.objective == "hierarchical_softmax":
        return objectives.HUFFMAN_PATH
    return objectives.SHARED_NEGATIVES if settings.shared_negatives else objectives.FRESH_NEGATIVES
