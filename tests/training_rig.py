"""Small corpora, and the trainer's kernels driven one call at a time so that tests can look in."""

from dataclasses import dataclass

import numpy as np
import pytest

from w2vlab import Corpus
from w2vlab.training import Settings, architectures
from w2vlab.training.objectives import plan_steps
from w2vlab.training.passages import passages, read_passage
from w2vlab.training.sampler import Sampler, at_rate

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


@dataclass
class Batch:
    """What all lanes planned at once."""

    work: architectures.Work
    kind: int
    pairs: list  # For each lane.

    def steps(self, lane, index):
        """The terms and negative share of each step that a lane has for one class."""
        plan = self.work.plan
        first, stop = plan.class_starts[lane, index : index + 2]
        steps = plan.steps[lane, first : stop + 1]
        for step, end in zip(steps[:-1], steps["start"][1:], strict=True):
            yield plan.terms[lane, step["start"] : end], step["negative_share"]

    def terms(self, lane):
        plan = self.work.plan
        return plan.terms[
            lane, : plan.steps[lane, plan.class_starts[lane, len(self.pairs)]]["start"]
        ]

    def contexts(self, lane):
        contexts = self.work.contexts
        return contexts.scratch[lane, : contexts.class_starts[lane, len(self.pairs)]]


class Rig:
    def __init__(self, corpus, length=4000, **settings):
        self.settings = Settings(**{"min_count": 1, "sample": 0, "word_classes": 2} | settings)
        self.counts = corpus.frequencies[: corpus.vocabulary_size(self.settings.min_count)]
        self.sampler = Sampler(self.counts, self.settings)
        self.text = self.sampler.new_text(corpus.ids, length)
        self.cbow = self.settings.architecture == "cbow"

    def begin(self, seed):
        random, work = np.random.default_rng(seed), self.sampler.new_work()
        return random, work, at_rate(self.sampler.begin_epoch(work, random), self.settings.alpha)

    def batches(self, seed=0, held_out=False):
        random, work, objective = self.begin(seed)
        lanes = work.lanes
        pair_up = architectures.cbow_pairs if self.cbow else architectures.skipgram_pairs
        for passage, _, _ in passages(self.text, held_out, random):
            for lane in range(len(lanes)):
                read_passage(passage, lanes, lane)
            lanes["reader"] = lanes["seen"] = lanes["done"] = 0
            while not lanes["done"].all():
                pairs = [
                    work.pairs[lane, : pair_up(lane, passage, work)] for lane in range(len(lanes))
                ]
                for lane, own in enumerate(pairs):
                    plan_steps(own, objective, lanes, lane, work.plan)
                yield Batch(work, objective.kind, pairs)

    def pairs(self, seed=0, held_out=False):
        """An epoch's (centre, context word) pairs, whichever of the two is the input."""
        found = []
        for batch in self.batches(seed, held_out):
            for lane, pairs in enumerate(batch.pairs):
                if self.cbow:
                    centers = dict(pairs[["input", "target"]].tolist())
                    found += [
                        (centers[row], word) for row, word, _ in batch.contexts(lane).tolist()
                    ]
                else:
                    found += pairs[["input", "target"]].tolist()
        return found
