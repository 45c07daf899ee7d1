"""The error for a word that has no vector, with the spellings that the user may have meant."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from w2vlab.errors import InputError, did_you_mean

if TYPE_CHECKING:
    from w2vlab.embedding.vectors import Vectors

_SHORTLIST = 300
_LONGEST_QUERY = 100


class UnknownWordError(InputError, KeyError):
    """A word that is not in the vocabulary.

    Near spellings are sought only when the message is read, so catching it in a loop is cheap.
    """

    _word = ""
    _vocabulary: Sequence[str] = ()

    @cached_property
    def _hint(self) -> str:
        if not self._vocabulary:
            return ""
        query = self._word[:_LONGEST_QUERY].strip().lower()
        close = did_you_mean(query, _shortlist(query, self._vocabulary))
        return close or " Try a more common word."

    def __str__(self) -> str:
        return BaseException.__str__(self) + self._hint  # KeyError's would put it in quotes.

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self),)  # without the vocabulary


def unknown_word(word: str, vocabulary: Sequence[str], reason: str) -> UnknownWordError:
    """The error to raise for `word`: the `reason`, and then near spellings."""
    error = UnknownWordError(reason)
    error._word, error._vocabulary = word, vocabulary
    return error


def why_unknown(word: str, vectors: Vectors) -> str:
    """What to say of a word that is not in the vocabulary, where that will not do."""
    if vectors.subwords is None:
        parts = "."
    elif vectors.built_from_parts(word):
        parts = ". It has a vector built from its parts, but this needs a vocabulary word."
    else:
        parts = ", and cannot be built from known n-grams."
    spelled = vectors.tokenizer.normalize(word) if vectors.tokenizer else word
    rare = vectors.rare_words.explain(word, spelled, spelled.lower()) if vectors.rare_words else ""
    return f"{word[:_LONGEST_QUERY]!r} is not in the vocabulary{parts}{rare}"


def _shortlist(query: str, vocabulary: Sequence[str]) -> list[str]:
    """The words that share most letters and letter pairs with the query.

    difflib alone takes a large fraction of a second on a whole vocabulary.
    """
    letters, wanted = _code_points("\n".join(["", *vocabulary, ""])), _code_points(f"\n{query}\n")
    shared = np.isin(letters[:-1], wanted).astype(np.int32)
    shared += np.isin(_pairs(letters), _pairs(wanted), kind="sort")
    lengths = np.fromiter(map(len, vocabulary), np.int64, len(vocabulary)) + 1
    overlap = np.add.reduceat(shared, np.cumsum(lengths) - lengths)
    likeness = overlap / np.maximum(lengths, len(query) + 1)
    return [vocabulary[row] for row in np.argsort(-likeness, kind="stable")[:_SHORTLIST]]


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def _pairs(letters: np.ndarray) -> np.ndarray:
    return letters[:-1] << 16 ^ letters[1:]
