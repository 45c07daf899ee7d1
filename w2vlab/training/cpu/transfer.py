"""Weights on their way into a network and out of it."""

from collections.abc import Callable

import numpy as np

from w2vlab.training.cpu.network import Network
from w2vlab.training.cpu.partitions import Layout
from w2vlab.training.weights import Weights, blocks, frozen_copy, in_threads


class LiveWeights:
    """The weights within a network, where rows are padded, partitioned, scaled and not centred.

    Taking a copy rounds them, so it also puts that copy back. A run that resumes from it then has
    the very bits of one that went on.
    """

    def __init__(self, network: Network, size: int, layouts: list[Layout], threads: int) -> None:
        self._matrix, self._scales = network.matrix[:, :size], network.factors[:, None]
        self._is_scaled = bool(np.any(network.factors[: network.first_input] != 1))
        self._words, self._threads = slice(network.first_input, network.first_part), threads
        firsts = 0, network.first_input, network.first_part
        self._rows = [first + layout.rows for first, layout in zip(firsts, layouts, strict=False)]
        self._offset: np.ndarray | None = None

    def assign(self, weights: Weights) -> None:
        self._offset = weights.offset
        self._assign(self._rows[0], weights.outputs, self._put_outputs)
        self._assign(self._rows[1], weights.inputs, self._put_inputs)
        if weights.parts is not None:
            self._assign(self._rows[2], weights.parts, self._put_inputs)

    def copy(self, recenter: bool) -> Weights:
        """Read-only. Raises OverflowError if a weight has blown up."""
        if recenter:
            with np.errstate(all="ignore"):
                self._offset = self._matrix[self._words].mean(0, float).astype(np.float32)
        inputs, *parts = (self._copy(rows, self._take_inputs) for rows in self._rows[1:])
        return Weights(inputs, self._copy(self._rows[0], self._take_outputs), self._offset, *parts)

    def _assign(self, rows: np.ndarray, values: np.ndarray, put: Callable[..., None]) -> None:
        in_threads(self._threads, lambda at: put(rows[at], values[at]), blocks(*values.shape))

    def _copy(self, rows: np.ndarray, take: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        quietly = np.errstate(all="ignore")(take)
        size = self._matrix.shape[1]
        return frozen_copy(len(rows), size, lambda at: quietly(rows[at]), self._threads)

    def _put_outputs(self, rows: np.ndarray, values: np.ndarray) -> None:
        self._matrix[rows] = values / self._scales[rows] if self._is_scaled else values

    def _put_inputs(self, rows: np.ndarray, values: np.ndarray) -> None:
        self._matrix[rows] = values if self._offset is None else values + self._offset

    def _take_outputs(self, rows: np.ndarray) -> np.ndarray:
        values = self._matrix[rows]
        if self._is_scaled:
            values *= self._scales[rows]
            self._put_outputs(rows, values)
        return values

    def _take_inputs(self, rows: np.ndarray) -> np.ndarray:
        values = self._matrix[rows]
        if self._offset is not None:
            # After three such roundings no more occur, so a row that is not trained keeps its bits.
            values -= self._offset
            values += self._offset
            values -= self._offset
            self._put_inputs(rows, values)
        return values
