"""Adding up chosen rows of a table, which is where scoring spends its arithmetic."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from textklas.compiled.lanes import intrinsic, repeated

WIDTH_STEP = 4  # A table's width is a multiple of this.
_STRIPS = (64, 32, 16, 12, 8, WIDTH_STEP)


@intrinsic
def add_rows(_: Any, table: Any, chosen: Any, factors: Any, total: Any) -> Any:
    """In a kernel, do `total[:width] += factors @ table[chosen + 1]`. `factors` may be None.

    numba would add a number at a time, through memory. This builds a loop that keeps a strip of
    columns in vector registers while it goes down the rows, in their order. Unlike `lanes`, it
    takes floats of either size, and touches nothing beyond the table's width.
    """
    arrays = [table, chosen, total] + [factors] * (factors != types.none)
    if all(array.layout == "C" for array in arrays) and table.dtype == total.dtype:
        return types.none(table, chosen, factors, total), _build_loops
    return None


def _build_loops(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    table, chosen, factors, total = (
        None if kind == types.none else context.make_array(kind)(context, builder, value)
        for kind, value in zip(signature.args, arguments, strict=True)
    )
    assert table and chosen and total
    number, width = table.data.type.pointee, builder.extract_value(table.shape, 1)
    first_row, whole = builder.gep(table.data, [width]), width.type

    def item(array: Any, at: Any, kind: Any) -> Any:
        value = builder.load(builder.gep(array.data, [at]))
        return builder.sext(value, kind) if kind == whole else builder.fpext(value, kind)

    done = whole(0)
    for lanes in _STRIPS:
        strip, step = ir.VectorType(number, lanes), whole(lanes)
        stop = builder.sub(width, builder.urem(builder.sub(width, done), step))
        with cgutils.for_range_slice(builder, done, stop, step) as (column, _):
            target = builder.bitcast(builder.gep(total.data, [column]), strip.as_pointer())
            running = cgutils.alloca_once_value(builder, builder.load(target, align=4))
            with cgutils.for_range(builder, chosen.nitems) as loop:
                at = builder.add(builder.mul(item(chosen, loop.index, whole), width), column)
                source = builder.bitcast(builder.gep(first_row, [at]), strip.as_pointer())
                row = builder.load(source, align=4)
                if factors:
                    row = builder.fmul(
                        row, repeated(builder, item(factors, loop.index, number), strip)
                    )
                builder.store(builder.fadd(builder.load(running), row), running)
            builder.store(builder.load(running), target, align=4)
        done = stop
    return context.get_dummy_value()
