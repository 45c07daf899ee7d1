"""H and Z as users see them, in the words' order, and their way in and out of a network."""

import mmap
import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from w2vlab import disk
from w2vlab.embedding.arguments import CheckedMap
from w2vlab.errors import InputError
from w2vlab.training.layout import Layout
from w2vlab.training.steps import Network

_BLOCK_BYTES = 1 << 19  # Copied and checked while it is in the cache.
_LARGEST_COPY_IN_MEMORY = 48 << 20
_OVERFLOWING = 1e15


@dataclass(frozen=True)
class Weights:
    """H, a row for each word, and Z, a row for each word or inner node of the Huffman tree."""

    inputs: np.ndarray
    outputs: np.ndarray


class LiveWeights:
    """The weights within a network, whose rows are padded and sorted by class."""

    def __init__(self, network: Network, size: int, inputs: Layout, outputs: Layout) -> None:
        self._inputs = network.matrix[network.first_input : network.first_spare, :size]
        self._outputs = network.matrix[: network.first_input, :size]
        self._rows = inputs.rows, outputs.rows

    def randomize(self, random: np.random.Generator) -> None:
        """Start H uniform in ±1/M."""
        size = self._inputs.shape[1]
        for rows in _blocks(self._rows[0], size):
            values = random.integers(-(2**15), 2**15, (len(rows), size), np.int16)
            self._inputs[rows] = values * np.float32(1 / 2**15 / size)

    def assign(self, weights: Weights) -> None:
        self._inputs[self._rows[0]], self._outputs[self._rows[1]] = weights.inputs, weights.outputs

    def copy(self, threads: int = 1) -> Weights:
        """A read-only copy. Raises OverflowError if a weight has blown up."""
        both = (self._inputs, self._outputs), self._rows
        if threads == 1:
            return Weights(*map(_frozen_copy, *both))
        with ThreadPoolExecutor(2) as pool:
            return Weights(*pool.map(_frozen_copy, *both))


def _blocks(rows: np.ndarray, size: int) -> list[np.ndarray]:
    length = max(_BLOCK_BYTES // (4 * size), 1)
    return [rows[start : start + length] for start in range(0, len(rows), length)]


def _bounded(block: np.ndarray) -> np.ndarray:
    if not -_OVERFLOWING < block.min() <= block.max() < _OVERFLOWING:
        raise OverflowError
    return block


def _frozen_copy(matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A large copy goes to a file, so that the last good epoch takes no memory."""
    if matrix.nbytes > _LARGEST_COPY_IN_MEMORY:
        try:
            return _mapped_copy(matrix, rows)
        except InputError as error:  # A full or read-only workspace need not end the training.
            warnings.warn(f"{error} Copies of the weights stay in memory instead.", stacklevel=1)
    copy = _bounded(matrix[rows])
    copy.flags.writeable = False
    return copy


def _mapped_copy(matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The file has no name, so the system frees it even after a kill."""
    folder = disk.home()
    with disk.writing(folder), tempfile.TemporaryFile(prefix=disk.PRIVATE, dir=folder) as file:
        for block in _blocks(rows, matrix.shape[1]):
            file.write(_bounded(matrix[block]).data)
        file.flush()
        mapped = CheckedMap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return np.ndarray(matrix.shape, np.float32, mapped)
