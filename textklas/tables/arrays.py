"""Arrow arrays made from buffers, since `pa.array` and `pa.scalar` import pandas."""

from collections.abc import Iterable
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def strings(values: Iterable[str | bytes]) -> pa.Array:
    parts = [v.encode(errors="replace") if isinstance(v, str) else v for v in values]
    offsets = np.cumsum([0, *map(len, parts)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(parts))]
    return pa.Array.from_buffers(pa.string(), len(parts), buffers)


@cache
def literal(value: str) -> pa.Scalar:
    return strings([value])[0]


def booleans(mask: np.ndarray) -> pa.Array:
    bits = pa.py_buffer(np.packbits(mask, bitorder="little"))
    return pa.Array.from_buffers(pa.bool_(), len(mask), [None, bits])


def numbers(values: np.ndarray, valid: np.ndarray | None = None) -> pa.Array:
    """Null where `valid` is false."""
    validity = None if valid is None else booleans(valid).buffers()[1]
    buffers = [validity, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def layout(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """View a string array as its n + 1 offsets and the bytes that they index."""
    _, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset)
    return bounds, np.frombuffer(data or b"", np.uint8)


def content(texts: pa.Array) -> bytes:
    """All the strings, end to end."""
    offsets, data = layout(texts)
    return data[offsets[0] : offsets[-1]].tobytes()


def filled(texts: pa.Array, blank: str = "") -> pa.Array:
    return pc.coalesce(texts, literal(blank)) if texts.null_count else texts


def concat(*parts: pa.Array | str, between: str = "") -> pa.Array:
    """Join arrays and constants row by row; a null in any part gives a null."""
    values = [literal(part) if isinstance(part, str) else part for part in (*parts, between)]
    return pc.binary_join_element_wise(*values)
