"""What a run will cost, worked out before it starts, and the refusal of one that cannot work."""

from dataclasses import dataclass

import numpy as np

from w2vlab.errors import InputError
from w2vlab.machine import free_memory
from w2vlab.text import Corpus
from w2vlab.training.distributions import keep_probability, pair_probability
from w2vlab.training.settings import Settings
from w2vlab.training.vocabulary import Vocabulary

LARGEST_VECTOR_SIZE = 10_000
LARGEST_SOFTMAX_VOCABULARY = 20_000
LONGEST_SOFTMAX_SECONDS = 3600
_FEWEST_CENTERS = 10
# H and Z, and their copies from the last two epochs: a temporary folder may itself be in memory.
_MATRICES_IN_MEMORY = 6


@dataclass(frozen=True)
class Workload:
    """Expected figures for one run. `seconds` is a rough guide for a recent CPU."""

    vocabulary: int
    tokens: int  # Of words in the vocabulary.
    centers: float  # An epoch, after subsampling.
    pairs: float  # An epoch.
    thread_seconds: float  # An epoch, on one thread. Never depends on the machine.
    seconds: float
    memory_bytes: int


def estimate_workload(
    corpus: Corpus, settings: Settings, vocabulary: Vocabulary | None = None
) -> Workload:
    """By default, for the corpus's own vocabulary."""
    vocabulary = vocabulary or Vocabulary.of(corpus, settings.min_count)
    words, tokens = len(vocabulary.words), int(vocabulary.in_corpus.sum())
    kept = vocabulary.in_corpus * keep_probability(vocabulary.counts, settings.sample)
    centers = float(kept.sum()) * (1 - settings.validation)

    # Sentences are taken to have geometric lengths: each word ends one with the same chance.
    in_windows = centers if settings.subsampling == "corpus" else tokens
    goes_on = in_windows / (in_windows + corpus.n_sentences)
    by_distance = pair_probability(settings.window, settings.window_shape)
    pairs = 2 * centers * float(by_distance @ goes_on ** np.arange(1, settings.window + 1))

    predictions = pairs if settings.architecture == "skipgram" else centers
    if settings.objective == "softmax":
        terms = centers * words * 0.6
    elif settings.objective == "hierarchical_softmax":
        terms = predictions * np.log2(max(words, 2)) * 0.8
    else:
        terms = predictions * (1 + settings.negative) * (0.55 if settings.shared_negatives else 1.1)
    if settings.architecture == "cbow":
        terms += pairs
    thread_seconds = float(terms * (6 + 0.08 * settings.vector_size) + 2 * tokens) * 1e-9
    threads = 1 if settings.objective == "softmax" else min(settings.workers, settings.word_classes)
    return Workload(
        vocabulary=words,
        tokens=tokens,
        centers=centers,
        pairs=pairs,
        thread_seconds=thread_seconds,
        seconds=thread_seconds * settings.epochs / threads**0.85,
        memory_bytes=_MATRICES_IN_MEMORY * 4 * words * settings.vector_size,
    )


def check_workload(
    corpus: Corpus, settings: Settings, vocabulary: Vocabulary | None = None
) -> Workload:
    """The estimate, or an error that says why this run cannot work and what to change."""
    settings.check()
    load = estimate_workload(corpus, settings, vocabulary)
    if load.tokens == 0:
        raise InputError(
            f"There is nothing to train on: no word occurs min_count={settings.min_count} times. "
            f"The commonest has a count of {corpus.frequencies[0]}. Lower min_count."
        )
    if load.vocabulary == 1 and settings.objective == "hierarchical_softmax":
        raise InputError(
            "There is nothing to train on: a tree over one word has no branch. Lower min_count "
            "or add text."
        )
    if load.centers < min(_FEWEST_CENTERS, load.tokens / 2):
        raise nothing_to_train(corpus, settings)

    size = (
        f"{load.vocabulary:,} words with vector_size={settings.vector_size:,} need "
        f"{load.memory_bytes / 1e9:,.2f} GB of memory"
    )
    if settings.vector_size > LARGEST_VECTOR_SIZE:
        raise InputError(f"{size}. The largest vector_size is {LARGEST_VECTOR_SIZE:,}.")
    if load.memory_bytes > (free := free_memory()):
        raise InputError(
            f"{size}, and {free / 1e9:,.1f} GB is free. Lower vector_size or raise min_count."
        )
    if settings.objective == "softmax" and (
        load.vocabulary > LARGEST_SOFTMAX_VOCABULARY or load.seconds > LONGEST_SOFTMAX_SECONDS
    ):
        raise InputError(
            f"The full softmax scores all {load.vocabulary:,} words at every step, which would "
            f"take about {duration(load.seconds)}. It is limited to "
            f"{LARGEST_SOFTMAX_VOCABULARY:,} words and an hour. Raise min_count, lower epochs, "
            "or use negative_sampling or hierarchical_softmax."
        )
    return load


def nothing_to_train(corpus: Corpus, settings: Settings) -> InputError:
    """Why an epoch has no pairs."""
    load = estimate_workload(corpus, settings)
    if corpus.n_sentences == corpus.n_tokens:
        cause = "every sentence is one word long. Put the words of a sentence on one line"
    elif load.centers < 0.9 * load.tokens * (1 - settings.validation):
        cause = (
            f"sample={settings.sample:g} keeps only about {load.centers:,.0f} of the "
            f"{load.tokens:,} words. Raise sample, or set it to 0"
        )
    else:
        cause = (
            f"no sentence has two words that occur min_count={settings.min_count} times. "
            "Lower min_count"
        )
    return InputError(f"There is nothing to train on: {cause}.")


def duration(seconds: float) -> str:
    """A rough length of time, in words."""
    for unit, length in ("days", 86400), ("hours", 3600), ("minutes", 60):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} seconds" if seconds >= 1.5 else "a second"
