"""JSON Lines, parsed by Arrow, and JSON documents, which are turned into lines first."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import json as arrow_json

from textklas import limits
from textklas.errors import DataError
from textklas.tables.decoding import Lines, TextStream
from textklas.tables.source import ByteStream, RowStream

DOCUMENT_ROWS = 5_000
NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}\n'))
# Matching escaped backslashes and whole pairs too leaves half an emoji in the group.
SURROGATES = re.compile(rb"\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f]..))", re.IGNORECASE)


def is_json(head: bytes) -> bool:
    """Texts can start with a bracket too, as in "[USERNAME] halo"."""
    return bool(re.match(rb'(\xef\xbb\xbf)?\s*(\[\s*)?(\{\s*"[^"]*"\s*:|\[\s*")', head))


def is_json_lines(source: ByteStream) -> bool:
    if source.suffix in (".jsonl", ".ndjson"):
        return not source.head.lstrip().startswith(b"[")
    first, _, rest = source.head.replace(b"\0", b"").strip().partition(b"\n")
    is_object = first.rstrip().endswith(b"}") and b"[" not in first.partition(b"{")[0]
    return is_object and (rest.lstrip().startswith(b"{") or not (rest or source.is_file))


def read_json_lines(text: TextStream) -> RowStream:
    place, blocks = f"{text.name}, line", text.blocks()
    first = next((block for block in blocks if block.data.strip()), Lines(b"", 1))
    if text.source.path and text.source.is_file:  # A key may first appear on the last line.
        survey = TextStream(ByteStream(text.source.path), text.codec).blocks()
        return _read("JSON Lines", place, survey, chain([first], blocks))
    # A pipe cannot be surveyed, so keys whose type the first rows leave open are read as text.
    loose = _loose_keys(first, place)
    if loose:
        first = _flattened(first, place, loose)
        blocks = (_flattened(block, place, loose) for block in blocks)
    found = _survey([first], place)
    schema = pa.schema((f.name, pa.string() if f.name in loose else f.type) for f in found)
    return RowStream("JSON Lines", schema, _batches(chain([first], blocks), place, schema))


def _loose_keys(block: Lines, place: str) -> set[str]:
    """The keys that are nested in some row, or null in all."""
    kinds = defaultdict[str, set[type]](set)
    for _, row in _objects(block, place):
        for key, value in row.items():
            kinds[key].add(type(value))
    return {key for key, seen in kinds.items() if seen & {dict, list} or seen == {type(None)}}


def _flattened(block: Lines, place: str, keys: set[str]) -> Lines:
    """The same lines, with the values of `keys` as JSON text."""
    lines = []
    for line, row in _objects(block, place):
        texts = {
            key: json.dumps(row[key], ensure_ascii=False)
            for key in keys
            if not isinstance(row.get(key), str | None)
        }
        lines.append(json.dumps(row | texts).encode() if texts else line)
    return Lines(b"\n".join(lines), block.line)


def _objects(block: Lines, place: str) -> Iterator[tuple[bytes, dict[str, Any]]]:
    """Each line with its object. A broken line has an empty one, and `_parse` reports it."""
    _check_depth(block, place)
    decoder = json.JSONDecoder(parse_constant=lambda name: None if name == "NaN" else float(name))
    for line in block.data.split(b"\n"):
        try:
            row = decoder.decode(line.decode())
        except ValueError:
            row = None
        yield line, row if isinstance(row, dict) else {}


def read_json(text: TextStream) -> RowStream:
    whole = text.whole()
    _check_depth(whole, f"{text.name}, line")
    try:
        records = _records(json.loads(whole.data.decode()))
    except ValueError as error:
        raise DataError(f"{text.name} is not valid JSON. {error}. Mend it there.") from None
    if records is None:
        raise DataError(
            f'{text.name} holds no single list of rows. Save it as [{{"text": "..."}}, ...].'
        )
    blocks = [
        Lines("\n".join(map(json.dumps, records[at : at + DOCUMENT_ROWS])).encode(), at + 1)
        for at in range(0, len(records), DOCUMENT_ROWS)
    ]
    return _read("JSON", f"{text.name}, item", blocks, blocks)


def _records(document: Any) -> list[Any] | None:
    """Find the rows in the shapes that scrapers, web APIs and pandas write."""
    match document:
        case {"columns": [*names], "data": [*rows]} if all(isinstance(r, list) for r in rows):
            return [dict(zip(map(str, names), row, strict=True)) for row in rows]
        case list():
            return [{"text": item} if isinstance(item, str) else item for item in document]
        case dict():
            return _records_in(document)
    return None


def _records_in(document: dict[str, Any]) -> list[Any] | None:
    values = list(document.values())
    lists = [value for value in values if isinstance(value, list) and value]
    if tables := [items for items in lists if isinstance(items[0], dict)]:
        return tables[0] if len(tables) == 1 else None
    if len(lists) == len(values) and len(set(map(len, lists))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*lists, strict=True)]
    if not all(isinstance(value, dict) for value in values):
        return [document]
    keys = dict.fromkeys(chain.from_iterable(values))
    if all(map(str.isdigit, keys)):  # {column: {row number: cell}}
        return [{name: cells.get(key) for name, cells in document.items()} for key in keys]
    return values


def _read(kind: str, place: str, survey: Iterable[Lines], blocks: Iterable[Lines]) -> RowStream:
    schema = _survey(survey, place)
    return RowStream(kind, schema, _batches(blocks, place, schema))


def _survey(blocks: Iterable[Lines], place: str) -> pa.Schema:
    schema = pa.schema([])
    for block in blocks:
        try:
            found = _exact_schema(_parse(block, place))
            schema = pa.unify_schemas([schema, found], promote_options="permissive")
        except pa.ArrowException as error:
            raise DataError(
                f"{place} {block.line} or soon after: a key changes its type ({error}). "
                "Give it one type in every row."
            ) from None
    return schema


def _batches(blocks: Iterable[Lines], place: str, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    for block in blocks:
        yield from _parse(block, place, schema).to_batches()


def _parse(block: Lines, place: str, schema: pa.Schema | None = None) -> pa.Table:
    if not block.data.strip():
        return pa.Table.from_batches([], schema or pa.schema([]))
    _check_depth(block, place)
    if stray := re.search(rb"\n[ \t\r]*+[^{\n]", b"\n" + block.data):
        raise DataError(
            f"{place} {block.line_at(stray.start())}: this is not an object. "
            'Write each row as {"text": "..."}.'
        )
    # A tweet cut short can end in half an emoji, which no Unicode string can hold.
    data = SURROGATES.sub(lambda match: rb"\ufffd" if match[1] else match[0], block.data)
    if b"NaN" in data:  # What Python writes for a cell that pandas lacks.
        data = re.sub(rb'(?<=\w":) ?NaN(?=[,}])', b"null", data)
    try:
        return arrow_json.read_json(
            pa.BufferReader(data),
            arrow_json.ReadOptions(use_threads=False, block_size=len(data) + 1),
            arrow_json.ParseOptions(schema, None, "infer" if schema is None else "error"),
        )
    except pa.ArrowInvalid as error:
        raise DataError(f"{place} {_fault(Lines(data, block.line), error, schema)}") from None


def _fault(block: Lines, error: Exception, schema: pa.Schema | None) -> str:
    """Find the line and the remedy: Arrow counts rows, when it names a place at all."""
    lines = [
        (n, line) for n, line in enumerate(block.data.split(b"\n"), block.line) if line.strip()
    ]
    for number, line in lines:
        try:
            keys = json.loads(line)
        except ValueError as invalid:
            return (
                f"{number}: this is not valid JSON ({getattr(invalid, 'msg', invalid)}). Mend it."
            )
        if schema is not None and (new := [key for key in keys if key not in schema.names]):
            return (
                f"{number}: the key {new[0]!r} is new. From a pipe, the first rows must have "
                "every key. Add it there as null, or give the data as a file."
            )
    reason, _, row = str(error).removeprefix("JSON parse error: ").partition(" in row ")
    where = lines[min(int(row), len(lines) - 1)][0] if row.isdigit() else f"{block.line} or later"
    return f"{where}: {reason.rstrip('.')}. Give each key one type throughout."


def _exact_schema(table: pa.Table) -> pa.Schema:
    """Undo the guesses of Arrow that would change cells."""
    fields = []
    for field, column in zip(table.schema, table.columns, strict=True):
        kind = _without_dates(field.type)
        if pa.types.is_floating(kind) and 2**63 <= (pc.max(column).as_py() or 0) < 1e38:
            kind = pa.decimal128(38)  # Ids too long for 64 bits.
        fields.append((field.name, kind))
    return pa.schema(fields)


def _without_dates(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, _without_dates(field.type)) for field in kind])
    if pa.types.is_list(kind):
        return pa.list_(_without_dates(kind.value_type))
    return pa.string() if pa.types.is_timestamp(kind) else kind


def _check_depth(block: Lines, place: str) -> None:
    """Both parsers recurse, so deep nesting is refused before they see it."""
    plain = re.sub(rb'\\[\\"]', b"", block.data).translate(None, NOT_STRUCTURE)
    chars = np.frombuffer(plain, np.uint8)
    steps = np.isin(chars, list(b"[{")).astype(np.int8) - np.isin(chars, list(b"]}"))
    steps[np.logical_xor.accumulate(chars == ord('"'))] = 0
    too_deep = np.cumsum(steps, dtype=np.int32) > limits.JSON_DEPTH
    if too_deep.any():
        line = Lines(plain, block.line).line_at(int(too_deep.argmax()))
        raise DataError(
            f"{place} {line}: the JSON is nested more than {limits.JSON_DEPTH} deep, or a "
            "bracket or quote above is not closed. Mend or flatten it."
        )
