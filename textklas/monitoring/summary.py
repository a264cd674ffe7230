"""The counts as plain data. Each count of posts comes with its count for each label."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from textklas.monitoring.breakdowns import BY
from textklas.monitoring.dates import iso
from textklas.monitoring.exhibits import Exhibits
from textklas.monitoring.groups import Group
from textklas.monitoring.ledger import Ledger
from textklas.monitoring.scope import Scope
from textklas.monitoring.tally import added_up, one_hot, rows_of_columns
from textklas.monitoring.timeline import Peak, Timeline
from textklas.reports.colours import largest

Entry = dict[str, Any]
_NAMES, _VALUES, _FEW, _EXAMPLES = 12, 30, 5, 3
# How many posts the page is sure to hold of each label of a thing, name and period.
_OF_A_VERDICT, _OF_A_NAME, _OF_A_PERIOD = 60, 12, 3


def net_sentiment(entry: Entry) -> float | None:
    """Return the percentage of positive posts minus that of negative ones, if labels are such."""
    counts = {name.casefold(): posts for name, posts in entry["labels"].items()}
    for good, bad in (("positif", "negatif"), ("positive", "negative"), ("pos", "neg")):
        if good in counts and bad in counts and entry["posts"]:
            return 100 * (counts[good] - counts[bad]) / entry["posts"]
    return None


class Summary:
    """Describing a finding also has `exhibits` draw the posts that it quotes or opens."""

    def __init__(self, ledger: Ledger, scope: Scope, exhibits: Exhibits) -> None:
        self.ledger, self.scope, self.exhibits = ledger, scope, exhibits

    def findings(self) -> Entry:
        ledger, scope, timeline = self.ledger, self.scope, self.scope.timeline
        portals = self._commonest("portal") if "portal" in ledger.groupings else []
        return {
            **self._scored(ledger.group(scope.kept).counts()),
            "unlabelled": int((scope.kept & (np.diff(ledger.flags.indptr) == 1)).sum()),
            "sample": len(self.exhibits.sample),
            "timeline": timeline and self._timeline(timeline),
            "days": self._days(),
            "change": self._change() if scope.compared else None,
            "peaks": [self._peak(timeline, peak) for peak in scope.peaks] if timeline else [],
            "accounts": self._commonest("account"),
            "hashtags": self._commonest("hashtag", prefix="#"),
            "portals": portals if len(portals) > 1 else [],  # Links to one site are not news.
            "by": [self._breakdown(key) for key in ledger.groupings if key.startswith(BY)],
            "noise": self._noise(),
            "latest": self._highest("time", timeline.periods >= 0) if timeline else [],
            "most_shared": self._highest("shares", scope.kept),
            "most_liked": self._highest("likes", scope.kept),
        }

    def things(self, kind: str, groups: Sequence[Group]) -> list[Entry]:
        """Describe each thing, with the others that its posts name most."""
        kept = [group.where(self.scope.kept) for group in groups]
        sizes = [len(group.places) for group in kept]
        places = np.concatenate([np.empty(0, int), *(group.places for group in kept)])
        owners = np.repeat(np.arange(len(kept)), sizes)
        named = added_up(owners, one_hot(places, self.ledger.size), len(kept))
        together, entries = sparse.csr_array(named @ named.T), []
        for at, group in enumerate(kept):
            shared = together[[at]].toarray()[0] * (np.arange(len(kept)) != at)
            others = (other for other in largest(shared, _FEW) if shared[other])
            related = [{"name": kept[other].name, "posts": int(shared[other])} for other in others]
            share = sizes[at] / max(len(places), 1)
            entries.append(self._entry(kind, groups[at]) | {"related": related, "share": share})
            for own in rows_of_columns(group.flags)[:-1] if kind == "about" else ():
                self.exhibits.want(group.places[own], _OF_A_VERDICT)
        return entries

    def mix(self, counts: np.ndarray) -> Entry:
        *labelled, posts = counts.tolist()
        return {"posts": posts, "labels": dict(zip(self.ledger.classes, labelled, strict=True))}

    def _scored(self, counts: np.ndarray) -> Entry:
        return (mix := self.mix(counts)) | {"net": net_sentiment(mix)}

    def _timeline(self, timeline: Timeline) -> Entry:
        for places in rows_of_columns(posts := one_hot(timeline.periods, len(timeline.starts))):
            self.exhibits.want(places, _OF_A_PERIOD)
        periods = zip(timeline.starts, timeline.counts, strict=True)
        return {
            "unit": timeline.unit,
            "first": iso(timeline.first),
            "last": iso(timeline.last),
            "strays": int((self.scope.kept & ~np.isnat(self.ledger.times)).sum() - posts.nnz),
            "periods": [{"start": iso(start), **self.mix(counts)} for start, counts in periods],
        }

    def _days(self) -> Entry:
        kept = self.ledger.group(self.scope.kept & ~np.isnat(self.ledger.times))
        days, which = np.unique(self.ledger.times[kept.places].astype("M8[D]"), return_inverse=True)
        counts = added_up(which, kept.flags, len(days)).toarray()
        return dict(zip(map(str, days), map(self.mix, counts), strict=True))

    def _change(self) -> Entry:
        change = Entry()
        for key, (first, last, posts, is_partial) in self.scope.compared.items():
            counts = self._scored(self.ledger.group(posts).counts())
            change[key] = {"first": iso(first), "last": iso(last), **counts}
            change[f"{key}_is_partial"] = is_partial
        return change

    def _peak(self, timeline: Timeline, peak: Peak) -> Entry:
        posts, start = self.scope.peaks[peak], iso(timeline.starts[peak.period])
        return {
            "label": None if peak.column < 0 else self.ledger.classes[peak.column],
            "start": start,
            "date": start[:10],
            **self.mix(timeline.counts[peak.period]),
            "times_median": peak.times_median,
            "first_accounts": self._earliest(posts),
            "loudest_accounts": self._loudest(posts, _EXAMPLES),
        }

    def _earliest(self, wanted: np.ndarray) -> list[Entry]:
        names, places, codes = self.ledger.groupings["account"]
        own = np.flatnonzero(wanted[places])
        own = own[np.argsort(self.ledger.times[places[own]], kind="stable")]
        own = own[~pd.Index(codes[own]).duplicated()][:_EXAMPLES]
        self.exhibits.want(places[own], _EXAMPLES)
        times = self.ledger.times
        return [{"name": names[codes[at]].as_py(), "date": iso(times[places[at]])} for at in own]

    def _loudest(self, wanted: np.ndarray, count: int) -> list[Entry]:
        entries = []
        for whole in self.ledger.groupings["account"].commonest(wanted, count, self.ledger.flags):
            self.exhibits.want((group := whole.where(wanted)).places, _FEW)
            entries.append({"name": group.name, **self.mix(group.counts())})
        return entries

    def _highest(self, fact: str, wanted: np.ndarray) -> list[Entry]:
        """Retweets share their original's counts, so a text is taken once."""
        if fact not in self.ledger.facts:
            return []
        values = self.ledger.facts[fact].astype(int)
        places = np.flatnonzero(wanted & ((values > 0) | (fact == "time")))
        chosen: list[int] = []
        while len(places) and len(chosen) < _FEW:
            chosen.append(best := places[values[places].argmax()])
            places = places[self.scope.repeats[places] != self.scope.repeats[best]]
        return self.exhibits.quote(np.array(chosen, int))

    def _tag(self, kind: str, group: Group) -> str:
        self.exhibits.want(group.places, _OF_A_NAME)
        return self.exhibits.tag(kind, group)

    def _entry(self, kind: str, whole: Group) -> Entry:
        """Describe a group: its counts, in each period and in the two stretches compared."""
        group, periods = whole.where(self.scope.kept), []
        if timeline := self.scope.timeline:
            counts = added_up(timeline.periods[group.places], group.flags, len(timeline.starts))
            rows = zip(timeline.starts, counts.toarray(), strict=True)
            periods = [{"start": iso(start), **self._scored(row)} for start, row in rows if row[-1]]
        compared = self.scope.compared.items()
        return {
            "name": group.name,
            "tag": self._tag(kind, group),
            **self._scored(group.counts()),
            "periods": periods,
            **{key: self.mix(whole.where(stretch.posts).counts()) for key, stretch in compared},
        }

    def _commonest(self, kind: str, count: int = _NAMES, prefix: str = "") -> list[Entry]:
        groups = self.ledger.groupings[kind].commonest(self.scope.kept, count, self.ledger.flags)
        return [self._entry(kind, group._replace(name=prefix + group.name)) for group in groups]

    def _breakdown(self, key: str) -> Entry:
        distinct = int((self.ledger.groupings[key].sizes(self.scope.kept) > 0).sum())
        values = self._commonest(key, _VALUES)
        return {"name": key.removeprefix(BY), "distinct": distinct, "values": values}

    def _noise(self) -> Entry:
        ledger, scope = self.ledger, self.scope
        clean = scope.kept & ~np.any(list(scope.noise.values()), axis=0)
        found = {
            "all": self.mix(ledger.group(scope.asked).counts()),
            "clean": self._scored(ledger.group(clean).counts()),
        }
        for kind, marked in scope.noise.items():
            group = ledger.group(marked, kind)
            _, firsts, sizes = np.unique(scope.repeats[group.places], True, return_counts=True)
            top = largest(sizes, _EXAMPLES)
            found[kind] = self.mix(group.counts()) | {
                "tag": self._tag("noise", group),
                "times": sizes[top].tolist(),
                "examples": self.exhibits.quote(group.places[firsts[top]]),
            }
        found["floods"]["accounts"] = self._loudest(scope.noise["floods"], _NAMES)
        return found
