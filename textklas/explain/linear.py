"""A score that is a sum over features, as a share for each word."""

import numpy as np

from textklas.explain.case import Case, Reasons
from textklas.features.base import total_offset


def reasons(case: Case) -> Reasons:
    of_blocks, totals = split_score(case)
    shares, known = sum(of_blocks.values(), case.no_shares()), of_blocks.get("knowledge")
    rows = [*case.word_rows(shares), *(([f"({name})", ""], row) for name, row in totals.items())]
    notes = ["The rows add up to the score.", *case.calibration_notes("the scores")]
    sections = [case.table("Each word's share of the score", ["word", "tokens"], rows, notes)]
    if known is not None:
        title = "Of that, from what textklas knows of Indonesian words"
        sections.append(case.table(title, ["word", "tokens"], case.word_rows(known)))
    return Reasons(shares, of_label(case, totals), sections, known)


def split_score(case: Case) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """Return the words' shares by block, and each class's `bias` and `score`.

    A block that belongs to no word is one more total: "embeddings" gives `embedding`.
    """
    shares, totals = {}, {}
    for name, columns in case.classifier.layout.columns.items():
        block, weights = case.blocks[name], case.classifier.weights[columns]
        if (of_tokens := block.token_shares(case.tokenised, weights)) is None:
            totals[name.removesuffix("s")] = (block.matrix(case.tokenised) @ weights)[0]
        else:
            shares[name] = case.word_shares(of_tokens)
    totals["bias"] = case.classifier.bias + total_offset(case.blocks, case.classifier.weights)
    return shares, totals | {"score": np.sum([*shares.values()], (0, 1)) + sum(totals.values())}


def of_label(case: Case, totals: dict[str, np.ndarray]) -> dict[str, object]:
    """Return each total for the likeliest class, and under `totals` for every class."""
    return {
        **{name: float(row[case.shown[0]]) for name, row in totals.items()},
        "totals": {name: case.by_class(row) for name, row in totals.items()},
    }
