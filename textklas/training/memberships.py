"""How far each unlabelled text belongs to each class, given a few words for each class.

A text starts near the classes whose words it has or resembles. A ridge regression then learns from
those guesses and corrects them, round after round, while the words keep it tied to its classes.
"""

from typing import Any

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from textklas.features.knowledge import FEELINGS
from textklas.tasks import OneLabel

_OWN_AXES, _OWN_WEIGHT, _MOST_FOR_AXES = 48, 0.7, 20_000
_ROUNDS, _SHARPNESS, _RIDGE, _TIE = 8, 4.0, 0.002, 0.1
# In standard deviations of likeness: what a keyword is worth, and what a text must reach in some
# class to stay out of the one with no words.
_MATCH, _ELSEWHERE = 1.0, 1.2


def describe(
    counts: Any, known: np.ndarray, of_keywords: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return a vector of length one for each text and for each class's keywords.

    It joins the knowledge's vectors, `known`, to the main axes of the texts' own word `counts`.
    """
    # Feelings count only as far as the keywords differ in them.
    spread = (
        of_keywords[of_keywords.any(1)].var(0) if of_keywords.any() else np.zeros(known.shape[1])
    )
    feeling = 0.7 * np.sqrt(spread[-FEELINGS:].sum() / max(spread[:-FEELINGS].sum(), 1e-9))
    scales = np.ones(known.shape[1], np.float32)
    scales[-FEELINGS:] = min(feeling, 1)
    sample = counts[:: counts.shape[0] // _MOST_FOR_AXES + 1]
    own = counts @ randomized_svd(sample, _OWN_AXES, n_iter=3, random_state=0)[2].T
    views = normalize((known - known.mean(0)) * scales), _OWN_WEIGHT * normalize(own - own.mean(0))
    keywords = np.pad(normalize(of_keywords * scales), ((0, 0), (0, own.shape[1])))
    return normalize(np.hstack(views)), keywords


def memberships(
    vectors: np.ndarray,
    keywords: np.ndarray,
    matches: np.ndarray,
    given: np.ndarray,
    collects: np.ndarray,
    emphasis: np.ndarray,
) -> np.ndarray:
    """Return logits (texts, classes). `matches` counts keywords, and `given` flags real labels.

    The class that `collects` has no words, and takes what is like no other. `emphasis` says how
    much each text counts.
    """
    matches = matches / np.maximum(matches.sum(1, keepdims=True), 1)
    anchors = np.where(given.any(1, keepdims=True), 10.0 * given, _MATCH * matches)
    centres = keywords + normalize(matches.T @ vectors) / 2 + normalize(given.T @ vectors) / 2
    likeness = vectors @ normalize(centres).T
    likeness = (likeness - likeness.mean(0)) / (likeness.std() + 1e-9)
    # A class whose words are common is likely to be large.
    sizes = np.log1p((matches + given).sum(0))
    likeness += 0.15 * (sizes - sizes[~collects].mean())
    likeness[:, collects] = _ELSEWHERE

    inputs = np.column_stack([vectors, np.ones(len(vectors), np.float32)])
    held_back = np.diag(np.append(np.full(vectors.shape[1], _RIDGE), 0))
    logits = _SHARPNESS / 2 * (likeness + anchors)
    for _ in range(_ROUNDS):
        shares = OneLabel().probabilities(logits).astype(np.float32)
        # Sure texts count more, and so do those of small classes, which would otherwise fade.
        weights = shares @ (shares.sum(0) + 1) ** -0.7 * shares.max(1) * emphasis
        weighted = inputs.T * (weights / weights.sum())
        scores = inputs @ np.linalg.solve(weighted @ inputs + held_back, weighted @ shares).astype(
            np.float32
        )
        scores = (scores - scores.mean()) / (scores.std() + 1e-9)
        logits = _SHARPNESS * ((1 - _TIE) * scores + _TIE * likeness + anchors)
    return logits
