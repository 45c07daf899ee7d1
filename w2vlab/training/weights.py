"""H and Z as users see them, in the words' order: how they start, and read-only copies of them."""

import mmap
import tempfile
import threading
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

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


def random_rows(seeds: np.random.SeedSequence, count: int, size: int, threads: int) -> np.ndarray:
    """Uniform in ±1/M."""
    rows, own_seeds = np.empty((count, size), np.float32), seeds.spawn(len(blocks(count, size)))

    def fill(block: slice, seed: np.random.SeedSequence) -> None:
        values = np.random.default_rng(seed).integers(-(2**15), 2**15, rows[block].shape, np.int16)
        np.multiply(values, np.float32(1 / 2**15 / size), out=rows[block])

    in_threads(threads, fill, blocks(count, size), own_seeds)
    return rows


def blocks(count: int, size: int) -> list[slice]:
    length = max(_BLOCK_BYTES // (4 * size), 1)
    return [slice(start, start + length) for start in range(0, count, length)]


def in_threads(threads: int, work: Callable[..., None], *arguments: Sequence[Any]) -> None:
    """As `map`, for work that NumPy does without the GIL."""
    if min(threads, len(arguments[0])) <= 1:
        list(map(work, *arguments))
    else:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(work, *arguments))


def frozen_copy(
    count: int, size: int, take: Callable[[slice], np.ndarray], threads: int
) -> np.ndarray:
    """A read-only matrix, taken block by block. Raises OverflowError if a weight has blown up.

    A large one goes to a file, so that the last good epoch takes no memory.
    """
    if 4 * count * size > _LARGEST_COPY_IN_MEMORY:
        try:
            return _mapped_copy(count, size, take, threads)
        except InputError as error:  # A full or read-only workspace need not end the training.
            warnings.warn(f"{error} Copies of the weights stay in memory instead.", stacklevel=1)
    copy = np.empty((count, size), np.float32)
    in_threads(threads, lambda at: np.copyto(copy[at], _bounded(take(at))), blocks(count, size))
    copy.flags.writeable = False
    return copy


def _mapped_copy(
    count: int, size: int, take: Callable[[slice], np.ndarray], threads: int
) -> np.ndarray:
    """The file has no name, so the system frees it even after a kill."""
    folder, lock = disk.home(), threading.Lock()

    def write(block: slice) -> None:
        values = _bounded(take(block))
        with lock:
            file.seek(4 * size * block.start)
            file.write(values.data)

    with disk.writing(folder), tempfile.TemporaryFile(prefix=disk.PRIVATE, dir=folder) as file:
        in_threads(threads, write, blocks(count, size))
        file.flush()
        mapped = CheckedMap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return np.ndarray((count, size), np.float32, mapped)


def _bounded(block: np.ndarray) -> np.ndarray:
    if not -_OVERFLOWING < block.min() <= block.max() < _OVERFLOWING:
        raise OverflowError
    return block
