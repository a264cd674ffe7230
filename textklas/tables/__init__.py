"""Files in, files out: every format becomes a stream of Arrow record batches, and back."""

from textklas.tables.columns import Columns, choose_columns
from textklas.tables.labelled import Labelled, read_labelled
from textklas.tables.labels import parse_label_map
from textklas.tables.table import InputTable, expand_paths, open_table
from textklas.tables.writer import Writer, open_writer, write_workbook

__all__ = [
    "Columns",
    "InputTable",
    "Labelled",
    "Writer",
    "choose_columns",
    "expand_paths",
    "open_table",
    "open_writer",
    "parse_label_map",
    "read_labelled",
    "write_workbook",
]
