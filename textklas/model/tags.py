"""A model's answers for some texts, as plain arrays."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from textklas.tasks.base import LabelColumn


class Tags(NamedTuple):
    """Text `i` is labelled `names[codes[i]]`.

    The code is -1 for a text with no tokens, whose confidence and probabilities are NaN, and for
    one below the least confidence asked for. A multi-label name joins the labels with commas.
    """

    names: list[Any]
    codes: np.ndarray
    confidence: np.ndarray
    probabilities: np.ndarray

    @classmethod
    def of(
        cls,
        column: LabelColumn,
        logits: np.ndarray,
        lengths: np.ndarray,
        least: float,
        probabilities: bool,
    ) -> Self:
        """Decide one column of labels, from the logits of all the model's classes."""
        task, own, labels = column
        logits = logits if len(own) == logits.shape[1] else logits[:, own]
        chances = task.probabilities(logits)
        chances[lengths == 0] = np.nan
        names, codes = task.codes(labels, logits)
        confidence = task.sureness(chances).min(1)
        kept = chances if probabilities else np.empty((len(chances), 0))
        return cls(names, np.where(confidence >= least, codes, -1), confidence, kept)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Put tags end to end. Each part may have names of its own."""
        if len(parts) == 1:
            return parts[0]
        places: dict[Any, int] = {}
        codes = [
            np.array([*(places.setdefault(name, len(places)) for name in names), -1])[own]
            for names, own, *_ in parts
        ]
        _, _, confidence, chances = zip(*parts, strict=True)
        return cls(list(places), *map(np.concatenate, (codes, confidence, chances)))

    def labels(self) -> list[Any]:
        """Return each text's label, or None."""
        return np.array([*self.names, None], object)[self.codes].tolist()
