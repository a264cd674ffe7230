"""Which reader a source goes to. Content counts before the extension, which is often wrong."""

import re
from itertools import chain
from pathlib import Path

from textklas.errors import DataError
from textklas.tables import dialect, jsons, lines
from textklas.tables.decoding import Lines, TextStream
from textklas.tables.delimited import read_delimited
from textklas.tables.folder import read_folder
from textklas.tables.source import ByteStream, ReadOptions, RowStream

WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MARKUP = re.compile(
    rb"\s*<(!doctype html|html|\?xml|(table|meta|style|head|body)[\s>])|%PDF-|\{\\rtf",
    re.IGNORECASE,
)
SEPARATOR_LINE = re.compile(rb'"?sep=(.)"?[,;]*[\r\n]+', re.IGNORECASE)


def open_rows(path: str | Path, options: ReadOptions) -> RowStream:
    if path != "-" and Path(path).is_dir():
        return read_folder(Path(path), options.encoding)
    source = ByteStream(path)
    if source.head.startswith(WORKBOOK_MARKS):
        from textklas.tables.excel import read_excel

        return read_excel(source, options)
    if options.sheet is not None:
        raise DataError(f"{source.name} is not a workbook. Leave out --sheet.")
    if source.head.startswith(b"PAR1\x15"):
        from textklas.tables.parquet import read_parquet

        return read_parquet(source)
    text = TextStream(source, options.encoding)
    rows = _open_text(text, options)
    rows.format += f", {text.encoding}"
    return rows


def _open_text(text: TextStream, options: ReadOptions) -> RowStream:
    source = text.source
    if source.suffix in (".json", ".jsonl", ".ndjson") or jsons.is_json(source.head):
        return jsons.read_json_lines(text) if jsons.is_json_lines(source) else jsons.read_json(text)
    rest, head = text.blocks(), Lines(b"", 1)
    for block in rest:
        head = Lines(head.data + block.data, 1)
        if block.data.strip():
            break
    else:
        raise DataError(f"{source.name} is empty. Give a file with at least one text.")
    if source.suffix == ".xls" and re.match(rb"\s*<", head.data):  # "Export to Excel" on websites.
        raise DataError(
            f"{source.name} is a web page or XML, not a workbook. "
            "Open it in Excel and save it as xlsx or CSV."
        )
    if MARKUP.match(head.data):
        raise DataError(f"{source.name} is a web page or a document. Save the data as CSV or xlsx.")
    separator = options.separator and dialect.parse_separator(options.separator)
    if stated := SEPARATOR_LINE.match(head.data):
        separator, head = separator or stated[1].decode(), head.after(stated.end())
    if not separator and lines.is_fasttext(head.data):
        return lines.read_fasttext(chain([head], rest))
    if separator := separator or dialect.find_separator(head.data, source.suffix):
        return read_delimited(text, head, rest, separator, options.header)
    return lines.read_lines(chain([head], rest), options.header)
