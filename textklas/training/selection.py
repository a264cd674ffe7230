"""Keeping only the features that say most about the labels of the training rows."""

from typing import Any

import numpy as np

from textklas.config import Config
from textklas.features.base import FittedBlock
from textklas.metrics import ratio
from textklas.text.lexicon import Tokenised


def chi_square(matrix: Any, masses: np.ndarray) -> np.ndarray:
    """Σ (observed - expected)² / expected over the classes, as scikit-learn's `chi2` has it."""
    observed = matrix.T @ masses
    expected = np.outer(observed.sum(1), masses.sum(0) / masses.sum())
    return ratio(np.square(observed - expected), expected).sum(1)


def information_gain(matrix: Any, masses: np.ndarray) -> np.ndarray:
    """How many bits it tells of the class that a text has a feature, or has it not."""
    from scipy.special import xlogy

    def information(tallies: np.ndarray) -> np.ndarray:
        return xlogy(tallies.sum(-1), tallies.sum(-1)) - xlogy(tallies, tallies).sum(-1)

    present, whole = (matrix > 0).T @ masses, masses.sum(0)
    left = information(present) + information(np.maximum(whole - present, 0))
    return (information(whole) - left) / whole.sum() / np.log(2)


MEASURES = {"chi2": chi_square, "information_gain": information_gain}


def selected(
    ngrams: FittedBlock, texts: Tokenised, config: Config, rows: np.ndarray, masses: np.ndarray
) -> FittedBlock:
    """Cut the vocabulary, judging by `rows` alone. `masses` are their flags times their weights."""
    merits = MEASURES[config.selection](ngrams.matrix_of(rows), masses)
    kept = np.sort(np.argsort(-merits.round(10), kind="stable")[: config.selected_features])
    block = ngrams.block
    parts = block.parts | {name: block.parts[name][kept] for name in ("keys", "frequencies")}
    return type(block)(block.chain, parts).fitter(texts)(config, rows)
