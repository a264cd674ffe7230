"""Cells of any Arrow type as text or as JSON, a column at a time."""

import json
import uuid
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textklas.tables.arrays import concat, escaped, filled, literal, strings, where

# The backslash comes first, so that the other escapes are not escaped again.
JSON_ESCAPES = {char: json.dumps(char)[1:-1] for char in ["\\", '"', *map(chr, range(32))]}
# The start of an object, or of a list of them, as JSON or as Python prints it.
OBJECT = r"""^\[?\{\s*(\}|["'][^"']*["']\s*:)"""


class JsonText(pa.ExtensionType):
    """A column of JSON values, held as they are written: objects, lists and very long numbers."""

    def __init__(self) -> None:
        super().__init__(pa.string(), "textklas.json")

    def __hash__(self) -> int:
        return hash(self.extension_name)

    def __arrow_ext_serialize__(self) -> bytes:
        return b""

    @classmethod
    def __arrow_ext_deserialize__(cls, storage: pa.DataType, serialized: bytes) -> "JsonText":
        return cls()


JSON_TEXT = JsonText()


def as_text(column: pa.Array) -> pa.Array:
    """Write each cell as text. Nulls stay null, and lists and objects become JSON."""
    if isinstance(column, pa.ExtensionArray):
        if column.type.extension_name.startswith("pandas."):  # Periods and intervals.
            return _each(str, column, column.to_pandas())
        return as_text(column.storage)
    if column.type == pa.binary(16):
        return _each(
            lambda cell: str(uuid.UUID(bytes=cell or bytes(16))), column, column.to_pylist()
        )
    if pa.types.is_dictionary(column.type):
        return as_text(column.dictionary_decode())
    if pa.types.is_nested(column.type):
        return _json(column)
    text = column.cast(pa.string())
    if pa.types.is_timestamp(column.type):
        return pc.replace_substring_regex(text, r"\.0+($|[Z+-])", r"\1")
    return text


def as_json(column: pa.Array) -> pa.Array:
    """Write each cell as a JSON value."""
    return filled(_json(column), "null")


def _each(write: Callable[[Any], str], column: pa.Array, cells: Iterable[Any]) -> pa.Array:
    return strings(map(write, cells), np.array(column.is_valid().to_pylist(), bool))


def _json(column: pa.Array) -> pa.Array:
    kind = column.type
    if kind == JSON_TEXT:
        return column.storage
    if pa.types.is_dictionary(kind):
        return _json(column.dictionary_decode())
    if pa.types.is_struct(kind):
        return _objects(column)
    if pa.types.is_map(kind):
        return _lists(column.cast(pa.list_(pa.struct([kind.key_field, kind.item_field]))))
    if pa.types.is_nested(kind):
        return _lists(column.cast(pa.list_(kind.value_field)))
    text = as_text(column)
    if pa.types.is_floating(kind):
        # A reader takes "1" for an integer, and JSON has no NaN.
        whole = pc.utf8_is_digit(pc.utf8_ltrim(text, "-"))
        return where(pc.is_finite(column), pc.if_else(whole, concat(text, ".0"), text))
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind) or pa.types.is_decimal(kind):
        return text
    return concat('"', escaped(text, JSON_ESCAPES), '"')


def _objects(column: pa.StructArray) -> pa.Array:
    parts: list[pa.Array | str] = []
    for field, values in zip(column.type, column.flatten(), strict=True):
        key = json.dumps(field.name, ensure_ascii=False)
        parts += [f"{', ' if parts else ''}{key}: ", as_json(values)]
    return where(column.is_valid(), concat("{", *parts, "}"))


def _lists(column: pa.ListArray) -> pa.Array:
    items = pa.ListArray.from_arrays(column.offsets, as_json(column.values))
    return where(column.is_valid(), concat("[", pc.binary_join(items, literal(", ")), "]"))
