"""Which posts a report counts, and which two stretches of time it compares."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textklas.errors import DataError
from textklas.monitoring.ledger import Ledger
from textklas.monitoring.noise import find_noise, of_accounts
from textklas.monitoring.posts import Feed
from textklas.monitoring.timeline import Timeline, by_period, hourly, make_timeline
from textklas.monitoring.zones import DAY
from textklas.text.chain import Chain
from textklas.text.repeats import repeat_groups_of_batches

_WEEK = 7


class Stretch(NamedTuple):
    """The seconds from `first` to `last`, and a mark for each post in them that is not left out."""

    first: int
    last: int
    posts: np.ndarray


class Scope:
    """Each array has a value for each post of the ledger.

    `asked` marks those within --since and --until, and `kept` those that --without then leaves.
    `compared` is a stretch and the one before it, or empty.
    """

    def __init__(self, ledger: Ledger, feed: Feed, chain: Chain) -> None:
        options, self._times = feed.options, ledger.times
        self.asked = ledger.times >= (ledger.times.min() if feed.since is None else feed.since)
        if not self.asked.any():
            raise feed.nothing_passes()
        self.repeats = repeat_groups_of_batches(chain, (b["text"] for _, b in ledger.batches()))
        pa.default_memory_pool().release_unused()
        self.noise = find_noise(ledger, self.repeats, self.asked)
        self._allowed = ~of_accounts(ledger, options.accounts_left_out())
        earlier = find_noise(ledger, self.repeats, ~self.asked)
        for kind in self.noise.keys() & options.without:
            self._allowed &= ~(self.noise[kind] | earlier[kind])
        self.kept = self.asked & self._allowed
        if not self.kept.any():
            raise DataError("--without leaves no posts. Leave out fewer kinds or accounts.")
        self.hours = hourly(ledger.times, ledger.group(self.kept))
        self.timeline = make_timeline(self.hours)
        self.compared = self._compare(self.timeline, feed) if self.timeline else []

    def _compare(self, timeline: Timeline, feed: Feed) -> list[Stretch]:
        """Take the days asked for if the file has posts before them, or else its last week."""
        days = by_period(self.hours, "day")[0]
        days = days[days <= timeline.last].astype(int)
        # A pause of over a week is one in collecting, and nothing is compared across it.
        first, last = map(int, (days[np.diff(days, prepend=-(2**40)) > _WEEK + 1][-1], days[-1]))
        end = (last + 1) * DAY
        choices = [(end, min(_WEEK, (last + 1 - first) // 2) * DAY)]
        if feed.since is not None:
            end = end if feed.until is None else feed.until + 1
            choices.insert(0, (end, end - feed.since))
        for end, length in choices:
            pair = [self._stretch(end - n * length, end - (n - 1) * length - 1) for n in (1, 2)]
            if all(stretch.posts.any() for stretch in pair):
                return pair
        return []

    def _stretch(self, first: int, last: int) -> Stretch:
        return Stretch(first, last, self._allowed & (self._times >= first) & (self._times <= last))
