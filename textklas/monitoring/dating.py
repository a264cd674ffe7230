"""A file's dates: their column, zone and order of day and month, and those that cannot be read."""

import logging
import tempfile
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from textklas.errors import ChoiceError, ConfigError, DataError
from textklas.monitoring.columns import date_column, time_column
from textklas.monitoring.dates import DAY, Dates, date_cells, with_times
from textklas.monitoring.options import DATE_ORDERS, DateOrder, MonitorOptions
from textklas.monitoring.spellings import parse_zone
from textklas.monitoring.spool import Spool
from textklas.tables import InputTable, names
from textklas.tables.arrays import strings

_EXAMPLES = 3

log = logging.getLogger("textklas")


class Dating:
    """`columns` has the dates, then perhaps the times of day. Times are on the clock of `zone`.

    `first` and `last` are those of the whole file, whatever the filters.
    """

    def __init__(self, table: InputTable, taken: list[str], options: MonitorOptions) -> None:
        self.zone, self._given = parse_zone(options.timezone), options.date_order
        self.column = date_column(table, options.date_column, taken)
        self.time_column = time_column(table, self.column) if self.column else None
        self.columns = list(filter(None, (self.column, self.time_column)))
        for name in ("since", "until", "date_order", "timezone", "file_timezone"):
            if not self.column and getattr(options, name) != getattr(MonitorOptions, name):
                option = "--" + name.replace("_", "-")
                raise DataError(f"{option} needs dates, and none were found. Give --date-column.")
        file_zone = options.file_timezone
        if file_zone is None and "utc" in names.words(" ".join(self.columns)):
            file_zone = "UTC"
        self.file_zone = None if file_zone is None else parse_zone(file_zone, "--file-timezone")
        self.since = self._limit("--since", options.since, 0)
        self.until = self._limit("--until", options.until, DAY - 1)
        if self.since is not None and self.until is not None and self.since > self.until:
            raise ConfigError(f"--since {options.since} is after --until {options.until}.")
        self.first = self.last = np.datetime64("NaT", "s")
        self.undated, self.relative, self.unreadable = 0, 0, list[str]()
        self._order, self._seen = self._given, dict[DateOrder | None, str]()
        self._short_ends = np.empty((0, 2), np.int64)

    def cells(self, batch: pa.RecordBatch) -> pa.Array:
        cells = date_cells(batch[self.column] if self.column else pa.nulls(len(batch)))
        return with_times(cells, date_cells(batch[self.time_column])) if self.time_column else cells

    def settled(self, batches: Iterable[pa.RecordBatch]) -> Iterable[pa.RecordBatch]:
        """Pass on batches with a `date`, each once it is clear whether 01/02 is in January.

        In a sorted file the first 13th may come late, so until then batches wait on disk.
        """
        return batches if self._given else self._weighed(batches)

    def times(self, cells: pa.Array, wanted: np.ndarray) -> np.ndarray:
        """Read the dates of a settled batch, and note those of the `wanted` that cannot be read."""
        dates = Dates(cells)
        times = dates.local(self.zone, self._order, self.file_zone)
        self.first = np.fmin.reduce(times, initial=self.first)
        self.last = np.fmax.reduce(times, initial=self.last)
        self.relative += int(dates.fields["relative"][wanted].sum())
        if self.column and len(undated := cells.filter(np.isnat(times) & wanted)):
            self.undated += len(undated)
            found = filter(str.strip, undated.unique()[: _EXAMPLES + 1].to_pylist())
            self.unreadable = list(dict.fromkeys([*self.unreadable, *found]))[:_EXAMPLES]
        return times

    def report(self, rows: int, posts: int) -> None:
        """Warn of the dates that could not be read, and stop if that was all of the `rows`."""
        such = f", such as {self.unreadable[0]!r}" if self.unreadable else ""
        if self.relative:
            log.warning(
                "%s dates are relative, such as '2 hari lalu'. The file does not say on which day "
                "they were true, so those posts count as undated.",
                f"{self.relative:,}",
            )
        if self.undated == rows and not (self.relative and posts):
            raise DataError(
                f"No date in the column {self.column!r} can be read{such}. Check --date-column "
                "and --date-order, or write the dates like 2025-03-21 14:30."
            )
        if self.undated > self.relative:
            log.warning("Dates that are blank or cannot be read: %s%s.", f"{self.undated:,}", such)

    def _weighed(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        with tempfile.TemporaryFile() as disk:
            waiting = Spool(disk)
            for batch in batches:
                self._weigh(batch["date"])
                if None in self._seen and not self._order:
                    waiting.add(batch)
                else:
                    yield from waiting
                    yield batch
                    waiting = Spool(disk)
        if (None in self._seen and not self._order) or self._may_be_year_first():
            raise self._unclear(f"dates such as {self._seen.get(None) or self._seen['dmy']!r}")

    def _weigh(self, cells: pa.Array) -> None:
        for order, row in (dates := Dates(cells)).evidence().items():
            self._seen.setdefault(order, cells[row].as_py())
            self._order = self._order or order
        if {"dmy", "mdy"} <= self._seen.keys():
            raise self._unclear(f"both {self._seen['dmy']!r} and {self._seen['mdy']!r}")
        self._short_ends = np.unique(np.vstack([self._short_ends, dates.short_ends()]), axis=0)

    def _may_be_year_first(self) -> bool:
        """In 23-05-01, the year is the end that varies less; if they tie, the later year."""
        first, last = self._short_ends.T
        if self._order != "dmy" or not len(first) or last.max() > 31:
            return False
        return (np.ptp(last), first.max()) > (np.ptp(first), last.max())

    def _unclear(self, found: str) -> ChoiceError:
        message = (
            f"The column {self.column!r} has {found}, so it is not clear which number is the "
            "day. Give --date-order dmy if the day comes first, mdy if the month does, or ymd if "
            "the year does."
        )
        return ChoiceError(message, "--date-order", DATE_ORDERS)

    def _limit(self, option: str, text: str | None, rest_of_day: int) -> np.datetime64 | None:
        if text is None:
            return None
        dates = Dates(strings([text]))
        order = self._given or next(iter(dates.evidence()), "dmy")
        if np.isnat(time := dates.local(self.zone, order)[0]) or not order:
            raise ConfigError(
                f"Cannot tell which day {option} {text!r} is. Write it like 2025-03-21."
            )
        has_time = dates.widths["hour"][0] or dates.widths["unix"][0] or time.astype(int) % DAY
        return time + rest_of_day * (not has_time)
