"""One pass over the posts: tag them, count, and keep a sample."""

from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from textklas.compiled.strings import Strings
from textklas.compiled.threads import in_order
from textklas.monitoring.arrays import integers
from textklas.monitoring.dates import NO_DATE
from textklas.monitoring.labelling import Labelling
from textklas.monitoring.posts import Posts
from textklas.monitoring.tally import Counts, Tally
from textklas.monitoring.zones import HOUR
from textklas.progress import progress
from textklas.reports.words import count_stems, with_total
from textklas.tables.arrays import layout, numbers
from textklas.text.chain import Chain
from textklas.text.lexicon import Lexicon
from textklas.text.pool import Pool
from textklas.text.texts import from_arrow

SAMPLE_POSTS, SAMPLE_CHARACTERS = 10_000, 1_000
_HOURS_THAT_EXIST = 3_000_000  # More than the readable years have, so that none is forgotten.


class _Counted(NamedTuple):
    posts: Posts
    flags: np.ndarray
    counts: dict[str, Counts]


class Sample:
    """The posts that drew the lowest lots, whatever the size of the batches, with their flags."""

    def __init__(self, seed: int) -> None:
        self._random, self._lots = np.random.default_rng(seed), np.empty(0)
        self._parts: list[tuple[Posts, np.ndarray]] = []
        self._limit = 1.0

    def add(self, posts: Posts, flags: np.ndarray) -> None:
        lots = self._random.random(len(flags))
        rows = np.flatnonzero(lots < self._limit)
        drawn = posts.take(rows)
        texts = pc.utf8_slice_codeunits(drawn.texts, 0, SAMPLE_CHARACTERS)
        self._parts.append((drawn._replace(texts=texts), flags[rows]))
        self._lots = np.append(self._lots, lots[rows])
        if len(self._lots) > 2 * SAMPLE_POSTS:
            self.drawn()
            self._limit = self._lots[-1]

    def drawn(self) -> tuple[Posts, np.ndarray]:
        parts, flags = zip(*self._parts, strict=True)
        texts, authors, *others = zip(*parts, strict=True)
        posts = Posts(pa.concat_arrays(texts), pa.concat_arrays(authors), *map(np.hstack, others))
        rows = np.argsort(self._lots)[:SAMPLE_POSTS]
        self._parts, self._lots = [(posts.take(rows), np.vstack(flags)[rows])], self._lots[rows]
        return self._parts[0]


class Census:
    """`sizes` counts the posts with each label, then all posts."""

    def __init__(
        self, chain: Chain, labelling: Labelling, batches: Iterable[Posts], seed: int
    ) -> None:
        self.labelling, self._lexicons = labelling, Pool(partial(Lexicon, chain))
        self.sizes, self.unlabelled = np.zeros(len(labelling.classes) + 1, np.int64), 0
        self.sample = Sample(seed)
        self.tallies = {name: Tally() for name in ("words", "accounts", "hashtags")}
        self.tallies["hours"] = Tally(_HOURS_THAT_EXIST)
        with progress("Posts") as advance:
            in_order(self._count, lambda counted: advance(self._add(*counted)), batches)
        del self._lexicons

    def _add(self, posts: Posts, flags: np.ndarray, counts: dict[str, Counts]) -> int:
        self.sizes += flags.sum(0)
        self.unlabelled += int((~flags[:, :-1].any(1)).sum())
        self.sample.add(posts, flags)
        for name, tally in self.tallies.items():
            tally.add(counts[name])
        return len(flags)

    def _count(self, posts: Posts) -> _Counted:
        flags = with_total(self.labelling.flags(posts))
        table = sparse.csr_array(flags).astype(np.int64)
        stems, has = self._lexicons.run(_stems, from_arrow(posts.texts))
        hashtags, tagged = find_hashtags(posts.texts)
        signed = np.flatnonzero(np.diff(layout(posts.authors)[0]))
        dated = np.flatnonzero(posts.times != NO_DATE)
        counts = {
            "words": Counts(stems, has.T @ table),
            "accounts": Counts(posts.authors, table).take(signed),
            "hashtags": Counts(hashtags, table[tagged]),
            "hours": Counts(numbers(posts.times[dated] // HOUR), table[dated]).merged(),
        }
        return _Counted(posts, flags, counts)


def find_hashtags(texts: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """Return each text's distinct hashtags in lower case, and the row of each."""
    offsets, data = layout(texts)
    marks = offsets[0] + np.flatnonzero(data[offsets[0] : offsets[-1]] == ord("#"))
    rows = np.unique(np.searchsorted(offsets, marks, "right") - 1)
    # In a link or an HTML entity, # begins no hashtag.
    cleaned = pc.replace_substring_regex(texts.take(numbers(rows)), r"https?://\S+|&#\w+;", " ")
    pieces = pc.list_slice(pc.split_pattern(cleaned, "#"), 1)
    found = pc.extract_regex(pieces.flatten(), r"^(?P<tag>[\d_]*\pL[\pL\pM\d_]*)")
    tags = pc.utf8_lower(pc.utf8_slice_codeunits(pc.struct_field(found.drop_null(), "tag"), 0, 100))
    owners = rows[integers(pc.list_parent_indices(pieces).filter(found.is_valid()))]
    pairs = owners * len(tags) + integers(tags.dictionary_encode().indices)
    first = np.unique(pairs, return_index=True)[1]
    return tags.take(numbers(first)), owners[first]


def _stems(lexicon: Lexicon, texts: Strings) -> tuple[pa.Array, Any]:
    return count_stems(lexicon, lexicon.scan(lexicon.chain.prepare(texts)))
