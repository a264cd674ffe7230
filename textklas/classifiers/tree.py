"""scikit-learn's decision tree, grown by information gain and pruned by cost-complexity."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from textklas.classifiers.base import Classifier, Layout, Problem
from textklas.config import Config, Settings
from textklas.parts import Parts, checked


class Tree(Classifier):
    """Node `i` sends a row to `children[i, row[features[i]] > thresholds[i]]`; a leaf has -1.

    `shares` is (nodes, classes), and `entropies` (in bits) and `sizes` describe each node.
    """

    defaults: ClassVar[Settings] = {
        "features": "onehot",
        "word_ngrams": 1,
        "char_ngrams": (),
        "min_df": 2,
        "pruning": 0.001,
    }
    search: ClassVar = {"pruning": (0.0, 0.0003, 0.001, 0.003, 0.01), "balance": (True, False)}

    def __init__(self, config: Config, parts: Parts, layout: Layout) -> None:
        super().__init__(config, parts, layout)
        nodes = len(parts["children"])
        children = checked(parts["children"], np.integer, None, 2, within=range(-1, nodes))
        features = checked(parts["features"], np.integer, nodes)[children[:, 0] >= 0]
        checked(features, np.integer, None, within=range(layout.features))
        checked(parts["shares"], np.floating, nodes, layout.classes)
        for name in ("thresholds", "entropies", "sizes"):
            checked(parts[name], np.number, nodes)
        if (children <= np.arange(nodes)[:, None])[children[:, 0] >= 0].any():
            raise ValueError("the tree has a loop")

    @classmethod
    def learn(cls, problem: Problem, config: Config) -> Parts:
        from sklearn.tree import DecisionTreeClassifier

        targets = problem.targets
        weights = problem.row_weights(config.balance)
        estimator = DecisionTreeClassifier(
            criterion="entropy", ccp_alpha=config.pruning, random_state=problem.seed
        )
        estimator.fit(
            problem.inputs, targets.argmax(1) if problem.task.exclusive else targets, weights
        )
        tree, visits = estimator.tree_, estimator.decision_path(problem.inputs).T
        return {
            "children": np.column_stack([tree.children_left, tree.children_right]),
            "features": tree.feature.copy(),
            "thresholds": tree.threshold.copy(),
            "shares": visits @ (targets * weights[:, None]) / (visits @ weights)[:, None],
            "entropies": tree.impurity.copy(),
            "sizes": tree.n_node_samples.copy(),
        }

    def descend(self, inputs: Any) -> Iterator[np.ndarray]:
        """Yield each row's node at every depth; a row that has reached its leaf stays there."""
        children, features = self.parts["children"], self.parts["features"]
        nodes = np.zeros(inputs.shape[0], int)
        yield nodes
        while len(rows := np.flatnonzero(children[nodes, 0] >= 0)):
            at, nodes = nodes[rows], nodes.copy()
            above = inputs[rows, features[at]] > self.parts["thresholds"][at]
            nodes[rows] = children[at, above.astype(int)]
            yield nodes

    def scores(self, inputs: Any) -> np.ndarray:
        for nodes in self.descend(inputs):
            leaves = nodes
        return self.scores_from_shares(self.parts["shares"][leaves])
