"""Arrow arrays made from buffers, since `pa.array` and `pa.scalar` import pandas."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def strings(values: Iterable[str | bytes], valid: np.ndarray | None = None) -> pa.Array:
    """Make an array of texts, null where `valid` is false."""
    parts = [v.encode("utf-8", "replace") if isinstance(v, str) else v for v in values]
    offsets = np.fromiter(chain([0], map(len, parts)), np.int32).cumsum(dtype=np.int32)
    buffers = [_validity(valid), pa.py_buffer(offsets), pa.py_buffer(b"".join(parts))]
    return pa.Array.from_buffers(pa.string(), len(parts), buffers)


def string_columns(rows: Sequence[Sequence[str | bytes]]) -> list[pa.Array]:
    """Make an array of each column of some rows of texts."""
    return list(map(strings, zip(*rows, strict=True)))


@cache
def literal(value: str) -> pa.Scalar:
    """Make a constant text for Arrow's compute functions."""
    return strings([value])[0]


def booleans(mask: np.ndarray) -> pa.Array:
    """Make an array of true and false."""
    bits = pa.py_buffer(np.packbits(mask, bitorder="little"))
    return pa.Array.from_buffers(pa.bool_(), len(mask), [None, bits])


def numbers(values: np.ndarray, valid: np.ndarray | None = None) -> pa.Array:
    """Make an array of numbers, null where `valid` is false."""
    buffers = [_validity(valid), pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def scalars(values: Sequence[Any], kind: pa.DataType | str) -> pa.Array:
    """Make an array of Python's numbers or booleans, where None is null."""
    plain = np.array([value or 0 for value in values], float if kind == "double" else np.int64)
    return numbers(plain, np.array([value is not None for value in values], bool)).cast(kind)


def no_rows(schema: pa.Schema) -> pa.RecordBatch:
    """Make a batch that has only columns."""
    return pa.record_batch([pa.nulls(0, kind) for kind in schema.types], schema=schema)


def layout(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """View a string array as its n + 1 offsets and the bytes that they index."""
    _, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset)
    return bounds, np.frombuffer(data or b"", np.uint8)


def content(texts: pa.Array) -> bytes:
    """All the strings, end to end."""
    offsets, data = layout(texts)
    return data[offsets[0] : offsets[-1]].tobytes()


def starts_with(texts: pa.Array, first_bytes: bytes) -> np.ndarray:
    """Tell which strings start with one of some bytes, far faster than a pattern can."""
    offsets, data = layout(texts)
    if not len(data):
        return np.zeros(len(texts), bool)
    wanted = np.zeros(256, bool)
    wanted[list(first_bytes)] = True
    return wanted[data.take(offsets[:-1], mode="clip")] & (offsets[1:] > offsets[:-1])


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    """Tell which strings have a match of a pattern. A null has none."""
    found = pc.match_substring_regex(filled(texts), pattern).cast(pa.uint8())
    return np.frombuffer(found.buffers()[1] or b"", bool, len(found), found.offset)


def escaped(texts: pa.Array, escapes: Mapping[str, str]) -> pa.Array:
    """Replace each of some characters, in their order."""
    present = content(texts)
    for char in escapes:
        if char.encode() in present:
            texts = pc.replace_substring(texts, char, escapes[char])
    return texts


def where(keep: pa.Array, values: pa.Array) -> pa.Array:
    """Make the values null unless `keep` is true."""
    return pc.if_else(keep, values, pa.nulls(len(keep), values.type))


def rewritten(
    texts: pa.Array, rows: np.ndarray, change: Callable[[pa.Array], pa.Array]
) -> pa.Array:
    """Apply a costly change to only the rows that are marked true."""
    if not rows.any():
        return texts
    changed = change(chosen := texts.filter(booleans(rows)))
    return texts if changed.equals(chosen) else pc.replace_with_mask(texts, booleans(rows), changed)


def filled(texts: pa.Array, blank: str = "") -> pa.Array:
    """Replace each null with `blank`."""
    return pc.coalesce(texts, literal(blank)) if texts.null_count else texts


def concat(*parts: pa.Array | str, between: str = "") -> pa.Array:
    """Join arrays and constants row by row; a null in any part gives a null."""
    values = [literal(part) if isinstance(part, str) else part for part in (*parts, between)]
    return pc.binary_join_element_wise(*values)


def _validity(valid: np.ndarray | None) -> pa.Buffer | None:
    return None if valid is None else booleans(valid).buffers()[1]
