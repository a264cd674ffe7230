"""The posts that a page holds, each with the tags by which the page finds it."""

import html
import json
import re
from collections import defaultdict
from typing import Any

import numpy as np
import pyarrow as pa

from textklas.monitoring.dates import iso
from textklas.monitoring.groups import Group
from textklas.monitoring.ledger import Ledger
from textklas.monitoring.sources import web_address
from textklas.reports.blocks import clipped

_SAMPLE_POSTS, _ALL_UP_TO, _MOST_BYTES, _LONGEST_TEXT = 10_000, 25_000, 7_500_000, 600


class Exhibits:
    """The posts that findings quote or open are drawn first, and then fetched together.

    Each post draws a lot, so that the same posts are drawn whatever the size of the batches.
    """

    def __init__(self, ledger: Ledger, kept: np.ndarray, seed: int) -> None:
        self._ledger, self._kept = ledger, kept
        self._lots = np.random.default_rng(seed).random(len(kept))
        self.sample = self._lowest(np.flatnonzero(kept), _SAMPLE_POSTS)
        self._posts = defaultdict[int, dict[str, Any]](lambda: {"tags": []})
        self._turns: dict[int, int] = {}  # In a full page, each finding gets a post in its turn.
        self._tagged: list[tuple[str, Group]] = []

    def want(self, places: np.ndarray, count: int) -> np.ndarray:
        """Make sure that the page holds `count` of these posts, however few they are in all."""
        for turn, place in enumerate((drawn := self._lowest(places, count)).tolist()):
            self._turns[place] = min(turn, self._turns.get(place, turn))
        return drawn

    def quote(self, places: np.ndarray) -> list[dict[str, Any]]:
        """Return posts as plain data, which `fetch` fills in."""
        self.want(places, len(places))
        return [self._posts[place] for place in places.tolist()]

    def tag(self, kind: str, group: Group) -> str:
        """Return the tag that will find a group's posts."""
        self._tagged.append((tag := f"{kind}:{group.name}", group))
        return tag

    def fetch(self) -> tuple[pa.Array, np.ndarray]:
        """Return the texts and places of the sample, and then of the other posts drawn."""
        ledger, rest = self._ledger, self._kept & (self._kept.sum() <= _ALL_UP_TO)
        others = np.setdiff1d([*self._turns, *np.flatnonzero(rest)], self.sample).astype(int)
        posts = ledger.fetch(places := np.append(self.sample, others))
        for given in posts.drop_columns("time").to_pylist():
            place = given["place"]
            self._posts[place] |= {
                "row": given["row"],
                "date": None if np.isnat(time := ledger.times[place]) else iso(time),
                "author": given["author"],
                "text": clipped(_unescaped(given["text"]), _LONGEST_TEXT),
                "labels": [],
                "link": web_address(given.get("link", "")),
                **{
                    key: int(ledger.facts[key][place])
                    for key in ("likes", "shares")
                    if key in given
                },
            }
        for at, label in zip(*ledger.flags[places][:, :-1].nonzero(), strict=True):
            self._posts[places[at]]["labels"].append(ledger.classes[label])
        return posts["text"], places

    def embedded(self) -> list[dict[str, Any]]:
        """Tag the posts, and return as many as a page has room for."""
        held = np.bincount(list(self._posts), minlength=len(self._kept)) > 0
        for tag, whole in self._tagged:
            group = whole.where(held)
            for place in group.places.tolist():
                self._posts[place]["tags"].append(tag)
            for at, label in (
                zip(*group.flags[:, :-1].nonzero(), strict=True) if group.towards else ()
            ):
                post = self._posts[group.places[at]]
                post.setdefault("towards", {})[tag] = self._ledger.classes[label]
        places = np.flatnonzero(held & self._kept).tolist()
        places.sort(key=lambda place: (self._turns.get(place, np.inf), self._lots[place]))
        sizes = np.cumsum([len(for_script(self._posts[place]).encode()) for place in places])
        return [self._posts[place] for place in sorted(places[: (sizes <= _MOST_BYTES).sum()])]

    def _lowest(self, places: np.ndarray, count: int) -> np.ndarray:
        if len(places) > count:
            places = places[np.argpartition(self._lots[places], count)[:count]]
        return places[np.argsort(self._lots[places])]


def for_script(data: Any) -> str:
    """Write JSON that cannot end the script element that holds it."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c")


def _unescaped(text: str) -> str:
    """Twitter writes & as &amp;."""
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)
