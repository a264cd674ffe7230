"""Words and features are known by a 64-bit key; an index maps a key to its position."""

from typing import NamedTuple

import numpy as np

from textklas.compiled.jit import inline, kernel

# 64-bit FNV-1a in wrapping signed arithmetic. Saved models hold these keys: never change them.
EMPTY_KEY = 0xCBF29CE484222325 - 2**64
_PRIME = 0x100000001B3
_GOLDEN = 0x9E3779B97F4A7C15 - 2**64


@inline
def extend_key(key: int, byte: int) -> int:
    """Return the key of a string that is one byte longer."""
    return (key ^ byte) * _PRIME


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


class Index(NamedTuple):
    """An open-addressing hash table. A slot holds a position in `keys` plus one, or zero."""

    keys: np.ndarray
    slots: np.ndarray


def build_index(keys: np.ndarray, used: int | None = None) -> Index:
    """Index the first `used` keys (all by default). Of equal keys, the last is the one found."""
    index = Index(keys, np.zeros(2 << len(keys).bit_length(), np.int32))
    _fill(index, len(keys) if used is None else used)
    return index


@inline
def slot_of(index: Index, key: int) -> int:
    """Return the slot that holds `key`, or the empty one where it belongs."""
    mask = len(index.slots) - 1
    slot = ((key * _GOLDEN) >> 32) & mask
    while index.slots[slot] and index.keys[index.slots[slot] - 1] != key:
        slot = (slot + 1) & mask
    return slot


@inline
def find(index: Index, key: int) -> int:
    """Return the position of `key`, or -1."""
    return index.slots[slot_of(index, key)] - 1


@kernel
def _fill(index: Index, used: int) -> None:
    for position in range(used):
        index.slots[slot_of(index, index.keys[position])] = position + 1


def find_all(index: Index, keys: np.ndarray) -> np.ndarray:
    positions = np.empty(len(keys), np.int32)
    find_each(index, keys, positions)
    return positions


@kernel
def find_each(index: Index, keys: np.ndarray, positions: np.ndarray) -> None:
    for at in range(len(keys)):
        positions[at] = find(index, keys[at])
