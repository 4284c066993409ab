"""Two vector instructions for Numba, over runs of channels in contiguous float32 arrays.

LLVM leaves a loop over 8 or 32 channels scalar, since it knows neither the length nor that the arrays are
distinct. These intrinsics emit the vector instructions directly.

`lanes` is a tuple whose length is the vector width, because a length is part of the Numba type and so is known at
compile time. Each array is addressed by a flat element offset.
"""

import math
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

Lanes = tuple[int, ...]

_FLAGS = ("contract", "reassoc")


def lanes_for(channels: int) -> Lanes:
    """Return the widest vector, up to 32, that divides a run of `channels`."""
    return (0,) * math.gcd(channels, 32)


def _vectors(context: Any, builder: Any, signature: Any, args: Any, position: int) -> Any:
    """Return a vector pointer into the array `args[position]`, at the element offset `args[position + 1]`."""
    data = context.make_array(signature.args[position])(context, builder, args[position]).data
    vector = ir.VectorType(ir.FloatType(), len(signature.args[0]))
    return builder.bitcast(builder.gep(data, [args[position + 1]]), vector.as_pointer())


def _each_vector(builder: Any, signature: Any, args: Any) -> Any:
    return cgutils.for_range(builder, builder.udiv(args[1], args[1].type(len(signature.args[0]))))


@intrinsic
def add_scaled(_: Any, lanes: Any, count: Any, target: Any, at: Any, source: Any, start: Any, scale: Any) -> Any:
    """target[at : at + count] += scale · source[start : start + count]"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        targets, sources = (_vectors(context, builder, signature, args, position) for position in (2, 4))
        scales = ir.VectorType(ir.FloatType(), len(lanes))(None)
        for lane in range(len(lanes)):
            scales = builder.insert_element(scales, args[6], ir.IntType(32)(lane))
        with _each_vector(builder, signature, args) as loop:
            pointer = builder.gep(targets, [loop.index])
            product = builder.fmul(builder.load(builder.gep(sources, [loop.index]), align=4), scales, flags=_FLAGS)
            builder.store(builder.fadd(builder.load(pointer, align=4), product, flags=_FLAGS), pointer, align=4)

    return types.void(lanes, types.int64, target, types.int64, source, types.int64, types.float32), generate


@intrinsic
def dot(_: Any, lanes: Any, count: Any, first: Any, at: Any, second: Any, start: Any) -> Any:
    """⟨first[at : at + count], second[start : start + count]⟩"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        runs = [_vectors(context, builder, signature, args, position) for position in (2, 4)]
        scalar = ir.FloatType()
        vector = ir.VectorType(scalar, len(lanes))
        total = cgutils.alloca_once(builder, vector)
        builder.store(vector(None), total)
        with _each_vector(builder, signature, args) as loop:
            product = builder.fmul(*(builder.load(builder.gep(r, [loop.index]), align=4) for r in runs), flags=_FLAGS)
            builder.store(builder.fadd(builder.load(total), product, flags=_FLAGS), total)
        name = f"llvm.vector.reduce.fadd.v{len(lanes)}f32"
        reduce = cgutils.get_or_insert_function(builder.module, ir.FunctionType(scalar, [scalar, vector]), name)
        return builder.call(reduce, [scalar(0), builder.load(total)], fastmath=_FLAGS)

    return types.float32(lanes, types.int64, first, types.int64, second, types.int64), generate
