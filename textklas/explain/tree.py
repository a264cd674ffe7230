"""A decision tree's path from its root to the text's leaf."""

from itertools import pairwise
from typing import Any

import numpy as np

from textklas.compiled.strings import pack
from textklas.explain.case import Case, Reasons
from textklas.features.origins import Origins
from textklas.text.lexicon import Lexicon
from textklas.text.tokens import NEGATED


def reasons(case: Case) -> Reasons:
    parts = case.classifier.parts
    nodes = [int(at[0]) for at in case.classifier.descend(case.matrix)]
    columns, common = parts["features"][nodes[:-1]], _common_features(case)
    path: list[dict[str, Any]] = [
        {
            "rows": int(parts["sizes"][node]),
            "entropy": float(parts["entropies"][node]),
            "shares": case.by_class(parts["shares"][node]),
        }
        for node in nodes
    ]
    for step, (node, child), column in zip(path, pairwise(nodes), columns, strict=False):
        step["feature"] = case.origins.name(column) or common.name(column)
        step["threshold"] = float(parts["thresholds"][node])
        step["above"] = bool(child == parts["children"][node, 1])
    # A word is credited with how far the questions about it moved each class's share.
    asked, which = np.unique(columns, return_inverse=True)
    moves = np.zeros((len(asked), len(case.classes)))
    np.add.at(moves, which, np.diff(parts["shares"][nodes], axis=0))
    rows = [
        ([*_question(case, step), step["rows"], step["entropy"]], parts["shares"][node])
        for step, node in zip(path, nodes, strict=True)
    ]
    header = ["question", "answer", "rows", "entropy"]
    section = case.table("The path through the tree", header, rows, _notes(case))
    return Reasons(case.word_shares(case.origins.spread(asked, moves)), {"path": path}, [section])


def _common_features(case: Case) -> Origins:
    """Find the features of the model's common words, to name those that the text lacks."""
    words, (items, offsets), _ = Lexicon(case.chain).read(pack([case.common_words]))
    tokens = items[: offsets[-1]]
    return case.blocks["ngrams"].origins(words, np.append(tokens & ~NEGATED, tokens | NEGATED))


def _question(case: Case, step: dict[str, Any]) -> list[str]:
    if "feature" not in step:
        return ["(leaf)", ""]
    name = f'"{step["feature"]}"' if step["feature"] else "(a feature with no stored name)"
    onehot = case.config.features == "onehot"
    question = f"has {name}?" if onehot else f"{name} > {step['threshold']:.4g}?"
    return [question, "yes" if step["above"] else "no"]


def _notes(case: Case) -> list[str]:
    notes = ["Entropy, in bits, and the class shares are those of the training rows at each node."]
    if not case.classifier.task.exclusive:
        notes.append("The entropy is the mean over the labels.")
    elif case.config.balance:
        notes.append("Rows are weighted so that the classes start equal (balance = true).")
    return notes + case.calibration_notes("the leaf's shares")
