"""What users pass to `Vectors`, checked and brought into one form."""

import mmap
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from w2vlab.errors import InputError

Terms = str | np.ndarray | Iterable[str | np.ndarray] | None


class CheckedMap(mmap.mmap):
    """A read-only map of finite weights, in a file that has no name and so cannot change."""


def listed_terms(terms: Terms) -> list[Any]:
    """A query's words and vectors as a list, whether none, one or several were given."""
    if terms is None:
        return []
    is_vector = isinstance(terms, np.ndarray) and terms.ndim == 1 and terms.dtype.kind in "fiu"
    is_several = isinstance(terms, Iterable) and not isinstance(terms, str) and not is_vector
    return list(terms) if is_several else [terms]


def checked_words(words: Iterable[str]) -> tuple[str, ...]:
    """At least one word, each a plain string."""
    if isinstance(words, str) or not isinstance(words, Iterable):
        raise InputError("Give Vectors a list of words. To open a file, use Vectors.load(path).")
    listed = tuple(words)
    if not listed:
        raise InputError("Vectors need at least one word.")
    if set(map(type, listed)) == {str}:
        return listed
    for word in listed:
        if not isinstance(word, str):
            raise InputError(f"Words must be strings, but one is {word!r:.60}.")
    return tuple(map(str, listed))  # such as NumPy's strings


def checked_matrix(matrix: ArrayLike, words: Sequence[str]) -> np.ndarray:
    """A finite float32 row for each word, which nobody else can change."""
    if isinstance(matrix, np.ndarray) and _is_whole_map(matrix, len(words)):
        return matrix  # Reading it would bring it into memory.
    # An array that its owner has frozen is shared, which halves the memory to open a large file.
    frozen = isinstance(matrix, np.ndarray) and matrix.flags.owndata and not matrix.flags.writeable
    try:
        with np.errstate(over="ignore"):
            rows = np.array(matrix, np.float32, order="C", copy=None if frozen else True)
    except (TypeError, ValueError) as error:
        raise InputError(f"The matrix must be rows of numbers, of one length: {error}") from error
    if rows.ndim != 2 or len(rows) != len(words) or not rows.size:
        raise InputError(
            f"The matrix needs one row of numbers for each of the {len(words):,} words, "
            f"but its shape is {rows.shape}."
        )
    if not np.isfinite([rows.min(), rows.max()]).all():
        word = words[int(np.argmin(np.isfinite(rows).all(axis=1)))]
        raise InputError(f"The vector of {word!r} holds NaN or infinity. Remove or mend that row.")
    rows.flags.writeable = False
    return rows


def _is_whole_map(matrix: np.ndarray, rows: int) -> bool:
    return isinstance(matrix.base, CheckedMap) and len(matrix) == rows
