"""The nearest training rows, what they share with the text, and their vote."""

import numpy as np

from textklas.explain.case import Case, Reasons
from textklas.explain.explanation import ReasonTable
from textklas.labels import LABEL_SEPARATOR

_MOST_SHARED = 6


def reasons(case: Case) -> Reasons:
    knn, cosine = case.classifier, case.config.metric == "cosine"
    rows, distances, votes = (array[0] for array in knn.vote(case.matrix))
    rows, distances, votes = rows[rows >= 0], distances[rows >= 0], votes[rows >= 0]
    votes, targets = votes / votes.sum(), knn.targets[rows]
    columns, values = case.features()
    overlaps = knn.matrix[rows][:, columns].toarray() * values
    key, nearness = ("similarity", 1 - distances) if cosine else ("distance", distances)
    neighbours = [
        {
            "row": int(knn.parts["rows"][row]) + 1,
            "label": LABEL_SEPARATOR.join(np.array(case.classes)[targets[at]]),
            key: float(nearness[at]),
            "vote": float(votes[at]),
            "shared": _shared(case, columns, overlaps[at]),
        }
        for at, row in enumerate(rows)
    ]
    # A neighbour's vote, for its own classes and against the rest, goes to the words it shares.
    parts = overlaps / np.maximum(overlaps.sum(1, keepdims=True), 1e-12)
    amounts = parts.T @ (votes[:, None] * np.where(targets, 1, -1))
    shares = case.word_shares(case.origins.spread(columns, amounts))
    details = {"neighbours": neighbours, "vote": case.by_class(votes @ targets)}
    if not neighbours:
        note = "No training row shares a feature with this text, so the class sizes decide."
        return Reasons(shares, details, [ReasonTable("No neighbours", notes=[note])])
    listing = ReasonTable(
        f"The {len(rows)} nearest training rows",
        list(neighbours[0]),
        [list(neighbour.values()) for neighbour in neighbours],
        ["Rows are counted from 1 among those that the model was fitted on."],
    )
    tally = [(["neighbours"], targets.sum(0)), (["share of the vote"], votes @ targets)]
    return Reasons(shares, details, [listing, case.table("The vote", [""], tally, _notes(case))])


def _shared(case: Case, columns: np.ndarray, overlaps: np.ndarray) -> list[str | None]:
    """Name the features that count most."""
    best = np.argsort(-overlaps, kind="stable")[:_MOST_SHARED]
    return list(dict.fromkeys(map(case.origins.name, columns[best[overlaps[best] > 0]])))


def _notes(case: Case) -> list[str]:
    config = case.config
    if config.votes == "plain":
        rule = "Each neighbour has one vote; the nearest breaks a tie."
    elif config.balance and case.classifier.task.exclusive:
        rule = "A nearer neighbour has a larger vote, and so has one from a smaller class."
    else:
        rule = "A nearer neighbour has a larger vote."
    if config.resampling == "smote":
        rule += " Row 0 stands for a row that SMOTE made."
    return [rule, *case.calibration_notes("the vote")]
