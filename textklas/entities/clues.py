"""The clues to a word's part in a span: its spelling, its style, and its traits."""

from typing import NamedTuple, Self

import numpy as np

from textklas.compiled.index import Index, build_index, find, join_keys, key_of, short_key
from textklas.compiled.jit import inner, kernel
from textklas.compiled.strings import is_digit, is_letter
from textklas.entities.reading import STYLES
from textklas.files import PACKAGE
from textklas.parts import Parts, checked
from textklas.text.words import STEM, Words

TRAITS_FILE = PACKAGE / "bundled" / "traits.npz"
CLUSTERINGS = 8
# The columns of traits after the clusters: how often a word has a capital or is all capitals, which
# lists of names have it, how common it is and whether it is a root, and its usual part in a name.
CAPITAL_SHARE, CAPITALS_SHARE, LISTED, COMMONNESS, USUAL_TYPE, USUAL_ROLE, TRAITS = range(8, 15)
# How many tokens away each clue is heard: the token's look, its spelling, traits, and their pairs.
REACH = np.array(list(map(int, "2 2101000010 22211111211121 0000".replace(" ", ""))))
WINDOW = 5
_AT, _HASH = b"@#"


class Traits(NamedTuple):
    """What raw text tells of each word, found by its `short_key`. The last row is for the rest."""

    keys: Index
    values: np.ndarray

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        keys = checked(parts["keys"], np.uint32, None)
        values = checked(parts["values"], np.uint16, len(keys) + 1, TRAITS)
        return cls(build_index(keys.astype(np.int64)), np.ascontiguousarray(values))

    @classmethod
    def built_in(cls, wanted: bool = True) -> Self:
        """Return the traits that ship with the package, or a table that knows no word."""
        with np.load(TRAITS_FILE) as arrays:
            first = 0 if wanted else len(arrays["keys"])
            return cls.from_parts({name: arrays[name][first:] for name in arrays})

    def parts(self) -> Parts:
        return {"keys": self.keys.keys.astype(np.uint32), "values": self.values}


def clue_keys(words: Words, traits: Traits, forms: np.ndarray) -> np.ndarray:
    """Return a key for each clue of each form. Saved models hold these keys: never change them."""
    keys = np.empty((len(forms), len(REACH) - 1), np.int64)
    _describe(words, traits, forms, keys)
    return keys


@kernel
def _describe(words: Words, traits: Traits, forms: np.ndarray, keys: np.ndarray) -> None:
    data = words.data
    for at in range(len(forms)):
        word, style, clues = forms[at] // STYLES, forms[at] % STYLES, keys[at]
        start, end = words.offsets[word], words.offsets[word + 1]
        shape = _shape(data[start:end])
        start += end - start > 1 and data[start] in (_AT, _HASH)  # `#jakarta` is `jakarta` too.
        key = key_of(data, start, end)
        known = traits.values[find(traits.keys, short_key(key))]
        clues[0], clues[1] = key, join_keys(key, style)
        clues[2] = join_keys(min(end - start, 10), style * 2 + (words.facts[word, STEM] == word))
        clues[3] = join_keys(shape, style)
        for size in range(2, 5):
            clues[2 + size] = key_of(data, start, min(start + size, end))
            clues[5 + size] = key_of(data, max(end - size, start), end)
        for trait in range(TRAITS):
            clues[10 + trait] = known[trait] * STYLES + style * (trait >= CLUSTERINGS)
        clues[10 + TRAITS] = known[0] * STYLES + style
        clues[11 + TRAITS] = known[2] * STYLES + style
        clues[12 + TRAITS] = known[LISTED] * 64 + known[CAPITAL_SHARE]
        clues[13 + TRAITS] = known[USUAL_TYPE] * 64 + known[CAPITAL_SHARE]
        for clue in range(len(clues)):
            clues[clue] = join_keys(join_keys(clue + 1, clues[clue]), 0)


@inner
def _shape(word: np.ndarray) -> int:
    """Return a key for the runs of letters, digits and signs, such as `a0.0` for `rp10.000`."""
    key, previous = 0, 0
    for byte in word:
        kind = 1 if is_letter(byte) else 2 if is_digit(byte) else 0x80 if byte > 0x80 else byte
        key, previous = key if kind == previous else key * 131 + kind, kind
    return key
