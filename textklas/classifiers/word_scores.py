"""The sum of the scores that a user's list gives to words."""

from typing import ClassVar

from textklas.classifiers.base import Hyperplanes, Problem
from textklas.config import Config, Settings
from textklas.errors import ConfigError
from textklas.parts import Parts


class WordScores(Hyperplanes):
    """Its weights come from the list, and not from rows."""

    blocks = ("ngrams",)
    defaults: ClassVar[Settings] = {
        "features": "counts",
        "sublinear_tf": False,
        "char_ngrams": (),
        "concepts": False,
        "stemmer": "none",
    }

    @classmethod
    def learn(cls, problem: Problem, config: Config) -> Parts:
        raise ConfigError("word_scores learns from no rows. Use `train --word-scores FILE`.")
