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
# With CBOW, a tree or subwords, each further partition costs more work on every machine.
_CLASSES_IN_A_COSTLY_PARTITION = 4
# Fitted to one core of a recent CPU. They size the rounds, so a change alters a seed's vectors.
_ROW_SECONDS, _COLUMN_SECONDS, _PAIR_SECONDS, _TOKEN_SECONDS = 2.5e-9, 0.075e-9, 15e-9, 2e-9
# The weights, and their copies from the last two epochs: a temporary folder may be in memory.
_COPIES_IN_MEMORY = 3
_FIXED_BYTES, _WORD_BYTES, _PAIR_BYTES, _MOST_PAIR_BYTES = 10e6, 400, 30, 120e6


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
    rows = _rows_touched(settings, words, centers, pairs)
    thread_seconds = rows * (_ROW_SECONDS + _COLUMN_SECONDS * settings.vector_size)
    thread_seconds += _PAIR_SECONDS * predictions + _TOKEN_SECONDS * tokens
    threads = min(settings.workers, most_partitions(settings))
    weights = (2 * words + _ngram_rows(vocabulary, settings)) * 4 * settings.vector_size
    buffers = _FIXED_BYTES + min(_PAIR_BYTES * predictions, _MOST_PAIR_BYTES) + _WORD_BYTES * words
    return Workload(
        vocabulary=words,
        tokens=tokens,
        centers=centers,
        pairs=pairs,
        thread_seconds=float(thread_seconds),
        seconds=thread_seconds * settings.epochs / threads**0.9,
        memory_bytes=int(_COPIES_IN_MEMORY * weights + buffers),
    )


def most_partitions(settings: Settings) -> int:
    """And so the most threads. The full softmax touches every row at each step."""
    if settings.objective == "softmax":
        return 1
    is_plain = (settings.architecture, settings.objective) == ("skipgram", "negative_sampling")
    share = 1 if is_plain and not settings.subwords else _CLASSES_IN_A_COSTLY_PARTITION
    return max(settings.word_classes // share, 1)


def _rows_touched(settings: Settings, words: int, centers: float, pairs: float) -> float:
    """In an epoch. A row that a step shares, or finds in the cache, counts as part of one."""
    is_cbow = settings.architecture == "cbow"
    if settings.objective == "softmax":
        rows = centers * words * (0.7 if is_cbow else 0.8)
    elif settings.objective == "hierarchical_softmax":
        rows = (1.4 * centers if is_cbow else 0.75 * pairs) * np.log2(max(words, 2))
    elif settings.shared_negatives:
        rows = (
            centers * (5 + settings.negative) if is_cbow else pairs * (1.5 + settings.negative / 6)
        )
    else:
        rows = (2 * centers if is_cbow else 1.1 * pairs) * (1 + settings.negative)
    lengths = (settings.max_n - settings.min_n + 1) * settings.subwords
    return float(rows + is_cbow * 1.6 * pairs + lengths * (12 if is_cbow else 9) * centers)


def _ngram_rows(vocabulary: Vocabulary, settings: Settings) -> int:
    """Roughly, as words share n-grams. The words themselves need rows too while they train."""
    if not settings.subwords:
        return 0
    marked = np.fromiter(map(len, vocabulary.words), int) + 2
    sizes = range(settings.min_n, settings.max_n + 1)
    found = sum(int(np.maximum(marked - size + 1, 0).sum()) for size in sizes)
    return min(round(found**0.91), settings.bucket) + len(marked)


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
        raise nothing_to_train(corpus, settings, vocabulary)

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


def nothing_to_train(
    corpus: Corpus, settings: Settings, vocabulary: Vocabulary | None = None
) -> InputError:
    """Why an epoch has no pairs."""
    load = estimate_workload(corpus, settings, vocabulary)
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
