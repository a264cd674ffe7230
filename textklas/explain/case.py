"""What every way of explaining starts from, and what it returns."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from textklas.compiled.strings import pack, unpack
from textklas.explain.explanation import ReasonTable
from textklas.explain.trace import Trace
from textklas.model.model import Model

_MOST_SHOWN = 5


class Reasons(NamedTuple):
    """`shares` is (words, classes). `details` is for programs, and `sections` for people."""

    shares: np.ndarray
    details: dict[str, Any]
    sections: list[ReasonTable]


class Case:
    """One text with the model's answer. `shown` lists the classes worth a column, best first."""

    def __init__(self, model: Model, text: str) -> None:
        self.model, self.classes = model, list(map(str, model.classes_))
        self.classifier: Any = model.scorer.classifier
        (self.text,) = unpack(pack([text]))  # As the model reads it: no lone surrogates.
        self.words = list(re.finditer(r"\S+", self.text))
        self.trace = Trace(model.scorer, self.text, [word[0] for word in self.words])
        tags = model.tags([text])
        self.predicted, self.confidence = tags.labels()[0], float(tags.confidence[0])
        self.probabilities = tags.probabilities[0]
        count = max(_MOST_SHOWN, (self.probabilities >= 0.5).sum())
        self.shown: list[int] = np.argsort(-self.probabilities, kind="stable")[:count].tolist()

    def by_class(self, values: np.ndarray) -> dict[str, Any]:
        return dict(zip(self.classes, values.tolist(), strict=True))

    def no_shares(self) -> np.ndarray:
        return np.zeros((len(self.words), len(self.classes)))

    def table(
        self,
        title: str,
        header: list[str],
        rows: Iterable[tuple[list[Any], np.ndarray]],
        notes: Iterable[str] = (),
    ) -> ReasonTable:
        """Return a table whose rows are some cells, then a number for each class shown."""
        return ReasonTable(
            title,
            [*header, *(self.classes[at] for at in self.shown)],
            [[*cells, *values[self.shown].tolist()] for cells, values in rows],
            list(notes),
        )

    def word_rows(self, shares: np.ndarray) -> list[tuple[list[Any], np.ndarray]]:
        rows = zip(self.words, self.trace.tokens_of_words(), shares, strict=True)
        return [([word[0], " ".join(tokens)], values) for word, tokens, values in rows]

    def calibration_notes(self, numbers: str) -> list[str]:
        scales, offsets = self.model.calibration
        if (scales == 1).all() and not offsets.any():
            return []
        return [f"The model is calibrated (calibrate = true): its confidence rescales {numbers}."]
