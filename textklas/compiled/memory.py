"""Asking for memory before it is needed. Waiting for it is most of what a kernel would do."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from textklas.compiled.intrinsics import address, intrinsic
from textklas.compiled.jit import inline

LINE_BYTES = 64
_LINES_A_WAIT = 30  # So many lines arrive, if asked for in order, in the time of one wait.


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
