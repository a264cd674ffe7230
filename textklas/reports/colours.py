"""A colour for each label, from Okabe and Ito's and Paul Tol's colour-blind safe sets."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np

from textklas.reports.values import Label

INK, ACCENT, SECOND, FAINT = "#22303c", "#0072b2", "#e69f00", "#d5dae0"
_NATURAL = {
    "#d55e00": ("negatif", "negative", "neg"),
    "#8d99a6": ("netral", "neutral", "net", "neu"),
    "#009e73": ("positif", "positive", "pos"),
}
PALETTE = (ACCENT, SECOND, "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#999933")
DISTINCT = len(PALETTE)


def coloured(classes: Sequence[Any], sizes: Any) -> list[Label]:
    """Colours repeat after `DISTINCT` classes, so the largest classes choose first."""
    natural = {name: colour for colour, names in _NATURAL.items() for name in names}
    colours = [natural.get(str(name).casefold(), "") for name in classes]
    free = cycle([colour for colour in PALETTE if colour not in colours])
    for at in largest(sizes, len(classes)) if len(classes) > DISTINCT else range(len(classes)):
        colours[at] = colours[at] or next(free)
    return list(map(Label, map(str, classes), colours))


def largest(sizes: Any, count: int) -> np.ndarray:
    """Return the positions of the `count` largest values, largest first."""
    return np.argsort(-np.asarray(sizes), kind="stable")[:count]


def largest_in_order(sizes: Any, count: int) -> list[int]:
    return sorted(largest(sizes, count).tolist())
