"""Sixteen numbers that a kernel adds or compares in one step.

numba vectorises only long loops, and an entity model's rows are short. These functions use LLVM's
own vectors of 32-bit floats, which it turns into whatever instructions the processor has. They
read a contiguous array as flat, and always touch `LANES` cells, so the caller must leave room.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from textklas.compiled.intrinsics import address, intrinsic, repeated

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    """The numba type of such a vector. Kernels add two of them with `+`."""


_LANES = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))
type_callable(operator.add)(lambda _: lambda one, other: _LANES if one == other == _LANES else None)
lower_builtin(operator.add, _Lanes, _Lanes)(lambda _, builder, __, pair: builder.fadd(*pair))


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
