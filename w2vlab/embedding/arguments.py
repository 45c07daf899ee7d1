"""What users pass to `Vectors`, checked and brought into one form."""

import mmap
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from w2vlab.errors import InputError
from w2vlab.wording import counted


class CheckedMap(mmap.mmap):
    """A read-only map of finite weights, in a file that has no name and so cannot change."""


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
    rows = frozen_rows(matrix)
    if rows.ndim != 2 or len(rows) != len(words) or not rows.size:
        raise InputError(
            f"The matrix needs one row of numbers for each of the {len(words):,} words, "
            f"but its shape is {rows.shape}."
        )
    if not is_finite(rows):
        word = words[int(np.argmin(np.isfinite(rows).all(axis=1)))]
        raise InputError(f"The vector of {word!r} holds NaN or infinity. Remove or mend that row.")
    return rows


def checked_counts(counts: ArrayLike, words: Sequence[str]) -> np.ndarray:
    """A count for each word, which nobody else can change."""
    checked = frozen_integers(counts, "counts")
    if len(checked) != len(words):
        raise InputError(f"There are {len(checked):,} counts, but {counted(len(words), 'word')}.")
    return checked


def frozen_rows(matrix: ArrayLike) -> np.ndarray:
    """Read-only float32. What its owner has frozen is shared, so a large file is held once."""
    owner = _owner(matrix)
    frozen = isinstance(owner, CheckedMap) or (
        isinstance(owner, np.ndarray) and owner.flags.owndata and not owner.flags.writeable
    )
    try:
        with np.errstate(over="ignore"):
            rows = np.array(matrix, np.float32, order="C", copy=None if frozen else True)
    except (TypeError, ValueError) as error:
        raise InputError(f"The matrix must be rows of numbers, of one length: {error}") from error
    rows.flags.writeable = False
    return rows


def frozen_integers(values: ArrayLike, name: str) -> np.ndarray:
    """A read-only copy of a list of whole numbers, none of them below zero."""
    with suppress(TypeError, ValueError, OverflowError), np.errstate(invalid="ignore"):
        given = np.asarray(values)
        whole = given.astype(np.int64)
        if whole.ndim == 1 and np.array_equal(whole, given) and (whole >= 0).all():
            whole.flags.writeable = False
            return whole
    raise InputError(f"{name} must be a list of whole numbers, none of them below zero.")


def is_finite(rows: np.ndarray) -> bool:
    if isinstance(_owner(rows), CheckedMap):
        return True  # Reading it would bring it into memory.
    return bool(np.isfinite([rows.min(initial=0), rows.max(initial=0)]).all())


def _owner(array: object) -> object:
    """What holds the memory that a read-only view looks at."""
    while isinstance(array, np.ndarray) and not array.flags.writeable and array.base is not None:
        array = array.base
    return array
