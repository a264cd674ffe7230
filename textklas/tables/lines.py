"""One text a line, with or without fastText's labels."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from textklas.tables import names
from textklas.tables.arrays import concat, literal, strings
from textklas.tables.decoding import Lines
from textklas.tables.source import RowStream

LABEL = re.compile(rb"__label__[^;,|]+")
LABELS = r"(?:__label__[^\s\pZ]+[\s\pZ]*)*"
LABELLED_LINE = rf"^\s*(?P<before>{LABELS})(?P<text>.*?)\s*(?P<after>{LABELS})$"


def read_lines(blocks: Iterable[Lines], header: bool | None) -> RowStream:
    """Read a text a line. Blank lines are rows too, so that the output lines up with the input."""
    columns = _lines(blocks)
    name, first = "text", next(columns, strings([]))
    if header and len(first):
        name, first = first[0].as_py().strip() or name, first[1:]
    parts = zip(chain([first], columns))
    return RowStream.of_texts("one text a line", [name], parts, "separator", "header")


def is_fasttext(head: bytes) -> bool:
    """Whether most lines start or end with a label, and no separator or header makes it a table."""
    lines = [line.split() for line in head[:100_000].splitlines()[:20] if line.split()]
    marked = [any(map(LABEL.fullmatch, (words[0], words[-1]))) for words in lines]
    has_header = bool(lines) and all(names.is_usual(w.decode(errors="ignore")) for w in lines[0])
    return sum(marked) > len(marked) / 2 and (marked[0] or not has_header)


def read_fasttext(blocks: Iterable[Lines]) -> RowStream:
    """Read lines such as "__label__positif bagus" as the columns `text` and `label`."""
    return RowStream.of_texts("fastText lines", ["text", "label"], map(_split, _lines(blocks)))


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
