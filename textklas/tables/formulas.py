"""Keeping CSV cells from running as spreadsheet formulas, reversibly.

A risky cell gets an apostrophe in front. So does one that already looks guarded, which
makes taking one apostrophe off the exact inverse.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textklas.tables.arrays import booleans, concat, layout, literal

RISKY = r"^['\s]*[=+\-@]"
NEGATIVE_NUMBER = r"^-\d+([.,]\d+)?([eE][+-]?\d+)?$"


def guard(texts: pa.Array) -> pa.Array:
    risky = _starts_with(texts, b"=+@")
    doubtful = _starts_with(texts, b"-' \t\r\n\f")
    if doubtful.any():
        risky[doubtful] = _is_risky(texts.filter(booleans(doubtful)))
    if not risky.any():
        return texts
    return concat(pc.if_else(booleans(risky), literal("'"), literal("")), texts)


def unguard(texts: pa.Array) -> pa.Array:
    guarded = _starts_with(texts, b"'")
    if not guarded.any():
        return texts
    bare = pc.utf8_replace_slice(texts, 0, 1, "")
    guarded[guarded] = _is_risky(bare.filter(booleans(guarded)))
    return pc.if_else(booleans(guarded), bare, texts)


def _is_risky(texts: pa.Array) -> list[bool]:
    number = pc.match_substring_regex(texts, NEGATIVE_NUMBER)
    return pc.and_not(pc.match_substring_regex(texts, RISKY), number).to_pylist()


def _starts_with(texts: pa.Array, first_bytes: bytes) -> np.ndarray:
    """Spare most cells the regular expressions, which cost more than writing them."""
    offsets, data = layout(texts)
    if not len(data):
        return np.zeros(len(texts), bool)
    wanted = np.zeros(256, bool)
    wanted[list(first_bytes)] = True
    return wanted[data.take(offsets[:-1], mode="clip")] & (offsets[1:] > offsets[:-1])
