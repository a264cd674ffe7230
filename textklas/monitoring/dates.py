"""Columns of dates in any spelling, read a column at a time."""

from datetime import UTC, tzinfo
from operator import itemgetter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from textklas.monitoring.options import DateOrder
from textklas.monitoring.spellings import FACTS, NUMBERS, SHAPE_OF_BYTE, describe
from textklas.tables.arrays import concat, filled, layout
from textklas.tables.cells import as_text

MINUTE, HOUR, DAY = 60, 3_600, 86_400
_LONGEST = 80
_CLOCK = r"^\s*\d\d?[:.]\d\d($|\D)"
_EXCEL_1970 = 25_569
_YEARS = range(1900, 2200)


def date_cells(column: pa.Array) -> pa.Array:
    """Return a column of any type as text."""
    if pa.types.is_floating(column.type):  # A large float would be written with an exponent.
        values = np.array(column.to_numpy(zero_copy_only=False), float)
        whole = (values > 1e8) & (values < 9e18)
        exact = pa.array(np.where(whole, values, 0).astype(np.int64), mask=~whole)
        column = pc.coalesce(as_text(exact), as_text(column))
    return pc.utf8_slice_codeunits(filled(as_text(column)), 0, _LONGEST)


def with_times(dates: pa.Array, times: pa.Array) -> pa.Array:
    """Add each cell of `times` that is a time of day to its date."""
    days = pc.replace_substring_regex(dates, r"[ T]00:00:00$", "")
    return pc.if_else(pc.match_substring_regex(times, _CLOCK), concat(days, " ", times), dates)


class Dates:
    """The fields of some cells, which become times once the order of day and month is known."""

    def __init__(self, cells: pa.Array) -> None:
        offsets, data = layout(cells)
        data, offsets = data[offsets[0] : offsets[-1]], offsets - offsets[0]
        buffers = [None, *map(pa.py_buffer, (offsets, data.tobytes().translate(SHAPE_OF_BYTE)))]
        shapes = pa.Array.from_buffers(pa.string(), len(cells), buffers).dictionary_encode()
        which = shapes.indices.to_numpy()
        described = np.array(list(map(describe, shapes.dictionary.to_pylist())), np.int64)
        columns = iter(described.reshape(-1, 2 * len(NUMBERS) + len(FACTS)).T)
        self.widths, self.fields = {}, {}
        for name in NUMBERS:
            starts, self.widths[name] = next(columns)[which], next(columns)[which]
            self.fields[name] = _digits(data, offsets[:-1] + starts, self.widths[name])
        self.fields |= {name: next(columns)[which] for name in FACTS}

    def evidence(self) -> dict[DateOrder | None, int]:
        """Return the first row that can only be "dmy", only "mdy", and (as None) either."""
        first, second = self.fields["first"], self.fields["second"]
        low, high = np.minimum(first, second), np.maximum(first, second)
        sound = (low >= 1) & (low <= 12) & (high <= 31)
        kinds: dict[DateOrder | None, np.ndarray] = {
            "dmy": sound & (first > 12),
            "mdy": sound & (second > 12),
            None: sound & (high <= 12) & (low < high),
        }
        return {order: int(rows.argmax()) for order, rows in kinds.items() if rows.any()}

    def short_ends(self) -> np.ndarray:
        """Return the distinct pairs of first and last number in dates such as 23-05-01."""
        first, last = self.fields["first"], self.fields["year"]
        short = (self.widths["first"] == 2) & (self.widths["year"] == 2)
        return np.column_stack(divmod(np.unique((first * 100 + last)[short]), 100))

    def local(
        self, zone: tzinfo, order: DateOrder | None, file_zone: tzinfo | None = None
    ) -> np.ndarray:
        """Return times on the zone's clock, or NaT.

        A time that names no zone is in `file_zone`, or else on that clock already. A day without
        a time stays as it is.
        """
        fields, widths = self.fields, self.widths
        days, real_day = self._days(order)
        clock, real_time = self._clock()
        part = np.rint(DAY * fields["fraction"] / 10.0 ** widths["fraction"]).astype(np.int64)
        is_unix, is_serial = widths["unix"] > 0, widths["serial"] > 0
        times = np.select(
            [is_unix, is_serial],
            [fields["unix"], (fields["serial"] - _EXCEL_1970) * DAY + part + clock],
            days * DAY + clock,
        )
        valid = (fields["readable"] > 0) & (is_unix | is_serial | real_day) & real_time
        offsets = fields["sign"] * (fields["zone_hour"] * HOUR + fields["zone_minute"] * MINUTE)
        times = (times - offsets - fields["named_zone"] * HOUR).astype("M8[s]")
        times[~valid], zoned = np.datetime64("NaT", "s"), fields["zoned"] > 0
        times[zoned] = _converted(times[zoned], UTC, zone)
        if file_zone:
            zoneless = ~zoned & (widths["hour"] + widths["fraction"] > 0)
            times[zoneless] = _converted(times[zoneless], file_zone, zone)
        return times

    def _days(self, order: DateOrder | None) -> tuple[np.ndarray, np.ndarray]:
        fields = self.fields
        day, month, year = fields["first"], fields["second"], fields["year"]
        is_short = self.widths["year"] == 2
        if order == "mdy":
            day, month = month, day
        elif order == "ymd":
            day, year = np.where(is_short & (self.widths["first"] > 0), [year, day], [day, year])
        day, month = day + fields["day"], month + fields["month"] + fields["named_month"]
        year = year + is_short * np.where(year < 69, 2000, 1900)
        months = ((year - 1970) * 12 + month - 1).astype("M8[M]")
        start, end = ((months + step).astype("M8[D]").astype(np.int64) for step in (0, 1))
        real = (month >= 1) & (month <= 12) & (day >= 1) & (day <= end - start)
        return start + day - 1, real & (year >= _YEARS.start) & (year < _YEARS.stop)

    def _clock(self) -> tuple[np.ndarray, np.ndarray]:
        hour, minute, seconds, half = itemgetter("hour", "minute", "seconds", "half")(self.fields)
        hour = np.where((half > 0) & (hour <= 12), hour % 12 + 12 * (half - 1), hour)
        clock = hour * HOUR + minute * MINUTE + np.minimum(seconds, 59)
        real = (clock <= DAY) & (minute < 60) & (seconds <= 60) & (self.fields["zone_hour"] <= 14)
        return clock, real


def iso(moment: np.datetime64) -> str:
    return str(moment.astype("M8[m]"))


def _converted(times: np.ndarray, source: tzinfo, target: tzinfo) -> np.ndarray:
    """A time that occurs twice as summer time ends is taken for the first."""
    placed = pd.DatetimeIndex(times).tz_localize(source, True, nonexistent="shift_forward")
    return placed.tz_convert(target).tz_localize(None).to_numpy()


def _digits(data: np.ndarray, starts: np.ndarray, widths: np.ndarray) -> np.ndarray:
    values = np.zeros(len(starts), np.int64)
    for place in range(widths.max(initial=0)):
        digits = data.take(starts + place, mode="clip") & 15
        values = np.where(place < widths, values * 10 + digits, values)
    return values
