"""Trees that scikit-learn grows: one CART tree, a random forest, bagging and AdaBoost."""

from typing import Any, ClassVar

import numpy as np

from textklas import limits
from textklas.classifiers.base import Classifier, Layout, Problem
from textklas.classifiers.nodes import Nodes, binary_tree, joined_trees
from textklas.compiled.threads import thread_count
from textklas.config import Config, Settings
from textklas.errors import DataError
from textklas.parts import Parts


class Trees(Classifier):
    """Any classifier whose parts are `Nodes`."""

    defaults: ClassVar[Settings] = {
        "features": "onehot",
        "word_ngrams": 1,
        "char_ngrams": (),
        "min_df": 2,
    }
    column_defaults: ClassVar[Settings] = {"scaling": "none"}  # So that the rules can be read.

    def __init__(self, config: Config, parts: Parts, layout: Layout) -> None:
        super().__init__(config, parts, layout)
        self.nodes = Nodes.from_parts(parts, layout.features, layout.classes)

    def scores(self, inputs: Any) -> np.ndarray:
        return self.scores_from_shares(self.nodes.shares_of(inputs))


class Cart(Trees):
    """Binary splits by information gain, pruned by cost-complexity."""

    defaults: ClassVar[Settings] = Trees.defaults | {"pruning": 0.001}
    search: ClassVar = {"pruning": (0.0, 0.0003, 0.001, 0.003, 0.01), "balance": (True, False)}

    @classmethod
    def learn(cls, problem: Problem, config: Config) -> Parts:
        from sklearn.tree import DecisionTreeClassifier

        tree = DecisionTreeClassifier(ccp_alpha=config.pruning, **_growth(problem, config))
        tree.fit(problem.inputs, _labels(problem), problem.row_weights(config.balance))
        return _nodes(tree, _shares(tree, tree.classes_, problem))._asdict()


class Forest(Trees):
    """The mean of trees grown on bootstrap samples, each split among √features drawn at random."""

    search: ClassVar = {"min_leaf": (1, 3)}
    drawn_features: ClassVar[str | None] = "sqrt"

    @classmethod
    def learn(cls, problem: Problem, config: Config) -> Parts:
        from sklearn.ensemble import RandomForestClassifier

        if config.trees * problem.targets.size > limits.FOREST_CELLS:
            raise DataError(
                f"{config.trees:,} trees of this many rows and classes would not fit in memory. "
                "Set `trees` lower, or use --classifier linear."
            )
        forest = RandomForestClassifier(
            config.trees,
            max_features=cls.drawn_features,
            n_jobs=thread_count(),
            **_growth(problem, config),
        ).fit(problem.inputs, _labels(problem), problem.row_weights(config.balance))
        trees = [
            _nodes(tree, _shares(tree, forest.classes_, problem).astype(np.float32) / config.trees)
            for tree in forest.estimators_
        ]
        return joined_trees(trees)._asdict()


class Bagging(Forest):
    """The same, with every feature open to every split."""

    defaults: ClassVar[Settings] = Trees.defaults | {"trees": 25}
    drawn_features = None


class Boosting(Trees):
    """AdaBoost (SAMME): small trees in turn, each weighing up the rows that the last got wrong."""

    defaults: ClassVar[Settings] = Trees.defaults | {"trees": 200, "max_depth": 3}
    search: ClassVar = {"max_depth": (1, 3, 6)}

    @classmethod
    def learn(cls, problem: Problem, config: Config) -> Parts:
        columns = np.eye(problem.targets.shape[1])
        if problem.task.exclusive:
            return joined_trees(_boosted(problem, config, _labels(problem), columns))._asdict()
        trees = [
            tree
            for flags, column in zip(problem.targets.T, columns, strict=True)
            for tree in _boosted(problem, config, flags.astype(int), np.outer([0, 1], column))
        ]
        return joined_trees(trees)._asdict()


def _boosted(
    problem: Problem, config: Config, labels: np.ndarray, ballots: np.ndarray
) -> list[Nodes]:
    """A leaf casts its tree's whole weight as the row of `ballots` of its commonest label."""
    from sklearn.ensemble import AdaBoostClassifier
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(**_growth(problem, config))
    boost = AdaBoostClassifier(tree, n_estimators=config.trees, random_state=problem.seed)
    rows = problem.inputs, labels, problem.row_weights(config.balance)
    try:
        trees, votes = boost.fit(*rows).estimators_, boost.estimator_weights_
    except ValueError:  # The first tree was no better than chance, so there is nothing to boost.
        trees, votes = [tree.fit(*rows)], np.ones(1)
    return [
        _nodes(tree, vote * ballots[tree.classes_[tree.tree_.value[:, 0].argmax(1)]])
        for tree, vote in zip(trees, votes / votes.sum(), strict=False)
    ]


def _growth(problem: Problem, config: Config) -> dict[str, Any]:
    return {
        "criterion": "entropy",
        "max_depth": config.max_depth or None,
        "min_samples_leaf": config.min_leaf,
        "random_state": problem.seed,
    }


def _labels(problem: Problem) -> np.ndarray:
    return problem.targets.argmax(1) if problem.task.exclusive else problem.targets


def _shares(tree: Any, classes: Any, problem: Problem) -> np.ndarray:
    """scikit-learn has a column only for the `classes` that occur in the training rows."""
    values = tree.tree_.value
    if problem.task.exclusive:
        return values[:, 0] @ np.eye(problem.targets.shape[1])[classes]
    return np.column_stack([values[:, at, : len(own)] @ own for at, own in enumerate(classes)])


def _nodes(estimator: Any, shares: np.ndarray) -> Nodes:
    tree = estimator.tree_
    return binary_tree(
        np.column_stack([tree.children_left, tree.children_right]),
        features=tree.feature,
        thresholds=tree.threshold,
        sizes=tree.n_node_samples,
        entropies=tree.impurity,
        shares=shares,
    )
