"""The arithmetic under every query: rows at unit length, and the best of their scores."""

from collections.abc import Sequence

import numpy as np

from w2vlab.errors import require_count

Ranking = list[tuple[str, float]]

_SAFE_LENGTHS = 1e-15, 1e15  # beyond these, squares vanish or overflow in float32


def safe_lengths(matrix: np.ndarray) -> np.ndarray | None:
    """|x| along the last axis, or None if a row is zero, or too short or long for float32."""
    lengths = np.sqrt(np.einsum("...i,...i", matrix, matrix))
    shortest, longest = _SAFE_LENGTHS
    return lengths if ((shortest < lengths) & (lengths < longest)).all() else None


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """x / |x| along the last axis, as float32. Zero stays zero."""
    lengths = safe_lengths(matrix)
    if lengths is None:
        squares = np.einsum("...i,...i", matrix, matrix, dtype=np.float64)
        lengths = np.sqrt(np.where(squares > 0, squares, 1))
    return np.divide(matrix, lengths[..., None], out=np.empty(matrix.shape, np.float32))


def ranking(
    words: Sequence[str], scores: np.ndarray, topn: int, without: Sequence[int] = ()
) -> Ranking:
    """The best (word, score) pairs outside the rows `without`. The earlier row wins a tie."""
    require_count("topn", topn)
    cut = max(len(scores) - topn - len(without), 0)
    rows = np.flatnonzero(scores >= np.partition(scores, cut)[cut])
    best = rows[np.argsort(-scores[rows], kind="stable")][: topn + len(without)].tolist()
    left_out = set(without)
    return [(words[row], float(scores[row])) for row in best if row not in left_out][:topn]
