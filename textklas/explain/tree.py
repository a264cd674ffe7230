"""A decision tree's path from its root to the text's leaf."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from textklas.classifiers.rules import Rules, describer
from textklas.compiled.strings import pack
from textklas.explain.case import Case, Reasons
from textklas.text.lexicon import Lexicon
from textklas.text.tokens import NEGATED

_UNNAMED = "(a feature with no stored name)"


def reasons(case: Case) -> Reasons:
    attribute = describer(case.blocks, _namer(case))
    rules = Rules(case.classifier, attribute, case.classes)
    tree, nodes = rules.nodes, rules.nodes.path(case.matrix.toarray()[0])
    path: list[dict[str, Any]] = [
        {
            "rows": round(size, 2) if (size := tree.sizes[node].item()) % 1 else int(size),
            "entropy": float(tree.entropies[node]),
            "shares": case.by_class(tree.shares[node]),
        }
        for node in nodes
    ]
    questions = []
    for step, (node, child) in zip(path, pairwise(nodes), strict=False):
        name, categories, answers = attribute(tree.features[node])
        step["feature"] = None if name == _UNNAMED else name
        step["condition"] = rules.condition(node, child)
        if categories:
            questions.append([f"{name}?", categories[child - tree.firsts[node]]])
            continue
        step["threshold"], step["above"] = (
            float(tree.thresholds[node]),
            bool(child > tree.firsts[node]),
        )
        asked = rules.condition(node, tree.firsts[node] + 1)
        asked = f"has {asked}" if answers and asked.startswith('"') else asked
        questions.append([f"{asked}?", "yes" if step["above"] else "no"])
    if tree.children(nodes[-1]):
        name = attribute(tree.features[nodes[-1]]).name
        questions.append([f"{name}?", "unknown, so every branch is followed"])
    else:
        questions.append(["(leaf)", ""])
    # A word is credited with how far the questions about it moved each class's share.
    features, which = np.unique(tree.features[nodes[:-1]], return_inverse=True)
    moves = np.zeros((len(features), len(case.classes)))
    np.add.at(moves, which, np.diff(tree.shares[nodes], axis=0))
    of_words = features < case.blocks["ngrams"].width
    shares = case.word_shares(case.origins.spread(features[of_words], moves[of_words]))
    rows = [
        ([*question, step["rows"], step["entropy"]], tree.shares[node])
        for question, step, node in zip(questions, path, nodes, strict=True)
    ]
    header = ["question", "answer", "rows", "entropy"]
    section = case.table("The path through the tree", header, rows, _notes(case))
    return Reasons(shares, {"path": path}, [section])


def _namer(case: Case) -> Callable[[int], str]:
    """Name a feature by the text's words, or else by the model's common ones."""
    words, (items, offsets), *_ = Lexicon(case.chain).read(pack([case.common_words]))
    tokens = items[: offsets[-1]]
    common = case.blocks["ngrams"].origins(words, np.append(tokens & ~NEGATED, tokens | NEGATED))
    return lambda at: case.origins.name(at) or common.name(at) or _UNNAMED


def _notes(case: Case) -> list[str]:
    notes = ["Entropy, in bits, and the class shares are those of the training rows at each node."]
    if not case.classifier.task.exclusive:
        notes.append("The entropy is the mean over the labels.")
    elif case.config.balance:
        notes.append("Rows are weighted so that the classes start equal (balance = true).")
    return notes + case.calibration_notes("the leaf's shares")
