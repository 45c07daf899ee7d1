"""The words that a run has vectors for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from w2vlab.text import Corpus


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """A model that is grown has words that its corpus lacks, and counts from earlier text."""

    words: Sequence[str]
    counts: np.ndarray  # In all the text that the model has seen, this corpus included.
    in_corpus: np.ndarray  # In this corpus alone.
    of_ids: np.ndarray  # For the corpus's ids, the word's number or −1. Later ids have none.

    @classmethod
    def of(cls, corpus: Corpus, min_count: int) -> Self:
        """The corpus's words that occur `min_count` times (Eq. 2)."""
        size = corpus.vocabulary_size(min_count)
        counts = corpus.frequencies[:size]
        return cls(tuple(corpus.words[:size]), counts, counts, np.arange(size))

    @classmethod
    def given(cls, corpus: Corpus, words: Sequence[str], counts: np.ndarray | None = None) -> Self:
        """These words, however rare they are in the corpus. `counts` default to the corpus's.

        A word of the corpus that is not among them stands for the first that its tokenizer would
        spell that way, as "paris" does for "Paris".
        """
        numbers = {word: number for number, word in enumerate(words)}
        for number, word in enumerate(words):
            numbers.setdefault(corpus.tokenizer.fold(word), number)
        of_ids = np.array([numbers.get(word, -1) for word in corpus.words], int)
        in_corpus = np.zeros(len(words), np.int64)
        np.add.at(in_corpus, of_ids[of_ids >= 0], corpus.frequencies[of_ids >= 0])
        return cls(words, in_corpus if counts is None else counts, in_corpus, of_ids)
