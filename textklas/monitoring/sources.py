"""What a post carries besides its words: its account, hashtags, address, likes and shares."""

import ast
import json
import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textklas.tables.arrays import filled, layout, strings
from textklas.tables.cells import OBJECT

_ADDRESS = re.compile(r"(?i)https?://[^\s<>]{1,500}")
_COUNT = re.compile(r"(?i)\s*(\d[\d.,]{0,14})\s*(k|rb|ribu|jt|juta|m)?\b")
_MULTIPLES = {"k": 1e3, "rb": 1e3, "ribu": 1e3, "jt": 1e6, "juta": 1e6, "m": 1e6}
# Keys of a user object, the likeliest first.
_HANDLES = "user_?name screen_?name handle|unique_?id|login name (?:display|nick)_?name"
_QUOTED = r"""(?:"(?:[^"\\]|\\.)+"|'(?:[^'\\]|\\.)+')"""
_LONGEST_NAME = 80


def account_names(cells: pa.Array) -> pa.Array:
    """Blank where the author is missing, or is a user object without a name."""
    cells = filled(cells)
    if (is_object := pc.match_substring_regex(cells, OBJECT)).true_count:
        cells = pc.if_else(is_object, _handles(cells), cells)
    return as_names(cells, "@")


def as_names(cells: pa.Array, dropped: str = "") -> pa.Array:
    trimmed = pc.utf8_trim(pc.utf8_trim_whitespace(cells), dropped + " ")
    return pc.utf8_slice_codeunits(trimmed, 0, _LONGEST_NAME)


def find_hashtags(texts: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """Return each text's distinct hashtags in lower case, and the row of each."""
    offsets, data = layout(texts)
    marks = offsets[0] + np.flatnonzero(data[offsets[0] : offsets[-1]] == ord("#"))
    rows = np.unique(np.searchsorted(offsets, marks, "right") - 1)
    # In a link or an HTML entity, # begins no hashtag.
    cleaned = pc.replace_substring_regex(texts.take(rows), r"https?://\S+|&#\w+;", " ")
    pieces = pc.list_slice(pc.split_pattern(cleaned, "#"), 1)
    found = pc.extract_regex(pieces.flatten(), r"^(?P<tag>[\d_]*\pL[\pL\pM\d_]*)")
    tags = pc.utf8_lower(pc.utf8_slice_codeunits(pc.struct_field(found.drop_null(), "tag"), 0, 100))
    owners = rows[pc.list_parent_indices(pieces).filter(found.is_valid()).to_numpy()]
    pairs = owners * len(tags) + tags.dictionary_encode().indices.to_numpy()
    first = np.unique(pairs, return_index=True)[1]
    return tags.take(first), owners[first]


def web_address(cell: str) -> str | None:
    """Return a cell that is an http or https address. Any other could run a script."""
    return cell.strip() if _ADDRESS.fullmatch(cell.strip()) else None


def hosts(links: pa.Array) -> pa.Array:
    """Return each address's site, or a blank."""
    found = pc.extract_regex(links, r"(?i)^\s*https?://(?:www\.|m\.)?(?P<host>[\w.-]{1,80})")
    return pc.utf8_lower(filled(found.flatten()[0]))


def reactions(cells: pa.Array) -> np.ndarray:
    """Read counts such as 1200, 1.200 and 1,2 rb. Anything else is 0."""
    coded = cells.dictionary_encode()
    return np.array(list(map(_count, coded.dictionary.to_pylist())), int)[coded.indices.to_numpy()]


def _handles(objects: pa.Array) -> pa.Array:
    """Searched for, since a printed object with a datetime in it cannot be parsed."""
    found = pa.nulls(len(objects), pa.string())
    for key in _HANDLES.split():
        if found.null_count:
            pattern = rf"""(?i)["'](?:{key})["']\s*:\s*(?P<name>{_QUOTED})"""
            found = pc.coalesce(found, pc.extract_regex(objects, pattern).flatten()[0])
    coded = filled(found, '""').dictionary_encode()
    return strings(map(_unquoted, coded.dictionary.to_pylist())).take(coded.indices)


def _unquoted(quoted: str) -> str:
    if "\\" in quoted:
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError):
                return str(parse(quoted))
    return quoted[1:-1]


def _count(cell: str) -> int:
    if not (found := _COUNT.match(cell)):
        return 0
    whole, *decimals = re.split("[.,]", re.sub(r"[.,](?=\d{3}\b)", "", found[1]))
    value = float(f"{whole}.{''.join(decimals)}") * _MULTIPLES.get((found[2] or "").lower(), 1)
    return round(min(value, 1e15))
