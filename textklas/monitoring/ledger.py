"""The first pass: a few numbers for each post stay in memory, and the posts wait on disk."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from textklas.compiled.threads import in_order
from textklas.monitoring.breakdowns import breakdowns
from textklas.monitoring.feed import Feed
from textklas.monitoring.groups import Group, Grouping
from textklas.monitoring.labelling import Labelling
from textklas.monitoring.sources import reactions
from textklas.monitoring.spool import Spool
from textklas.progress import progress
from textklas.reports.words import with_total

Result = TypeVar("Result")
_FETCHED_CHARACTERS = 1_000


class Ledger:
    """Every post of a feed, by its place. `batches` has the posts themselves.

    `flags` is sparse, (posts, labels + 1): a post's labels, and then a 1. `facts` has each post's
    `time`, `asked` and `length`, and its `likes` and `shares` if the file has them.
    """

    def __init__(self, feed: Feed, labelling: Labelling, batches: Spool) -> None:
        self.classes, self.batches, namers = labelling.classes, batches, breakdowns(feed)
        flags, facts, names = [], defaultdict(list), defaultdict(list)

        def read(posts: pa.RecordBatch) -> tuple[Any, dict[str, Any]]:
            own = sparse.csr_array(with_total(labelling.flags(posts)))
            return own, {key: namer(posts) for key, namer in namers.items()}

        def enter(posts: pa.RecordBatch, found: tuple[Any, dict[str, Any]]) -> None:
            batches.add(posts)
            flags.append(found[0])
            for key, (given, rows) in found[1].items():
                names[key].append((given, posts["place"].to_numpy()[rows].astype(np.int32)))
            facts["length"].append(np.array(pc.binary_length(posts["text"])))
            for key in ("time", "asked"):
                facts[key].append(np.array(posts[key]))
            for key in feed.found.keys() & {"likes", "shares"}:
                facts[key].append(reactions(posts[key]))

        go_through(feed, read, enter, "Posts")
        self.flags = sparse.vstack(flags, "csr")
        self.facts = {key: np.concatenate(facts.pop(key)) for key in list(facts)}
        self.groupings = {key: Grouping.of(names.pop(key)) for key in namers}
        self.times, self.size = self.facts["time"], self.flags.shape[0]
        pa.default_memory_pool().release_unused()

    def group(self, wanted: np.ndarray, name: str = "") -> Group:
        places = np.flatnonzero(wanted)
        return Group(name, places, self.flags[places])

    def fetch(self, places: np.ndarray) -> pa.Table:
        """Return the posts at some distinct `places`, with their texts cut short."""
        wanted, parts = np.bincount(places, minlength=self.size) > 0, []
        for posts in self.batches:
            posts = posts.filter(wanted[posts["place"].to_numpy()])
            texts = pc.utf8_slice_codeunits(posts["text"], 0, _FETCHED_CHARACTERS)
            parts.append(posts.drop_columns("text").append_column("text", texts))
        return pa.Table.from_batches(parts).take(np.sort(places).searchsorted(places))


def go_through(
    batches: Iterable[pa.RecordBatch],
    work: Callable[[pa.RecordBatch], Result],
    finish: Callable[[pa.RecordBatch, Result], object],
    title: str,
    posts: int | None = None,
) -> None:
    """Work on batches side by side, and finish each with its result in their order."""
    with progress(title, posts) as advance:

        def finished(done: tuple[pa.RecordBatch, Result]) -> None:
            finish(*done)
            advance(len(done[0]))

        in_order(lambda batch: (batch, work(batch)), finished, batches)
