"""Many strings as one UTF-8 buffer, the layout that Arrow uses."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from textklas.compiled.blocks import eight_bytes
from textklas.compiled.index import EMPTY_KEY, extend_key, key_of
from textklas.compiled.jit import inline, inner, kernel


class Strings(NamedTuple):
    """String `i` is `data[offsets[i]:offsets[i + 1]]`."""

    data: np.ndarray
    offsets: np.ndarray


def pack(strings: Sequence[str]) -> Strings:
    try:
        encoded = list(map(str.encode, strings))
    except UnicodeEncodeError:  # Halves of emoji: join those that pair up, mark the rest.
        encoded = [
            string.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()
            for string in strings
        ]
    offsets = np.fromiter(accumulate(map(len, encoded), initial=0), np.int64, len(encoded) + 1)
    return Strings(np.frombuffer(bytearray().join(encoded), np.uint8), offsets)


def pack_words(words: str) -> Strings:
    """Pack words that each end in a line feed, with no Python work for each word."""
    data = np.frombuffer(words.encode(), np.uint8)
    ends = np.flatnonzero(data == ord("\n"))
    return Strings(data[data != ord("\n")], np.append(0, ends - np.arange(len(ends))))


def unpack(strings: Strings, first: int = 0) -> list[str]:
    """Decode the strings from `first` on."""
    offsets = strings.offsets[first:]
    data = strings.data[offsets[0] : offsets[-1]].tobytes()
    return [data[start:end].decode() for start, end in pairwise((offsets - offsets[0]).tolist())]


def keys_of(strings: Strings) -> np.ndarray:
    keys = np.empty(len(strings.offsets) - 1, np.int64)
    _hash_each(strings, keys)
    return keys


@kernel
def _hash_each(strings: Strings, keys: np.ndarray) -> None:
    for row in range(len(keys)):
        keys[row] = key_of(strings.data, strings.offsets[row], strings.offsets[row + 1])


@inner
def keys_of_spans(data: np.ndarray, spans: np.ndarray, keys: np.ndarray) -> None:
    """Give the `key_of` each span, whose start and end are the halves of one number.

    Zeros before a string leave its key as it is. So each is padded in front to a multiple of eight
    bytes, and the first eight of many are worked out side by side. `data` needs 8 spare bytes.
    """
    for at in range(len(spans)):
        start, end = spans[at] >> 32, spans[at] & 0xFFFFFFFF
        keys[at] = eight_bytes(data, start) << 8 * (start - end & 7)
    for at in range(len(spans)):
        keys[at] = _extend_by_eight(EMPTY_KEY, keys[at])
    for at in range(len(spans)):
        start, end = spans[at] >> 32, spans[at] & 0xFFFFFFFF
        for rest in range(start + (end - start - 1 & 7) + 1, end, 8):
            keys[at] = _extend_by_eight(keys[at], eight_bytes(data, rest))


@inline
def _extend_by_eight(key: int, eight: int) -> int:
    for shift in range(0, 64, 8):
        key = extend_key(key, eight >> shift & 0xFF)
    return key


@inline
def code_at(data: np.ndarray, at: int) -> tuple[int, int]:
    """Return the code point that starts at `data[at]`, and where the next one starts."""
    lead: Any = np.int64(data[at])
    if lead < 0x80:
        return lead, at + 1
    size = 2 + (lead >= 0xE0) + (lead >= 0xF0)
    code = lead & (0x7F >> size)
    for following in range(at + 1, at + size):
        code = (code << 6) | (data[following] & 0x3F)
    return code, at + size


@inline
def copy_bytes(source: np.ndarray, start: int, end: int, target: np.ndarray, at: int) -> int:
    """Copy `source[start:end]` to `target[at:]`, and return where the copy ends."""
    # Indices that count up from zero need no wrap-around check, so this loop is vectorised.
    piece, place = source[start:end], target[at:]
    for step in range(len(piece)):
        place[step] = piece[step]
    return at + end - start


@inline
def is_letter(byte: int) -> bool:
    return 97 <= (byte | 0x20) <= 122


@inline
def is_digit(byte: int) -> bool:
    return 48 <= byte <= 57
