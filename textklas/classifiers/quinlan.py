"""ID3 (Quinlan, 1986) and C4.5 (Quinlan, 1993)."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from scipy.special import betaincinv

from textklas.classifiers.base import Problem
from textklas.classifiers.gains import SLACK, Attributes, Splits
from textklas.classifiers.nodes import LEAF, Nodes
from textklas.classifiers.tree import Trees
from textklas.config import Config, Settings
from textklas.parts import Parts

_RIVAL_WORDS = 5


@dataclass
class _Node:
    """`splits` are the best that were weighed here, the chosen one first."""

    tally: np.ndarray
    shares: np.ndarray
    splits: Splits = field(default_factory=lambda: Splits(*np.empty((4, 0))))
    children: "list[_Node]" = field(default_factory=list)
    errors: float = 0


class Id3(Trees):
    """Splits on the highest information gain, with a branch for each category, until pure.

    A number is split at a threshold, and a row with a gap is shared among the branches, as in C4.5.
    Beside the nodes, each row of the part `weighed` has a node and one of its `Splits`.
    """

    defaults: ClassVar[Settings] = Trees.defaults | {"balance": False}
    search: ClassVar[Mapping[str, tuple[Any, ...]]] = {"balance": (True, False)}

    @staticmethod
    def merits(splits: Splits) -> np.ndarray:
        """Return how good each split is; below zero if it may not be chosen."""
        return splits.gains

    @staticmethod
    def prune(nodes: list[_Node], table: Attributes, config: Config) -> None:
        """ID3 keeps the whole tree."""

    @classmethod
    def learn(cls, problem: Problem, config: Config) -> Parts:
        table, weights = Attributes(problem), problem.row_weights(config.balance)
        weights = weights / min(weights.mean(), 1)  # They stand for numbers of rows.
        tally = weights @ table.flags
        nodes = [_Node(tally, tally / table.size(tally))]
        waiting = [(nodes[0], np.arange(len(weights)), weights, 1)]
        while waiting:
            node, rows, weights, depth = waiting.pop()
            if table.information(node.tally) < SLACK or 0 < config.max_depth < depth:
                continue
            splits = table.splits(rows, weights, config.min_leaf)
            merits = cls.merits(splits).round(10)  # Of equal splits, the earlier column wins.
            if not (merits >= 0).any():
                continue
            best = np.argsort(-merits, kind="stable")[: len(problem.categories) + _RIVAL_WORDS]
            node.splits = Splits(*(array[best] for array in splits))
            for own, portions in _branches(table, node.splits, rows, weights):
                tally = portions @ table.flags[own]
                shares = tally / table.size(tally) if len(own) else node.shares
                node.children.append(_Node(tally, shares))
                waiting.append((node.children[-1], own, portions, depth + 1))
            nodes += node.children
        cls.prune(nodes, table, config)
        return _stored(nodes[0], table, problem.targets.shape[1])


class C45(Id3):
    """Splits on the highest gain ratio among gains of at least the mean, then prunes by errors."""

    defaults: ClassVar[Settings] = Id3.defaults | {"min_leaf": 2}
    search: ClassVar = {"pruning_confidence": (0.01, 0.1, 0.25), "balance": (True, False)}

    @staticmethod
    def merits(splits: Splits) -> np.ndarray:
        mean = splits.gains.sum() / max(len(splits.gains), 1)
        eligible = splits.gains >= max(mean - SLACK, SLACK)
        return np.where(eligible, splits.gains / splits.split_infos, splits.gains - mean - 1)

    @staticmethod
    def prune(nodes: list[_Node], table: Attributes, config: Config) -> None:
        """Make a leaf of each subtree that is expected to err no less than a leaf would.

        The expected rate is the upper limit of the binomial's confidence interval.
        """
        for node in reversed(nodes if config.pruning_confidence else []):
            if size := table.size(node.tally):
                right = node.tally.reshape(-1, table.decisions).max(0)
                rates = betaincinv(size - right + 1, right, 1 - config.pruning_confidence)
                node.errors = size * rates.mean()
            if node.children and (kept := sum(c.errors for c in node.children)) < node.errors:
                node.errors = kept
            else:
                node.children = []


def _branches(
    table: Attributes, splits: Splits, rows: np.ndarray, weights: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return the rows and weights of each branch of the first split."""
    values, count = table.values(splits.features[0], rows), table.categories[splits.features[0]]
    taken, missing = values if count else values > splits.thresholds[0], np.isnan(values)
    branches = []
    for branch in range(count or 2):
        inside = (taken == branch) & ~missing
        portions = weights * (inside + missing * weights[inside].sum() / weights[~missing].sum())
        branches.append((rows[portions > 0], portions[portions > 0]))
    return branches


def _stored(root: _Node, table: Attributes, classes: int) -> Parts:
    order, firsts, weighed = [root], [], [np.empty((0, 5))]
    for at, node in enumerate(order):  # The list grows as it is read: level by level.
        firsts.append(len(order) if node.children else 0)
        order += node.children
        if node.children:
            weighed.append(np.column_stack([np.full(len(node.splits.gains), at), *node.splits]))
    features = np.array([n.splits.features[0] if n.children else LEAF for n in order], np.int32)
    tallies = np.array([node.tally for node in order])
    nodes = Nodes(
        np.zeros(1, np.int32),
        features,
        np.array(firsts, np.int32),
        table.categories[features] * (features != LEAF),
        np.array([node.splits.thresholds[0] if node.children else 0.0 for node in order]),
        table.size(tallies),
        np.maximum(table.information(tallies), 0) / np.maximum(table.size(tallies), SLACK),
        np.array([node.shares[:classes] for node in order]),
    )
    return nodes._asdict() | {"weighed": np.vstack(weighed)}
