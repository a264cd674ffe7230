"""Posts in periods that suit their span, and the periods that stand out."""

from typing import Any, NamedTuple

import numpy as np
from scipy import special

from textklas.monitoring.tally import added_up
from textklas.reports.colours import largest

# Each unit, and the longest span in days that it is used for.
_UNITS = {"hour": 3, "day": 124, "week": 732, "month": np.inf}
_NEAR, _MOST_PEAKS = np.timedelta64(60, "D"), 3
_MOST_LABEL_PEAKS, _FEWEST_POSTS, _LEAST_RISE = 6, 5, 1.2
_BEYOND_CHANCE = 11  # A G statistic that chance passes once in a thousand periods.


class Peak(NamedTuple):
    """A period that stands out in one `column` of a timeline's counts: a label's, or -1 for all."""

    period: int
    column: int
    times_median: float


class Timeline(NamedTuple):
    """`counts` is (periods, labels + 1) with no period skipped. `first` and `last` are hours.

    `periods` has each post's period, or -1 if it is undated or too far from the others.
    """

    unit: str
    starts: np.ndarray
    counts: np.ndarray
    first: np.datetime64
    last: np.datetime64
    periods: np.ndarray

    def peaks(self) -> list[int]:
        """Return the busiest periods that top their neighbours and the median, or else the top."""
        totals = self.counts[:, -1]
        return _summits(totals * (totals > self.median())) or [int(totals.argmax())]

    def all_peaks(self) -> list[Peak]:
        """Return the peaks of volume, then those of the labels, the most surprising first."""
        found = [
            (turn, -own[at], at, label)
            for label, own in enumerate(self._surprise().T)
            for turn, at in enumerate(_summits(own))
        ]
        # Every label's first peak comes before any label's second.
        chosen = sorted(peak[1:] for peak in sorted(found)[:_MOST_LABEL_PEAKS])
        return [
            Peak(at, column, float(self.counts[at, column] / self.median(column)))
            for at, column in [*((at, -1) for at in self.peaks()), *(peak[1:] for peak in chosen)]
        ]

    def _surprise(self) -> np.ndarray:
        """Test each label's share of each period against its share of the others, by G.

        It is 0 unless the label's posts and share are both high.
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
        return np.where(high & (tests > _BEYOND_CHANCE), tests, 0)

    def median(self, column: int = -1) -> float:
        """Of the periods that have posts, since a gap is usually a pause in collecting."""
        return max(float(np.median(self.counts[self.counts[:, -1] > 0, column])), 1)


def make_timeline(times: np.ndarray, flags: Any, kept: np.ndarray) -> Timeline | None:
    """Count the `kept` posts, if any of them has a date."""
    if not len(hours := np.sort(times[kept & ~np.isnat(times)]).astype("M8[h]")):
        return None
    # A stray is among the outermost few posts, and several spans away from the rest.
    few = max(len(hours) // 100, min(3, len(hours) // 3))
    start, end = hours[few], hours[-1 - few]
    reach = max(3 * (end - start), _NEAR)
    hours = hours[(hours >= start - reach) & (hours <= end + reach)]
    first, last = ends = hours[[0, -1]]
    unit = next(unit for unit, days in _UNITS.items() if (last - first).astype(int) < 24 * days)
    if unit == "hour" and (hours == hours.astype("M8[D]")).all():  # Dates without times.
        unit = "day"
    start, end = ends.astype({"hour": "M8[h]", "month": "M8[M]"}.get(unit, "M8[D]"))
    if unit == "week":
        start = np.busday_offset(start, 0, "backward", weekmask="Mon")
    starts = np.arange(start, end + 1, 7 if unit == "week" else 1)
    periods = starts.astype("M8[s]").searchsorted(times, "right").astype(np.int32) - 1
    periods[~(kept & (times >= first) & (times < last + 1))] = -1
    counts = added_up(periods, flags, len(starts)).toarray()
    return Timeline(unit, starts, counts, first, last, periods)


def _summits(heights: np.ndarray) -> list[int]:
    """Return the few highest places that top their neighbours, and are above 0."""
    padded = np.pad(heights, 1)
    heights = heights * ((heights > padded[:-2]) & (heights >= padded[2:]))
    return [int(at) for at in largest(heights, _MOST_PEAKS) if heights[at]]
