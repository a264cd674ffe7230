"""Arrow arrays made from buffers, since `pa.array` and `pa.scalar` import pandas."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def strings(values: Iterable[str | bytes], valid: np.ndarray | None = None) -> pa.Array:
    """Make an array of texts, null where `valid` is false."""
    parts = [v.encode("utf-8", "replace") if isinstance(v, str) else v for v in values]
    offsets = np.fromiter(chain([0], map(len, parts)), np.int32).cumsum(dtype=np.int32)
    buffers = [_validity(valid), pa.py_buffer(offsets), pa.py_buffer(b"".join(parts))]
    return pa.Array.from_buffers(pa.string(), len(parts), buffers)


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
