"""Which rows of a vocabulary a benchmark's words mean. Case is ignored."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from w2vlab.embedding import Vectors
from w2vlab.errors import InputError, require_count
from w2vlab.evaluation.analogies import Analogies


class Spellings(NamedTuple):
    """Rows whose words differ only in case. The first, and most frequent, stands for them all."""

    first: np.ndarray
    following: np.ndarray  # the next row with the same word, or -1


class Match(NamedTuple):
    """The questions whose four words are all known."""

    positions: np.ndarray  # in the analogy set
    questions: np.ndarray  # rows of the vocabulary, in four columns
    spellings: Spellings  # of the rows that may answer


def match(vectors: Vectors, analogies: Analogies, restrict_vocab: int | None = None) -> Match:
    """The questions that the first `restrict_vocab` words, or all of them, can answer."""
    questions = find_rows(vectors, analogies.words, restrict_vocab)[analogies.word_ids]
    positions = np.flatnonzero((questions >= 0).all(axis=1))
    return Match(positions, questions[positions], _spellings(vectors, restrict_vocab))


def unknown_words(vectors: Vectors, analogies: Analogies) -> list[str]:
    """The words of a set that the vocabulary lacks, in order of appearance."""
    return [analogies.words[at] for at in np.flatnonzero(find_rows(vectors, analogies.words) < 0)]


def find_rows(
    vectors: Vectors, words: Sequence[str], restrict_vocab: int | None = None
) -> np.ndarray:
    """The row of each word's most frequent spelling, or -1."""
    if not isinstance(vectors, Vectors):
        raise InputError(
            f"Expected Vectors, not {type(vectors).__name__}. Pass a model's `.vectors`, "
            "Vectors.load(path) or Vectors.from_gensim(keyed_vectors)."
        )
    rows = np.array([_find(vectors, word) for word in words], np.int32)
    if restrict_vocab is not None:
        require_count("restrict_vocab", restrict_vocab)
        rows[rows >= restrict_vocab] = -1
    return rows


def _find(vectors: Vectors, word: str) -> int:
    # Phrases are stored as new_york.
    for spelling in (word, word.replace(" ", "_")):
        if spelling in vectors:
            return vectors.caseless_index[vectors.words[vectors.index(spelling)].casefold()]
    return -1


def _spellings(vectors: Vectors, restrict_vocab: int | None) -> Spellings:
    words, index = vectors.words[:restrict_vocab], vectors.caseless_index
    rows = np.arange(len(words), dtype=np.int32)
    following = np.full(len(words), -1, np.int32)
    if len(index) == len(vectors):
        return Spellings(rows, following)
    first = np.array([index[word.casefold()] for word in words], np.int32)
    by_word = np.argsort(first, kind="stable")
    same = first[by_word[:-1]] == first[by_word[1:]]
    following[by_word[:-1][same]] = by_word[1:][same]
    return Spellings(first, following)
