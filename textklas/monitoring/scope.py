"""Which posts a report counts, and which periods it singles out or compares."""

from typing import NamedTuple

import numpy as np

from textklas.errors import DataError
from textklas.model.model import Model
from textklas.monitoring.dates import DAY
from textklas.monitoring.dating import Dating
from textklas.monitoring.feed import Feed
from textklas.monitoring.ledger import Ledger
from textklas.monitoring.noise import copies, floods, of_accounts, spam_and_repeats
from textklas.monitoring.timeline import Peak, Timeline, make_timeline

_WEEK, _MUCH_MISSING = 7, 0.1


class Stretch(NamedTuple):
    """The seconds from `first` to `last`, and a mark for each post in them that is not left out.

    It `is_partial` if the file begins on a later day, or ends well before it does.
    """

    first: np.datetime64
    last: np.datetime64
    posts: np.ndarray
    is_partial: bool


class Scope:
    """Each array has a value for each post of the ledger.

    `asked` marks those within --since and --until, and `kept` those that --without then leaves.
    `peaks` marks each one's posts. `compared` has a "current" and a "previous" stretch, or none.
    """

    def __init__(self, ledger: Ledger, feed: Feed, model: Model) -> None:
        self.asked, self._times = ledger.facts["asked"], ledger.times
        spam, self.repeats = spam_and_repeats(ledger, model)
        finders = {
            "copies": lambda wanted: copies(ledger, self.repeats, wanted),
            "judol": lambda wanted: spam & wanted,
            "floods": lambda wanted: floods(ledger, wanted),
        }
        self.noise = {kind: find(self.asked) for kind, find in finders.items()}
        self._allowed = ~of_accounts(ledger, feed.options.accounts_left_out())
        for kind in finders.keys() & feed.options.without:
            self._allowed &= ~(self.noise[kind] | finders[kind](~self.asked))
        self.kept = self.asked & self._allowed
        if not self.kept.any():
            raise DataError("--without leaves no posts. Leave out fewer kinds or accounts.")
        self.timeline = timeline = make_timeline(ledger.times, ledger.flags, self.kept)
        self.peaks, self.compared = dict[Peak, np.ndarray](), dict[str, Stretch]()
        if timeline:
            self.compared = self._compare(timeline, feed.dating)
            for peak in timeline.all_peaks():
                posts = self.peaks[peak] = timeline.periods == peak.period
                posts[posts.copy()] = ledger.flags[posts][:, [peak.column]].toarray()[:, 0]

    def _compare(self, timeline: Timeline, dating: Dating) -> dict[str, Stretch]:
        """Take the days asked for if the file has posts before them, or else its last week."""
        days = np.unique(self._times[timeline.periods >= 0].astype("M8[D]").astype(int))
        # A pause of over a week is one in collecting, and nothing is compared across it.
        first, last = days[np.diff(days, prepend=-(2**40)) > _WEEK + 1][-1], days[-1]
        end: np.datetime64 = np.datetime64(int(last + 1) * DAY, "s")
        choices = [(end, min(_WEEK, (last + 1 - first) // 2) * DAY)]
        if dating.since is not None:
            end = end if dating.until is None else dating.until + 1
            choices.insert(0, (end, end - dating.since))
        for end, length in choices:
            now, before = (self._stretch(at - length, at - 1, dating) for at in (end, end - length))
            if now.posts.any() and before.posts.any():
                return {"current": now, "previous": before}
        return {}

    def _stretch(self, first: np.datetime64, last: np.datetime64, dating: Dating) -> Stretch:
        posts = self._allowed & (self._times >= first) & (self._times <= last)
        ends = dating.last + DAY * (dating.last.astype(int) % DAY == 0)  # A date without a time.
        is_cut = (last - ends).astype(int) > _MUCH_MISSING * (last - first).astype(int)
        return Stretch(first, last, posts, bool(is_cut or dating.first.astype("M8[D]") > first))
