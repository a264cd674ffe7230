"""Replacing stretches of text, with a record that leads back to the text as it was."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, Self

import numpy as np

from textklas.compiled.strings import Strings, pack, unpack

Replacements = Callable[[str], Iterable[tuple[int, int, str]]]


class Edits(NamedTuple):
    """The bytes from `old[i, 0]` to `old[i, 1]` became those from `new[i, 0]` to `new[i, 1]`.

    The first edit is an empty one at the very start, so that every byte has an edit before it.
    """

    old: np.ndarray
    new: np.ndarray

    @classmethod
    def of(cls, spans: np.ndarray, lengths: np.ndarray) -> Self:
        """Record that each of `spans`, in order, was replaced by so many bytes."""
        old, lengths = np.vstack([[0, 0], spans]), np.append(0, lengths)
        ends = old[:, 1] + np.cumsum(lengths - (old[:, 1] - old[:, 0]))
        return cls(old, np.column_stack([ends - lengths, ends]))


def replaced(texts: Strings, find: Replacements, trail: list[Edits] | None) -> Strings:
    """Make the (start, end, replacement) changes that `find` gives for each text, in characters."""
    rows, edits = [], []
    for text, read in zip(unpack(texts), texts.offsets.tolist(), strict=False):
        pieces, at = [], 0
        for start, end, new in find(text):
            pieces += [text[at:start], new]
            first = read + len(pieces[-2].encode())
            read, at = first + len(text[start:end].encode()), end
            edits.append((first, read, len(new.encode(errors="surrogatepass"))))
        rows.append("".join([*pieces, text[at:]]))
    if trail is not None:
        table = np.array(edits, np.int64).reshape(-1, 3)
        trail.append(Edits.of(table[:, :2], table[:, 2]))
    return pack(rows)
