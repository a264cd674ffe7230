"""Sixteen numbers that a kernel adds or compares in one step.

numba vectorises only long loops, and an entity model's rows are short. These functions use LLVM's
own vectors of 32-bit floats, which it turns into whatever instructions the processor has. They
read a contiguous array as flat, and always touch `LANES` cells, so the caller must leave room.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from textklas.compiled.jit import inline

intrinsic: Callable[..., Any] = extending.intrinsic  # Callers leave out the first argument.

LANES = 16
LINE_BYTES = 64
_LINES_A_WAIT = 30  # So many lines arrive, if asked for in order, in the time of one wait.
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    """The numba type of such a vector. Kernels add two of them with `+`."""


_LANES = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))
type_callable(operator.add)(lambda _: lambda one, other: _LANES if one == other == _LANES else None)
lower_builtin(operator.add, _Lanes, _Lanes)(lambda _, builder, __, pair: builder.fadd(*pair))


def repeated(builder: Any, value: Any, vector: Any) -> Any:
    """Build a vector that has `value` in every lane."""
    first = builder.insert_element(vector(None), value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, vector.count)(None))


def address(context: Any, builder: Any, signature: Any, values: Any, kind: Any) -> Any:
    """Build a pointer to a `kind`, given an array and a position as the first arguments."""
    cells = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(cells, [values[1]]), kind.as_pointer())


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    vector = ir.VectorType(context.get_data_type(signature.args[0].dtype), LANES)
    return address(context, builder, signature, values, vector)


@intrinsic
def lanes_at(_: Any, array: Any, at: Any) -> Any:
    """Return the cells from `at` on: 32-bit floats, or integers, which are read as signed."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cells = builder.load(_address(context, builder, signature, values), align=1)
        return cells if array.dtype == types.float32 else builder.sitofp(cells, _VECTOR)

    return _LANES(array, types.intp), emit


@intrinsic
def put_lanes(_: Any, array: Any, at: Any, lanes: Any) -> Any:
    """Set the cells from `at` on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        target, cells = _address(context, builder, signature, values), values[2]
        if array.dtype != types.float32:
            cells = builder.fptosi(cells, ir.VectorType(ir.IntType(array.dtype.bitwidth), LANES))
        builder.store(cells, target, align=1)

    return types.none(array, types.intp, lanes), emit


@intrinsic
def lanes_of(_: Any, number: Any) -> Any:
    """Return `number` in every lane."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return repeated(builder, values[0], _VECTOR)

    return _LANES(types.float32), emit


@intrinsic
def higher(_: Any, one: Any, other: Any) -> Any:
    """Return the higher number of each lane."""

    def emit(_: Any, builder: Any, __: Any, pair: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *pair), *pair)

    return _LANES(one, other), emit


@intrinsic
def lanes_above(_: Any, one: Any, other: Any) -> Any:
    """Return a number whose bit `i` says whether `one` is more than `other` in lane `i`."""

    def emit(_: Any, builder: Any, __: Any, pair: Any) -> Any:
        return builder.bitcast(builder.fcmp_ordered(">", *pair), ir.IntType(LANES))

    return types.uint16(one, other), emit


@intrinsic
def fetch(_: Any, array: Any, at: Any) -> Any:
    """Have the processor bring the `LINE_BYTES` around a cell into its cache, and do not wait."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cell = address(context, builder, signature, values, cgutils.int8_t)
        given = [cell, *map(cgutils.int32_t, (0, 3, 1))]  # To be read, to be kept, as data.
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in given])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch", [cell.type], kind), given)

    return types.none(array, types.intp), emit


@intrinsic
def _touch(_: Any, array: Any, at: Any) -> Any:
    """Read a cell and drop it. A processor may ignore a flood of `fetch`, but not this."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cell = address(context, builder, signature, values, cgutils.int8_t)
        builder.load_atomic(cell, "monotonic", 1)  # The compiler would leave out a plain read.

    return types.none(array, types.intp), emit


@inline
def fetch_all(array: np.ndarray, reads: int) -> None:
    """Fetch a whole array, if that is quicker than waiting for so many scattered `reads` of it."""
    step = LINE_BYTES // array.itemsize
    for at in range(0, array.size * (array.size < step * reads * _LINES_A_WAIT), step):
        _touch(array, at)
