"""The first pass: a few numbers for each post stay in memory, and the texts wait on disk."""

from collections.abc import Callable, Iterator, Mapping
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from textklas.compiled.threads import in_order
from textklas.model.model import load
from textklas.monitoring.arrays import integers
from textklas.monitoring.groups import Group, Grouping
from textklas.monitoring.labelling import Labelling
from textklas.monitoring.posts import Feed, Posts
from textklas.monitoring.sources import find_hashtags, reactions
from textklas.progress import progress
from textklas.reports.words import with_total
from textklas.tables.arrays import numbers

# Gives names to a batch of posts, and says which post has each.
Namer = Callable[[Posts], tuple[pa.Array, np.ndarray]]
_SCHEMA = pa.schema([("text", pa.string()), ("link", pa.string())])


class _Entered(NamedTuple):
    written: pa.Buffer
    flags: Any
    facts: dict[str, np.ndarray]
    names: dict[str, tuple[pa.Array, np.ndarray]]


class Ledger:
    """Every post that passes the filters. A post's place is its position here.

    `flags` is sparse, (posts, labels + 1): a post's labels, and then a 1. `facts` has each post's
    `time`, `row`, `length` and `judol`, and its `likes` and `shares` if the file has them.
    """

    def __init__(
        self, feed: Feed, labelling: Labelling, breakdowns: Mapping[str, Namer], disk: IO[bytes]
    ) -> None:
        self.labelling, self._feed, self._disk = labelling, feed, disk
        self._judol = load("judol")
        self._namers: dict[str, Namer] = {
            "account": lambda posts: (posts.authors, np.arange(len(posts.rows))),
            "hashtag": lambda posts: find_hashtags(posts.texts),
            **breakdowns,
        }
        self.size, self._sizes, self._parts = 0, list[int](), list[_Entered]()
        with progress("Posts") as advance:
            in_order(self._read, lambda entered: advance(self._add(entered)), feed)
        parts = self._parts
        del self._parts, self._judol
        if parts:
            self.flags = sparse.vstack([part.flags for part in parts], "csr")
            self.facts = {n: np.concatenate([p.facts[n] for p in parts]) for n in parts[0].facts}
            self.groupings = {n: Grouping.of([p.names[n] for p in parts]) for n in self._namers}
            self.times = self.facts["time"]
            parts.clear()
            pa.default_memory_pool().release_unused()

    def group(self, wanted: np.ndarray, name: str = "") -> Group:
        places = np.flatnonzero(wanted)
        return Group(name, places, self.flags[places])

    def batches(self) -> Iterator[tuple[int, pa.RecordBatch]]:
        """Read each batch's `text` and `link` again, with the place of its first post."""
        self._disk.seek(0)
        start = 0
        for size in self._sizes:
            batch = pa.ipc.read_record_batch(pa.py_buffer(self._disk.read(size)), _SCHEMA)
            yield start, batch
            start += len(batch)

    def fetch(self, places: np.ndarray, characters: int) -> tuple[pa.Array, pa.Array]:
        """Return the texts, cut short, and the links of the posts at `places`."""
        order, texts, links = np.argsort(places), [], []
        for start, batch in self.batches():
            first, last = places[order].searchsorted([start, start + len(batch)])
            taken = batch.take(numbers(places[order[first:last]] - start))
            texts.append(pc.utf8_slice_codeunits(taken["text"], 0, characters))
            links.append(taken["link"])
        back = numbers(np.argsort(order))
        return pa.concat_arrays(texts).take(back), pa.concat_arrays(links).take(back)

    def _read(self, posts: Posts) -> _Entered:
        found, spam = self._feed.found, self._judol.tags(posts.texts, threads=1)
        facts: dict[str, np.ndarray] = {
            "time": posts.times,
            "row": posts.rows,
            "length": integers(pc.binary_length(posts.texts)),
            "judol": spam.codes == spam.names.index("judol"),
            **{n: reactions(posts.cells[found[n]]) for n in ("likes", "shares") if n in found},
        }
        links = posts.cells[found["link"]] if "link" in found else pa.nulls(len(spam.codes), "utf8")
        return _Entered(
            pa.RecordBatch.from_arrays([posts.texts, links], schema=_SCHEMA).serialize(),
            sparse.csr_array(with_total(self.labelling.flags(posts))).astype(np.int32),
            facts,
            {name: namer(posts) for name, namer in self._namers.items()},
        )

    def _add(self, entered: _Entered) -> int:
        self._sizes.append(self._disk.write(entered.written))
        names = {key: (names, rows + self.size) for key, (names, rows) in entered.names.items()}
        self._parts.append(entered._replace(written=None, names=names))
        self.size += entered.flags.shape[0]
        return entered.flags.shape[0]
