"""A trained model, as programs use it."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeAlias

import numpy as np

from textklas.data.cells import Rows, one_row
from textklas.errors import ConfigError, DataError, ModelFileError
from textklas.files import PACKAGE
from textklas.model.archive import damage_report, read_archive
from textklas.model.contents import Contents
from textklas.model.scoring import Scorer
from textklas.model.stored import Stored
from textklas.model.tags import Tags
from textklas.tasks.base import LabelColumn
from textklas.tasks.spans import SPANS
from textklas.text.texts import one_text, to_arrow

if TYPE_CHECKING:
    import pandas as pd

    from textklas.explain import Explanation
    from textklas.model.about import Judge, Things
    from textklas.model.entities import EntityModel

BUNDLED = PACKAGE / "bundled"


class Model(Stored):
    """Get one from `textklas.load` or `TextClassifier.fit`. Threads may share it.

    `info` records how it was trained. `threads` limits the threads of one call.
    """

    contents: Contents

    def __init__(self, contents: Contents) -> None:
        self.contents, self.scorer = contents, Scorer(contents)
        self.chain, self.config, self.info = contents.chain, contents.chain.config, contents.info
        self.task, self.calibration = contents.classifier.task, contents.calibration
        self.classes_, self.multilabel = np.array(contents.classes), not self.task.exclusive
        self._whole = LabelColumn(self.task, np.arange(len(self.classes_)), self.classes_)
        self.threads: int | None = None

    def __repr__(self) -> str:
        return f"<textklas {self.config.classifier} model: {', '.join(map(str, self.classes_))}>"

    def decision_function(self, texts: Iterable[str]) -> np.ndarray:
        """Return calibrated logits, of shape (texts, classes)."""
        return self._from_logits(lambda logits: logits, texts)

    def predict(self, texts: Iterable[str]) -> np.ndarray:
        """Return each text's label; if multi-label, a 0/1 matrix in the order of `classes_`.

        With a label a column, the result has a row for each text and a label for each column.
        """
        return self._from_logits(partial(self.task.predictions, self.classes_), texts)

    def predict_proba(self, texts: Iterable[str]) -> np.ndarray:
        """Return each class's probability, of shape (texts, classes)."""
        return self._from_logits(self.task.probabilities, texts)

    def tags(
        self, texts: Iterable[str], min_confidence: float = 0, threads: int | None = None
    ) -> Tags:
        """Like `tag`, as plain arrays."""
        return self._tags([self._whole], texts, min_confidence, threads, True)[0]

    def tags_by_column(
        self,
        texts: Iterable[str],
        min_confidence: float = 0,
        threads: int | None = None,
        probabilities: bool = False,
    ) -> list[Tags]:
        """Return the `tags` of each column of labels. Most models have one.

        Unless asked for, their `probabilities` have no columns, and so take no memory.
        """
        columns = list(self.task.columns.values()) or [self._whole]
        return self._tags(columns, texts, min_confidence, threads, probabilities)

    def _tags(
        self,
        columns: list[LabelColumn],
        texts: Iterable[str],
        least: float,
        threads: int | None,
        probabilities: bool,
    ) -> list[Tags]:
        if not 0 <= least <= 1:
            raise ConfigError(f"The least confidence is from 0 to 1, not {least}.")

        def finish(scores: np.ndarray, lengths: np.ndarray) -> list[Tags]:
            logits = self.calibration.apply(scores)
            return [Tags.of(column, logits, lengths, least, probabilities) for column in columns]

        shards = self.scorer.map(finish, texts, threads or self.threads)
        return list(map(Tags.joined, zip(*shards, strict=True)))

    def tag_names(self, probabilities: bool = False) -> list[str]:
        """Return the names of the columns that tagging adds."""
        columns = {f"_{name}": column for name, column in self.task.columns.items()}
        return [
            name
            for end, column in (columns or {"": self._whole}).items()
            for name in (
                f"predicted{end}",
                f"confidence{end}",
                *(f"p{end}_{label}" for label in column.labels if probabilities),
            )
        ]

    def tag(self, texts: Iterable[str], min_confidence: float = 0) -> "pd.DataFrame":
        """Return `predicted` and `confidence`, missing where a text has no tokens.

        With a label a column, each column NAME has `predicted_NAME` and `confidence_NAME`.
        The result has the index of `texts` if that is a Series.
        """
        import pandas as pd

        values: list[Any] = []
        for names, codes, confidence, _ in self.tags_by_column(texts, min_confidence):
            are_texts = all(isinstance(name, str) for name in names or self.classes_.tolist())
            labels = pd.Series(names, dtype=None if are_texts else object)
            values += labels.array.take(codes, allow_fill=True), confidence
        columns = dict(zip(self.tag_names(), values, strict=True))
        return pd.DataFrame(
            columns, texts.index if isinstance(texts, pd.Series | pd.DataFrame) else None
        )

    def about(self, texts: Iterable[str], things: "Things") -> "pd.DataFrame":
        """Return `row`, `about`, `predicted`, `confidence` and `evidence` for each thing named.

        `things` gives each name its words, as a dict or a file. `row` counts the texts from 0.
        """
        import pandas as pd

        verdicts = (judge := self.judge(things)).verdicts(texts, self.threads)
        columns = {
            "row": verdicts.rows,
            "about": pd.Series(judge.names).array.take(verdicts.things),
            "predicted": pd.Series(self.classes_).array.take(verdicts.codes),
            "confidence": verdicts.confidence,
            "evidence": to_arrow(verdicts.evidence).to_pandas(),
        }
        return pd.DataFrame(columns)

    def judge(self, things: "Things") -> "Judge":
        """Prepare `about` once for many batches. Its `verdicts(texts)` gives plain arrays."""
        from textklas.model.about import Judge

        return Judge(self.contents, self.scorer, things)

    def explain(self, text: Any) -> "Explanation":
        """Say why `text` gets its label. The result prints, and shows as HTML in a notebook.

        A model that reads columns takes a row: a dict, a Series or a table of one row.
        """
        from textklas.explain import Case, explain

        rows: Any = self.scorer.inputs(one_row(text) if self.config.columns else one_text(text))
        if len(rows) != 1:
            raise DataError(f"Expected one row to explain, got {len(rows):,}.")
        tags, cells = self.tags(rows), getattr(rows, "cells", None)
        answer = tags.labels()[0], float(tags.confidence[0]), tags.probabilities[0]
        return explain(
            Case(*self.contents[:-1], self.predict_proba, rows.tolist()[0], *answer, cells)
        )

    def _from_logits(
        self, convert: Callable[[np.ndarray], np.ndarray], texts: Iterable[str]
    ) -> np.ndarray:
        def finish(scores: np.ndarray, _: np.ndarray) -> np.ndarray:
            return convert(self.calibration.apply(scores))

        return np.concatenate(self.scorer.map(finish, texts, self.threads))


AnyModel: TypeAlias = "Model | EntityModel"


def bundled_names() -> list[str]:
    return sorted(path.stem for path in BUNDLED.glob("*.tkl"))


def load(source: str | Path) -> Model | Any:
    """Open a model file, or a bundled model by its name. One for spans is an `EntityModel`."""
    path = Path(source)
    if not path.is_file() and source in bundled_names():
        path = BUNDLED / f"{source}.tkl"
    try:
        with path.open("rb") as file:
            return _read(file, str(source))
    except OSError as error:
        raise ModelFileError(
            f"Cannot open the model {source}: {error.strerror}. Give a file made by "
            f"`textklas train`, or one of: {', '.join(bundled_names())}."
        ) from None


def any_model(model: Any) -> AnyModel:
    """Take a model, a fitted estimator, a file or a bundled name."""
    fitted: Any = load(model) if isinstance(model, str | Path) else getattr(model, "model_", model)
    if Stored not in type(fitted).__mro__:
        raise DataError(
            f"Cannot use this {type(model).__name__}. Give a trained model, its file or its name."
        )
    return fitted


def as_model(model: Any) -> Model:
    """Like `any_model`, for work that needs a label for each text."""
    if isinstance(fitted := any_model(model), Model):
        return fitted
    raise ConfigError(
        f"{model if isinstance(model, str | Path) else 'This model'} finds entities, and this "
        "needs a model that labels whole texts. Use it with predict, evaluate or serve."
    )


def _read(file: IO[bytes], name: str) -> AnyModel:
    header, parts = read_archive(file, name)
    with damage_report(name):
        if header.get("task") == {"name": SPANS}:
            from textklas.model.entities import EntityContents, EntityModel

            return EntityModel(EntityContents.from_saved(header, parts))
        model = Model(Contents.from_saved(header, parts))
        blank = np.full((1, len(model.config.columns)), None)
        probe: Any = Rows(["uji"], blank) if blank.size else ["uji"]
        if model.decision_function(probe).shape != (1, len(model.classes_)):
            raise ValueError("its classes do not match its weights")
        return model
