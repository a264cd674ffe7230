"""One or more sources as one stream of rows."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import pyarrow as pa
import pyarrow.compute as pc

from textklas import limits
from textklas.errors import DataError
from textklas.files import matching
from textklas.tables.arrays import no_rows
from textklas.tables.cells import as_text
from textklas.tables.decoding import check_length
from textklas.tables.formats import open_rows
from textklas.tables.source import ReadOptions, RowStream, check_unpacked, display_name

UNREADABLE = (OSError, EOFError, zlib.error, BadZipFile, NotImplementedError, pa.ArrowException)


class InputTable:
    """The rows of one or more files, ready to be read once from start to end.

    `sample` is the first batch of rows, for choosing columns. A table without rows has one
    empty batch. `options` names the reading options that its formats have a use for.
    """

    def __init__(self, name: str, paths: list[Path], rows: RowStream) -> None:
        self.name, self.paths, self.format, self.schema = name, paths, rows.format, rows.schema
        self.options = rows.options
        self.columns: list[str] = rows.schema.names
        batches = (batch for batch in rows.batches if batch.num_rows)
        first = next(batches, no_rows(self.schema))
        self.sample = pa.Table.from_batches([first])
        self._batches: Iterator[pa.RecordBatch] | None = chain([first], batches)

    def batches(self) -> Iterator[pa.RecordBatch]:
        """Every row, once."""
        batches, self._batches = self._batches, None
        if batches is None:
            raise RuntimeError(f"{self.name} has been read already. Open it again.")
        return batches

    def read(self) -> pa.Table:
        """Every row, in memory. After this, `batches` gives them once more."""
        batches = list(self.batches())
        self._batches = iter(batches)
        return pa.Table.from_batches(batches, self.schema)


def open_table(sources: str | Path | Sequence[str | Path], **options: Any) -> InputTable:
    """Open files, folders or "-" (standard input). Several are joined by column name.

    `options` are the fields of `ReadOptions`.
    """
    given = [sources] if isinstance(sources, str | Path) else list(sources)
    paths = [path if str(path) != "-" else "-" for path in expand_paths(given)]
    if not paths:
        raise DataError("There is nothing to read. Name a file, or - for standard input.")
    reading = ReadOptions(**options)
    rows = _open(paths[0], reading) if len(paths) == 1 else _join(paths, reading)
    name = display_name(paths[0]) + (f" and {len(paths) - 1} more" if paths[1:] else "")
    return InputTable(name, [Path(path) for path in paths if path != "-"], rows)


def expand_paths(paths: Sequence[str | Path]) -> list[str | Path]:
    """Replace each pattern with * or ? by its sorted matches, which Windows shells do not do."""
    expanded: list[str | Path] = []
    for path in paths:
        if not (matches := matching(path)):
            raise _no_file(str(path))
        expanded += matches
    return expanded


def _no_file(name: str) -> DataError:
    return DataError(f"There is no file {name}. Check the name and the folder.")


def _open(path: str | Path, options: ReadOptions) -> RowStream:
    name = display_name(path)
    with explained(name):
        rows = open_rows(path, options)
    if not rows.schema.names:
        raise DataError(f"{name} is empty. Give a file with at least one text.")

    def checked() -> Iterator[pa.RecordBatch]:
        with explained(name):
            size = 0
            for batch in rows.batches:
                check_unpacked(size := size + batch.nbytes, options.most_bytes, name)
                _check_lengths(batch, name)
                yield batch

    return replace(rows, batches=checked())


def _check_lengths(batch: pa.RecordBatch, name: str) -> None:
    if batch.get_total_buffer_size() > limits.TEXT_BYTES:
        for field, column in zip(batch.schema, batch.columns, strict=True):
            if field.type in (pa.string(), pa.large_string()):
                longest = pc.max(pc.binary_length(column)).as_py()
                check_length(longest or 0, f"{name}, column {field.name!r}")


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Turn a failure to read the file `name` into a message with its remedy."""
    try:
        yield
    except FileNotFoundError:
        raise _no_file(name) from None
    except RecursionError:
        raise DataError(f"{name} is nested too deeply. Flatten it.") from None
    except MemoryError:
        raise DataError(f"{name} does not fit in memory. Save it as CSV or split it.") from None
    except UNREADABLE as error:
        if reason := getattr(error, "strerror", None):
            raise DataError(f"Cannot read {name}: {reason}.") from None
        raise DataError(f"{name} is damaged or cut short ({error}). Get a new copy.") from None


def _join(paths: list[str | Path], options: ReadOptions) -> RowStream:
    files = [_glance(path, options) for path in paths]
    first = files[0].schema
    orders = [_order(file.schema, first, path) for file, path in zip(files, paths, strict=True)]
    kinds = [map(file.schema.types.__getitem__, at) for file, at in zip(files, orders, strict=True)]
    schema = pa.schema(zip(first.names, map(_common_type, *kinds), strict=True))
    batches = (
        pa.record_batch([*map(_convert, batch.select(order).columns, schema.types)], schema=schema)
        for file, order in zip(files, orders, strict=True)
        for batch in file.batches
    )
    formats = "; ".join(dict.fromkeys(file.format for file in files))
    return RowStream(formats, schema, batches, {name for file in files for name in file.options})


def _glance(path: str | Path, options: ReadOptions) -> RowStream:
    """A file is opened again for its rows, so that only one at a time is held. A pipe cannot be."""

    def again() -> Iterator[pa.RecordBatch]:
        yield from _open(path, options).batches

    rows = _open(path, options)
    is_pipe = path == "-" or not (Path(path).is_file() or Path(path).is_dir())
    return rows if is_pipe else replace(rows, batches=again())


def _order(schema: pa.Schema, first: pa.Schema, path: str | Path) -> list[int]:
    """Where each of the first file's columns is in this one."""
    for spelling in (str, str.casefold):
        own, wanted = list(map(spelling, schema.names)), list(map(spelling, first.names))
        if sorted(own) == sorted(set(wanted)) == sorted(wanted):
            return [own.index(name) for name in wanted]
    raise DataError(
        f"{display_name(path)} has the columns {', '.join(schema.names)}, but the first file has "
        f"{', '.join(first.names)}. Give them the same names, or read them one at a time."
    )


def _common_type(*kinds: pa.DataType) -> pa.DataType:
    """Text where files disagree: it holds every value exactly, and a float does not."""
    known = set(kinds) - {pa.null()}
    return known.pop() if len(known) == 1 else pa.string()


def _convert(column: pa.Array, kind: pa.DataType) -> pa.Array:
    if column.type == kind:
        return column
    return as_text(column) if kind == pa.string() else column.cast(kind)
