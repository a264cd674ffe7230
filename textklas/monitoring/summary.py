"""Turning the counts into plain data. Each count of posts comes with its count for each label."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from textklas.monitoring.breakdowns import BY, PORTAL
from textklas.monitoring.counting import Census
from textklas.monitoring.dates import NO_DATE
from textklas.monitoring.exhibits import Draw, Exhibits, iso
from textklas.monitoring.finders import Finder
from textklas.monitoring.groups import Group
from textklas.monitoring.ledger import Ledger
from textklas.monitoring.names import Entity
from textklas.monitoring.scope import Scope
from textklas.monitoring.tally import Counts
from textklas.monitoring.timeline import Peak, by_period
from textklas.monitoring.topics import Themes
from textklas.reports.colours import largest
from textklas.reports.words import readable, telling_words
from textklas.text.chain import Chain

Entry = dict[str, Any]
_WORDS, _PEAK_WORDS, _NAMES, _VALUES, _FEW, _TYPICAL = 12, 8, 12, 30, 5, 3
# How many posts the page is sure to hold of each peak, label of a thing, name and period.
_OF_A_PEAK, _OF_A_VERDICT, _OF_A_NAME, _OF_A_PERIOD = 300, 60, 12, 3
_RAREST_WORD = 0.01  # A word in fewer of a peak's posts does not explain it.


def net_sentiment(entry: Entry) -> float | None:
    """Return the percentage of positive posts minus that of negative ones, if labels are such."""
    counts = {name.casefold(): posts for name, posts in entry["labels"].items()}
    for good, bad in (("positif", "negatif"), ("positive", "negative"), ("pos", "neg")):
        if good in counts and bad in counts and entry["posts"]:
            return 100 * (counts[good] - counts[bad]) / entry["posts"]
    return None


class Summary:
    """The posts that the findings quote or open are drawn first, and then fetched together."""

    def __init__(
        self, chain: Chain, ledger: Ledger, scope: Scope, draw: Draw, finders: Mapping[str, Finder]
    ) -> None:
        self._chain, self._ledger, self._scope, self._draw = chain, ledger, scope, draw
        self._classes, self._timeline = ledger.labelling.classes, scope.timeline
        self._periods = np.full(ledger.size, -1, np.int32)
        if scope.timeline:
            self._periods = scope.timeline.periods_of(ledger.times).astype(np.int32)
        self._peaks = scope.timeline.all_peaks() if scope.timeline else []
        self._sizes = ledger.group(scope.kept).counts()
        parts = [*map(self._posts_of, self._peaks), *(each.posts for each in scope.compared)]
        self._part_sizes = [int(part.sum()) for part in parts]
        self._census = Census(chain, ledger, scope.kept, parts, finders)
        self._stems, self._counts = self._census.words.counts()
        self._tagged: list[tuple[str, Group, bool]] = []
        self._quoted: list[tuple[Entry, str, np.ndarray]] = []

    def result(self, entities: Mapping[str, Entity], topics: int, seed: int) -> Entry:
        ledger, scope = self._ledger, self._scope
        found: Entry = {
            **self._scored(self._sizes),
            "unlabelled": int((scope.kept & (np.diff(ledger.flags.indptr) == 1)).sum()),
            "sample": len(self._draw.sample),
            **self._over_time(),
            "peaks": list(map(self._peak, self._peaks)),
            "accounts": self._commonest("account", _NAMES),
            "hashtags": self._commonest("hashtag", _NAMES, "#"),
            "portals": self._portals(),
            "by": [self._breakdown(key) for key in ledger.groupings if key.startswith(BY)],
            "about": self._named("about"),
            "entities": [e | entities[e["name"]]._asdict() for e in self._named("entity")],
            "towards": {name: each.towards for name, each in self._census.finders.items()},
            "noise": self._noise(),
            "undercount": {"words": self._census.words.error, "accounts": 0, "hashtags": 0},
        }
        for key, fact in (("latest", "time"), ("most_shared", "shares"), ("most_liked", "likes")):
            self._quote(found, key, self._highest(fact))
        of_peaks = [np.flatnonzero(self._posts_of(peak)) for peak in self._peaks]
        of_peaks = [self._draw.want(places, _OF_A_PEAK) for places in of_peaks]

        places, order = self._draw.places()
        exhibits = Exhibits(ledger, places, scope.kept)
        self._themes = Themes(self._chain, exhibits.texts, scope.repeats[places], found["sample"])
        for entry, key, quoted in self._quoted:
            entry[key] = exhibits.at(quoted)
        for tagged in self._tagged:
            exhibits.tag_group(*tagged)
        for number, (peak, entry) in enumerate(zip(self._peaks, found["peaks"], strict=True)):
            typical = self._themes.typical(exhibits.positions[of_peaks[number]], _TYPICAL)
            entry["typical"] = [exhibits.posts[at] for at in typical]
            own = peak.column % len(self._sizes)
            entry["words"] = self._apart(number, self._counts[:, [own]], self._sizes[own])
        found |= {"words": self._words(), "change": self._change()}
        found["topics"] = self._topics(exhibits, places, topics, seed)
        self._add_evidence(found["about"])
        self._tag_words(exhibits, found)
        return found | {"embedded": exhibits.fitting(order)}

    def _mix(self, counts: np.ndarray) -> Entry:
        *labelled, posts = counts.tolist()
        return {"posts": posts, "labels": dict(zip(self._classes, labelled, strict=True))}

    def _scored(self, counts: np.ndarray) -> Entry:
        return (mix := self._mix(counts)) | {"net": net_sentiment(mix)}

    def _quote(self, entry: Entry, key: str, places: np.ndarray) -> None:
        """Have the posts at `places` put in `entry`, once they are fetched."""
        self._draw.want(places, len(places))
        self._quoted.append((entry, key, places))

    def _highest(self, fact: str) -> np.ndarray:
        """Retweets share their original's counts, so a text is taken once."""
        values, kept = self._ledger.facts.get(fact), self._scope.kept
        if values is None:
            return np.empty(0, int)
        places = np.flatnonzero(kept & ((self._periods >= 0) if fact == "time" else (values > 0)))
        places = places[largest(values[places], len(places))][: 2_000 * _FEW]
        firsts = np.unique(self._scope.repeats[places], return_index=True)[1]
        return places[np.sort(firsts)[:_FEW]]

    def _over_time(self) -> Entry:
        if (timeline := self._timeline) is None:
            return {"timeline": None, "days": {}}
        places = np.flatnonzero(self._scope.kept & (self._periods >= 0))
        places = places[np.argsort(self._periods[places], kind="stable")]
        for own in np.split(places, timeline.counts[:-1, -1].cumsum()):
            self._draw.want(own, _OF_A_PERIOD)
        starts = zip(timeline.starts, timeline.counts, strict=True)
        days = zip(*by_period(self._scope.hours, "day"), strict=True)
        return {
            "timeline": {
                "unit": timeline.unit,
                "first": iso(timeline.first),
                "last": iso(timeline.last),
                "strays": timeline.strays,
                "periods": [{"start": iso(start), **self._mix(row)} for start, row in starts],
            },
            "days": {str(day): self._mix(counts) for day, counts in days},
        }

    def _tag(self, kind: str, group: Group, towards: bool = False) -> str:
        """Have the page hold some of a group's posts, and return the tag that finds them."""
        self._draw.want(group.places, _OF_A_NAME)
        self._tagged.append((tag := f"{kind}:{group.name}", group, towards))
        return tag

    def _entry(self, kind: str, whole: Group, towards: bool = False) -> Entry:
        """Describe a group: its counts, in each period and in the two stretches compared."""
        group = whole.where(self._scope.kept)
        tag = self._tag(kind, group, towards)
        entry = {"name": group.name, "tag": tag, **self._scored(group.counts()), "periods": []}
        if self._timeline:
            counts = self._timeline.counts_of(self._periods[group.places], group.flags)
            entry["periods"] = [
                {"start": iso(self._timeline.starts[at]), **self._scored(counts[at])}
                for at in np.flatnonzero(counts[:, -1])
            ]
        for key, stretch in zip(("current", "previous"), self._scope.compared, strict=False):
            entry[key] = self._mix(whole.where(stretch.posts).counts())
        return entry

    def _commonest(self, kind: str, count: int, prefix: str = "") -> list[Entry]:
        groups = self._ledger.groupings[kind].commonest(self._scope.kept, count, self._ledger.flags)
        return [self._entry(kind, group._replace(name=prefix + group.name)) for group in groups]

    def _portals(self) -> list[Entry]:
        """Posts that all link to one site are not news."""
        portals = self._commonest(PORTAL, _NAMES) if PORTAL in self._ledger.groupings else []
        return portals if len(portals) > 1 else []

    def _breakdown(self, key: str) -> Entry:
        sizes = self._ledger.groupings[key].sizes(self._scope.kept)
        values = self._commonest(key, _VALUES)
        return {"name": key.removeprefix(BY), "distinct": int((sizes > 0).sum()), "values": values}

    def _named(self, kind: str) -> list[Entry]:
        """Describe each thing of a finder, with the others that its posts name most."""
        if kind not in self._census.finders:
            return []
        groups, entries = self._census.groups[kind], []
        for group in groups:
            named = np.zeros(self._ledger.size, bool)
            named[group.places] = self._scope.kept[group.places]
            shared = [int(named[other.places].sum()) * (other is not group) for other in groups]
            related = [at for at in largest(shared, _FEW) if shared[at]]
            entry = self._entry(kind, group, self._census.finders[kind].towards)
            entry["related"] = [{"name": groups[at].name, "posts": shared[at]} for at in related]
            entries.append(entry)
            own = group.where(self._scope.kept)
            for has_label in own.flags.T.toarray()[:-1] if kind == "about" else ():
                self._draw.want(own.places[has_label > 0], _OF_A_VERDICT)
        total = max(sum(entry["posts"] for entry in entries), 1)
        entries = [entry | {"share": entry["posts"] / total} for entry in entries]
        if kind == "about":
            return entries
        return sorted((e for e in entries if e["posts"]), key=lambda entry: -entry["posts"])

    def _add_evidence(self, things: Sequence[Entry]) -> None:
        if not (things and self._census.finders["about"].towards):
            return
        stems, counts = self._census.evidence.counts()
        for at, thing in enumerate(things):
            own = counts[:, at * len(self._classes) : (at + 1) * len(self._classes)].toarray().T
            own *= 2 * own > own.sum(0)  # A word that backs every label says nothing of any.
            thing["words"] = {
                label: [
                    readable(stems[word].as_py(), self._themes.forms)
                    for word in largest(posts, _FEW)
                    if posts[word]
                ]
                for label, posts in zip(self._classes, own, strict=True)
            }

    def _noise(self) -> Entry:
        ledger, scope = self._ledger, self._scope
        noisy = np.any(list(scope.noise.values()), axis=0)
        found = {
            "all": self._mix(ledger.group(scope.asked).counts()),
            "clean": self._scored(ledger.group(scope.kept & ~noisy).counts()),
        }
        for kind, marked in scope.noise.items():
            group = ledger.group(marked, kind)
            entry = found[kind] = self._mix(group.counts()) | {"tag": self._tag("noise", group)}
            _, firsts, sizes = np.unique(scope.repeats[group.places], True, return_counts=True)
            top = largest(sizes, _TYPICAL)
            entry["times"] = sizes[top].tolist()
            self._quote(entry, "examples", group.places[firsts[top]])
        found["floods"]["accounts"] = self._loudest(scope.noise["floods"], _NAMES)
        return found

    def _posts_of(self, peak: Peak) -> np.ndarray:
        posts = self._scope.kept & (self._periods == peak.period)
        places = np.flatnonzero(posts)
        posts[places] = self._ledger.flags[places][:, [peak.column]].toarray()[:, 0]
        return posts

    def _loudest(self, wanted: np.ndarray, count: int) -> list[Entry]:
        groups = self._ledger.groupings["account"].commonest(wanted, count, self._ledger.flags)
        return [{"name": g.name, **self._mix(g.where(wanted).counts())} for g in groups]

    def _earliest(self, wanted: np.ndarray) -> list[Entry]:
        accounts = self._ledger.groupings["account"]
        own = np.flatnonzero(wanted[accounts.places])
        own = own[np.argsort(self._ledger.times[accounts.places[own]], kind="stable")]
        own = own[np.sort(np.unique(accounts.codes[own], return_index=True)[1])[:_TYPICAL]]
        self._draw.want(accounts.places[own], _TYPICAL)
        times = self._ledger.times[accounts.places[own]].tolist()
        names = (accounts.names[code].as_py() for code in accounts.codes[own])
        return [{"name": n, "date": iso(time)} for n, time in zip(names, times, strict=True)]

    def _peak(self, peak: Peak) -> Entry:
        assert self._timeline
        posts, start = self._posts_of(peak), iso(self._timeline.starts[peak.period])
        loudest = self._loudest(posts, _TYPICAL)
        accounts = self._ledger.groupings["account"]
        for code in largest(accounts.sizes(posts), len(loudest)):
            self._draw.want(accounts.group(code, self._ledger.flags).where(posts).places, _FEW)
        return {
            "label": None if peak.column < 0 else self._classes[peak.column],
            "start": start,
            "date": start[:10],
            **self._mix(self._timeline.counts[peak.period]),
            "times_median": peak.times_median,
            "first_accounts": self._earliest(posts),
            "loudest_accounts": loudest,
        }

    def _apart(self, part: int, whole: Any, size: int) -> list[str]:
        """Return the words that set a part of the census apart from the rest of a `whole`."""
        least = _RAREST_WORD * self._part_sizes[part]
        common = np.flatnonzero(self._column(part).toarray() >= max(least, 1))
        stems, counts = Counts(self._stems, sparse.hstack([self._column(part), whole], "csr")).take(
            common
        )
        sizes = np.array([self._part_sizes[part], size])
        ranked = telling_words(stems, counts, sizes, self._themes.forms, _PEAK_WORDS)
        return [word.word for word in ranked[0]]

    def _column(self, part: int) -> Any:
        return self._counts[:, [len(self._sizes) + part]]

    def _words(self) -> dict[str, list[Entry]]:
        counts = self._counts[:, : len(self._sizes)]
        ranked = telling_words(self._stems, counts, self._sizes, self._themes.forms, _WORDS)
        return {
            label: [word._asdict() for word in words]
            for label, words in zip(self._classes, ranked, strict=True)
        }

    def _change(self) -> Entry | None:
        if not self._scope.compared:
            return None
        now, change = len(self._peaks), Entry()
        for key, stretch in zip(("current", "previous"), self._scope.compared, strict=True):
            counts = self._ledger.group(stretch.posts).counts()
            change[key] = {"first": iso(stretch.first), "last": iso(stretch.last)}
            change[key] |= self._scored(counts)
        dated = self._ledger.times[self._ledger.times != NO_DATE]
        change["previous_is_partial"] = iso(int(dated.min()))[:10] > change["previous"]["first"]
        both = self._column(now) + self._column(now + 1)
        return change | {"words": self._apart(now, both, sum(self._part_sizes[now:]))}

    def _topics(self, exhibits: Exhibits, places: np.ndarray, count: int, seed: int) -> list[Entry]:
        entries = []
        for number, (words, rows, sampled) in enumerate(self._themes.topics(count, seed), 1):
            exhibits.tag(tag := f"topic:{number}", rows)
            typical = [exhibits.posts[at] for at in self._themes.typical(sampled, 1)]
            counts = self._ledger.flags[places[sampled]].sum(0)
            entries.append({"words": words, "tag": tag, **self._mix(counts), "typical": typical})
        return entries

    def _tag_words(self, exhibits: Exhibits, found: Entry) -> None:
        lists = [[each["word"] for each in words] for words in found["words"].values()]
        lists += [each["words"] for each in (*found["peaks"], found["change"]) if each]
        lists += [words for thing in found["about"] for words in thing.get("words", {}).values()]
        for word, rows in self._themes.having({word for words in lists for word in words}):
            exhibits.tag(f"word:{word}", rows)
