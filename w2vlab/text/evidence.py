"""Why two words are close: the contexts that both have, and snippets that show them.

word2vec's vectors approximate a table of pointwise mutual information (PMI) between words and their
contexts. This reads two rows of that table from the text itself, before any subsampling.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from w2vlab.errors import InputError, did_you_mean, require_count
from w2vlab.text.corpus import Corpus
from w2vlab.text.store import SENTENCE_END

if TYPE_CHECKING:
    import pandas as pd

_TOKENS_AT_ONCE = 1 << 22
_WORDS_OF_MARGIN = 6
_MOST_SUGGESTED_FROM = 20_000


@dataclass(frozen=True)
class Snippet:
    """Part of a sentence, as it was tokenised. `word` and `context` are places in `tokens`."""

    tokens: tuple[str, ...]
    word: int
    context: int
    cut_before: bool
    cut_after: bool

    def __str__(self) -> str:
        marked = (self.word, self.context)
        words = (f"[{token}]" if at in marked else token for at, token in enumerate(self.tokens))
        return "… " * self.cut_before + " ".join(words) + " …" * self.cut_after


@dataclass(frozen=True, eq=False)
class Evidence:
    """What `why_close` found in the text.

    `contexts` has the columns context, weight, first_count, second_count, first_lift and
    second_lift. A lift is how many times more often than by chance the context is near that word.
    """

    first: str
    second: str
    occurrences: tuple[int, int]
    window: int
    contexts: pd.DataFrame
    snippets: Mapping[str, tuple[Snippet, Snippet]]  # Each context with the first and second word.
    together: int  # How often the two words are in each other's window.
    together_snippet: Snippet | None

    def __repr__(self) -> str:
        shared = ", ".join(self.contexts["context"][:8]) or "no context"
        return f"<Evidence: {self.first!r} and {self.second!r} share {shared}>"


class _Cooccurrences(NamedTuple):
    """For each word id: how often it is near one word, and the two places of an example."""

    counts: np.ndarray
    place: np.ndarray
    offset: np.ndarray


def why_close(
    corpus: Any, first: str, second: str, *, window: int = 5, min_count: int = 1, topn: int = 15
) -> Evidence:
    """The context words that both words attract most, within `window` words and one sentence.

    A context's strength for a word is ln(lift) · ln(1 + count): its PMI, discounted where it rests
    on few occurrences. Its `weight` is the smaller of its two strengths, so both must attract it.
    Words rarer than `min_count` are not listed.
    """
    import pandas as pd

    for name, value in {"window": window, "min_count": min_count, "topn": topn}.items():
        require_count(name, value)
    corpus = Corpus.of(corpus)
    corpus.verify()
    one, other = _word_id(corpus, first), _word_id(corpus, second)
    if one == other:
        raise InputError(f"Give two different words, not {corpus.words[one]!r} twice.")
    both_found = _cooccurrences(corpus, one, window), _cooccurrences(corpus, other, window)
    counts = np.array([found.counts for found in both_found])
    shared = np.flatnonzero(counts.all(axis=0) & (corpus.frequencies >= min_count))
    shared = shared[(shared != one) & (shared != other)]
    seen = counts[:, shared]
    by_chance = counts.sum(axis=1, keepdims=True) * (corpus.frequencies[shared] / corpus.n_tokens)
    lifts = seen / by_chance
    weights = (np.log(lifts) * np.log1p(seen)).min(axis=0)
    best = np.argsort(-weights, kind="stable")[: min(topn, np.count_nonzero(weights > 0))]

    words = corpus.words
    table = {"context": [words[context] for context in shared[best]], "weight": weights[best]}
    for name, figures in ("count", seen), ("lift", lifts):
        table |= {f"first_{name}": figures[0, best], f"second_{name}": figures[1, best]}
    snippets = {
        words[context]: (
            _snippet(corpus, both_found[0], context),
            _snippet(corpus, both_found[1], context),
        )
        for context in shared[best]
    }
    together = int(counts[0, other])
    return Evidence(
        words[one],
        words[other],
        (int(corpus.frequencies[one]), int(corpus.frequencies[other])),
        window,
        pd.DataFrame(table).astype({"context": str}),
        snippets,
        together,
        _snippet(corpus, both_found[0], other) if together else None,
    )


def _word_id(corpus: Corpus, word: str) -> int:
    if not isinstance(word, str):
        raise InputError(f"A word must be a string, not {word!r:.60}.")
    for spelling in word, corpus.tokenizer.normalize(word):
        with suppress(ValueError):
            return corpus.words.index(spelling)
    close = did_you_mean(word[:60], corpus.words[:_MOST_SUGGESTED_FROM])
    raise InputError(f"{word!r:.60} does not occur in {corpus.name}.{close}")


def _cooccurrences(corpus: Corpus, word: int, window: int) -> _Cooccurrences:
    """Walk outwards from each occurrence, dropping those that reach their sentence's end."""
    ids, size = np.asarray(corpus.ids), len(corpus.frequencies)
    found = _Cooccurrences(*(np.zeros(size, np.int64) for _ in _Cooccurrences._fields))
    for start in range(0, len(ids), _TOKENS_AT_ONCE):
        occurrences = start + np.flatnonzero(ids[start : start + _TOKENS_AT_ONCE] == word)
        sides = {-1: occurrences, 1: occurrences}
        for distance in range(1, window + 1):
            for side, places in sides.items():
                near = ids[places + side * distance]  # Place -1 is the last sentence's end.
                inside = near != SENTENCE_END
                sides[side], near = places[inside], near[inside]
                new = found.counts[near] == 0
                found.place[near[new]] = sides[side][new]
                found.offset[near[new]] = side * distance
                np.add.at(found.counts, near, 1)
            if not any(map(len, sides.values())):
                break
    return found


def _snippet(corpus: Corpus, found: _Cooccurrences, context: int) -> Snippet:
    ids, word = corpus.ids, int(found.place[context])
    near = word + int(found.offset[context])
    start, stop = min(word, near), max(word, near) + 1
    earliest, latest = start - _WORDS_OF_MARGIN, stop + _WORDS_OF_MARGIN
    while start > earliest and ids[start - 1] != SENTENCE_END:
        start -= 1
    while stop < latest and ids[stop] != SENTENCE_END:
        stop += 1
    tokens = tuple(corpus.words[token] for token in ids[start:stop].tolist())
    cuts = bool(ids[start - 1] != SENTENCE_END), bool(ids[stop] != SENTENCE_END)
    return Snippet(tokens, word - start, near - start, *cuts)
