"""Looking at 64 bytes in one step. The caller must leave room for all of them in the array."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.cpython.unsafe import numbers as _numbers

from textklas.compiled.intrinsics import address, intrinsic, repeated
from textklas.compiled.jit import inline

BLOCK = 64
BUCKET = 8  # So many 64-bit numbers make a block.
_BLOCK = ir.VectorType(ir.IntType(8), BLOCK)
_BUCKET = ir.VectorType(ir.IntType(64), BUCKET)
_trailing_zeros: Any = _numbers.trailing_zeros
_leading_zeros: Any = _numbers.leading_zeros


@intrinsic
def between(_: Any, data: Any, at: Any, low: Any, high: Any) -> Any:
    """Return a mask whose bit `i` says whether `low <= data[at + i] <= high`, for a `BLOCK`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        block = builder.load(address(context, builder, signature, values, _BLOCK), align=1)
        low, high = (repeated(builder, bound, _BLOCK) for bound in values[2:])
        inside = builder.icmp_unsigned("<=", builder.sub(block, low), builder.sub(high, low))
        return builder.bitcast(inside, ir.IntType(BLOCK))

    return types.int64(data, types.intp, types.uint8, types.uint8), emit


@intrinsic
def having_bits(_: Any, numbers: Any, at: Any, bits: Any, wanted: Any) -> Any:
    """Return a mask of those in a `BUCKET` of numbers that agree with `wanted` in these `bits`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bucket = builder.load(address(context, builder, signature, values, _BUCKET), align=8)
        bits, wanted = (repeated(builder, value, _BUCKET) for value in values[2:])
        differing = builder.and_(builder.xor(bucket, wanted), bits)
        agrees = builder.icmp_unsigned("==", differing, _BUCKET(None))
        return builder.bitcast(agrees, ir.IntType(BUCKET))

    return types.uint8(numbers, types.intp, types.int64, types.int64), emit


@intrinsic
def eight_bytes(_: Any, data: Any, at: Any) -> Any:
    """Return the bytes from `at` on as one number, with the first as its lowest."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(address(context, builder, signature, values, ir.IntType(64)), align=1)

    return types.int64(data, types.intp), emit


@inline
def equal(data: np.ndarray, at: int, byte: int) -> int:
    mask: int = between(data, at, byte, byte)
    return mask


@inline
def first_bit(mask: int) -> int:
    """Return the position of the lowest bit that is set, or `BLOCK` if none is."""
    position: int = _trailing_zeros(np.int64(mask))
    return position


@inline
def last_bit(mask: int) -> int:
    position: int = BLOCK - 1 - _leading_zeros(np.int64(mask))
    return position


@inline
def bits_below(position: int) -> int:
    return (1 << position) - 1 if position < BLOCK else -1
