"""To and from gensim's KeyedVectors, with counts and n-grams."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from w2vlab.embedding.subwords import Subwords, utf8

if TYPE_CHECKING:
    from w2vlab.embedding.vectors import Vectors


def as_keyed_vectors(vectors: Vectors) -> Any:
    from gensim.models.fasttext import FastTextKeyedVectors
    from gensim.models.keyedvectors import KeyedVectors

    size, grams = vectors.vector_size, vectors.subwords
    if grams:
        keyed = FastTextKeyedVectors(size, grams.min_n, grams.max_n, grams.bucket)
    else:
        keyed = KeyedVectors(size)
    keyed.index_to_key = list(vectors.words)
    keyed.key_to_index = {word: row for row, word in enumerate(vectors.words)}
    keyed.vectors = vectors.matrix.copy()
    if vectors.counts is not None:
        keyed.expandos["count"] = vectors.counts.copy()
    if grams:
        # gensim has a row for every bucket. Zeros shorten an unseen word, but do not turn it.
        keyed.vectors_ngrams = np.zeros((grams.bucket, size), np.float32)
        keyed.vectors_ngrams[grams.buckets] = grams.matrix
        keyed.recalc_char_ngram_buckets()
        # It saves only the words' own rows, and takes the mean with their n-grams on loading.
        parts = np.array([1 + len(found) for found in keyed.buckets_word], np.float32)
        sums, _ = grams.sums(list(map(utf8, vectors.words)))
        keyed.vectors_vocab = vectors.matrix * parts[:, None] - sums
    return keyed


def real_counts(keyed: Any) -> np.ndarray | None:
    """None where gensim has no count for each word, or made them up as n, n − 1, … for a file."""
    counts = keyed.expandos.get("count")
    if counts is None or len(counts) != len(keyed.index_to_key) or counts.dtype.kind not in "iu":
        return None
    was_counted = "sample_int" in keyed.expandos  # Only `build_vocab` sets it.
    is_made_up = (np.diff(counts[counts > 0]) == -1).all()  # Words added later have 0.
    return counts if was_counted or not is_made_up else None


def subwords_of(keyed: Any) -> Subwords | None:
    """The n-grams of FastTextKeyedVectors, without rows of zeros such as `to_gensim` adds."""
    rows = getattr(keyed, "vectors_ngrams", None)
    if rows is None or not len(rows) or keyed.max_n < max(keyed.min_n, 1):
        return None
    buckets = np.flatnonzero(rows.any(axis=1))
    matrix = rows.take(buckets, axis=0)
    matrix.flags.writeable = False  # So that Subwords need not copy it again.
    return Subwords(max(keyed.min_n, 1), keyed.max_n, keyed.bucket, buckets, matrix)
