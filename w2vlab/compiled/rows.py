"""Arithmetic on whole rows of a weight matrix, unrolled for the row's width.

`as_rows` puts the width into the array's type, so Numba compiles and caches a kernel once for
each width. A `Row` points at aligned floats, in a matrix or on the stack. LLVM keeps rows on
the stack in registers as far as it has them.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from w2vlab.compiled.simd import (
    LANES,
    VECTOR,
    emit_call,
    emit_fma,
    emit_splat,
    emit_total,
    emitting,
)

_LINE_BYTES = 4 * LANES
_LONGEST_UNROLLED = 32
_ZERO = ir.Constant(VECTOR, None)
_INT32 = ir.IntType(32)


def padded_zeros(count: int, size: int) -> np.ndarray:
    """A float32 matrix with at least `size` columns, each row filling whole cache lines."""
    width = -(-size // LANES) * LANES
    memory = np.zeros(count * width + LANES, np.float32)
    skipped = -memory.ctypes.data % _LINE_BYTES // 4
    return memory[skipped : skipped + count * width].reshape(count, width)


def as_rows(matrix: np.ndarray) -> np.ndarray:
    """The view of a `padded_zeros` matrix that `row` takes."""
    return matrix.view([("values", np.float32, matrix.shape[1:])])[:, 0]


class RowType(types.Type):
    def __init__(self, pieces: int) -> None:
        self.pieces = pieces
        super().__init__(f"Row{pieces}")


@register_model(RowType)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, VECTOR.as_pointer())


def _pieces(builder: Any, kind: RowType, *rows: Any) -> Iterator[list[Any]]:
    """The addresses of each sixteen floats in the rows, as straight code or as a loop."""
    if kind.pieces <= _LONGEST_UNROLLED:
        for piece in range(kind.pieces):
            yield [builder.gep(start, [_INT32(piece)]) for start in rows]
    else:
        with cgutils.for_range(builder, _INT32(kind.pieces)) as loop:
            yield [builder.gep(start, [loop.index]) for start in rows]


def _on_stack(builder: Any, pieces: int) -> Any:
    memory = cgutils.alloca_once(builder, ir.ArrayType(VECTOR, pieces))
    return builder.bitcast(memory, VECTOR.as_pointer())


@intrinsic
def row(_: Any, rows: Any, index: Any) -> Any:
    kind = RowType(rows.dtype.size // _LINE_BYTES)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(rows)(context, builder, arguments[0])
        return builder.bitcast(builder.gep(array.data, [arguments[1]]), VECTOR.as_pointer())

    return kind(rows, types.intp), generate


@intrinsic
def copied(_: Any, source: Any) -> Any:
    """A copy on the stack. It lasts until the calling function returns."""

    def emit(builder: Any, start: Any) -> Any:
        copy = _on_stack(builder, source.pieces)
        for new, old in _pieces(builder, source, copy, start):
            builder.store(builder.load(old), new)
        return copy

    return emitting(source(source), emit)


@intrinsic
def blank_like(_: Any, source: Any) -> Any:
    """Zeros on the stack. They last until the calling function returns."""

    def emit(builder: Any, _: Any) -> Any:
        blank = _on_stack(builder, source.pieces)
        for (piece,) in _pieces(builder, source, blank):
            builder.store(_ZERO, piece)
        return blank

    return emitting(source(source), emit)


@intrinsic
def assign(_: Any, target: Any, scale: Any, source: Any) -> Any:
    """target = scale · source"""

    def emit(builder: Any, target_row: Any, factor: Any, source_row: Any) -> None:
        factor = emit_splat(builder, factor)
        for new, old in _pieces(builder, target, target_row, source_row):
            builder.store(builder.fmul(factor, builder.load(old)), new)

    return emitting(types.none(target, types.float32, target), emit)


@intrinsic
def add_scaled(_: Any, target: Any, scale: Any, source: Any) -> Any:
    """target += scale · source"""

    def emit(builder: Any, target_row: Any, factor: Any, source_row: Any) -> None:
        factor = emit_splat(builder, factor)
        for summed, added in _pieces(builder, target, target_row, source_row):
            value = emit_fma(builder, factor, builder.load(added), builder.load(summed))
            builder.store(value, summed)

    return emitting(types.none(target, types.float32, target), emit)


@intrinsic
def exchange(_: Any, output: Any, scale: Any, hidden: Any, change: Any) -> Any:
    """change += scale · output, then output += scale · hidden, reading `output` once."""

    def emit(builder: Any, output_row: Any, factor: Any, *others: Any) -> None:
        factor = emit_splat(builder, factor)
        for outputs, hiddens, changes in _pieces(builder, output, output_row, *others):
            before = builder.load(outputs)
            builder.store(emit_fma(builder, factor, before, builder.load(changes)), changes)
            builder.store(emit_fma(builder, factor, builder.load(hiddens), before), outputs)

    return emitting(types.none(output, types.float32, output, output), emit)


@intrinsic
def dot(_: Any, left: Any, right: Any) -> Any:
    def emit(builder: Any, *rows: Any) -> Any:
        # Two running sums, so that each multiply-add need not wait for the one before.
        sums = [cgutils.alloca_once_value(builder, _ZERO) for _ in range(2)]
        for number, pair in enumerate(_pieces(builder, left, *rows)):
            running = sums[number % 2]
            value = emit_fma(builder, *map(builder.load, pair), builder.load(running))
            builder.store(value, running)
        return emit_total(builder, builder.fadd(*map(builder.load, sums)))

    return emitting(types.float32(left, left), emit)


@intrinsic
def prefetch(_: Any, source: Any) -> Any:
    """Start moving a row into the cache, without waiting for it."""

    def emit(builder: Any, start: Any) -> None:
        for (line,) in _pieces(builder, source, start):
            address = builder.bitcast(line, cgutils.voidptr_t)
            for_reading, keep_close, is_data = _INT32(0), _INT32(3), _INT32(1)
            emit_call(
                builder,
                "llvm.prefetch.p0",
                ir.VoidType(),
                address,
                for_reading,
                keep_close,
                is_data,
            )

    return emitting(types.none(source), emit)
