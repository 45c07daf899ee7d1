"""Small corpora, and the trainer's kernels driven one call at a time so that tests can look in."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pytest

from w2vlab import Corpus
from w2vlab.training import Settings, architectures
from w2vlab.training.objectives import deal_pairs, plan_steps
from w2vlab.training.passages import passages, read_passage
from w2vlab.training.plan import LINKS_IN_A_PLAN, TERMS_IN_A_STEP, plan_of
from w2vlab.training.sampler import Sampler, begin_epoch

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


TERM = np.dtype([(name, int) for name in ("step", "place", "input", "target", "weight")])


def planned_terms(plan, count):
    """The terms with a weight in a plan's first steps, and every row that those steps touch."""
    steps = plan.steps[:count]
    start, inputs, shared, own = (steps[name].astype(int) for name in steps.dtype.names)
    weights = plan.weights[: count * TERMS_IN_A_STEP].reshape(count, 3, 8)
    in_use = np.arange(3)[:, None] < inputs[:, None, None]
    step, member, slot = np.nonzero(np.where(in_use, weights, 0))
    assert np.all(slot < (shared + own)[step])
    place = inputs[step] + slot + np.where(slot < shared[step], 0, member * own[step])
    terms = np.zeros(len(step), TERM)
    terms["step"], terms["place"], terms["weight"] = step, place, weights[step, member, slot]
    terms["input"], terms["target"] = (
        plan.rows[start[step] + member],
        plan.rows[start[step] + place],
    )
    return terms, set(plan.rows[: plan.steps[count]["start"]].tolist())


@dataclass
class Batch:
    """What all lanes do between two meetings. Numbers are rows of the network's matrix."""

    pairs: np.ndarray
    contexts: dict  # CBOW: each mean's rows.
    terms: np.ndarray  # In the order of their steps.
    touched: dict  # For each turn and class.


class Rig:
    def __init__(self, corpus, length=4000, **settings):
        self.settings = Settings(**{"min_count": 1, "sample": 0, "word_classes": 2} | settings)
        self.counts = corpus.frequencies[: corpus.vocabulary_size(self.settings.min_count)]
        self.sampler = Sampler(self.counts, self.settings)
        self.text = self.sampler.new_text(corpus.ids, length)
        self.objective = self.sampler.objective(self.settings.alpha)
        self.cbow = self.settings.architecture == "cbow"
        self.work = self.sampler.new_work()
        self.network = self.sampler.new_network(self.work)
        # The word, or node, of each row of Z and then of H.
        self.words = np.concatenate([self.sampler.outputs.words, self.sampler.inputs.words])

    def passages(self, seed=0, held_out=False):
        random = np.random.default_rng(seed)
        begin_epoch(self.work, random)
        return (passage for passage, _, _ in passages(self.text, held_out, random))

    def batches(self, seed=0, held_out=False):
        lanes = self.work.lanes
        for passage in self.passages(seed, held_out):
            for lane in range(len(lanes)):
                read_passage(passage, lanes, lane)
            lanes["reader"] = lanes["seen"] = lanes["done"] = 0
            while not lanes["done"].all():
                pairs = [self._deal(lane, passage) for lane in range(len(lanes))]
                yield Batch(np.concatenate(pairs), self._contexts(passage), *self._turns())

    def _deal(self, lane, passage):
        work, state = self.work, self.work.lanes[lane]
        if state["dealt"] == state["pairs"]:
            pair_up = architectures.cbow_pairs if self.cbow else architectures.skipgram_pairs
            pair_up(lane, passage, self.network, work)
        waiting = work.pairs[lane, state["dealt"] : state["pairs"]]
        dealt = deal_pairs(waiting, self.objective, work.lanes, lane, work.buckets, work.grouping)
        state["dealt"] += dealt
        last = (
            state["seen"] == state["centers"] if self.cbow else state["reader"] == len(work.lanes)
        )
        state["done"] = last and dealt == len(waiting)
        return waiting[:dealt]

    def _contexts(self, passage):
        work, rows, contexts = self.work, self.network.first_input + passage.tokens, {}
        for lane, count in enumerate(work.lanes["pairs"] * self.cbow):
            means, windows = work.pairs["input"][lane, :count], work.contexts.windows[lane, :count]
            for mean, (left, center, right) in zip(means, windows.tolist(), strict=True):
                contexts[mean] = [*rows[left:center], *rows[center + 1 : right + 1]]
        return contexts

    def _turns(self):
        work, classes, buckets = self.work, len(self.work.lanes), self.work.buckets
        plan = plan_of(work.plans, 0)
        parts, touched, steps = [np.zeros(0, TERM)], defaultdict(set), 0
        for turn, index in np.ndindex(classes, classes):
            bucket = (index + turn + 1) % classes, min(index, buckets.links.shape[1] - 1)
            links = buckets.links[bucket][: buckets.sizes[bucket]]
            for first in range(0, len(links), LINKS_IN_A_PLAN):
                some = links[first : first + LINKS_IN_A_PLAN]
                count = plan_steps(some, self.objective, index, work.lanes, plan)
                terms, rows = planned_terms(plan, count)
                terms["step"] += steps
                parts.append(terms)
                touched[turn, index] |= rows
                steps += count
        return np.concatenate(parts), touched

    def terms(self, seed=0):
        return np.concatenate([batch.terms for batch in self.batches(seed)])

    def pairs(self, seed=0, held_out=False):
        """An epoch's (centre, context word) pairs, whichever of the two is the input."""
        found, words = [], self.sampler.inputs.words
        for batch in self.batches(seed, held_out):
            for row, target in batch.pairs.tolist():
                if self.cbow:
                    found += [(words[target], self.words[other]) for other in batch.contexts[row]]
                else:
                    found.append((self.words[row], words[target]))
        return found
