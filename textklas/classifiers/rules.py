"""One tree in words: its conditions, its if-then rules, and the gains weighed at each node."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from textklas.classifiers.nodes import LEAF, Nodes
from textklas.classifiers.tree import Trees
from textklas.labels import LABEL_SEPARATOR

GAIN_COLUMNS = (
    "node",
    "rows",
    "entropy",
    "attribute",
    "gain",
    "split_info",
    "gain_ratio",
    "chosen",
)


class Attribute(NamedTuple):
    """What a feature is called, and its categories in the order of their codes.

    A feature that is only ever 0 or 1 has the two conditions in `answers`.
    """

    name: str
    categories: Sequence[str] = ()
    answers: Sequence[str] = ()


def describer(blocks: Mapping[str, Any], name: Callable[[int], str]) -> Callable[[int], Attribute]:
    """Return a way to describe any feature of a model, given a way to name its n-grams."""
    ngrams, table = blocks["ngrams"], blocks.get("columns")
    columns: list[Attribute] = []
    for coding in table.codings if table else ():
        if table and table.one_hot and coding.categories:
            answers = ((f"{coding.name} != {c}", f"{coding.name} = {c}") for c in coding.categories)
            columns += [Attribute(pair[1], answers=pair) for pair in answers]
        else:
            columns.append(Attribute(coding.name, coding.categories))

    def describe(feature: int) -> Attribute:
        if feature >= ngrams.width:
            return columns[feature - ngrams.width]
        word = name(feature)
        is_flag = ngrams.chain.config.features == "onehot"
        return Attribute(word, answers=(f'NOT "{word}"', f'"{word}"') if is_flag else ())

    return describe


@dataclass(frozen=True)
class Rules:
    """Reads a single tree. `attribute` describes a feature, given its number."""

    tree: Trees
    attribute: Callable[[int], Attribute]
    classes: Sequence[Any]
    decimal_mark: str = "."

    @property
    def nodes(self) -> Nodes:
        return self.tree.nodes

    def condition(self, node: int, child: int) -> str:
        """Say what holds of the rows that go from `node` to `child`."""
        name, categories, answers = self.attribute(self.nodes.features[node])
        branch = child - self.nodes.firsts[node]
        if self.nodes.categories[node]:
            return f"{name} = {categories[branch]}"
        sign = ("<=", ">")[branch]
        return (
            answers[branch]
            if answers
            else f"{name} {sign} {self._written(self.nodes.thresholds[node])}"
        )

    def label(self, node: int) -> str:
        flags = self.tree.task.decide(self.tree.scores_from_shares(self.nodes.shares[[node]]))[0]
        return LABEL_SEPARATOR.join(map(str, compress(self.classes, flags))) or "-"

    def paths(self) -> Iterator[tuple[int, tuple[str, ...]]]:
        """Yield each node with the conditions that lead to it, in reading order."""
        waiting: list[tuple[int, tuple[str, ...]]] = [(0, ())]
        while waiting:
            node, path = waiting.pop()
            yield node, path
            children = reversed(self.nodes.children(node))
            waiting += [(child, (*path, self.condition(node, child))) for child in children]

    def leaves(self) -> list[tuple[int, tuple[str, ...]]]:
        return [(node, path) for node, path in self.paths() if self.nodes.features[node] == LEAF]

    def gains(self, node: int) -> list[list[Any]]:
        """Return `GAIN_COLUMNS` but the first, for each split weighed. The chosen one is first."""
        rows: list[list[Any]] = []
        for _, feature, threshold, gain, info in self._weighed(node).tolist():
            name, categories, answers = self.attribute(int(feature))
            name = name if categories or answers else f"{name} > {self._written(threshold)}"
            state = self.nodes.sizes[node].item(), self.nodes.entropies[node].item()
            rows.append([*state, name, gain, info, gain / info, not rows])
        return rows

    def _written(self, threshold: float) -> str:
        return f"{threshold:.7g}".replace(".", self.decimal_mark)

    def _weighed(self, node: int) -> np.ndarray:
        """scikit-learn tells only of the split that it chose."""
        nodes, children = self.nodes, list(self.nodes.children(node))
        if (weighed := self.tree.parts.get("weighed")) is not None:
            return weighed[slice(*weighed[:, 0].searchsorted([node, node + 1]))]
        if not children:
            return np.empty((0, 5))
        # Sizes count rows, but the entropies are of weighted ones. The shares tell their weights.
        (low, high), whole = nodes.shares[children], nodes.shares[node]
        spread = (high - low) @ (high - low)
        upper = (whole - low) @ (high - low) / spread if spread else 0.5
        parts = np.clip([1 - upper, upper], 1e-12, 1)
        gain = nodes.entropies[node] - parts @ nodes.entropies[children]
        split = nodes.features[node], nodes.thresholds[node], gain, -parts @ np.log2(parts)
        return np.array([[node, *split]])
