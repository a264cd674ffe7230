"""Hourly counts as periods that suit their span."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse, special

from textklas.monitoring.arrays import integers
from textklas.monitoring.dates import NO_DATE
from textklas.monitoring.groups import Group
from textklas.monitoring.tally import Counts
from textklas.monitoring.zones import HOUR
from textklas.reports.colours import largest
from textklas.tables.arrays import numbers

# Each unit, and the longest span in days that it is used for.
_UNITS = {"hour": 3, "day": 124, "week": 732, "month": np.inf}
_NEAR_HOURS, _MOST_PEAKS = 60 * 24, 3
_MOST_LABEL_PEAKS, _FEWEST_POSTS, _LEAST_RISE = 6, 5, 1.2
_BEYOND_CHANCE = 11  # A G statistic that chance passes once in a thousand periods.


class Peak(NamedTuple):
    """A period that stands out in one `column` of a timeline's counts: a label's, or -1 for all."""

    period: int
    column: int
    times_median: float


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

    def all_peaks(self) -> list[Peak]:
        """Return the peaks of volume, then those of the labels, the most surprising first."""
        surprise = self._surprise()
        found = [
            (at, label)
            for label, own in enumerate(surprise.T)
            for at in map(int, largest(own, _MOST_PEAKS))
            if own[at]
        ]
        # Every label's first peak comes before any label's second.
        found.sort(key=lambda c: ((surprise[:, c[1]] > surprise[c]).sum(), -surprise[c]))
        chosen = sorted(found[:_MOST_LABEL_PEAKS], key=lambda cell: -surprise[cell])
        return [
            Peak(at, column, float(self.counts[at, column] / self.median(column)))
            for at, column in [*((at, -1) for at in self.peaks()), *chosen]
        ]

    def _surprise(self) -> np.ndarray:
        """Test each label's share of each period against its share of the others, by G.

        It is 0 unless the label's posts and share are both high, and it tops its neighbours.
        """
        own, totals = self.counts[:, :-1], self.counts[:, -1:]
        others, rest = own.sum(0) - own, totals.sum() - totals
        expected = totals * (others + 0.5) / (rest + 1)
        shares = (own + others) / totals.sum()
        cells = [(own, totals * shares), (totals - own, totals * (1 - shares))]
        cells += [(others, rest * shares), (rest - others, rest * (1 - shares))]
        tests = 2 * np.sum([special.rel_entr(*cell) for cell in cells], axis=0)
        usual = np.median(own[totals[:, 0] > 0], axis=0)
        high = (own >= np.maximum(_LEAST_RISE * expected, _FEWEST_POSTS)) & (own > usual)
        tests = np.pad(np.where(high & (tests > _BEYOND_CHANCE), tests, 0), ((1, 1), (0, 0)))
        return tests[1:-1] * ((tests[1:-1] > tests[:-2]) & (tests[1:-1] >= tests[2:]))

    def periods_of(self, times: np.ndarray) -> np.ndarray:
        """Return the period of each time in seconds, or -1 if it is off the timeline."""
        moments = times.astype("M8[s]")
        inside = (moments >= self.first) & (moments < self.last + np.timedelta64(1, "h"))
        return np.where(inside, self.starts.astype("M8[s]").searchsorted(moments, "right") - 1, -1)

    def counts_of(self, periods: np.ndarray, flags: Any) -> np.ndarray:
        """Add up some posts' flags by their `periods`."""
        dated = np.flatnonzero(periods >= 0)
        ones, shape = np.ones(len(dated), np.int64), (len(self.starts), len(periods))
        return (sparse.csr_array((ones, (periods[dated], dated)), shape) @ flags).toarray()

    def median(self, column: int = -1) -> float:
        """Of the periods that have posts, since a gap is usually a pause in collecting."""
        return max(float(np.median(self.counts[self.counts[:, -1] > 0, column])), 1)


def hourly(times: np.ndarray, posts: Group) -> Counts:
    dated = posts.where(times != NO_DATE)
    return Counts(numbers(times[dated.places] // HOUR), dated.flags).merged()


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
