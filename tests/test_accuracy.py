"""Floors for the default settings, on public corpora kept beside the repository."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest

from textklas.data.dataset import load_dataset
from textklas.data.examples import Examples
from textklas.data.source import Source
from textklas.training.run import train
from textklas.training.suspects import find_suspects

CORPORA = Path(__file__).parents[2] / "shared" / "corpora"
SETS = {
    "smsa": ("smsa/{}.tsv", [], []),
    "emot": ("emot/{}.csv", ["tweet"], ["label"]),
    "nusax": ("nusax/{}.csv", ["text"], ["label"]),
    "berita titles": ("berita/{}.csv.gz", ["title"], ["label"]),
    "berita content": ("berita/{}.csv.gz", ["content"], ["label"]),
}

pytestmark = pytest.mark.skipif(not CORPORA.is_dir(), reason="the corpora are not at hand")


@cache
def examples(name, part):
    pattern, text, label = SETS[name]
    return load_dataset(Source([CORPORA / pattern.format(part)], text, label)).examples


@cache
def scores(name, classifier):
    given = {part: examples(name, part) for part in ("valid", "test")}
    return train(examples(name, "train"), {"classifier": classifier}, **given).model.info["scores"]


@pytest.mark.parametrize(("classifier", "floor"), [("linear", 0.83), ("nb", 0.74), ("knn", 0.71)])
def test_mean_macro_f1(classifier, floor):
    each = {name: scores(name, classifier)["test"]["macro_f1"] for name in SETS}
    assert np.mean(list(each.values())) >= floor, each


@pytest.mark.parametrize("name", ["smsa", "berita titles"])
def test_default_confidence_is_calibrated(name):
    assert scores(name, "linear")["valid"]["calibration_error"] <= 0.05


def test_multilabel_f1_on_hate_speech():
    data = load_dataset(Source([CORPORA / "hate" / "tweets.csv"])).examples
    rows = np.arange(len(data))
    run = train(data.take(rows[rows % 5 > 0]), {}, test=data.take(rows[::5]))
    found = {mean: run.evaluations["test"].scores[f"{mean}_f1"] for mean in ("micro", "macro")}
    assert found["micro"] >= 0.77, found
    assert found["macro"] >= 0.71, found


def test_top_suspects_are_mostly_the_flipped_labels():
    data, rng = examples("smsa", "train"), np.random.default_rng(0)
    labels, flipped = data.targets.argmax(1), rng.choice(len(data), len(data) // 20, replace=False)
    labels[flipped] = (labels[flipped] + rng.integers(1, 3, len(flipped))) % 3
    top = find_suspects(Examples.of(data.texts, labels), {})[: len(flipped)]
    assert np.isin(flipped, [suspect["row"] for suspect in top]).mean() >= 0.7
