"""Adding up chosen rows of a table, which is where scoring spends its arithmetic."""

import platform
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, registry

from textklas.compiled.intrinsics import address, intrinsic, repeated
from textklas.compiled.jit import inline
from textklas.compiled.memory import LINE_BYTES, fetch

WIDTH_STEP = 4  # A table's width is a multiple of this.
_STRIPS = (64, 32, 16, 12, 8, WIDTH_STEP)
_RUN = 32  # While so many rows are added, the next as many are fetched.


def as_table(weights: np.ndarray, width: int) -> np.ndarray:
    """Return `weights` under a row of zeros, and with zeros up to `width`.

    Half precision stays so if it can, which halves the memory read. numba takes it as `uint16`.
    """
    is_half = weights.dtype == np.float16 and _processor_reads_halves()
    kind = np.float16 if is_half else np.promote_types(weights.dtype, np.float32)
    table = np.zeros((1 + len(weights), width), kind)
    table[1:, : weights.shape[1]] = weights
    return table.view(np.uint16) if is_half else table


def _processor_reads_halves() -> bool:
    *_, features = registry.cpu_target.target_context.codegen().magic_tuple()
    return "+f16c" in features or platform.machine().lower() in ("arm64", "aarch64")


@inline
def add_some(
    table: np.ndarray, factors: Any, chosen: np.ndarray, start: int, end: int, total: np.ndarray
) -> float:
    """Like `add_rows` for `chosen[start:end]`, while the rows that come next are being fetched."""
    width, square = table.shape[1], 0.0
    for first in range(start, end, _RUN):
        stop = min(first + _RUN, end)
        for column in range(0, width, LINE_BYTES // table.itemsize):
            for row in chosen[first + _RUN : stop + _RUN]:
                fetch(table, (row + 1) * width + column)
        square += add_rows(table, factors, chosen[first:stop], total)
    return square


@intrinsic
def add_rows(_: Any, table: Any, factors: Any, chosen: Any, total: Any) -> Any:
    """In a kernel, do `total[:width] += factors[chosen + 1] @ table[chosen + 1]`.

    Returns the sum of those factors' squares. With None for `factors`, the rows are just added.
    numba would add a number at a time, through memory. This builds a loop that keeps a strip of
    columns in vector registers while it goes down the rows, in their order. Unlike `lanes`, it
    takes floats of any size, and touches nothing beyond the table's width.
    """
    arrays = [table, chosen, total] + [factors] * (factors != types.none)
    if all(array.layout == "C" for array in arrays):
        return total.dtype(table, factors, chosen, total), _build_loops
    return None


def _build_loops(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    table, factors, chosen, total = (
        None if kind == types.none else context.make_array(kind)(context, builder, value)
        for kind, value in zip(signature.args, arguments, strict=True)
    )
    assert table and chosen and total
    number, width = total.data.type.pointee, builder.extract_value(table.shape, 1)
    stored = ir.HalfType() if signature.args[0].dtype == types.uint16 else table.data.type.pointee
    whole, square = width.type, cgutils.alloca_once_value(builder, number(0))

    def item(array: Any, at: Any) -> Any:
        return builder.load(builder.gep(array.data, [at]))

    def add(pointer: Any, value: Any) -> None:
        builder.store(builder.fadd(builder.load(pointer), value), pointer)

    done = whole(0)
    for lanes in _STRIPS:
        strip, step = ir.VectorType(number, lanes), whole(lanes)
        stop = builder.sub(width, builder.urem(builder.sub(width, done), step))
        with cgutils.for_range_slice(builder, done, stop, step) as (column, _):
            target = builder.bitcast(builder.gep(total.data, [column]), strip.as_pointer())
            running = cgutils.alloca_once_value(builder, builder.load(target, align=4))
            builder.store(number(0), square)
            with cgutils.for_range(builder, chosen.nitems) as loop:
                row = builder.add(builder.sext(item(chosen, loop.index), whole), whole(1))
                at = arguments[0], builder.add(builder.mul(row, width), column)
                source = address(context, builder, signature, at, ir.VectorType(stored, lanes))
                cells = builder.fpext(builder.load(source, align=2), strip)
                if factors:
                    factor = builder.fpext(item(factors, row), number)
                    cells = builder.fmul(cells, repeated(builder, factor, strip))
                    add(square, builder.fmul(factor, factor))
                add(running, cells)
            builder.store(builder.load(running), target, align=4)
        done = stop
    return builder.load(square)
