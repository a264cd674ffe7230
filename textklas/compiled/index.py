"""Words and features are known by a 64-bit key; an index maps a key to its position."""

from typing import Any, NamedTuple

import numpy as np

from textklas.compiled.blocks import BUCKET, first_bit, having_bits, last_bit
from textklas.compiled.jit import inline, kernel
from textklas.compiled.memory import LINE_BYTES, fetch

# 64-bit FNV-1a from a basis of zero, wrapping. Saved models hold these keys: never change them.
EMPTY_KEY = 0
_PRIME = 0x100000001B3
_GOLDEN = 0x9E3779B97F4A7C15 - 2**64
_MIXER = 0x2545F4914F6CDD1D
_AHEAD = 128  # A bucket is fetched from memory this many keys before it is needed.


@inline
def _times(key: int, factor: int) -> int:
    # Unsigned, since the compiler assumes that a signed product never wraps to below zero.
    wrapped: Any = np.int64(np.uint64(key) * np.uint64(factor))
    return wrapped


@inline
def extend_key(key: int, byte: int) -> int:
    """Return the key of a string that is one byte longer."""
    return _times(key ^ byte, _PRIME)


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
    """A hash table, laid out so that a look-up reads one cache line: a bucket of `slots`.

    A slot is zero, or has a position in `keys` plus one, and above that a tag of 35 to 60 bits
    that stands for the key. A key whose bucket is full goes to the next. Kernels need only `slots`.
    """

    keys: np.ndarray
    slots: np.ndarray


def build_index(keys: np.ndarray, used: int | None = None) -> Index:
    """Index the first `used` keys (all by default). Of equal keys, the last is the one found."""
    # At most half full: full buckets are slow, but a larger table misses the cache.
    size = BUCKET * (2 * len(keys) // BUCKET + 1)
    room = np.full(size + BUCKET, 0, np.int64)
    slots = room[-room.ctypes.data % LINE_BYTES // room.itemsize :][:size]
    _fill(slots, keys[:used])
    return Index(keys, slots)


@inline
def _home(slots: np.ndarray, key: int) -> int:
    return (short_key(key) * (len(slots) // BUCKET) >> 32) * BUCKET


@inline
def _tag_bits(slots: np.ndarray) -> int:
    return -1 << last_bit(len(slots))


@inline
def _usable(slots: np.ndarray, key: int, bucket: int) -> int:
    """Return a mask of the bucket's slots that hold `key` or nothing."""
    usable: int = having_bits(slots, bucket, _tag_bits(slots), _times(key, _MIXER))
    usable |= having_bits(slots, bucket, -1, 0)
    return usable


@inline
def _slot_of(slots: np.ndarray, key: int, bucket: int) -> Any:
    """Return the slot that holds `key`, or the empty one where it belongs."""
    usable = _usable(slots, key, bucket)
    while not usable:
        bucket = bucket + BUCKET if bucket + BUCKET < len(slots) else 0
        usable = _usable(slots, key, bucket)
    return np.uint64(bucket + first_bit(usable))


@inline
def _position(slots: np.ndarray, key: int, home: int) -> int:
    position: int = (slots[_slot_of(slots, key, home)] & ~_tag_bits(slots)) - 1
    return position


@inline
def find(slots: np.ndarray, key: int) -> int:
    """Return the position of `key`, or -1."""
    return _position(slots, key, _home(slots, key))


@inline
def insert(slots: np.ndarray, key: int, position: int) -> None:
    tag = _times(key, _MIXER) & _tag_bits(slots)
    slots[_slot_of(slots, key, _home(slots, key))] = tag | position + 1


@inline
def find_each(slots: np.ndarray, keys: np.ndarray, positions: np.ndarray) -> None:
    """Like `find` for many keys, and several times faster, since no look-up waits for memory."""
    for at in range(len(keys)):
        positions[at] = _home(slots, keys[at])
    for home in positions[: min(len(keys), _AHEAD)]:
        fetch(slots, home)
    for at in range(len(keys)):
        fetch(slots, positions[np.uint64(min(at + _AHEAD, len(keys) - 1))])
        positions[at] = _position(slots, keys[at], positions[at])


def find_all(index: Index, keys: np.ndarray) -> np.ndarray:
    positions = np.empty(len(keys), np.int32)
    _find_all(index.slots, keys, positions)
    return positions


@kernel
def _find_all(slots: np.ndarray, keys: np.ndarray, positions: np.ndarray) -> None:
    find_each(slots, keys, positions)


@kernel
def _fill(slots: np.ndarray, keys: np.ndarray) -> None:
    for position in range(len(keys)):
        fetch(slots, _home(slots, keys[min(position + _AHEAD, len(keys) - 1)]))
        insert(slots, keys[position], position)
