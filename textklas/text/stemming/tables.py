"""Turn the stemmer's lists into the arrays that its kernel reads."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from textklas.compiled.index import Index, build_index
from textklas.compiled.strings import Strings, keys_of, pack_words
from textklas.text.stemming.affixes import FORBIDDEN, Affixes, build_affixes

LONGEST_WORD = 48
# The weight of a user's root: above any counted weight, below a forbidden pair of affixes.
CERTAIN = 1000
# An exception is evidence in itself, so it weighs as much as a fairly common root.
_EXCEPTION = 15


class StemTables(NamedTuple):
    """Listed word `i` is found through `index`, and has root `roots[i]` and weight `weights[i]`."""

    words: Index
    roots: Strings
    weights: np.ndarray
    affixes: Affixes


def stem_tables(
    lists: Mapping[str, str], add_roots: Sequence[str] = (), remove_roots: Sequence[str] = ()
) -> StemTables:
    """Build the tables from `default_lists()`, or from a model's copy of them."""
    counted, pairs = lists["weights"].split(), lists["exceptions"].split()
    exceptions = {
        word: root
        for word, root in zip(pairs[::2], pairs[1::2], strict=True)
        if root not in remove_roots
    }
    # Where a word is listed twice, the later listing holds.
    listings = [
        (_lines(exceptions.values()), _EXCEPTION),
        (_lines(remove_roots), -FORBIDDEN),
        (_lines(add_roots), CERTAIN),
    ]
    listings[:0] = [
        (lists["roots"] + _lines(lists["added"].split() + lists["names"].split()), 0),
        (_lines(counted[::2]), np.array(counted[1::2], np.int32)),
        (_lines(lists["removed"].split()), -FORBIDDEN),
    ]
    sizes = [text.count("\n") for text, _ in listings]
    roots = pack_words("".join(text for text, _ in listings))
    weights = np.concatenate(
        [np.full(size, weight, np.int32) for size, (_, weight) in zip(sizes, listings, strict=True)]
    )
    keys = keys_of(roots)
    keys[sum(sizes[:3]) : sum(sizes[:4])] = keys_of(pack_words(_lines(exceptions)))
    return StemTables(build_index(keys), roots, weights, build_affixes(lists))


def _lines(words: Iterable[str]) -> str:
    return "\n".join([*words, ""])
