"""One text a line, with or without fastText's labels."""

from collections.abc import Iterable, Iterator
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from textklas.tables.arrays import concat, literal, strings
from textklas.tables.decoding import Lines
from textklas.tables.source import RowStream

LABELS = r"(?:__label__[^\s\pZ]+[\s\pZ]*)*"
LABELLED_LINE = rf"^\s*(?P<before>{LABELS})(?P<text>.*?)\s*(?P<after>{LABELS})$"


def read_lines(blocks: Iterable[Lines], header: bool | None) -> RowStream:
    """Blank lines are rows too, so that the output lines up with the input."""
    columns = _lines(blocks)
    name, first = "text", next(columns, strings([]))
    if header and len(first):
        name, first = first[0].as_py().strip() or name, first[1:]
    schema = pa.schema([(name, pa.string())])
    arrays = chain([first], columns)
    batches = (pa.RecordBatch.from_arrays([array], schema=schema) for array in arrays)
    return RowStream("one text a line", schema, batches)


def is_fasttext(head: bytes) -> bool:
    lines = [line.split() for line in head[:100_000].splitlines()[:20] if line.strip()]
    ends = [(words[0], words[-1]) for words in lines]
    return sum(any(w.startswith(b"__label__") for w in pair) for pair in ends) > len(ends) / 2


def read_fasttext(blocks: Iterable[Lines]) -> RowStream:
    schema = pa.schema([("text", pa.string()), ("label", pa.string())])
    batches = (pa.RecordBatch.from_arrays(_split(lines), schema=schema) for lines in _lines(blocks))
    return RowStream("fastText lines", schema, batches)


def _split(lines: pa.Array) -> list[pa.Array]:
    """Several labels become a list cell, so that the column has one type throughout."""
    lines = lines.filter(pc.match_substring_regex(lines, r"\S"))
    before, text, after = pc.extract_regex(lines, LABELLED_LINE).flatten()
    marked = pc.utf8_trim_whitespace(concat(before, after, between=" "))
    labels = pc.utf8_split_whitespace(pc.replace_substring(marked, "__label__", ""))
    listed = concat('["', pc.binary_join(labels, literal('", "')), '"]')
    several = pc.match_substring_regex(marked, r"[\s\pZ]")
    return [text, pc.if_else(several, listed, pc.binary_join(labels, literal("")))]


def _lines(blocks: Iterable[Lines]) -> Iterator[pa.Array]:
    for data, _ in blocks:
        end = "\n" if b"\n" in data else "\r"
        lines = pc.split_pattern(strings([data.removesuffix(end.encode())]), end).flatten()
        yield pc.utf8_rtrim(lines, "\r")
