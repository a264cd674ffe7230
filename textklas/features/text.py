"""The repaired texts themselves, for a classifier that reads them whole."""

import numpy as np

from textklas.features.base import Block
from textklas.text.lexicon import Tokenised


class WholeText(Block):
    """Its matrix is an array of strings."""

    width = 1

    def matrix(self, texts: Tokenised) -> np.ndarray:
        return np.array(texts.texts(), object)
