"""H and Z as users see them, in the words' order: how they start, and read-only copies of them."""

import mmap
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from w2vlab import disk
from w2vlab.embedding.arguments import CheckedMap
from w2vlab.errors import InputError

_BLOCK_BYTES = 1 << 19  # Copied and checked while it is in the cache.
_LARGEST_COPY_IN_MEMORY = 48 << 20
_OVERFLOWING = 1e15


@dataclass(frozen=True)
class Weights:
    """H, a row for each word, and Z, a row for each word or inner node of the Huffman tree."""

    inputs: np.ndarray
    outputs: np.ndarray
    offset: np.ndarray | None = None  # What centring took from `inputs` and `parts`.
    # With subwords, each word's own row and then each n-gram's. `inputs` are means of these.
    parts: np.ndarray | None = None


def random_rows(random: np.random.Generator, count: int, size: int) -> np.ndarray:
    """Uniform in ±1/M."""
    rows = np.empty((count, size), np.float32)
    for block in blocks(count, size):
        values = random.integers(-(2**15), 2**15, rows[block].shape, np.int16)
        np.multiply(values, np.float32(1 / 2**15 / size), out=rows[block])
    return rows


def blocks(count: int, size: int) -> list[slice]:
    length = max(_BLOCK_BYTES // (4 * size), 1)
    return [slice(start, start + length) for start in range(0, count, length)]


def frozen_copy(shape: tuple[int, int], take: Callable[[slice], np.ndarray]) -> np.ndarray:
    """A read-only matrix, taken block by block. Raises OverflowError if a weight has blown up.

    A large one goes to a file, so that the last good epoch takes no memory.
    """
    if 4 * shape[0] * shape[1] > _LARGEST_COPY_IN_MEMORY:
        try:
            return _mapped_copy(shape, take)
        except InputError as error:  # A full or read-only workspace need not end the training.
            warnings.warn(f"{error} Copies of the weights stay in memory instead.", stacklevel=1)
    copy = np.empty(shape, np.float32)
    for block in blocks(*shape):
        copy[block] = _bounded(take(block))
    copy.flags.writeable = False
    return copy


def _mapped_copy(shape: tuple[int, int], take: Callable[[slice], np.ndarray]) -> np.ndarray:
    """The file has no name, so the system frees it even after a kill."""
    folder = disk.home()
    with disk.writing(folder), tempfile.TemporaryFile(prefix=disk.PRIVATE, dir=folder) as file:
        for block in blocks(*shape):
            file.write(_bounded(take(block)).data)
        file.flush()
        mapped = CheckedMap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return np.ndarray(shape, np.float32, mapped)


def _bounded(block: np.ndarray) -> np.ndarray:
    if not -_OVERFLOWING < block.min() <= block.max() < _OVERFLOWING:
        raise OverflowError
    return block
