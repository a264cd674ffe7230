import numpy as np
import pytest

from textklas import TextklasError
from textklas.data.examples import Examples
from textklas.training.compare import FoldScore, compare, within_noise

UNTUNED = {"tune": False, "calibrate": False}


def test_classifiers_are_ranked_above_the_baseline(posts):
    best, second, last = compare(Examples.of(*posts), UNTUNED, classifiers=["tree", "nb"], folds=4)
    assert [row["classifier"] for row in (best, second, last)] == ["nb", "tree", "majority"]
    assert (best["within_noise"], last["within_noise"]) == (None, False)
    assert len(best["folds"]) == 4
    assert best["macro_f1"] == pytest.approx(np.mean(best["folds"]))
    assert best["macro_f1_sd"] == pytest.approx(np.std(best["folds"], ddof=1))
    assert second["difference"] == pytest.approx(second["macro_f1"] - best["macro_f1"])


def test_a_classifiers_scores_do_not_depend_on_its_company(posts):
    def folds_of_nb(classifiers):
        rows = compare(Examples.of(*posts), UNTUNED, classifiers=classifiers, folds=3)
        return next(row["folds"] for row in rows if row["classifier"] == "nb")

    assert folds_of_nb(["nb"]) == folds_of_nb(["knn", "linear", "nb"])


def test_each_split_ratio_gets_its_rows(topics):
    rows = compare(Examples.of(*topics), UNTUNED, classifiers=["nb"], splits=["70/30", "90/10"])
    assert [(row["split"], row["classifier"], round(row["accuracy"], 2)) for row in rows] == [
        ("70/30", "nb", 1),
        ("70/30", "majority", 0.33),
        ("90/10", "nb", 1),
        ("90/10", "majority", 0.33),
    ]


def test_ablation_finds_the_step_that_matters(topics, plain_words):
    forms = {"ya": "tidak jelek , bagus", "bukan": "tidak bagus , jelek"}
    labels = list(forms) * 40
    texts = [f"{forms[label]} kata{row}x" for row, label in enumerate(labels)]
    settings = plain_words | {"negation": True, "slang": True}
    rows = compare(Examples.of(texts, labels), settings, classifiers=["nb"], folds=2, ablate=True)
    accuracy = {row["without"]: row["accuracy"] for row in rows if row["classifier"] == "nb"}
    assert (accuracy[""], accuracy["slang"], accuracy["negation"]) == (1, 1, 0.5)
    assert "stemming" not in accuracy


@pytest.mark.parametrize(("mean", "noise"), [(0, True), (0.018, True), (0.019, False)])
def test_noise_is_judged_by_the_corrected_t_test(mean, noise):
    # With a deviation of 0.01, the bar is 2.776 * 0.01 * sqrt(1/5 + 1/4) = 0.0186.
    first = [FoldScore(0.8 + mean + gap, 0, 0, 0.25) for gap in (-0.01, -0.01, 0, 0.01, 0.01)]
    assert within_noise(first, [FoldScore(0.8, 0, 0, 0.25)] * 5) == noise


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "--folds must be from 2"),
        ({"folds": 90}, "too few distinct texts for 90 folds"),
        ({"splits": ["100"]}, "leaves no test rows"),
        ({"classifiers": ["jungle"]}, "Choose from: linear"),
    ],
)
def test_impossible_comparison_is_refused(topics, options, message):
    with pytest.raises(TextklasError, match=message):
        compare(Examples.of(*topics), UNTUNED, **options)
