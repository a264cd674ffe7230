"""Account names from an author column, whose cells may be whole user objects."""

import ast
import json
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from textklas.tables.arrays import filled, literal, strings
from textklas.tables.cells import OBJECT

# Keys of a user object, the likeliest first.
_HANDLES = [
    "user_?name",
    "screen_?name",
    "handle|unique_?id|login",
    "name",
    "(?:display|nick)_?name",
]
_QUOTED = r"""(?:"(?:[^"\\]|\\.)+"|'(?:[^'\\]|\\.)+')"""
_LONGEST_NAME = 80


def account_names(cells: pa.Array) -> pa.Array:
    """Blank where the author is missing, or is an object without a name."""
    cells = filled(cells)
    is_object = pc.match_substring_regex(cells, OBJECT)
    if is_object.true_count:
        cells = pc.if_else(is_object, _handles(cells), cells)
    return pc.utf8_slice_codeunits(pc.utf8_trim(cells, "@ \t\r\n"), 0, _LONGEST_NAME)


def _handles(objects: pa.Array) -> pa.Array:
    """Searched for, since a printed object with a datetime in it cannot be parsed."""
    found = pa.nulls(len(objects), pa.string())
    for key in _HANDLES:
        if found.null_count:
            pattern = rf"""(?i)["'](?:{key})["']\s*:\s*(?P<name>{_QUOTED})"""
            found = pc.coalesce(found, pc.extract_regex(objects, pattern).flatten()[0])
    coded = pc.coalesce(found, literal('""')).dictionary_encode()
    return strings(map(_unquoted, coded.dictionary.to_pylist())).take(coded.indices)


def _unquoted(quoted: str) -> str:
    if "\\" in quoted:
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError):
                return str(parse(quoted))
    return quoted[1:-1]
