"""The one form in which every tree is stored, and the one scorer that walks it."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from textklas.compiled.jit import inline, kernel
from textklas.parts import Parts, checked

LEAF = -1
_CELLS_AT_ONCE = 2**16


class Nodes(NamedTuple):
    """The nodes of one or more trees, which begin at `roots`.

    A node asks about the column `features[node]`, and its children are numbered from
    `firsts[node]` on. It has a child for each of its `categories`; if that is 0, it has two, the
    second for values above its threshold. A row without the value goes down every branch, in
    proportion to their `sizes` in training rows. Its class `shares` are summed over the leaves.
    """

    roots: np.ndarray
    features: np.ndarray
    firsts: np.ndarray
    categories: np.ndarray
    thresholds: np.ndarray
    sizes: np.ndarray
    entropies: np.ndarray
    shares: np.ndarray

    @classmethod
    def from_parts(cls, parts: Parts, features: int, classes: int) -> Self:
        nodes, count = cls(*(parts[name] for name in cls._fields)), len(parts["features"])
        checked(nodes.roots, np.int32, None)
        checked(nodes.features, np.int32, count, within=range(LEAF, features))
        checked(nodes.shares, np.floating, count, classes)
        for numbers in (nodes.firsts, nodes.categories):
            checked(numbers, np.int32, count, within=range(count))
        for numbers in (nodes.thresholds, nodes.sizes, nodes.entropies):
            checked(numbers, np.float64, count)
        asking = np.flatnonzero(nodes.features != LEAF)
        starts = np.append(nodes.roots, nodes.firsts[asking])
        widths = np.append(np.ones_like(nodes.roots), nodes.branches()[asking])
        order = np.argsort(starts)
        # Each node must be a root or the child of exactly one earlier node.
        tiled = np.array_equal(np.append(starts[order], count), np.cumsum([0, *widths[order]]))
        if not tiled or (nodes.firsts[asking] <= asking).any():
            raise ValueError("its nodes are no tree")
        return nodes

    def branches(self) -> np.ndarray:
        return np.where(self.features == LEAF, 0, np.where(self.categories, self.categories, 2))

    def children(self, node: int) -> range:
        count = 0 if self.features[node] == LEAF else self.categories[node] or 2
        return range(self.firsts[node], self.firsts[node] + count)

    def path(self, row: np.ndarray) -> list[int]:
        """Return the nodes from the first root to a row's leaf, or to where it has no answer."""
        path, asking = [int(_descend(self, row, 0))], np.flatnonzero(self.features != LEAF)
        asking = asking[np.argsort(self.firsts[asking])]
        while path[-1]:
            path.append(int(asking[self.firsts[asking].searchsorted(path[-1], "right") - 1]))
        return path[::-1]

    def shares_of(self, matrix: Any) -> np.ndarray:
        """Return (rows, classes) for a CSR matrix, in which NaN is a missing value."""
        shares, room = np.zeros((matrix.shape[0], self.shares.shape[1])), len(self.features)
        arrays = matrix.data, matrix.indices.astype(np.uint32)
        rows = np.zeros((_CELLS_AT_ONCE // matrix.shape[1] + 1, matrix.shape[1]), matrix.dtype)
        scratch = rows, np.empty(room, np.int32), np.empty(room)
        _walk(self, *arrays, matrix.indptr.astype(np.int64), *scratch, shares)
        return shares


def binary_tree(children: np.ndarray, **arrays: np.ndarray) -> Nodes:
    """Renumber a tree in scikit-learn's form, so that each node's two children are neighbours."""
    asks = children[:, 0] >= 0
    order = np.append(0, children[asks])
    return Nodes(
        np.zeros(1, np.int32),
        np.where(asks, arrays["features"], LEAF)[order].astype(np.int32),
        ((2 * np.cumsum(asks) - 1) * asks)[order].astype(np.int32),
        np.zeros(len(order), np.int32),
        shares=arrays["shares"][order],
        **{
            name: arrays[name][order].astype(float) for name in ("thresholds", "sizes", "entropies")
        },
    )


def joined_trees(trees: Sequence[Nodes]) -> Nodes:
    starts = np.cumsum([0, *(len(tree.features) for tree in trees[:-1])]).tolist()
    moved = (
        tree._replace(roots=tree.roots + start, firsts=tree.firsts + start)
        for tree, start in zip(trees, starts, strict=True)
    )
    return Nodes(*map(np.concatenate, zip(*moved, strict=True)))


@kernel
def _walk(
    nodes: Nodes,
    values: np.ndarray,
    columns: np.ndarray,
    offsets: np.ndarray,
    rows: np.ndarray,
    waiting: np.ndarray,
    portions: np.ndarray,
    shares: np.ndarray,
) -> None:
    for start in range(0, len(shares), len(rows)):  # A few rows at a time share a tree's cache.
        batch = range(start, min(start + len(rows), len(shares)))
        for at in batch:
            for entry in range(offsets[at], offsets[at + 1]):
                rows[at - start, columns[entry]] = values[entry]
        for root in nodes.roots:
            for at in batch:
                _add_shares(nodes, root, rows[at - start], waiting, portions, shares[at])
        for at in batch:
            for entry in range(offsets[at], offsets[at + 1]):
                rows[at - start, columns[entry]] = 0


@inline
def _add_shares(
    nodes: Nodes,
    root: int,
    row: np.ndarray,
    waiting: np.ndarray,
    portions: np.ndarray,
    shares: np.ndarray,
) -> None:
    waiting[0], portions[0], count = root, 1.0, 1
    while count:
        count -= 1
        node, portion = _descend(nodes, row, waiting[count]), portions[count]
        if nodes.features[node] == LEAF:
            for label in range(len(shares)):
                shares[label] += portion * nodes.shares[node, label]
            continue
        for branch in range(nodes.categories[node] or 2):
            child = waiting[count] = nodes.firsts[node] + branch
            portions[count] = portion * nodes.sizes[child] / nodes.sizes[node]
            count += 1


@inline
def _descend(nodes: Nodes, row: np.ndarray, start: int) -> Any:
    """Return the leaf, or the node that the row has no answer to. Unsigned indices are faster."""
    node = np.uint32(start)
    while nodes.features[node] != LEAF:
        value, first = row[np.uint32(nodes.features[node])], nodes.firsts[node]
        if nodes.categories[node]:
            if not 0 <= value < nodes.categories[node]:
                break
            node = np.uint32(first + int(value))
        elif value <= nodes.thresholds[node]:
            node = np.uint32(first)
        elif value > nodes.thresholds[node]:
            node = np.uint32(first + 1)
        else:
            break
    return node
