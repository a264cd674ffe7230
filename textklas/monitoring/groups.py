"""Named sets of posts: an account's, a hashtag's, a brand's."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textklas.reports.colours import largest


class Group(NamedTuple):
    """Some posts by their `places` in the ledger.

    `flags` is sparse, with a row for each: its labels, or the label `towards` its name, then a 1.
    """

    name: str
    places: np.ndarray
    flags: Any
    towards: bool = False

    def where(self, wanted: np.ndarray) -> Self:
        """Keep the posts that `wanted` marks, which has a value for each post of the ledger."""
        kept = np.flatnonzero(wanted[self.places])
        return self._replace(places=self.places[kept], flags=self.flags[kept])

    def counts(self) -> np.ndarray:
        return self.flags.sum(0)


class Grouping(NamedTuple):
    """The post at `places[i]` has the name `names[codes[i]]`. A post may have several, or none."""

    names: pa.Array
    places: np.ndarray
    codes: np.ndarray

    @classmethod
    def of(cls, parts: Sequence[tuple[pa.Array, np.ndarray]]) -> Self:
        """Join each batch's names and their places. A blank is no name."""
        names, places = zip(*parts, strict=True)
        coded = pa.chunked_array(names, pa.string()).dictionary_encode().combine_chunks()
        codes = coded.indices.to_numpy()
        named = (pc.binary_length(coded.dictionary).to_numpy() > 0)[codes]
        return cls(coded.dictionary, np.concatenate(places, dtype=np.int32)[named], codes[named])

    def sizes(self, wanted: np.ndarray) -> np.ndarray:
        """Count each name's posts among those that `wanted` marks."""
        return np.bincount(self.codes[wanted[self.places]], minlength=len(self.names))

    def commonest(self, wanted: np.ndarray, count: int, flags: Any) -> list[Group]:
        """Return the commonest names among the `wanted` posts, each with all its posts."""
        sizes = self.sizes(wanted)
        codes = (code for code in largest(sizes, count) if sizes[code])
        found = {self.names[code].as_py(): self.places[self.codes == code] for code in codes}
        return [Group(name, places, flags[places]) for name, places in found.items()]

    def marked(self, chosen: np.ndarray, size: int) -> np.ndarray:
        """Mark each of `size` posts that has one of the names that `chosen` marks."""
        return np.bincount(self.places[chosen[self.codes]], minlength=size) > 0
