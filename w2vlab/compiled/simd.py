"""`Lanes`: sixteen float32 values that kernels treat as one number.

LLVM maps them to one AVX-512 register, two AVX2 registers or four NEON registers.
`+`, `-`, `*` and `/` work between Lanes and with plain numbers. Nothing checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from w2vlab.compiled.jit import noalloc_inlined

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INT32 = ir.IntType(32)
_INTEGERS = ir.VectorType(_INT32, LANES)
_LANE_NUMBERS = ir.Constant(_INTEGERS, list(range(LANES)))


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


lanes = LanesType()


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _emitting(signature: Any, emit: Callable[..., Any]) -> Any:
    """What an intrinsic returns, given `emit(builder, *arguments)`."""
    return signature, lambda context, builder, _, arguments: emit(builder, *arguments)


def _emit_call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _emit_splat(builder: Any, scalar: Any) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, LANES), None)
    first = builder.insert_element(empty, scalar, _INT32(0))
    return builder.shuffle_vector(first, empty, ir.Constant(_INTEGERS, None))


def _emit_total(builder: Any, vector: Any) -> Any:
    for distance in (8, 4, 2, 1):
        partners = ir.Constant(_INTEGERS, [lane ^ distance for lane in range(LANES)])
        vector = builder.fadd(vector, builder.shuffle_vector(vector, vector, partners))
    return builder.extract_element(vector, _INT32(0))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind, start = signature.args[0], arguments[0]
    if isinstance(kind, types.Array):
        start = context.make_array(kind)(context, builder, start).data
    return builder.bitcast(builder.gep(start, [arguments[1]]), _VECTOR.as_pointer())


@intrinsic(prefer_literal=True)
def on_stack(_: Any, count: Any, dtype: Any) -> Any:
    """Room for a constant number of values, until the calling function returns."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        element = context.get_data_type(dtype.dtype)
        memory = cgutils.alloca_once(builder, ir.ArrayType(element, count.literal_value))
        memory.align = 4 * LANES
        return builder.bitcast(memory, element.as_pointer())

    return types.CPointer(dtype.dtype)(count, dtype), generate


@intrinsic(prefer_literal=True)
def prefetch(_: Any, array: Any, start: Any, to_write: Any) -> Any:
    """Start moving one cache line closer, without waiting for it. Any address is safe.

    `to_write` is a constant. If true, other cores must give up their copies.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        line = builder.bitcast(_address(context, builder, signature, arguments), cgutils.voidptr_t)
        hints = _INT32(int(to_write.literal_value)), _INT32(3), _INT32(1)  # Keep close; is data.
        _emit_call(builder, "llvm.prefetch.p0", ir.VoidType(), line, *hints)

    return types.none(array, types.intp, to_write), generate


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """Sixteen values of a contiguous float32 array, from flat position `start`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return lanes(array, types.intp), generate


@intrinsic
def store(_: Any, array: Any, start: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.none(array, types.intp, lanes), generate


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """A number in every lane. Lanes pass through as they are."""
    if value == lanes:
        return _emitting(lanes(lanes), lambda builder, vector: vector)
    return _emitting(lanes(types.float32), _emit_splat)


@intrinsic
def total(_: Any, values: Any) -> Any:
    """The sum of the lanes."""
    return _emitting(types.float32(lanes), _emit_total)


@intrinsic
def fold(_: Any, left: Any, right: Any) -> Any:
    """The sums of neighbouring lanes: eight from `left`, then eight from `right`."""

    def emit(builder: Any, *both: Any) -> Any:
        picks = (ir.Constant(_INTEGERS, list(range(first, 2 * LANES, 2))) for first in (0, 1))
        return builder.fadd(*(builder.shuffle_vector(*both, pick) for pick in picks))

    return _emitting(lanes(lanes, lanes), emit)


@intrinsic
def lane(_: Any, values: Any, index: Any) -> Any:
    return _emitting(
        types.float32(lanes, types.int32), lambda builder, *both: builder.extract_element(*both)
    )


@intrinsic
def places_of(_: Any, array: Any, start: Any, wanted: Any) -> Any:
    """A bit for each of sixteen 32-bit integers from `start`, set where it equals `wanted`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = builder.load(_address(context, builder, signature, arguments), align=4)
        both = builder.bitcast(values, _INTEGERS), _emit_splat(builder, arguments[2])
        bits = builder.bitcast(builder.icmp_signed("==", *both), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(array, types.intp, types.int32), generate


@intrinsic
def choose(_: Any, condition: Any, chosen: Any, other: Any) -> Any:
    """`chosen if condition else other` for whole numbers, which LLVM must not make a branch."""

    def emit(builder: Any, *arguments: Any) -> Any:
        choice = builder.select(*arguments)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return _emitting(types.int64(types.boolean, types.int64, types.int64), emit)


@intrinsic
def folded_product(_: Any, left: Any, right: Any) -> Any:
    """The two halves of a 128-bit product, joined by exclusive or."""

    def emit(builder: Any, *both: Any) -> Any:
        wide, narrow = ir.IntType(128), ir.IntType(64)
        product = builder.mul(*(builder.zext(factor, wide) for factor in both))
        return builder.trunc(builder.xor(product, builder.lshr(product, wide(64))), narrow)

    return _emitting(types.uint64(types.uint64, types.uint64), emit)


@intrinsic
def where_first(_: Any, count: Any, chosen: Any, other: Any) -> Any:
    """`chosen` in the first `count` lanes, and `other` in the rest."""

    def emit(builder: Any, count: Any, chosen: Any, other: Any) -> Any:
        mask = builder.icmp_signed("<", _LANE_NUMBERS, _emit_splat(builder, count))
        return builder.select(mask, chosen, other)

    return _emitting(lanes(types.int32, lanes, lanes), emit)


@intrinsic
def where_greater(_: Any, left: Any, right: Any, chosen: Any, other: Any) -> Any:
    """`chosen` where left > right, and `other` elsewhere, which includes NaN."""

    def emit(builder: Any, left: Any, right: Any, chosen: Any, other: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", left, right), chosen, other)

    return _emitting(lanes(lanes, lanes, lanes, lanes), emit)


@intrinsic
def _power_of_two(_: Any, rounded: Any) -> Any:
    """2**k, given k + `_ROUNDER`, whose low bits spell k."""

    def emit(builder: Any, vector: Any) -> Any:
        biased = builder.add(builder.bitcast(vector, _INTEGERS), _emit_splat(builder, _INT32(127)))
        return builder.bitcast(builder.shl(biased, _emit_splat(builder, _INT32(23))), _VECTOR)

    return _emitting(lanes(lanes), emit)


def _define_operator(function: Any, instruction: str) -> None:
    @type_callable(function)
    def _(context: Any) -> Any:
        return lambda left, right: lanes if lanes in (left, right) else None

    @lower_builtin(function, LanesType, LanesType)
    @lower_builtin(function, LanesType, types.Number)
    @lower_builtin(function, types.Number, LanesType)
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vectors = [
            value
            if kind == lanes
            else _emit_splat(builder, context.cast(builder, value, kind, types.float32))
            for value, kind in zip(arguments, signature.args, strict=True)
        ]
        return getattr(builder, instruction)(*vectors, flags=["contract"])


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")

_ROUNDER = 1.5 * 2**23  # Adding it rounds a float32 to a whole number.
_LN2 = 0.6931471805599453


@noalloc_inlined
def maximum(left: Any, right: Any) -> Any:
    """The larger in each lane, or `right` where either is NaN."""
    return where_greater(left, right, left, right)


@noalloc_inlined
def exp(x: Any) -> Any:
    """e**x for x below 88, to about 1e-6. Below -40 it stays at e**-40: denormals are slow."""
    x = maximum(splat(-40.0), x)
    rounded = x * (1 / _LN2) + _ROUNDER
    r = x - (rounded - _ROUNDER) * _LN2
    square = r * r
    high = (r * (1 / 120) + 1 / 24) + square * (1 / 720)
    series = (r + 1.0) + square * ((r * (1 / 6) + 0.5) + square * high)
    return series * _power_of_two(rounded)


@noalloc_inlined
def log1p(x: Any) -> Any:
    """ln(1 + x) for x in [0, 1], as the series of 2·atanh(x / (2 + x))."""
    t = x / (x + 2.0)
    s = t * t
    return t * (2.0 + s * (2 / 3 + s * (2 / 5 + s * (2 / 7 + s * (2 / 9 + s * (2 / 11))))))
