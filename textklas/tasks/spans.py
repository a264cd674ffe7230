"""Spans as a task: a text's answer is a list of (start, end, type), and a token's is a state."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from textklas.metrics import ratio

SPANS = "spans"  # The task's name in a model file.
MOST_TYPES = 50
# A token is outside every span, or in the state `1 + ROLES * type + role`.
OUTSIDE = 0
BEGIN, INSIDE, END, SINGLE, ROLES = range(5)
RATES, MEANS = ("precision", "recall", "f1"), ("micro", "macro", "weighted")


class Span(NamedTuple):
    """`text[start:end]` is a thing of this type."""

    start: int
    end: int
    type: str


def allowed_moves(types: int) -> np.ndarray:
    """Tell which state, by column, may follow which."""
    kind, role = np.divmod(np.arange(-1, ROLES * types), ROLES)  # Outside is like a single.
    unfinished, goes_on = np.isin(role, (BEGIN, INSIDE)), np.isin(role, (INSIDE, END))
    return np.where(unfinished[:, None], goes_on & (kind[:, None] == kind), ~goes_on)


def barred(moves: Any, allowed: np.ndarray) -> np.ndarray:
    """Return the weights of moves, with those that are not allowed too low ever to be taken."""
    return np.where(allowed, moves, -1e12)


def token_states(owners: np.ndarray, kinds: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Return each token's state, given the number of its span (or -1) and each span's type.

    A span is cut in two where a sentence starts, at one of `offsets`.
    """
    edges = np.diff(owners, prepend=-1, append=-1) != 0
    edges[offsets] = True
    roles = np.array([[INSIDE, END], [BEGIN, SINGLE]])[1 * edges[:-1], 1 * edges[1:]]
    return np.where(owners < 0, OUTSIDE, 1 + ROLES * kinds[owners] + roles)


def span_scores(
    truth: Sequence[Iterable[Span]], predicted: Sequence[Iterable[Span]]
) -> dict[str, Any]:
    """Return precision, recall and F1 by type and on average, as seqeval works them out.

    A span is right if its start, its end and its type all are.
    """
    actual, claimed = (
        {(row, *span) for row, spans in enumerate(side) for span in spans}
        for side in (truth, predicted)
    )
    tallies = [Counter(span[-1] for span in side) for side in (actual & claimed, actual, claimed)]
    types = sorted(tallies[1] | tallies[2])
    counts = np.array([[tally[name] for name in types] for tally in tallies])
    by_type, support = _rates(*counts), counts[1]
    means = {
        "micro": _rates(*counts.sum(1)),
        "macro": by_type.sum(1) / max(len(types), 1),
        "weighted": ratio(by_type @ support, support.sum()),
    }
    return {
        "rows": len(truth),
        "spans": len(actual),
        "types": {
            name: dict(zip(RATES, rates, strict=True), support=size)
            for name, rates, size in zip(types, by_type.T.tolist(), support.tolist(), strict=True)
        },
        **{f"{m}_{rate}": float(means[m][at]) for m in means for at, rate in enumerate(RATES)},
    }


def _rates(hits: np.ndarray, actual: np.ndarray, claimed: np.ndarray) -> np.ndarray:
    return np.array([ratio(hits, claimed), ratio(hits, actual), ratio(2 * hits, actual + claimed)])
