"""What a model made of each class of keywords, as plain data. None of it is a score."""

from itertools import count
from typing import Any

import numpy as np

from textklas.model.model import Model
from textklas.reports.blocks import clipped
from textklas.reports.colours import largest
from textklas.reports.words import words_of_labels
from textklas.text.matching import Matcher
from textklas.text.scanned import ScannedTexts

_MOST_TEXTS, _WORDS, _TYPICAL = 30_000, 10, 3
_FEWEST_TO_JUDGE, _LEAST_KEPT = 5, 0.6


def review_keywords(model: Model, texts: list[str]) -> list[dict[str, Any]]:
    """Return each class's size, learned words, typical texts, and how its keywords fared."""
    keywords, classes = dict(model.info["keywords"]), model.classes_.tolist()
    tags, scanned = model.tags(texts), ScannedTexts(model.chain, texts)
    found = Matcher(model.chain, keywords).find(scanned.lexicon, scanned.found)
    flags, step = tags.codes[:, None] == np.arange(len(classes)), len(texts) // _MOST_TEXTS + 1
    telling = words_of_labels(model.chain, texts[::step], flags[::step], 2 * _WORDS)
    phrases, review = count(), []
    for at, name in enumerate(classes):
        own, rows, fared = keywords.get(name, []), np.flatnonzero(flags[:, at]), []
        for word in own:
            sizes = flags[np.unique(found.texts[found.phrases == next(phrases)])].sum(0)
            rival = _rival(word, at, sizes, classes, keywords)
            fared.append({"word": word, "texts": int(sizes.sum()), "also": rival})
        learned = [each.word for each in telling[at] if each.word not in map(str.lower, own)]
        surest = rows[largest(tags.confidence[rows], 10 * _TYPICAL)]
        review.append(
            {
                "name": name,
                "texts": len(rows),
                "without_keywords": len(np.setdiff1d(rows, found.texts[found.groups == at])),
                "words": learned[:_WORDS],
                "typical": list(dict.fromkeys(clipped(texts[row]) for row in surest))[:_TYPICAL],
                "keywords": fared,
            }
        )
    return review


def _rival(
    word: str, own: int, sizes: np.ndarray, classes: list[Any], keywords: dict[Any, list[str]]
) -> Any:
    """Return the other class that lists a keyword too, or takes many of its texts."""
    for name, words in keywords.items():
        if name != classes[own] and word.lower() in map(str.lower, words):
            return name
    if sizes.sum() < _FEWEST_TO_JUDGE or sizes[own] >= _LEAST_KEPT * sizes.sum():
        return None
    return classes[np.where(np.arange(len(sizes)) == own, -1, sizes).argmax()]
