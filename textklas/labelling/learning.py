"""The model behind the page: what it would like to be told, and how good it is so far."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from textklas.data.examples import Examples
from textklas.errors import DataError, TextklasError
from textklas.labelling.journal import Judgement
from textklas.metrics import macro_f1
from textklas.model.model import Model, as_model
from textklas.text.matching import WordGroups
from textklas.training.fitting import fit_model
from textklas.training.keywords import checked_keywords, fit_keywords
from textklas.training.starting import check_start, match_labels
from textklas.wordlists import read_word_groups

_ENOUGH_A_CLASS = 20
_FEWEST_SCORED = 20
_FEWEST_FOR_FLAT = 100  # On fewer rows, two unlike models may well give the same answers.
_RESAMPLES = 400
_SMALL_GAIN = 0.03


@dataclass(frozen=True)
class Learner:
    """Fits a model to the answers so far, beginning from `start`, or from `keywords` in `texts`."""

    start: Model | None = None
    keywords: WordGroups | None = None
    texts: Sequence[str] = ()

    @classmethod
    def beginning_with(cls, start: str | None, keywords: Path | None) -> Self:
        """Take a model's name or file, or a file of keywords."""
        if model := as_model(start) if start else None:
            check_start(model)
        return cls(model, checked_keywords(read_word_groups(keywords)) if keywords else None)

    def classes(self, typed: list[str]) -> list[str]:
        """Return the classes to offer, beside or in place of those that the person named."""
        if not self.start:
            return [*(self.keywords or ()), *typed]
        match_labels(typed, self.start.classes_.tolist())
        return typed or list(map(str, self.start.classes_))

    def fit(self, examples: Examples) -> Model | None:
        """Return None while there is nothing to learn from."""
        # Tuning would make the page's model lag behind the answers.
        settings = {"tune": False, "calibrate": not examples.task.exclusive}
        for start in dict.fromkeys([self.start, None]):
            with suppress(TextklasError):  # Only one class so far, or `start` does not suit.
                return fit_model(examples, settings, 0, start)
        return self.start

    def fit_on_keywords(self, examples: Examples) -> Model | None:
        """Return None once the answers alone give the better model."""
        if self.keywords and len(examples) < _ENOUGH_A_CLASS * len(self.keywords):
            with suppress(DataError):  # Keywords cannot give a text several labels.
                return fit_keywords(self.texts, self.keywords, {}, 0, examples)
        return None


@dataclass(frozen=True)
class Advice:
    """A model to suggest labels, the places of the questions to ask first, and the `progress`."""

    model: Model | None = None
    doubtful: np.ndarray = field(default_factory=lambda: np.arange(0))
    score: dict[str, Any] | None = None

    def suggested(self, text: str, classes: list[str]) -> list[str]:
        """Return those of `classes` that the model gives to `text`."""
        if self.model:
            flags = self.model.task.decide(self.model.decision_function([text]))[0]
            with suppress(DataError):  # A starting model may have a class that is not offered.
                return [classes[at] for at in match_labels(self.model.classes_[flags], classes)]
        return []


def advise(
    learner: Learner, answers: list[Judgement], classes: list[str], places: np.ndarray, texts: Any
) -> Advice:
    """Learn from `answers`, except from random ones, which only score. Then rank `texts`."""
    several = any(len(each.labels or ()) > 1 for each in answers)
    answers = [each for each in answers if each.labels or (several and each.labels is not None)]
    labels = [each.labels if several else min(each.labels or ()) for each in answers]
    examples = Examples.of([each.text for each in answers], labels).respelled(classes)
    test = np.flatnonzero([each.picked == "random" for each in answers])
    if len(test) > len(answers) / 2:  # A sample is all random, and most of it must teach.
        test = test[3::4]
    taught = np.setdiff1d(np.arange(len(answers)), test)
    model, score = learner.fit(examples.take(taught)), None
    if model and len(test) >= _FEWEST_SCORED and model.task == examples.task:
        halfway = learner.fit(examples.take(taught[: len(taught) // 2]))
        score = progress(model, halfway, examples.take(test))
    # Keywords only suggest. The texts that they doubt teach less than random ones do.
    doubtful = places[most_doubtful(model, texts)] if model else places[:0]
    return Advice(learner.fit_on_keywords(examples.take(taught)) or model, doubtful, score)


def most_doubtful(model: Model, texts: Any) -> np.ndarray:
    """Order the texts by how near the model is to giving another answer, the nearest first."""
    logits = model.decision_function(texts)
    if model.multilabel:
        return np.argsort(np.abs(logits).min(1), kind="stable")
    second, best = np.sort(logits)[:, -2:].T
    return np.argsort(best - second, kind="stable")


def progress(model: Model, halfway: Model | None, test: Examples) -> dict[str, Any]:
    """Score `model`, and compare it with the one that had half of its labels.

    Both are scored on the same resamples of `test`, so that easy and hard rows cancel out.
    """
    samples = np.random.default_rng(0).integers(len(test), size=(_RESAMPLES, len(test)))

    def scores(model: Model) -> tuple[float, np.ndarray]:
        truth, predicted = _flags(model, test)
        resampled = [macro_f1(truth[rows], predicted[rows]) for rows in samples]
        return macro_f1(truth, predicted), np.array(resampled)

    now, spread = scores(model)
    result = {"rows": len(test), "now": now, "range": np.quantile(spread, [0.025, 0.975]).tolist()}
    if halfway is None:
        return result
    before, earlier = scores(halfway)
    least, most = np.quantile(spread - earlier, [0.1, 0.9])
    is_flat = most < _SMALL_GAIN and len(test) >= _FEWEST_FOR_FLAT
    trend = "rising" if least > 0 else "flat" if is_flat else "unclear"
    return result | {"before": before, "trend": trend}


def _flags(model: Model, test: Examples) -> Sequence[np.ndarray]:
    """Return the true and the predicted flags. The model may lack some of the classes."""
    classes = model.classes_.tolist()
    truth = test.respelled(classes).with_classes(classes).targets
    predicted = model.task.decide(model.decision_function(test.texts))
    return truth, np.pad(predicted, ((0, 0), (0, truth.shape[1] - len(classes))))
