"""Hourly counts as periods that suit their span."""

from typing import Any, NamedTuple

import numpy as np

from textklas.monitoring.arrays import integers
from textklas.monitoring.tally import Counts
from textklas.reports.colours import largest
from textklas.tables.arrays import numbers

# Each unit, and the longest span in days that it is used for.
_UNITS = {"hour": 3, "day": 124, "week": 732, "month": np.inf}
_NEAR_HOURS, _MOST_PEAKS = 60 * 24, 3


class Timeline(NamedTuple):
    """`counts` is (periods, labels + 1) with no period skipped. `strays` are posts left out."""

    unit: str
    starts: np.ndarray
    counts: np.ndarray
    first: np.datetime64
    last: np.datetime64
    strays: int

    def peaks(self) -> list[int]:
        """Return the busiest periods that top their neighbours and the median, or else the top."""
        totals = np.pad(self.counts[:, -1], 1)
        tops = (totals[1:-1] > totals[:-2]) & (totals[1:-1] >= totals[2:])
        heights = totals[1:-1] * (tops & (totals[1:-1] > self.median()))
        peaks = [int(at) for at in largest(heights, _MOST_PEAKS) if heights[at]]
        return peaks or [int(totals.argmax()) - 1]

    def median(self) -> float:
        """Of the periods that have posts, since a gap is usually a pause in collecting."""
        totals = self.counts[:, -1]
        return float(np.median(totals[totals > 0]))


def period_starts(moments: np.ndarray, unit: str) -> np.ndarray:
    """Round datetime64 values down to their period. A week begins on Monday."""
    if unit == "week":
        days = moments.astype("M8[D]")
        return days - (days.astype(np.int64) + 3) % 7
    return moments.astype({"hour": "M8[h]", "day": "M8[D]", "month": "M8[M]"}[unit])


def by_period(hours: Counts, unit: str) -> tuple[np.ndarray, Any]:
    """Return the starts of the periods that have posts, in order, and their counts."""
    starts = period_starts(integers(hours.names).astype("M8[h]"), unit)
    merged = Counts(numbers(starts.astype(np.int64)), hours.table).merged()
    found = integers(merged.names)
    return np.sort(found).astype(starts.dtype), merged.table[np.argsort(found)].toarray()


def make_timeline(hours: Counts) -> Timeline | None:
    if not len(hours.names):
        return None
    hours = hours.take(np.argsort(integers(hours.names)))
    near = hours.take(np.flatnonzero(_is_near(integers(hours.names), hours.totals())))
    kept = integers(near.names)
    unit = next(unit for unit, days in _UNITS.items() if kept[-1] - kept[0] < 24 * days)
    if unit == "hour" and not (kept % 24).any():  # Dates without times.
        unit = "day"
    filled, counts = by_period(near, unit)
    starts = np.arange(filled[0], filled[-1] + 1, 7 if unit == "week" else 1)
    every = np.zeros((len(starts), counts.shape[1]), np.int64)
    every[np.searchsorted(starts, filled)] = counts
    first, last = kept[[0, -1]].astype("M8[h]")
    return Timeline(
        unit, starts, every, first, last, int(hours.totals().sum() - every[:, -1].sum())
    )


def _is_near(hours: np.ndarray, posts: np.ndarray) -> np.ndarray:
    """A stray is among the outermost few posts, and several spans away from the rest."""
    total = posts.sum()
    few = max(total // 100, min(3, total // 3))
    start, end = hours[np.searchsorted(np.cumsum(posts), [few + 1, total - few])]
    reach = max(3 * (end - start), _NEAR_HOURS)
    return (hours >= start - reach) & (hours <= end + reach)
