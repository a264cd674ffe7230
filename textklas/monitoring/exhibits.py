"""The posts that a page holds, each with the tags by which the page finds it."""

import html
import json
import re
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from textklas.monitoring.dates import NO_DATE
from textklas.monitoring.groups import Group
from textklas.monitoring.ledger import Ledger
from textklas.monitoring.sources import web_address
from textklas.reports.blocks import clipped
from textklas.tables.arrays import numbers

SAMPLE_POSTS, SAMPLE_CHARACTERS = 10_000, 1_000
_ALL_UP_TO, _MOST_BYTES, _LONGEST_TEXT = 25_000, 7_500_000, 600


class Draw:
    """Each post draws a lot, so that the same posts are drawn whatever the size of the batches."""

    def __init__(self, kept: np.ndarray, seed: int) -> None:
        self._lots, self._kept = np.random.default_rng(seed).random(len(kept)), kept
        self.sample = self.lowest(np.flatnonzero(kept), SAMPLE_POSTS)
        self._wanted = [self.sample[:0]]

    def lowest(self, places: np.ndarray, count: int) -> np.ndarray:
        if len(places) > count:
            places = places[np.argpartition(self._lots[places], count)[:count]]
        return places[np.argsort(self._lots[places])]

    def want(self, places: np.ndarray, count: int) -> np.ndarray:
        """Make sure that the page holds `count` of these posts, however few they are in all."""
        self._wanted.append(drawn := self.lowest(places, count))
        return drawn

    def places(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the places of the sample and then of the others, and their order of need."""
        wanted = np.concatenate(self._wanted)
        turns = np.concatenate([np.arange(len(each)) for each in self._wanted])
        rest = np.flatnonzero(self._kept if self._kept.sum() <= _ALL_UP_TO else [])
        places = np.append(self.sample, np.setdiff1d(np.append(wanted, rest), self.sample))
        need = np.ones(len(self._lots)) + turns.max(initial=0) + self._lots
        np.minimum.at(need, wanted, turns)
        return places, np.argsort(need[places], kind="stable")


class Exhibits:
    """`posts` has the post at each of `places` as plain data."""

    def __init__(self, ledger: Ledger, places: np.ndarray, kept: np.ndarray) -> None:
        self._classes, self._kept = ledger.labelling.classes, kept[places]
        self.positions = np.full(ledger.size, -1, np.int32)
        self.positions[places] = np.arange(len(places))
        self.texts, links = ledger.fetch(places, SAMPLE_CHARACTERS)
        self.posts: list[dict[str, Any]] = [
            {
                "row": row,
                "date": None if time == NO_DATE else iso(time),
                "author": "",
                "text": clipped(_unescaped(text), _LONGEST_TEXT),
                "labels": [],
                "link": link and web_address(link),
                "tags": [],
            }
            for row, time, text, link in zip(
                ledger.facts["row"][places].tolist(),
                ledger.times[places].tolist(),
                self.texts.to_pylist(),
                links.to_pylist(),
                strict=True,
            )
        ]
        for at, label in zip(*ledger.flags[places][:, :-1].nonzero(), strict=True):
            self.posts[at]["labels"].append(self._classes[label])
        accounts = ledger.groupings["account"]
        held = np.flatnonzero(self.positions[accounts.places] >= 0)
        authors = accounts.names.take(numbers(accounts.codes[held])).to_pylist()
        self._set("author", accounts.places[held], authors)
        for name in sorted(ledger.facts.keys() & {"likes", "shares"}):
            self._set(name, places, ledger.facts[name][places].tolist())

    def at(self, places: np.ndarray) -> list[dict[str, Any]]:
        return [self.posts[at] for at in self.positions[places]]

    def tag(self, tag: str, positions: Iterable[int]) -> None:
        for at in positions:
            self.posts[at]["tags"].append(tag)

    def tag_group(self, tag: str, group: Group, towards: bool) -> None:
        held = group.where(self.positions >= 0)
        self.tag(tag, self.positions[held.places])
        if towards:
            labels = held.flags[:, :-1].toarray().argmax(1)
            for post, label in zip(self.at(held.places), labels, strict=True):
                post.setdefault("towards", {})[tag] = self._classes[label]

    def fitting(self, order: np.ndarray) -> list[dict[str, Any]]:
        """Return as many posts as a page has room for, taken in `order`, by their rows."""
        sizes = np.cumsum([len(for_script(self.posts[at]).encode()) for at in order])
        held = (self.posts[at] for at in order[sizes <= _MOST_BYTES] if self._kept[at])
        return sorted(held, key=itemgetter("row"))

    def _set(self, key: str, places: np.ndarray, values: Sequence[Any]) -> None:
        for post, value in zip(self.at(places), values, strict=True):
            post[key] = value


def for_script(data: Any) -> str:
    """Write JSON that cannot end the script element that holds it."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c")


def iso(moment: Any) -> str:
    """Write a moment, or seconds since 1970, to the minute."""
    return str(np.datetime64(moment, "s"))[:-3]


def _unescaped(text: str) -> str:
    """Twitter writes & as &amp;."""
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)
