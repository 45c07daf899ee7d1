"""What a back end is asked to train: all that follows from a corpus and settings, in NumPy."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from w2vlab.embedding.subwords import mean_rows, ngram_buckets
from w2vlab.machine import usable_cores
from w2vlab.text import Corpus
from w2vlab.training.distributions import (
    decay_rates,
    keep_probability,
    noise_distribution,
    pair_probability,
    row_rates,
)
from w2vlab.training.huffman import huffman_paths
from w2vlab.training.settings import Settings
from w2vlab.training.vocabulary import Vocabulary
from w2vlab.training.workload import check_workload

_USUAL_STRETCH = 1024
_STRETCH_COUNTS = 128, 1 << 20  # Stretches shrink or grow to keep their number between these.


class WordParts(NamedTuple):
    """Word w is the mean of the rows `parts[starts[w]:starts[w + 1]]` of `Weights.parts`."""

    starts: np.ndarray
    parts: np.ndarray
    buckets: np.ndarray  # Of the n-grams that have a row, in rising order.

    def compose(self, parts: np.ndarray) -> np.ndarray:
        """H, from the rows of the parts."""
        return mean_rows(parts, self.starts, self.parts)

    def spread(self, by_word: np.ndarray) -> np.ndarray:
        """For each part, the sum over its words."""
        return np.bincount(self.parts, np.repeat(by_word, np.diff(self.starts)))


class Task:
    """Arrays have an entry for each word, unless they say otherwise. Raises if it cannot work."""

    def __init__(
        self, corpus: Corpus, settings: Settings, vocabulary: Vocabulary | None = None
    ) -> None:
        self.vocabulary = vocabulary or Vocabulary.of(corpus, settings.min_count)
        self.load = check_workload(corpus, settings, self.vocabulary)
        self.corpus, self.settings, self.ids = corpus, settings, np.asarray(corpus.ids)
        self.is_cbow, counts = settings.architecture == "cbow", self.vocabulary.counts
        self.threads = min(settings.workers, usable_cores())
        self.shares_negatives = settings.applies("shared_negatives") and settings.shared_negatives
        self.tree = huffman_paths(counts) if settings.objective == "hierarchical_softmax" else None
        self.parts = _word_parts(self.vocabulary, settings) if settings.subwords else None
        self.noise = noise_distribution(counts, settings.ns_exponent)
        self.by_distance = pair_probability(settings.window, settings.window_shape)
        self.context = 2 * float(self.by_distance.sum())  # Words in a window, on average.
        self.predictions = 1.0 if self.is_cbow else self.context  # Of each centre.

        keep, every = keep_probability(counts, settings.sample), np.ones(len(counts))
        self.stays_in_text = keep if settings.subsampling == "corpus" else every
        self.becomes_center = every if settings.subsampling == "corpus" else keep
        # How often each row is used in an epoch, for one position of a window.
        self.as_input, self.as_target, self.as_output = self._uses(self.vocabulary.in_corpus)
        self._ever_as_input, _, self._ever_as_output = self._uses(counts)

        # The text is shuffled, and set aside, in stretches. Which are set aside depends on the
        # text and the share alone.
        fewest, most = _STRETCH_COUNTS
        length = max(min(_USUAL_STRETCH, len(self.ids) / fewest), len(self.ids) / most)
        self.stretch = power_of_two_below(length)
        edges = np.arange(-(-len(self.ids) // self.stretch) + 1)
        self.held_out = np.diff(np.floor(edges * settings.validation + 0.5)) > 0

    @property
    def untrained_loss(self) -> float:
        """With Z = 0, each term is a coin toss, and the softmax is even over all words."""
        if self.settings.objective == "softmax":
            return float(np.log(len(self.noise)))
        terms = self.as_output.sum() / self.as_target.sum() + self.settings.negative * (
            not self.tree
        )
        return float(terms * np.log(2))

    @cached_property
    def as_part(self) -> np.ndarray:
        """How often each row of `Weights.parts` is used in an epoch."""
        return self.parts.spread(self.as_input) if self.parts else self.as_input

    @cached_property
    def overlap(self) -> float:
        """The chance that two inputs are the same word."""
        return float(np.square(self.as_input / self.as_input.sum()).sum())

    @cached_property
    def overlap_of_parts(self) -> float:
        """The share of its parts that an input has in common with another, on average."""
        assert self.parts is not None
        weights = self.parts.spread(self.as_input / np.diff(self.parts.starts))
        return float((weights * self.as_part).sum() / self.as_input.sum() ** 2)

    @property
    def of_inputs(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's rate and decay, in H or, with subwords, among the parts."""
        ever = self._ever_as_input
        rates, decays = self._rates_and_decays(
            self.parts.spread(ever) if self.parts else ever, self.as_part
        )
        decays[len(ever) :] = 0  # N-grams are what words share, so they are not memorised.
        return rates, decays

    @property
    def of_outputs(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's rate and decay, in Z."""
        return self._rates_and_decays(self._ever_as_output, self.as_output)

    def _rates_and_decays(self, ever: np.ndarray, now: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        settings = self.settings
        rates = row_rates(ever, settings.rate_exponent * settings.applies("rate_exponent"))
        return rates, decay_rates(now, settings.weight_decay, self.predictions)

    def _uses(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """As an input, as a word to predict, and for each row of Z as part of such a word."""
        centers, contexts = (
            counts * self.stays_in_text * self.becomes_center,
            counts * self.stays_in_text,
        )
        contexts = contexts * (centers.sum() / contexts.sum())
        inputs, targets = (contexts, centers) if self.is_cbow else (centers, contexts)
        if self.tree is None:
            return inputs, targets, targets
        return inputs, targets, np.bincount(self.tree.nodes, np.repeat(targets, self.tree.lengths))


def power_of_two_below(number: float) -> int:
    return 1 << (max(int(number), 1).bit_length() - 1)


def _word_parts(vocabulary: Vocabulary, settings: Settings) -> WordParts:
    words = len(vocabulary.words)
    starts, found = ngram_buckets(vocabulary.words, settings.min_n, settings.max_n, settings.bucket)
    buckets, rows = np.unique(found, return_inverse=True)
    parts = np.insert(words + rows, starts[:-1], np.arange(words))
    return WordParts(starts + np.arange(words + 1), parts, buckets)
