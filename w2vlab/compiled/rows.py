"""Arithmetic on the rows of weight matrices, a few rows in each pass over the columns.

Rows fill whole cache lines, and are named by where they start in their matrix. `size`, the
number of rows in a pass, must be a constant: LLVM then unrolls it and keeps the sums in registers.
"""

from typing import Any

import numpy as np

from w2vlab.compiled.jit import bare_inlined
from w2vlab.compiled.simd import LANES, fold, lane, load, on_stack, prefetch, splat, store

MOST_ROWS = 8
_SUMS = MOST_ROWS * LANES


def padded_zeros(count: int, size: int) -> np.ndarray:
    """A float32 matrix with at least `size` columns, each row filling whole cache lines."""
    width = -(-size // LANES) * LANES
    memory = np.zeros(count * width + LANES, np.float32)
    skipped = -memory.ctypes.data // 4 % LANES
    return memory[skipped : skipped + count * width].reshape(count, width)


@bare_inlined
def dots(size: int, inputs: np.ndarray, hidden: int, outputs: np.ndarray, rows: Any) -> Any:
    """The dot product of one input row with each of the output `rows`, in the first lanes."""
    sums = on_stack(_SUMS, np.float32)
    for slot in range(MOST_ROWS):
        store(sums, slot * LANES, splat(0.0))
    for column in range(0, inputs.shape[1], LANES):
        values = load(inputs, hidden + column)
        for slot in range(size):
            product = values * load(outputs, rows[slot] + column)
            store(sums, slot * LANES, load(sums, slot * LANES) + product)
    return fold(fold(_fold_four(sums, 0), _fold_four(sums, 4 * LANES)), splat(0.0))


@bare_inlined
def _fold_four(sums: Any, start: int) -> Any:
    first = fold(load(sums, start), load(sums, start + LANES))
    return fold(first, fold(load(sums, start + 2 * LANES), load(sums, start + 3 * LANES)))


@bare_inlined
def exchange(
    size: int,
    pulls: Any,
    inputs: np.ndarray,
    hidden: int,
    outputs: np.ndarray,
    rows: Any,
    changes: np.ndarray,
    changed: int,
    upcoming: Any,
) -> None:
    """Add pull · input to each output row, and Σ pull · output to one row of `changes`.

    The pass waits on its stores, so it also prefetches the `upcoming` rows: `size` outputs, and
    then one input.
    """
    for column in range(0, inputs.shape[1], LANES):
        values, change = load(inputs, hidden + column), splat(0.0)
        prefetch(inputs, upcoming[size] + column, True)
        for slot in range(size):
            prefetch(outputs, upcoming[slot] + column, True)
            pull, output = splat(lane(pulls, slot)), load(outputs, rows[slot] + column)
            change = change + pull * output
            store(outputs, rows[slot] + column, output + pull * values)
        store(changes, changed + column, load(changes, changed + column) + change)


@bare_inlined
def add_scaled(target: np.ndarray, row: int, scale: float, source: np.ndarray, other: int) -> None:
    """target[row] += scale · source[other]"""
    width = target.shape[1]
    for column in range(0, width, LANES):
        added = load(source, other * width + column) * scale
        store(target, row * width + column, load(target, row * width + column) + added)


@bare_inlined
def prefetch_row(matrix: np.ndarray, row: int, to_write: bool) -> None:
    for place in range(row * matrix.shape[1], (row + 1) * matrix.shape[1], LANES):
        if to_write:
            prefetch(matrix, place, True)
        else:
            prefetch(matrix, place, False)


@bare_inlined
def clear_rows(matrix: np.ndarray, first: int, stop: int) -> None:
    for place in range(first * matrix.shape[1], stop * matrix.shape[1], LANES):
        store(matrix, place, splat(0.0))
