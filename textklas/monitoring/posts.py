"""A table as a stream of dated posts that pass the filters."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textklas.errors import ChoiceError, ConfigError, DataError
from textklas.monitoring.arrays import integers
from textklas.monitoring.authors import account_names
from textklas.monitoring.columns import (
    author_column,
    date_column,
    extra_columns,
    is_binary,
    time_column,
)
from textklas.monitoring.dates import NO_DATE, Dates, date_cells, with_times
from textklas.monitoring.options import DATE_ORDERS, DateOrder, MonitorOptions
from textklas.monitoring.zones import DAY, parse_zone
from textklas.tables import Columns, InputTable, names
from textklas.tables.arrays import booleans, filled, numbers, strings
from textklas.tables.columns import resolve_names, text_of

_EXAMPLES = 3


class Posts(NamedTuple):
    """`times` are seconds since 1970 on the chosen clock. A missing author is blank.

    `rows` are the posts' positions in the table, and `cells` has the other columns that are needed.
    """

    texts: pa.Array
    authors: pa.Array
    times: np.ndarray
    rows: np.ndarray
    cells: dict[str, pa.Array]

    def take(self, rows: np.ndarray) -> Self:
        at = numbers(rows)
        cells = {name: column.take(at) for name, column in self.cells.items()}
        return type(self)(
            self.texts.take(at), self.authors.take(at), self.times[rows], self.rows[rows], cells
        )


class Feed:
    """Iterate once. Afterwards the attributes tell what was read and what could not be.

    Posts from before `since` come too, as far back as a comparison with them may reach.
    """

    def __init__(self, table: InputTable, columns: Columns, options: MonitorOptions) -> None:
        self.table, self.columns, self.options = table, columns, options
        self.zone, self.order = parse_zone(options.timezone), options.date_order
        self.date_column = date_column(table, options.date_column, columns.text)
        self.time_column = time_column(table, self.date_column) if self.date_column else None
        self.date_columns = list(filter(None, (self.date_column, self.time_column)))
        self.author_column = author_column(table, options.author_column, columns.text)
        if not self.date_column:
            _refuse_date_options(options)
        if not self.author_column and (options.accounts_left_out() or "floods" in options.without):
            raise DataError("--without needs accounts, and none were found. Give --author-column.")
        self.found = extra_columns(table, columns.text, bool(self.author_column))
        self._wanted = list(self.found.values())
        file_zone = options.file_timezone
        if file_zone is None and "utc" in names.words(" ".join(self.date_columns)):
            file_zone = "UTC"
        self.file_zone = None if file_zone is None else parse_zone(file_zone, "--file-timezone")
        self.rows = self.undated = self.relative = 0
        self._short_ends = np.empty((0, 2), np.int64)
        self.unreadable: list[str] = []
        self._seen: dict[DateOrder | None, str] = {}
        self.since = self._limit("--since", options.since, 0)
        self.until = self._limit("--until", options.until, DAY - 1)
        if self.since is not None and self.until is not None and self.since > self.until:
            raise ConfigError(f"--since {options.since} is after --until {options.until}.")

    def want(self, given: str, option: str) -> str:
        """Have a column put among the posts' `cells`, and return its own name."""
        self._wanted.append(name := resolve_names(self.table, [given], option)[0])
        if is_binary(self.table, name):
            raise DataError(f"The column {name!r} holds bytes, not text. Give {option} another.")
        return name

    def nothing_passes(self) -> DataError:
        return DataError(
            f"None of the {self.rows:,} rows passes the filters. "
            "Widen --keyword, --since or --until."
        )

    def __iter__(self) -> Iterator[Posts]:
        for batch, dates in self._settled(map(self._select, self.table.batches())):
            times = dates.local(self.zone, self.order, self.file_zone)
            self.relative += int(dates.fields["relative"].sum())
            self._note_undated(batch["date"], times == NO_DATE)
            kept = np.ones(len(times), bool)
            if self.since is not None:
                kept &= times > (NO_DATE if self.until is None else 2 * self.since - self.until - 2)
            if self.until is not None:
                kept &= (times <= self.until) & (times != NO_DATE)
            cells = dict(zip(self._wanted, batch.columns[4:], strict=True))
            posts = Posts(batch["text"], batch["author"], times, integers(batch["row"]), cells)
            if kept.any():
                yield posts if kept.all() else posts.take(np.flatnonzero(kept))

    def _select(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        rows = numbers(self.rows + np.arange(len(batch)))
        self.rows += len(batch)
        dates = authors = filled(pa.nulls(len(batch), pa.string()))
        if self.date_column:
            dates = date_cells(batch[self.date_column])
        if self.time_column:
            dates = with_times(dates, date_cells(batch[self.time_column]))
        if self.author_column:
            authors = account_names(text_of(batch, self.author_column))
        arrays = [self.columns.texts(batch), authors, dates, rows]
        arrays += [filled(text_of(batch, name)) for name in self._wanted]
        others = map(str, range(len(self._wanted)))
        return pa.RecordBatch.from_arrays(arrays, ["text", "author", "date", "row", *others])

    def _settled(self, batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[pa.RecordBatch, Dates]]:
        """Yield the rows with a keyword, once it is clear whether 01/02 is in January.

        In a sorted file the first 13th may come late, so until then batches wait on disk.
        """
        with tempfile.TemporaryFile() as waiting:
            sizes = []
            for batch in batches:
                dates = Dates(batch["date"])
                self._weigh(batch["date"], dates)
                if self.options.keywords:
                    batch = self._with_keywords(batch)
                    dates = Dates(batch["date"])
                if self.order or None not in self._seen:
                    yield batch, dates
                else:
                    sizes.append(waiting.write(batch.serialize()))
            if (sizes and not self.order) or self._may_be_year_first():
                example = self._seen.get(None) or self._seen["dmy"]
                raise self._unclear(f"dates such as {example!r}")
            waiting.seek(0)
            for size in sizes:
                held = pa.ipc.read_record_batch(pa.py_buffer(waiting.read(size)), batch.schema)
                yield held, Dates(held["date"])

    def _weigh(self, cells: pa.Array, dates: Dates) -> None:
        if self.options.date_order:
            return
        for order, row in dates.evidence().items():
            self._seen.setdefault(order, cells[row].as_py())
            self.order = self.order or order
        if {"dmy", "mdy"} <= self._seen.keys():
            raise self._unclear(f"both {self._seen['dmy']!r} and {self._seen['mdy']!r}")
        self._short_ends = np.unique(np.vstack([self._short_ends, dates.short_ends()]), axis=0)

    def _may_be_year_first(self) -> bool:
        """In 23-05-01, the year is the end that varies less; if they tie, the later year."""
        first, last = self._short_ends.T
        if self.order != "dmy" or not len(first) or last.max() > 31:
            return False
        return (np.ptp(last), first.max()) > (np.ptp(first), last.max())

    def _unclear(self, found: str) -> ChoiceError:
        return ChoiceError(
            f"The column {self.date_column!r} has {found}, so it is not clear which number is the "
            "day. Give --date-order dmy if the day comes first, mdy if the month does, or ymd if "
            "the year does.",
            "--date-order",
            DATE_ORDERS,
        )

    def _with_keywords(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        phrases = (r"\s+".join(map(re.escape, word.split())) for word in self.options.keywords)
        pattern = "|".join(phrases)
        return batch.filter(pc.match_substring_regex(batch["text"], pattern, ignore_case=True))

    def _note_undated(self, cells: pa.Array, undated: np.ndarray) -> None:
        if self.date_column and undated.any():
            self.undated += int(undated.sum())
            found = cells.filter(booleans(undated)).unique()[: _EXAMPLES + 1].to_pylist()
            examples = dict.fromkeys([*self.unreadable, *filter(str.strip, found)])
            self.unreadable = list(examples)[:_EXAMPLES]

    def _limit(self, option: str, text: str | None, rest_of_day: int) -> int | None:
        if text is None:
            return None
        dates = Dates(strings([text]))
        order = self.order or next(iter(dates.evidence()), "dmy")
        time = int(dates.local(self.zone, order)[0])
        if time == NO_DATE or not order:
            raise ConfigError(
                f"Cannot tell which day {option} {text!r} is. Write it like 2025-03-21."
            )
        is_whole_day = not (dates.widths["hour"][0] or dates.widths["unix"][0] or time % DAY)
        return time + rest_of_day * is_whole_day


def _refuse_date_options(options: MonitorOptions) -> None:
    for name in ("since", "until", "date_order", "timezone", "file_timezone"):
        if getattr(options, name) != getattr(MonitorOptions, name):
            option = "--" + name.replace("_", "-")
            raise DataError(f"{option} needs dates, and none were found. Give --date-column.")
