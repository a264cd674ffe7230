"""JSON and JSON Lines: parsed by msgspec, and turned into columns that change no value."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, repeat
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from textklas import limits
from textklas.errors import DataError
from textklas.tables.arrays import scalars, strings
from textklas.tables.cells import JSON_TEXT
from textklas.tables.decoding import Lines, TextStream
from textklas.tables.nesting import Row, rows_in, rows_of_document
from textklas.tables.source import BATCH_ROWS, ByteStream, RowStream

SUFFIXES = (".json", ".jsonl", ".ndjson")
# Python writes things that JSON lacks: NaN for an empty cell, and half of a cut emoji.
NOT_JSON = re.compile(
    rb'\\(?:\\|ud[89ab]..\\ud[c-f]..|(?P<half>ud[89a-f]..))|(?<=[^\\]":)\s?(?:NaN|-?Infinity)(?=\s*[,}])',
    re.IGNORECASE,
)
PLAIN_TYPES = {bool: pa.bool_(), int: pa.int64(), float: pa.float64(), str: pa.string()}


def is_json(stream: ByteStream) -> bool:
    """Texts can start with a bracket too, as in "[USERNAME] halo"."""
    start = rb'(\xef\xbb\xbf)?\s*(\[\s*)?(\{\s*"[^"]*"\s*:|\[\s*")'
    return stream.suffix in SUFFIXES or bool(re.match(start, stream.head))


def read_json(text: TextStream) -> RowStream:
    """Stream JSON Lines. Any other JSON is held in memory whole."""
    stream, name = text.stream, text.name
    if not _is_lines(stream):
        stream.check_size(limits.JSON_BYTES)
        documents = parse_json(text.whole(), name)
        rows = [row for document in documents for row in rows_of_document(document, name)]
        parts = [rows[at : at + BATCH_ROWS] for at in range(0, len(rows), BATCH_ROWS)]
        schema = _schema(parts)
        return RowStream("JSON", schema, (_batch(part, schema) for part in parts), ("encoding",))
    blocks = text.blocks()
    first = next((block for block in blocks if block.data.strip()), Lines(b"", 1))
    # A key may first appear on the last line, but only a file can be read twice.
    ahead = TextStream(stream.again(), text.codec).blocks() if stream.is_file else [first]
    schema = _schema(_rows(block, name) for block in ahead)
    batches = (
        _batch(_rows(block, name), schema) if stream.is_file else _piped(block, schema, name)
        for block in chain([first], blocks)
    )
    return RowStream("JSON Lines", schema, batches, ("encoding",))


def parse_json(block: Lines, name: str) -> list[Any]:
    """Return the values in a block, which follow one another."""
    try:
        return msgspec.json.Decoder().decode_lines(block.data)
    except msgspec.DecodeError as error:
        if (mended := NOT_JSON.sub(_as_json, block.data)) != block.data:
            return parse_json(Lines(mended, block.number), name)
        reason, _, place = str(error).partition(" (byte ")
        line = block.number_at(int(place[:-1]) if place else len(block.data.rstrip()))
        raise DataError(
            f"{name}, line {line}: this is not valid JSON ({reason}). Mend it."
        ) from None


def _as_json(match: re.Match[bytes]) -> bytes:
    return rb"\ufffd" if match["half"] else match[0] if match[0].startswith(b"\\") else b"null"


def _is_lines(stream: ByteStream) -> bool:
    first, _, rest = stream.head.replace(b"\0", b"").strip().partition(b"\n")
    if stream.suffix in (".jsonl", ".ndjson"):
        return first.rstrip().endswith((b"}", b'"'))
    is_object = first.rstrip().endswith(b"}") and b"[" not in first.partition(b"{")[0]
    return is_object and (rest.lstrip().startswith(b"{") or not (rest or stream.is_file))


def _rows(block: Lines, name: str) -> list[Row]:
    return rows_in(parse_json(block, name))


def _cells(rows: list[Row], key: str) -> list[Any]:
    return list(map(dict.get, rows, repeat(key)))


def _schema(parts: Iterable[list[Row]]) -> pa.Schema:
    """Give each key the one type that holds all of its values exactly."""
    kinds, largest = defaultdict[str, set[type]](set), defaultdict[str, int](int)
    for rows in parts:
        for key in dict.fromkeys(chain.from_iterable(rows)):
            cells = _cells(rows, key)
            kinds[key] |= (found := set(map(type, cells)) - {type(None)})
            if int in found:
                largest[key] = max([largest[key], *(abs(c) for c in cells if type(c) is int)])
            if len(kinds) > limits.COLUMNS:
                raise DataError(
                    f"The JSON has over {limits.COLUMNS:,} keys. Save it as a list of rows."
                )
    return pa.schema((key, _type(kinds[key], largest[key])) for key in kinds)


def _type(kinds: set[type], largest: int) -> pa.DataType:
    if kinds == {int, float} and largest <= 2**53:
        return pa.float64()
    if len(kinds) == 1 and largest < 2**63:
        return PLAIN_TYPES.get(next(iter(kinds)), JSON_TEXT)
    return pa.string() if str in kinds or not kinds else JSON_TEXT


def _piped(block: Lines, schema: pa.Schema, name: str) -> pa.RecordBatch:
    """The columns of a pipe were fixed by its first rows."""
    rows, known = _rows(block, name), dict(zip(schema.names, schema.types, strict=True))
    for field in _schema([rows]):
        kind = known.get(field.name)
        fits = kind in (field.type, pa.string(), JSON_TEXT)
        fits |= (kind, field.type) == (pa.float64(), pa.int64())
        if not fits and any(cell is not None for cell in _cells(rows, field.name)):
            raise DataError(
                f"{name}, line {block.number} or soon after: the key {field.name!r} is new, or has "
                "a new type. Add it to the first row as null, or give the data as a file."
            )
    return _batch(rows, schema)


def _batch(rows: list[Row], schema: pa.Schema) -> pa.RecordBatch:
    columns = [_column(_cells(rows, field.name), field.type) for field in schema]
    return pa.RecordBatch.from_arrays(columns, schema=schema)


def _column(cells: list[Any], kind: pa.DataType) -> pa.Array:
    if kind not in (JSON_TEXT, pa.string()):
        return scalars(cells, kind)
    valid = np.array([cell is not None for cell in cells], bool) if None in cells else None
    if kind == JSON_TEXT:
        return kind.wrap_array(strings(map(_written, cells), valid))
    return strings([cell if type(cell) is str else _written(cell) for cell in cells], valid)


def _written(cell: Any) -> bytes:
    return b"" if cell is None else msgspec.json.format(msgspec.json.encode(cell), indent=0)
