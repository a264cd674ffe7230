"""A score that is a sum over features, as a share for each word."""

import numpy as np

from textklas.explain.case import Case, Reasons


def reasons(case: Case) -> Reasons:
    shares, totals = split_score(case)
    rows = [*case.word_rows(shares), *(([f"({name})", ""], row) for name, row in totals.items())]
    notes = ["The rows add up to the score.", *case.calibration_notes("the scores")]
    section = case.table("Each word's share of the score", ["word", "tokens"], rows, notes)
    return Reasons(shares, of_label(case, totals), [section])


def split_score(case: Case) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Return the words' shares, and each class's `embedding` (if any), `bias` and `score`."""
    trace, weights = case.trace, case.classifier.weights
    columns, values = trace.features()
    shares, totals = trace.word_shares(columns, values[:, None] * weights[columns]), {}
    if case.model.config.embeddings:
        first = trace.vocabulary_size
        totals["embedding"] = (trace.matrix[:, first:] @ weights[first:])[0]
    totals["bias"] = case.classifier.bias
    return shares, totals | {"score": shares.sum(0) + sum(totals.values())}


def of_label(case: Case, totals: dict[str, np.ndarray]) -> dict[str, object]:
    """Return each total for the likeliest class, and under `totals` for every class."""
    return {
        **{name: float(row[case.shown[0]]) for name, row in totals.items()},
        "totals": {name: case.by_class(row) for name, row in totals.items()},
    }
