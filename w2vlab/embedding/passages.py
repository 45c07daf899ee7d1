"""Search a corpus by meaning: the passages whose vectors are nearest to a phrase's."""

import numpy as np

from w2vlab.embedding.cosines import unit_rows
from w2vlab.embedding.texts import smooth_inverse_frequency, weighted_means
from w2vlab.embedding.vectors import Vectors
from w2vlab.errors import InputError, require_count
from w2vlab.progress import OnProgress
from w2vlab.text import SENTENCE_END, Corpus
from w2vlab.text.spelling import TEXT_END

PASSAGE_WORDS = 40
_IDS_AT_ONCE = 1 << 17


def nearest_passages(
    vectors: Vectors,
    corpus: Corpus,
    phrase: str,
    topn: int = 10,
    progress: OnProgress | None = None,
) -> list[tuple[tuple[str, ...], float]]:
    """The words and cosines of the nearest different passages, by the "sif" mean if it exists.

    A passage is a sentence, or PASSAGE_WORDS words of a longer one. Only its words that are in the
    vocabulary count.
    """
    require_count("topn", topn)
    tokens = vectors.tokenize(phrase)
    if not any(token in vectors or vectors.built_from_parts(token) for token in tokens):
        raise InputError(f"No word of {phrase!r:.60} has a vector. Try commoner words.")
    corpus.verify()
    numbers = {word: row for row, word in enumerate(vectors.words)}
    rows = np.array([numbers.get(word, -1) for word in corpus.words], np.int64)
    weights, weighting = np.ones(len(rows), np.float32), "mean"
    if (counts := vectors.counts) is not None and counts.any():
        weights[:], weighting = smooth_inverse_frequency(counts[rows], int(counts.sum())), "sif"
    [query] = unit_rows(vectors.embed([tokens], weighting))
    none_built = np.empty((0, vectors.vector_size), np.float32)

    best: dict[tuple[int, ...], float] = {}
    start = 0
    while start < len(corpus.ids):
        ids, read = _passages(np.asarray(corpus.ids[start : start + _IDS_AT_ONCE]))
        ends = np.flatnonzero(ids == TEXT_END)
        means, sizes = weighted_means(ids, rows, weights, vectors.matrix, none_built, len(ends))
        cosines, known = unit_rows(means) @ query, np.flatnonzero(sizes)
        found: dict[tuple[int, ...], float] = {}
        for each in known[np.argsort(-cosines[known], kind="stable")]:
            first = ends[each - 1] + 1 if each else 0
            found.setdefault(tuple(ids[first : ends[each]].tolist()), float(cosines[each]))
            if len(found) == topn:
                break
        best = dict(sorted((best | found).items(), key=lambda item: -item[1])[:topn])
        start += read
        if progress is not None:
            progress(start / len(corpus.ids))
    return [(tuple(corpus.words[word] for word in key), cosine) for key, cosine in best.items()]


def _passages(ids: np.ndarray) -> tuple[np.ndarray, int]:
    """The whole passages among some ids, with TEXT_END after each, and how many ids they took."""
    places, is_end = np.arange(len(ids)), ids == SENTENCE_END
    words_so_far = places - np.maximum.accumulate(np.where(is_end, places, -1))
    afters = np.flatnonzero(words_so_far % PASSAGE_WORDS == 0) + 1  # also after each sentence
    marked = np.insert(ids[: afters[-1]], afters, TEXT_END)
    return marked[marked != SENTENCE_END], int(afters[-1])
