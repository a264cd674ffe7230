"""Expand the affix rules into every spelling that can stand before or after a root."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

FORBIDDEN = 1_000_000
# States of the trie. Prefixes are read forwards and suffixes backwards; state 0 is a dead end.
PREFIX_START, SUFFIX_START = 1, 2
# Columns of `Affixes.readings`.
RESTORED, BEFORE, KIND, COST = range(4)


class Affixes(NamedTuple):
    """A trie of affixes. State `s` has the readings from `first[s]` up to `first[s + 1]`."""

    steps: np.ndarray  # [state, byte] -> state
    first: np.ndarray
    readings: np.ndarray
    confixes: np.ndarray  # [kind of prefix, kind of suffix] -> cost


class _Spelling(NamedTuple):
    written: str
    restored: str = ""
    before: str = ""  # The letters that may come next; empty for any.
    kind: int = 0
    cost: int = 0


def build_affixes(lists: Mapping[str, str]) -> Affixes:
    (_, *suffixes), *chains = _rows(lists["confixes"])
    forms: dict[str, list[_Spelling]] = {"": [_Spelling("")]}
    for name, written, restored, before, cost in _rows(lists["prefixes"]):
        forms.setdefault(name, []).append(_Spelling(written, restored, before, cost=int(cost)))
    fronts = [
        spelling._replace(kind=kind)
        for kind, (chain, *_) in enumerate(chains)
        for spelling in _spell(chain.split("+"), forms)
    ]
    backs = [
        _Spelling((suffix + clitic)[::-1], kind=kind, cost=int(cost))
        for clitic, cost in _rows(lists["clitics"])
        for kind, suffix in enumerate(suffixes)
    ]
    costs = [[FORBIDDEN if cost == "x" else int(cost) for cost in row] for _, *row in chains]
    return Affixes(
        *_trie(fronts, backs), np.array(costs, np.int32).reshape(len(chains), len(suffixes))
    )


def _rows(text: str) -> list[list[str]]:
    """Split a table in which a full stop is an empty cell."""
    return [[cell.strip(".") for cell in line.split()] for line in text.splitlines()]


def _spell(chain: list[str], forms: Mapping[str, list[_Spelling]]) -> Iterator[_Spelling]:
    """Yield the spellings of a chain of prefixes: each treats the next as it would a root."""
    if len(chain) == 1:
        yield from forms[chain[0]]
        return
    for inner in _spell(chain[1:], forms):
        for outer in forms[chain[0]]:
            rest = inner.written.removeprefix(outer.restored)
            if inner.written.startswith(outer.restored) and (
                not outer.before or rest[0] in outer.before
            ):
                yield inner._replace(written=outer.written + rest, cost=outer.cost + inner.cost)


def _trie(
    fronts: Iterable[_Spelling], backs: Iterable[_Spelling]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    edges: dict[tuple[int, int], int] = {}
    rows = []
    for start, spellings in ((PREFIX_START, fronts), (SUFFIX_START, backs)):
        for written, restored, before, kind, cost in spellings:
            state = start
            for byte in written.encode():
                state = edges.setdefault((state, byte), SUFFIX_START + 1 + len(edges))
            rows.append((state, ord(restored or "\0"), _letter_bits(before), kind, cost))
    steps = np.zeros((SUFFIX_START + 1 + len(edges), 256), np.int16)
    steps[tuple(zip(*edges, strict=True))] = list(edges.values())
    table = np.array(sorted(rows), np.int32)
    return steps, np.searchsorted(table[:, 0], np.arange(len(steps) + 1)), table[:, 1:].copy()


@cache
def _letter_bits(letters: str) -> int:
    return sum({1 << (ord(letter) & 31) for letter in letters}) or -1
