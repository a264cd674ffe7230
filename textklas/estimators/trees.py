"""ID3 and C4.5 on a table."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from textklas.classifiers import classifier_type, resolve_config
from textklas.classifiers.base import Layout, Problem
from textklas.classifiers.rules import GAIN_COLUMNS, Attribute, Rules
from textklas.data.cells import Coding, as_rows, code_matrix, decimal_mark
from textklas.data.examples import Examples
from textklas.errors import ConfigError, DataError
from textklas.files import atomic_path

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class RuleList(list[str]):
    """A list of strings that prints one to a line."""

    def __str__(self) -> str:
        return "\n".join(self)


class TreeClassifier(ClassifierMixin, BaseEstimator):
    """A decision tree for a table of numbers and categories, which may have gaps.

    `method` is "id3" or "c45", and the other parameters are the config keys of those names. A
    column of numbers is split at a threshold, unless it has the pandas type "category".
    """

    def __init__(
        self,
        method: str = "c45",
        *,
        max_depth: int | None = None,
        min_leaf: int | None = None,
        pruning_confidence: float | None = None,
    ) -> None:
        self.method = method
        self.max_depth = max_depth
        self.min_leaf = min_leaf
        self.pruning_confidence = pruning_confidence

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """`X` is a DataFrame or a list of rows, and `y` has a label for each row."""
        settings = {key: value for key, value in self.get_params().items() if value is not None}
        if settings.pop("method", None) not in ("id3", "c45"):
            raise ConfigError(f'The method is "id3" or "c45", not {self.method!r}.')
        if self.method == "id3" and "pruning_confidence" in settings:
            raise ConfigError('ID3 does not prune. Use "c45", or leave pruning_confidence out.')
        config = resolve_config({**settings, "classifier": self.method, "calibrate": False})
        frame = _frame(X)
        if not frame.size or not frame.columns.is_unique:
            raise DataError("Expected a table with rows, and columns that have different names.")
        examples = Examples.of(as_rows(frame, list(frame), ()), y).respelled()
        if not examples.task.exclusive:
            raise DataError("A tree gives one label a row. Fit one for each column of labels.")
        if sample_weight is not None:
            examples = examples.weighted(sample_weight)
        self.codings_ = [
            Coding.learn(name, cells, "" if kind == "category" else decimal_mark(cells))
            for (name, kind), cells in zip(frame.dtypes.items(), examples.cells.T, strict=True)
        ]
        self.classes_, self.n_features_in_ = np.array(examples.classes), len(self.codings_)
        problem = Problem(
            {"coded": sparse.csr_array(code_matrix(self.codings_, examples.cells))},
            examples.targets,
            examples.task,
            np.ones(len(examples)) if examples.weights is None else examples.weights,
            np.arange(len(examples)),
            categories=[len(coding.categories) for coding in self.codings_],
        )
        layout = Layout({"coded": slice(0, self.n_features_in_)}, len(self.classes_), examples.task)
        kind: Any = classifier_type(config)
        self.tree_ = kind(config, kind.learn(problem, config), layout)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the classes' shares of the training rows in each row's leaf."""
        check_is_fitted(self)
        frame, names = _frame(X), [coding.name for coding in self.codings_]
        if not hasattr(X, "columns") and list(frame) == [f"x{at}" for at in range(len(names))]:
            frame.columns = names
        cells = as_rows(frame, names, ()).cells
        return self.tree_.nodes.shares_of(sparse.csr_array(code_matrix(self.codings_, cells)))

    def predict(self, X: Any) -> np.ndarray:
        shares = self.predict_proba(X)
        return self.tree_.task.predictions(self.classes_, self.tree_.scores_from_shares(shares))

    def rules(self) -> RuleList:
        """Return a rule for each leaf, such as `IF age = 31..40 THEN yes`."""
        rules = self._rules()
        return RuleList(
            f"IF {' AND '.join(path) or 'TRUE'} THEN {rules.label(node)}"
            for node, path in rules.leaves()
        )

    def gains(self) -> pd.DataFrame:
        """Return each node's entropy, and every attribute's gain and gain ratio there."""
        rules = self._rules()
        rows = [
            [" AND ".join(path) or "(root)", *row]
            for node, path in rules.paths()
            for row in rules.gains(node)
        ]
        return pd.DataFrame(rows, columns=GAIN_COLUMNS)

    def figure(self, path: str | Path | None = None, lang: str = "en") -> "Figure":
        """Draw the tree, or the top of a large one. `path` may name a .png, .svg or .pdf file."""
        from textklas.reports.drawing import figure_of
        from textklas.reports.tree import tree_chart
        from textklas.reports.wordings import Wording

        say = Wording(lang)
        figure = figure_of(
            tree_chart(replace(self._rules(), decimal_mark=say("format.decimal"))), say
        )
        if path:
            with atomic_path(path) as scratch:
                figure.savefig(scratch, format=Path(path).suffix[1:] or "png", dpi=200)
        return figure

    def _rules(self) -> Rules:
        check_is_fitted(self)
        attributes = [Attribute(coding.name, coding.categories) for coding in self.codings_]
        return Rules(self.tree_, attributes.__getitem__, self.classes_.tolist())


def _frame(table: Any) -> pd.DataFrame:
    """Columns without a name are called x0, x1 and so on."""
    frame = pd.DataFrame(table)
    return frame.rename(columns=lambda name: f"x{name}" if isinstance(name, int) else str(name))
