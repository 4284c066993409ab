"""Vectors of float32 for Numba, which compile to the CPU's vector instructions.

LLVM leaves a loop over 8 or 32 channels scalar, since it knows neither the length nor that the arrays are distinct.
A `Vector` stays in registers, and has the operators +, − and ×, with another vector or with a number.

`lanes` is a tuple whose length is the vector's, because a length is part of the Numba type and so is known at compile
time. Arrays are contiguous, and are addressed by a flat element offset. An array of uint16 holds bfloat16.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Lanes = tuple[int, ...]

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)


def lanes_for(length: int) -> Lanes:
    """Return the widest vector, up to 32, that divides a run of `length` numbers."""
    return (0,) * math.gcd(length, 32)


class Vector(types.Type):
    def __init__(self, length: int) -> None:
        super().__init__(f"Vector{length}")
        self.length = length


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(_FLOAT, vector.length))


def _broadcast(context: Any, builder: Any, value: Any, kind: Any, length: int) -> Any:
    if isinstance(kind, Vector):
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(ir.VectorType(_FLOAT, length)(None), number, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, length)(None))


def _elementwise(function: Callable[..., Any], emit: Callable[..., Any], arity: int) -> None:
    """Let compiled code call `function` on vectors. Numbers among its arguments are repeated in every lane."""

    def vector_among(*kinds: Any) -> Vector | None:
        return next((kind for kind in kinds if isinstance(kind, Vector)), None)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(args, signature.args, strict=True)
        return emit(builder, *(_broadcast(context, builder, *pair, signature.return_type.length) for pair in pairs))

    typers = {
        1: lambda a: vector_among(a),
        2: lambda a, b: vector_among(a, b),
        3: lambda a, b, c: vector_among(a, b, c),
    }
    type_callable(function)(lambda _: typers[arity])
    for first in range(arity):  # the position of the first vector
        lower_builtin(function, *[types.Number] * first, Vector, *[types.Any] * (arity - first - 1))(generate)


def _call(builder: Any, name: str, result: Any, *args: Any, **flags: Any) -> Any:
    """Call an LLVM intrinsic whose last argument is a vector."""
    kind = ir.FunctionType(result, [argument.type for argument in args])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{args[-1].type.count}f32")
    return builder.call(function, args, **flags)


def _integers(builder: Any, vector: Any) -> tuple[Any, Any]:
    """Return the bits of a vector's numbers, and their type, which also makes constants."""
    kind = ir.VectorType(_INT, vector.type.count)
    return builder.bitcast(vector, kind), kind


def _operation(emit: Callable[..., Any]) -> Any:
    """Turn a function that emits LLVM code for vectors into one that compiled code can call."""
    _elementwise(emit, emit, emit.__code__.co_argcount - 1)
    return emit


for _functions, _method in (
    ((operator.add, operator.iadd), "fadd"),
    ((operator.sub, operator.isub), "fsub"),
    ((operator.mul, operator.imul), "fmul"),
):
    for _function in _functions:
        _elementwise(_function, lambda builder, a, b, m=_method: getattr(builder, m)(a, b, flags=["contract"]), 2)


@_operation
def floor(builder: Any, x: Any) -> Any:
    return _call(builder, "floor", x.type, x)


@_operation
def maximum(builder: Any, first: Any, second: Any) -> Any:
    """A NaN in `first` is kept."""
    return builder.select(builder.fcmp_ordered(">", second, first), second, first)


@_operation
def if_within(builder: Any, index: Any, size: Any, value: Any) -> Any:
    """`value` where 0 ≤ index < size, and 0 elsewhere, which includes a NaN index."""
    zero = value.type(None)
    inside = builder.and_(builder.fcmp_ordered(">=", index, zero), builder.fcmp_ordered("<", index, size))
    return builder.select(inside, value, zero)


@_operation
def if_unequal(builder: Any, first: Any, second: Any, value: Any) -> Any:
    return builder.select(builder.fcmp_ordered("!=", first, second), value, value.type(None))


@_operation
def power_of_two(builder: Any, exponent: Any) -> Any:
    """The exponents are whole numbers from −126 to 127. Adding 2²³ moves one into the lowest bits."""
    bits, integers = _integers(builder, builder.fadd(exponent, exponent.type(2.0**23 + 127)))
    return builder.bitcast(builder.shl(bits, integers(23)), exponent.type)


@intrinsic
def filled(_: Any, lanes: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _broadcast(context, builder, args[1], number, len(lanes))

    return Vector(len(lanes))(lanes, number), generate


def _total(builder: Any, vector: Any) -> Any:
    return _call(builder, "vector.reduce.fadd", _FLOAT, _FLOAT(0), vector, fastmath=("contract", "reassoc"))


@intrinsic
def total(_: Any, vector: Any) -> Any:
    return types.float32(vector), lambda context, builder, signature, args: _total(builder, args[0])


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any, length: int) -> Any:
    element = builder.gep(context.make_array(kind)(context, builder, array).data, [offset])
    return builder.bitcast(element, ir.VectorType(context.get_data_type(kind.dtype), length).as_pointer())


def _load(context: Any, builder: Any, kind: Any, array: Any, offset: Any, length: int) -> Any:
    stored = builder.load(_address(context, builder, kind, array, offset, length), align=2)
    if kind.dtype == types.float32:
        return stored
    integers = ir.VectorType(_INT, length)
    return builder.bitcast(builder.shl(builder.zext(stored, integers), integers(16)), ir.VectorType(_FLOAT, length))


@intrinsic
def load(_: Any, lanes: Any, array: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _load(context, builder, array, args[1], args[2], len(lanes))

    return Vector(len(lanes))(lanes, array, types.int64), generate


@intrinsic
def load_pairs(_: Any, lanes: Any, array: Any, at: Any) -> Any:
    """Load the x and the y of an array that alternates them. `at` counts numbers, not pairs."""
    length = len(lanes)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        both = _load(context, builder, array, args[1], args[2], 2 * length)
        picks = (ir.VectorType(_INT, length)(list(range(first, 2 * length, 2))) for first in (0, 1))
        return context.make_tuple(
            builder, signature.return_type, [builder.shuffle_vector(both, both, p) for p in picks]
        )

    return types.UniTuple(Vector(length), 2)(lanes, array, types.int64), generate


@intrinsic
def store(_: Any, array: Any, at: Any, vector: Any) -> Any:
    """Store into float32, into int32, or into bfloat16, rounding to the nearest even."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address, value = _address(context, builder, array, args[0], args[1], vector.length), args[2]
        bits, integers = _integers(builder, value)
        if array.dtype == types.int32:
            value = builder.fptosi(value, integers)
        elif array.dtype == types.uint16:
            odd = builder.and_(builder.lshr(bits, integers(16)), integers(1))
            rounded = builder.lshr(builder.add(builder.add(bits, integers(0x7FFF)), odd), integers(16))
            value = builder.trunc(rounded, ir.VectorType(ir.IntType(16), vector.length))
        builder.store(value, address, align=2)

    return types.void(array, types.int64, vector), generate


# The operations on whole runs are intrinsics too, because a call would spend longer counting references to its arrays.


def _each_vector(builder: Any, lanes: Any, count: Any) -> Any:
    return cgutils.for_range_slice(builder, count.type(0), count, count.type(len(lanes)))


@intrinsic
def add_scaled(_: Any, lanes: Any, count: Any, target: Any, at: Any, source: Any, start: Any, scale: Any) -> Any:
    """target[at : at + count] += scale · source[start : start + count], where `target` is float32."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        scales = _broadcast(context, builder, args[6], types.float32, len(lanes))
        with _each_vector(builder, lanes, args[1]) as (step, _):
            address = _address(context, builder, target, args[2], builder.add(args[3], step), len(lanes))
            vector = _load(context, builder, source, args[4], builder.add(args[5], step), len(lanes))
            product = builder.fmul(vector, scales, flags=["contract"])
            builder.store(builder.fadd(builder.load(address, align=4), product, flags=["contract"]), address, align=4)

    return types.void(lanes, types.int64, target, types.int64, source, types.int64, types.float32), generate


@intrinsic
def dot(_: Any, lanes: Any, count: Any, first: Any, at: Any, second: Any, start: Any) -> Any:
    """⟨first[at : at + count], second[start : start + count]⟩"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums = cgutils.alloca_once_value(builder, ir.VectorType(_FLOAT, len(lanes))(None))
        with _each_vector(builder, lanes, args[1]) as (step, _):
            left = _load(context, builder, first, args[2], builder.add(args[3], step), len(lanes))
            right = _load(context, builder, second, args[4], builder.add(args[5], step), len(lanes))
            product = builder.fmul(left, right, flags=["contract"])
            builder.store(builder.fadd(builder.load(sums), product, flags=["contract"]), sums)
        return _total(builder, builder.load(sums))

    return types.float32(lanes, types.int64, first, types.int64, second, types.int64), generate
