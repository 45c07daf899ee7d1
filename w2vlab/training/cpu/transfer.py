"""Weights on their way into a network and out of it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from w2vlab.training.cpu.network import Network
from w2vlab.training.cpu.partitions import Layout
from w2vlab.training.weights import Weights, blocks, frozen_copy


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
        given = weights.outputs, weights.inputs, weights.parts
        puts = self._put_outputs, self._put_inputs, self._put_inputs

        def fill(rows: np.ndarray, values: np.ndarray, put: Callable[..., None]) -> None:
            for block in blocks(len(rows), values.shape[1]):
                put(rows[block], values[block])

        with ThreadPoolExecutor(self._threads) as pool:
            list(pool.map(fill, self._rows, given, puts))

    def copy(self, recenter: bool) -> Weights:
        """Read-only. Raises OverflowError if a weight has blown up."""
        if recenter:
            self._offset = self._matrix[self._words].mean(axis=0, dtype=float).astype(np.float32)
        takes = self._take_outputs, self._take_inputs, self._take_inputs

        def copy(rows: np.ndarray, take: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
            with np.errstate(all="ignore"):
                shape = len(rows), self._matrix.shape[1]
                return frozen_copy(shape, lambda block: take(rows[block]))

        with ThreadPoolExecutor(self._threads) as pool:
            outputs, inputs, *parts = pool.map(copy, self._rows, takes)
        return Weights(inputs, outputs, self._offset, *parts)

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
