"""Small corpora, and a record of all that the trainer's own loop does with one."""

from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from unittest import mock

import numpy as np
import pytest

from benchmarks.tracing import trace
from w2vlab import Corpus
from w2vlab.training import Settings, workload
from w2vlab.training.cpu import CpuBackend, sizes
from w2vlab.training.cpu.plan import TERMS_IN_A_STEP
from w2vlab.training.task import Task

OBJECTIVES = {
    "shared": {},
    "per-pair": {"shared_negatives": False},
    "hierarchical": {"objective": "hierarchical_softmax"},
    "softmax": {"objective": "softmax"},
}
VARIANTS = [
    pytest.param({"architecture": architecture} | choice, id=f"{architecture}-{name}")
    for architecture in ("skipgram", "cbow")
    for name, choice in OBJECTIVES.items()
] + [
    pytest.param({"architecture": architecture, "subwords": True}, id=f"{architecture}-subwords")
    for architecture in ("skipgram", "cbow")
]


def topical_sentences(count=600, words=400, seed=0):
    """Sentences that each keep to one of ten topics, with a Zipf-like spread of words."""
    random = np.random.default_rng(seed)
    weights = 1 / (8 + np.arange(words // 10))
    return [
        [
            f"t{topic}w{word}"
            for word in random.choice(len(weights), length, p=weights / weights.sum())
        ]
        for topic, length in zip(
            random.integers(10, size=count), random.integers(1, 25, count), strict=True
        )
    ]


def topical_corpus(**options):
    return Corpus.from_sentences(topical_sentences(**options))


@contextmanager
def with_tiny_cells():
    """Lets a small text have as many partitions as a large one."""
    with (
        mock.patch.object(sizes, "_FEWEST_IN_A_CELL", (0, 0)),
        mock.patch.object(workload, "_CLASSES_IN_A_COSTLY_PARTITION", 1),
    ):
        yield


TERM = np.dtype([("step", int), ("input", int), ("target", int), ("weight", float)])


def planned_terms(plan, count):
    """The terms with a weight in a plan's first steps."""
    steps = plan.steps[:count]
    start, inputs, shared, own = (steps[name].astype(int) for name in steps.dtype.names)
    weights = plan.weights[: count * TERMS_IN_A_STEP].reshape(count, 3, 8)
    in_use = np.arange(3)[:, None] < inputs[:, None, None]
    step, member, slot = np.nonzero(np.where(in_use, weights, 0))
    assert np.all(slot < (shared + own)[step])
    place = inputs[step] + slot + np.where(slot < shared[step], 0, member * own[step])
    terms = np.zeros(len(step), TERM)
    terms["step"], terms["weight"] = step, weights[step, member, slot]
    terms["input"] = plan.rows[start[step] + member]
    terms["target"] = plan.rows[start[step] + place]
    return terms


@dataclass
class Round:
    """Numbers are rows of the network's matrix, and a pair's target is a row of the tokens."""

    decay: float = 0.0  # What was due before it.
    alpha: float = 0.0
    pairs: list = field(default_factory=list)
    contexts: dict = field(default_factory=dict)  # CBOW: each mean's rows.
    plans: list = field(default_factory=list)  # Their terms, in order.
    touched: list = field(default_factory=list)  # For each plan, its cell and all of its rows.
    passes: int = 0


class Rig:
    """`backend` is the product's. `rounds` follows a twin of it, which takes no steps."""

    def __init__(self, corpus, **settings):
        usual = {"min_count": 1, "sample": 0, "word_classes": 2, "workers": 1, "vector_size": 4}
        self.settings = Settings(**usual | settings)
        self.task = Task(corpus, self.settings)
        with with_tiny_cells():
            self.backend, self._twin = CpuBackend(self.task), CpuBackend(self.task)
        self.network, self.counts = self.backend.network, self.task.vocabulary.counts
        # The word, node or part of each row.
        self.words = np.concatenate([layout.words for layout in self.backend.layouts])
        hooks = "_decay read_shard bundle_pairs average_contexts wait_for_count take_steps"
        trace(self._twin, **{name: getattr(self, f"_on_{name}") for name in hooks.split()})

    def train(self, seed=0, held_out=False, backend=None):
        random, alpha = np.random.default_rng(seed), self.settings.alpha
        return (backend or self.backend).epoch(random, lambda _: alpha, lambda _: None, held_out)

    def rounds(self, seed=0, held_out=False):
        self._rounds, self._due = [], 0.0
        self.train(seed, held_out, self._twin)
        return self._rounds

    def terms(self, seed=0):
        return np.concatenate([terms for each in self.rounds(seed) for terms in each.plans])

    def pairs(self, seed=0, held_out=False):
        """An epoch's (centre, context word) pairs, whichever of the two is the input."""
        found, words = Counter(), self.backend.inputs.words
        for each in self.rounds(seed, held_out):
            for row, target in each.pairs:
                if self.task.is_cbow:
                    found.update((words[target], self.words[at]) for at in each.contexts[row])
                else:
                    found[self.words[row], words[target]] += 1
        return found

    def _on__decay(self, _, first, last, network, work, parts):
        self._due += work.decay

    def _on_read_shard(self, read, text, first_span, shard, state):
        if shard == 0:
            self._rounds.append(Round(self._due))
            self._due = 0.0
        read(text, first_span, shard, state)

    def _on_bundle_pairs(self, bundle, pairs, *others):
        count = bundle(pairs, *others)
        self._rounds[-1].pairs += pairs[:count].tolist()
        return count

    def _on_average_contexts(self, _, contexts, shard, count, text, network, thread):
        rows, first = network.first_input + text.tokens, contexts.first_mean
        for number, (left, center, right) in enumerate(contexts.windows[shard, :count].tolist()):
            mean = first + 2 * shard * contexts.most + number
            self._rounds[-1].contexts[mean] = [*rows[left:center], *rows[center + 1 : right + 1]]

    def _on_wait_for_count(self, _, barrier, inputs, count):
        partitions = self.backend.sizes.partitions
        turn = count % (partitions + 1) - 1
        order = self.backend.work.order
        [self._cell] = order[(order[:, 0] == turn) & (order[:, 1] == inputs), 1:].tolist()
        self._rounds[-1].passes += turn == 0 and inputs == 0
        return True

    def _on_take_steps(self, _, objective, plan, count, network):
        latest = self._rounds[-1]
        latest.alpha = network.alpha
        latest.plans.append(planned_terms(plan, count))
        latest.touched.append((*self._cell, plan.rows[: plan.steps[count]["start"]].copy()))
        return 0.0
