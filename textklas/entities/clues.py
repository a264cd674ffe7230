"""The clues to a word's part in a span: its spelling, its style, and its traits.

A clue is known by a key. Saved models hold these keys: never change them.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from textklas.compiled.index import (
    Index,
    build_index,
    find_all,
    join_keys,
    key_of,
    short_key,
)
from textklas.compiled.jit import inline, kernel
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
# A token has its look, the clues of its spelling, and then these: each is a trait and its partner.
_SPELLINGS = 10
_ALONE, _WITH_STYLE, _WITH_SHARE = range(3)
_TRAIT_CLUES = np.array(
    [(trait, _ALONE) for trait in range(CLUSTERINGS)]
    + [(trait, _WITH_STYLE) for trait in (*range(CLUSTERINGS, TRAITS), 0, 2)]
    + [(trait, _WITH_SHARE) for trait in (LISTED, USUAL_TYPE)]
)
# How many tokens away each of those clues is heard.
REACH = np.array(list(map(int, "2 2101000010 22211111 21112100 00".replace(" ", ""))))
WINDOW = 5
_AT, _HASH = b"@#"
_KINDS = np.array([1 if is_letter(b) else 2 if is_digit(b) else min(b, 0x80) for b in range(256)])


class Traits(NamedTuple):
    """What raw text tells of each word, found by its `short_key`. The last row is for the rest."""

    keys: Index
    values: np.ndarray

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        keys = checked(parts["keys"], np.uint32, None)
        values = checked(parts["values"], np.uint16, len(keys) + 1, TRAITS)
        if values[:, CAPITAL_SHARE].max() >= STYLES:
            raise ValueError("its traits are wrong")
        return cls(build_index(keys.astype(np.int64)), np.ascontiguousarray(values))

    @classmethod
    def built_in(cls, wanted: bool = True) -> Self:
        """Return the traits that ship with the package, or a table that knows no word."""
        with np.load(TRAITS_FILE) as arrays:
            first = 0 if wanted else len(arrays["keys"])
            return cls.from_parts({name: arrays[name][first:] for name in arrays})

    def parts(self) -> Parts:
        return {"keys": self.keys.keys.astype(np.uint32), "values": self.values}


class Clues:
    """Gives each clue of a form as its key, or as its position in `index` (-1 if it has none).

    A trait has few values, so the clues that traits give are all looked up beforehand.
    """

    def __init__(self, traits: Traits, index: Index | None = None) -> None:
        self._traits, self._index = traits, index
        shape = len(_TRAIT_CLUES), 1 + int(traits.values.max()), STYLES
        clues, values, partners = np.indices(shape, np.int64, sparse=True)
        scales = np.where(_TRAIT_CLUES[clues, 1] == _WITH_SHARE, 64, STYLES)
        self._table = self._named(_key(_SPELLINGS + clues, values * scales + partners))

    def of(self, words: Words, forms: np.ndarray) -> np.ndarray:
        """Return (forms, clues). The token's look is not among them."""
        keys, bare = np.empty((len(forms), _SPELLINGS), np.int64), np.empty(len(forms), np.int64)
        _spell(words, forms, keys, bare)
        clues = np.empty((len(forms), len(REACH) - 1), self._table.dtype)
        clues[:, :_SPELLINGS] = self._named(keys)
        known = self._traits.values.take(find_all(self._traits.keys, bare), 0)
        _add_traits(self._table, known, forms, clues)
        return clues

    def _named(self, keys: np.ndarray) -> np.ndarray:
        return find_all(self._index, keys.ravel()).reshape(keys.shape) if self._index else keys


@inline
def _key(clue: Any, value: Any) -> Any:
    return join_keys(join_keys(clue + 1, value), 0)


@kernel
def _spell(words: Words, forms: np.ndarray, keys: np.ndarray, bare: np.ndarray) -> None:
    """Fill `keys` with the clues of each form's spelling, and `bare` with its word's short key."""
    for at in range(len(forms)):
        word, style, clues = forms[at] // STYLES, forms[at] % STYLES, keys[at]
        spelled = words.data[words.offsets[word] : words.offsets[word + 1]]
        key, shape = words.keys[word], _shape(spelled)
        if len(spelled) > 1 and spelled[0] in (_AT, _HASH):  # `#jakarta` is `jakarta` too.
            key, spelled = key_of(spelled, 1, len(spelled)), spelled[1:]
        length, is_root = len(spelled), words.facts[word, STEM] == word
        bare[at], clues[0], clues[1] = short_key(key), key, join_keys(key, style)
        clues[2] = join_keys(min(length, 10), style * 2 + is_root)
        clues[3] = join_keys(shape, style)
        for size in range(2, 5):
            is_short = length <= size
            clues[2 + size] = key if is_short else key_of(spelled, 0, size)
            clues[5 + size] = key if is_short else key_of(spelled[length - size :], 0, size)
        for clue in range(_SPELLINGS):
            clues[clue] = _key(clue, clues[clue])


@inline
def _shape(word: np.ndarray) -> int:
    """Return a key for the runs of letters, digits and signs, such as `a0.0` for `rp10.000`."""
    key, previous = 0, 0
    for byte in word:
        kind = _KINDS[byte]
        key, previous = key if kind == previous else key * 131 + kind, kind
    return key


@kernel
def _add_traits(table: np.ndarray, known: np.ndarray, forms: np.ndarray, clues: np.ndarray) -> None:
    for at in range(len(forms)):
        partners = 0, forms[at] % STYLES, np.int64(known[at, CAPITAL_SHARE])
        for clue in range(len(_TRAIT_CLUES)):
            trait, partner = _TRAIT_CLUES[clue, 0], _TRAIT_CLUES[clue, 1]
            clues[at, _SPELLINGS + clue] = table[clue, known[at, trait], partners[partner]]
