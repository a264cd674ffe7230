"""Words and features are known by a 64-bit key; an index maps a key to its position."""

from typing import Any, NamedTuple

import numpy as np

from textklas.compiled.jit import inline, kernel

# 64-bit FNV-1a from a basis of zero, wrapping. Saved models hold these keys: never change them.
EMPTY_KEY = 0
PRIME = 0x100000001B3
_GOLDEN = 0x9E3779B97F4A7C15 - 2**64
_TOP_BIT, _MARKS = 2**30, 8


@inline
def extend_key(key: int, byte: int) -> int:
    """Return the key of a string that is one byte longer."""
    # Unsigned, since the compiler assumes that a signed product never wraps to below zero.
    wrapped: Any = np.int64(np.uint64(key ^ byte) * np.uint64(PRIME))
    return wrapped


@inline
def key_of(data: np.ndarray, start: int, end: int) -> int:
    key = EMPTY_KEY
    for at in range(start, end):
        key = extend_key(key, data[at])
    return key


@inline
def join_keys(first: int, second: int) -> int:
    """Return the key of an ordered pair."""
    return ((first ^ (first >> 29)) * _GOLDEN) ^ second


@inline
def short_key(key: int) -> int:
    """Return 32 well-mixed bits of a key, for a table that must be small on disk."""
    return ((key * _GOLDEN) >> 32) & 0xFFFFFFFF


class Index(NamedTuple):
    """An open-addressing hash table. A slot's low bits hold a position in `keys` plus one, or zero.

    Its high bits have the `_mark` of each key that belongs there but had to go further on.
    """

    keys: np.ndarray
    slots: np.ndarray


def build_index(keys: np.ndarray, used: int | None = None) -> Index:
    """Index the first `used` keys (all by default). Of equal keys, the last is the one found."""
    # At most half full: collisions are slow, but a larger table misses the cache.
    index = Index(keys, np.full(2 << len(keys).bit_length(), 0, np.int32))
    _fill(index, len(keys) if used is None else used)
    return index


@inline
def _home(index: Index, key: int) -> Any:
    return np.uint32(((key * _GOLDEN) >> 32) & (len(index.slots) - 1))


@inline
def _mark(index: Index, key: int) -> int:
    return max(_TOP_BIT >> ((key * _GOLDEN) >> 29 & (_MARKS - 1)), len(index.slots) // 2)


@inline
def _position(index: Index, slot: int) -> int:
    return (slot & (len(index.slots) // 2 - 1)) - 1


@inline
def _slot_of(index: Index, key: int) -> int:
    """Return the slot that holds `key`, or the empty one where it belongs."""
    slot = _home(index, key)
    while index.slots[slot] and index.keys[np.uint32(_position(index, index.slots[slot]))] != key:
        slot = np.uint32((slot + 1) & (len(index.slots) - 1))
    return slot


@inline
def find(index: Index, key: int) -> int:
    """Return the position of `key`, or -1."""
    slot = index.slots[_home(index, key)]
    if slot & _mark(index, key):
        return _position(index, index.slots[_slot_of(index, key)])
    position = _position(index, slot)
    return (position + 1) * _holds(index, position, key) - 1


@inline
def _holds(index: Index, position: int, key: int) -> bool:
    return len(index.keys) > 0 and index.keys[np.uint32(max(position, 0))] == key


@inline
def insert(index: Index, position: int) -> None:
    """Make the key at `position` findable."""
    key = index.keys[position]
    home, slot = _home(index, key), _slot_of(index, key)
    index.slots[slot] += position - _position(index, index.slots[slot])
    index.slots[home] |= _mark(index, key) * (slot != home)


@inline
def find_each(index: Index, keys: np.ndarray, positions: np.ndarray) -> None:
    """Like `find` for many keys, and several times faster.

    The first two loops have no branch to mispredict, so the processor overlaps their cache misses.
    """
    for at in range(len(keys)):
        positions[at] = index.slots[_home(index, keys[at])]
    for at in range(len(keys)):
        position = _position(index, positions[at])
        unsure = positions[at] & _mark(index, keys[at]) != 0
        positions[at] = (position + 1 + unsure) * _holds(index, position, keys[at]) - 1 - unsure
    for at in range(len(keys)):
        if positions[at] < -1:
            positions[at] = find(index, keys[at])


def find_all(index: Index, keys: np.ndarray) -> np.ndarray:
    positions = np.empty(len(keys), np.int32)
    _find_all(index, keys, positions)
    return positions


@kernel
def _find_all(index: Index, keys: np.ndarray, positions: np.ndarray) -> None:
    find_each(index, keys, positions)


@kernel
def _fill(index: Index, used: int) -> None:
    for position in range(used):
        insert(index, position)
