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
    """Listed word `i` is found in `words`, and has root `roots[i]` and weight `weights[i]`."""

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
    if any(len(root.encode()) > LONGEST_WORD for root in exceptions.values()):
        raise ValueError("a root among the exceptions is too long")
    # Where a word is listed twice, the later listing holds.
    parts = [
        _listing(lists["roots"] + _lines(lists["added"].split() + lists["names"].split()), 0),
        _listing(_lines(counted[::2]), np.array(counted[1::2], np.int32)),
        _listing(_lines(lists["removed"].split()), -FORBIDDEN),
        _listing(_lines(exceptions), _EXCEPTION, roots=_lines(exceptions.values())),
        _listing(_lines(remove_roots), -FORBIDDEN),
        _listing(_lines(add_roots), CERTAIN),
    ]
    keys, letters, lengths, weights = map(np.concatenate, zip(*parts, strict=True))
    roots = Strings(letters, np.append(0, lengths.cumsum()))
    return StemTables(build_index(keys), roots, weights, build_affixes(lists))


def _listing(words: str, weights: int | np.ndarray, roots: str = "") -> tuple[np.ndarray, ...]:
    """Return the words' keys, their roots' bytes and lengths, and their weights."""
    packed = pack_words(words)
    keys = keys_of(packed)
    letters, offsets = pack_words(roots) if roots else packed
    return keys, letters, np.diff(offsets), np.full(len(keys), weights, np.int32)


def _lines(words: Iterable[str]) -> str:
    return "\n".join([*words, ""])
