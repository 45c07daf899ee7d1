"""Arithmetic on the rows of a weight matrix, several rows in each pass over the columns.

Rows fill whole cache lines, and are named by where they start in the matrix. A pass has a *shape*:
`rows` lists its `inputs`, the outputs `shared` by all of them, and then each input's `own` outputs.
Only three inputs can have `own` outputs. The caller gives the three numbers as constants, so LLVM
drops the tests on them and keeps the sums in registers. Loops that ended at those numbers would be
optimised for any length before the constants arrive, and run at half the speed.
"""

from typing import Any

import numpy as np

from w2vlab.compiled.jit import noalloc_inlined
from w2vlab.compiled.simd import LANES, fold, load, on_stack, prefetch, splat, store

MOST_ROWS = 8  # Outputs for one input.
MOST_INPUTS = MOST_OWN = 3
ROWS_IN_A_SUM = 4
MOST_IN_A_PASS = MOST_INPUTS + (MOST_ROWS - MOST_OWN) + MOST_INPUTS * MOST_OWN
_SUMS, _INPUT_VALUES = MOST_ROWS * LANES, MOST_INPUTS * LANES


def padded_zeros(count: int, size: int) -> np.ndarray:
    """A float32 matrix with at least `size` columns, each row filling whole cache lines."""
    width = -(-size // LANES) * LANES
    memory = np.zeros(count * width + LANES, np.float32)
    skipped = -memory.ctypes.data // 4 % LANES
    return memory[skipped : skipped + count * width].reshape(count, width)


@noalloc_inlined
def dots(inputs: int, shared: int, own: int, matrix: np.ndarray, rows: Any, member: int) -> Any:
    """The dot products of input number `member` with its outputs. `fold` adds up their halves."""
    sums = on_stack(_SUMS, np.float32)
    for slot in range(MOST_ROWS):
        store(sums, slot * LANES, splat(0.0))
    for column in range(0, matrix.shape[1], LANES):
        values = load(matrix, rows[member] + column)
        for slot in range(MOST_ROWS):
            if slot < shared + own:
                output = rows[inputs + slot + (member * own if slot >= shared else 0)]
                product = values * load(matrix, output + column)
                store(sums, slot * LANES, load(sums, slot * LANES) + product)
    return fold(_fold_four(sums, 0), _fold_four(sums, 4 * LANES))


@noalloc_inlined
def _fold_four(sums: Any, start: int) -> Any:
    first = fold(load(sums, start), load(sums, start + LANES))
    return fold(first, fold(load(sums, start + 2 * LANES), load(sums, start + 3 * LANES)))


@noalloc_inlined
def update_rows(
    inputs: int,
    shared: int,
    own: int,
    matrix: np.ndarray,
    rows: Any,
    gradients: Any,
    gains: Any,
    changed: Any,
    upcoming: Any,
) -> None:
    """Add g · input to each output, and its gain · Σ g · output to each input's row in `changed`.

    g is one of `gradients`, which has MOST_ROWS for each input. The pass waits on its stores, so it
    also prefetches as many `upcoming` rows as it has rows.
    """
    values, changes = on_stack(_INPUT_VALUES, np.float32), on_stack(_INPUT_VALUES, np.float32)
    for column in range(0, matrix.shape[1], LANES):
        for member in range(MOST_INPUTS):
            store(changes, member * LANES, splat(0.0))
            if member < inputs:
                prefetch(matrix, upcoming[member] + column, True)
                store(values, member * LANES, load(matrix, rows[member] + column))
        for slot in range(MOST_ROWS):
            if slot < shared:
                prefetch(matrix, upcoming[inputs + slot] + column, True)
                moved = output = load(matrix, rows[inputs + slot] + column)
                for member in range(MOST_INPUTS):
                    if member < inputs:
                        moved = moved + _add_term(gradients, member, slot, output, values, changes)
                store(matrix, rows[inputs + slot] + column, moved)
        for member in range(MOST_INPUTS):
            for slot in range(MOST_OWN):
                if slot < own:
                    place = inputs + shared + member * own + slot
                    prefetch(matrix, upcoming[place] + column, True)
                    output = load(matrix, rows[place] + column)
                    moved = output + _add_term(
                        gradients, member, shared + slot, output, values, changes
                    )
                    store(matrix, rows[place] + column, moved)
            if member < inputs:
                place, change = changed[member] + column, load(changes, member * LANES)
                store(matrix, place, load(matrix, place) + change * gains[member])


@noalloc_inlined
def _add_term(
    gradients: Any, member: int, slot: int, output: Any, values: Any, changes: Any
) -> Any:
    """Add one term to its input's change, and return its output's."""
    gradient = splat(gradients[member * MOST_ROWS + slot])
    store(changes, member * LANES, load(changes, member * LANES) + gradient * output)
    return gradient * load(values, member * LANES)


@noalloc_inlined
def add_scaled(matrix: np.ndarray, into: int, scale: float, row: int, upcoming: int) -> None:
    """Add scale · `row` to the row `into`, and prefetch `upcoming`."""
    for column in range(0, matrix.shape[1], LANES):
        prefetch(matrix, upcoming + column, True)
        moved = load(matrix, into + column) + load(matrix, row + column) * scale
        store(matrix, into + column, moved)


@noalloc_inlined
def subtract_from(matrix: np.ndarray, row: int, into: int) -> None:
    """Set the row `into` to `row` − `into`."""
    for column in range(0, matrix.shape[1], LANES):
        store(matrix, into + column, load(matrix, row + column) - load(matrix, into + column))


@noalloc_inlined
def fill_up(rows: np.ndarray, size: np.uint64, zeros: int) -> Any:
    """Add the row of `zeros` until `add_up` can take the rows. Returns their new number."""
    for extra in range(ROWS_IN_A_SUM):
        rows[size + np.uint64(extra)] = zeros
    return (np.int64(size) + ROWS_IN_A_SUM - 1) // ROWS_IN_A_SUM * ROWS_IN_A_SUM


@noalloc_inlined
def add_up(
    matrix: np.ndarray, rows: Any, scale: float, base: int, into: int, copy: int, upcoming: int
) -> None:
    """Set the rows `into` and `copy` to `base` + scale · Σ rows, and prefetch `upcoming`.

    There are ROWS_IN_A_SUM `rows`, or a multiple of that.
    """
    for first in range(0, len(rows), ROWS_IN_A_SUM):
        one, two, three, four = rows[first], rows[first + 1], rows[first + 2], rows[first + 3]
        for column in range(0, matrix.shape[1], LANES):
            prefetch(matrix, upcoming + column, True)
            left = load(matrix, one + column) + load(matrix, two + column)
            right = load(matrix, three + column) + load(matrix, four + column)
            total = load(matrix, base + column) + (left + right) * scale
            store(matrix, into + column, total)
            if copy != into and first + ROWS_IN_A_SUM == len(rows):
                store(matrix, copy + column, total)
        base = into
