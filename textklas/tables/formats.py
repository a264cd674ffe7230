"""Which reader a file goes to. Content counts before the extension, which is often wrong."""

import re
from itertools import chain
from pathlib import Path

from textklas.errors import DataError
from textklas.tables import chats, dialect, json_rows, lines
from textklas.tables.decoding import Lines, TextStream
from textklas.tables.delimited import read_delimited
from textklas.tables.folder import read_folder
from textklas.tables.source import WORKBOOK_MARKS, ByteStream, ReadOptions, RowStream

SEPARATOR_LINE = re.compile(rb'"?sep=(.)"?[,;]*[\r\n]+', re.IGNORECASE)
# How other kinds of file start, and what to say. Each would pass for lines of text.
FOREIGN = {
    rb"\s*<(!doctype html|html|\?xml|((div|center)>\s*<)?(table|meta|style|head|body)[\s>])": (
        "a web page or XML. Open it in Excel and save it as xlsx or CSV"
    ),
    rb"%PDF-|\{\\rtf": "a document. Save the data as CSV or xlsx",
    rb"(\s*+%.*+)*+\s*@relation\s": "Weka's ARFF. Open it in Weka and save it as CSV",
    rb"(?s).{0,20}\0.{0,3}\0": (
        "not text, a workbook or Parquet. Save it as CSV or xlsx, or name its encoding, "
        "as in --encoding utf-16-le"
    ),
}


def open_rows(path: str | Path, options: ReadOptions) -> RowStream:
    """Open one file, one folder or "-" with the reader of its format."""
    if path != "-" and Path(path).is_dir():
        return read_folder(Path(path), options.encoding)
    stream = ByteStream(path, options.most_bytes)
    if stream.head.startswith(WORKBOOK_MARKS):
        from textklas.tables.excel import read_excel

        return read_excel(stream, options)
    if stream.head.startswith(b"PAR1\x15"):
        from textklas.tables.parquet import read_parquet

        return read_parquet(stream)
    text = TextStream(stream, options.encoding)
    rows = json_rows.read_json(text) if json_rows.is_json(stream) else _open_text(text, options)
    rows.format += f", {text.encoding}"
    return rows


def _open_text(text: TextStream, options: ReadOptions) -> RowStream:
    rest, head = text.blocks(), Lines(b"", 1)
    for block in rest:
        head = Lines(head.data + block.data, 1)
        if block.data.strip():
            break
    else:
        raise DataError(f"{text.name} is empty. Give a file with at least one text.")
    for start, what in FOREIGN.items():
        if re.match(start, head.data, re.IGNORECASE):
            raise DataError(f"{text.name} is {what}.")
    if text.stream.suffix == ".xls" and re.match(rb"\s*<", head.data):  # "Export to Excel".
        raise DataError(f"{text.name} is {next(iter(FOREIGN.values()))}.")
    separator = options.separator and dialect.parse_separator(options.separator)
    if stated := SEPARATOR_LINE.match(head.data):
        separator, head = separator or stated[1].decode(), head.after(stated.end())
    if not separator and chats.is_chat(head.data):
        return chats.read_chat(chain([head], rest), text.name)
    if not separator and lines.is_fasttext(head.data):
        return lines.read_fasttext(chain([head], rest))
    if separator := separator or dialect.find_separator(head.data, text.stream.suffix):
        return read_delimited(text, head, rest, separator, options.header)
    return lines.read_lines(chain([head], rest), options.header)
