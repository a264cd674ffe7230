"""Helpers for the few functions that are written in LLVM's instructions, for want of numba's."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending
from numba.core import cgutils

intrinsic: Callable[..., Any] = extending.intrinsic  # Callers leave out the first argument.


def repeated(builder: Any, value: Any, vector: Any) -> Any:
    """Build a vector that has `value` in every lane."""
    first = builder.insert_element(vector(None), value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, vector.count)(None))


def address(context: Any, builder: Any, signature: Any, values: Any, kind: Any) -> Any:
    """Build a pointer to a `kind`, given an array and a position as the first arguments."""
    cells = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(cells, [values[1]]), kind.as_pointer())
