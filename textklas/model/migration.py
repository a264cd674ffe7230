"""Bringing what an older release saved up to today's format, so that no other code need ask."""

from typing import Any

import numpy as np

from textklas.classifiers.nodes import binary_tree
from textklas.parts import Parts, nested, under

# Every setting that format 1 lacks, with the value under which a model acts as if it did not exist.
# A saved model never takes a value from today's defaults, which may change.
LATER_SETTINGS: dict[str, Any] = {
    "roots": "sastrawi",
    "unmask": False,
    "columns": (),
    "scaling": "standard",
    "selection": "none",
    "selected_features": 1_000,
    "resampling": "none",
    "kernel": "linear",
    "gamma": 0.0,
    "degree": 3,
    "coef0": 0.0,
    "nb_variant": "multinomial",
    "pruning_confidence": 0.25,
    "max_depth": 0,
    "min_leaf": 1,
    "trees": 100,
    "knowledge": False,
    "knowledge_weight": 0.0,
    "start_weight": 0.0,
}
_MOVED = {
    "lists": "chain/lists",
    "alphabet": "chain/alphabet",
    "vocabulary": "blocks/ngrams",
    "embedder": "blocks/embeddings",
    "calibration": "task",
}


def from_format_1(header: dict[str, Any], parts: Parts) -> tuple[dict[str, Any], Parts]:
    """Return the header and parts of a format 1 file, as format 2 has them."""
    moved = {}
    for name, part in parts.items():
        folder, _, rest = name.partition("/")
        moved[f"{_MOVED.get(folder, folder)}/{rest}"] = part
    config = header["config"]
    if config["classifier"] == "knn":
        moved["classifier/weights"] = np.ones(len(moved["classifier/targets"]))
        del moved["classifier/features"]
    counted = ["ngrams", *["embeddings"] * bool(config["embeddings"])]
    return header | {
        "chain": {"version": 1},
        "blocks": ["text"] if config["classifier"] == "transformer" else counted,
        "task": {"name": "several labels" if header["multilabel"] else "one label"},
    }, _with_nodes(moved)


def _with_nodes(parts: Parts) -> Parts:
    """Bring a tree that was saved in scikit-learn's form to the form that all trees share."""
    if "classifier/children" not in parts:
        return parts
    nodes = binary_tree(**under("classifier/", parts))
    others = {name: part for name, part in parts.items() if not name.startswith("classifier/")}
    return others | nested({"classifier": nodes._asdict()})
