"""Keeping CSV cells from running as spreadsheet formulas, reversibly.

An apostrophe goes before = + - or @ wherever Excel may start a cell. That is not only where
we do: Excel set to another language splits at another separator, and at line breaks within
texts. What already looks guarded gets one too, so taking one off is the exact inverse.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textklas.tables.arrays import booleans, concat, layout, literal, rewritten, starts_with

RISKY = r"^['\s]*[=+\-@]"
NEGATIVE_NUMBER = r"^-\d+([.,]\d+)?([eE][+-]?\d+)?$"
RISKY_WITHIN = r"""(['" \t]*[=+\-@])"""


def guard(texts: pa.Array, separator: str) -> pa.Array:
    """Add the apostrophes, for a file with this separator."""
    texts = _replace_within(texts, separator, RISKY_WITHIN, r"\1'\2")
    risky = starts_with(texts, b"=+@")
    doubtful = starts_with(texts, b"-' \t\r\n\f")
    if doubtful.any():
        risky[doubtful] = _is_risky(texts.filter(booleans(doubtful)))
    if not risky.any():
        return texts
    return concat(pc.if_else(booleans(risky), literal("'"), literal("")), texts)


def unguard(texts: pa.Array, separator: str) -> pa.Array:
    """Take off the apostrophes that `guard` added."""
    guarded = starts_with(texts, b"'")
    if guarded.any():
        bare = pc.utf8_replace_slice(texts, 0, 1, "")
        guarded[guarded] = _is_risky(bare.filter(booleans(guarded)))
        texts = pc.if_else(booleans(guarded), bare, texts)
    return _replace_within(texts, separator, f"'{RISKY_WITHIN}", r"\1\2")


def _is_risky(texts: pa.Array) -> list[bool]:
    number = pc.match_substring_regex(texts, NEGATIVE_NUMBER)
    return pc.and_not(pc.match_substring_regex(texts, RISKY), number).to_pylist()


def _replace_within(texts: pa.Array, separator: str, pattern: str, replacement: str) -> pa.Array:
    """Rewrite what follows a line break, or the separator that the file does not use."""
    other = "," if separator == ";" else ";"
    offsets, data = layout(texts)
    data = data[offsets[0] : offsets[-1]]
    # Most cells have no such place, and the regular expression costs more than writing them.
    places = np.flatnonzero((data[:-1] == ord(other)) | (data[:-1] <= ord("\r")))
    places = places[np.isin(data[places + 1], list(b"'\" \t=+-@"))] + offsets[0]
    rows = np.zeros(len(texts), bool)
    rows[offsets.searchsorted(places, "right") - 1] = True
    pattern = rf"([{other}\r\n]){pattern}"
    return rewritten(texts, rows, lambda few: pc.replace_substring_regex(few, pattern, replacement))
