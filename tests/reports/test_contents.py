import math

import numpy as np
import pytest

from textklas.config import Config
from textklas.data.examples import Examples
from textklas.reports.comparison import write_comparison_report
from textklas.reports.learning import Point, learning_curve, readings
from textklas.reports.options import ReportOptions
from textklas.reports.publishing import to_html
from textklas.reports.wordings import Wording
from textklas.reports.words import words_of_labels
from textklas.text.chain import Chain
from textklas.text.steps import Tokeniser
from textklas.training.compare import CLASSICAL, compare
from textklas.training.workbench import Fitted


def tables(page):
    return {table.key: table.rows for table in page.tables()}


@pytest.mark.parametrize("classifier", CLASSICAL)
def test_every_classifier_gets_its_own_scores(sample, page_of, classifier):
    run, page = page_of(sample.examples, {"classifier": classifier})
    found, scores = tables(page), run.evaluations["test"].scores
    assert {"steps", "weights", "learning", "words", "calibration", "mistakes"} <= found.keys()
    assert [row[1:] for row in found["confusion"]] == scores["confusion"]
    assert found["learning"][-1].held_out == pytest.approx(
        run.evaluations["valid"].scores["macro_f1"]
    )
    assert all(row[1] != row[2] for row in found["mistakes"])


def test_tf_idf_agrees_with_a_hand_calculation(sample, page_of):
    settings = {"idf": "textbook", "norm": "none", "classifier": "svm"}
    run, page = page_of(sample.examples, settings, refit=True)
    texts = [t.split() for t in Tokeniser(run.model.chain).transform(sample.examples.texts)]
    for _, term, tf, df, idf, product, given in tables(page)["weights"]:
        assert df == sum(term in text for text in texts)
        assert idf == pytest.approx(math.log10(len(texts) / df))
        assert product == pytest.approx(tf * idf) == given


@pytest.mark.parametrize("split", ["100", "80/20", "80/20/0"])
def test_the_learning_curve_never_touches_test_rows(sample, page_of, monkeypatch, split):
    run, page = page_of(sample.examples, {"classifier": "nb"}, split=split)
    assert ("overall" in tables(page)) == (split != "100")
    scored, scores = set(), Fitted.scores
    monkeypatch.setattr(Fitted, "scores", lambda f, rows: scored.update(rows) or scores(f, rows))
    assert len(learning_curve(run)) == 5
    assert scored
    assert scored.isdisjoint(run.rows["test"])


def test_the_curve_ends_alike_with_the_saved_model_and_with_a_new_fit(sample, page_of):
    saved, again = (page_of(sample.examples, {}, refit=refit)[1] for refit in (False, True))
    assert tables(saved)["learning"][-1] == pytest.approx(tables(again)["learning"][-1])


@pytest.mark.parametrize(
    ("seen", "held_out", "expected"),
    [(0.6, 0.5, "underfit level"), (1, 0.7, "overfit rising"), (0.9, 0.85, "fits rising")],
)
def test_the_curve_is_read_plainly(seen, held_out, expected):
    found = readings([Point(10, 1, 0.2), Point(50, 1, 0.5), Point(100, seen, held_out)])
    assert [phrase.key for phrase in found] == [f"reading.{key}" for key in expected.split()]


def test_telling_words_are_readable_and_distinctive():
    texts = ["hotel yang memuaskan!!", "hotel memuaskan", "hotel puas"] + [
        "hotel gak bagus, 12 lagi"
    ] * 3
    flags = np.repeat(np.eye(2, dtype=bool), 3, axis=0)
    found = words_of_labels(Chain(Config()), texts, flags, 5)
    assert [[(w.word, w.texts) for w in words] for words in found] == [
        [("memuaskan", 3)],
        [("tidak bagus", 3)],
    ]


@pytest.mark.parametrize("multilabel", [False, True])
def test_a_hundred_long_labels(sample, page_of, multilabel):
    names = [f"{at % 100} {'kategori yang panjang ' * 4}" for at in range(len(sample.examples))]
    labels = [[name, "umum"] for name in names] if multilabel else names
    _, page = page_of(Examples.of(sample.examples.texts, labels), {"classifier": "nb"})
    assert len(tables(page)["confusion"]) == 100 + multilabel
    assert len(page.charts()) < 20


def test_tuning_curve_and_a_repeatable_page(sample, page_of):
    _, page = page_of(sample.examples, {"classifier": "nb", "tune": True}, folds=2)
    assert [chart.subject for chart in page.charts() if chart.key == "tuning"] == ["alpha"]
    assert to_html(page, Wording("en")) == to_html(page, Wording("en"))


def test_comparison(sample, tmp_path):
    settings, path = {"tune": False}, tmp_path / "page.html"
    rows = compare(sample.examples, settings, classifiers=["nb"], folds=2, ablate=True)
    write_comparison_report(rows, sample, settings, 0, ReportOptions(path))
    page = path.read_text(encoding="utf-8")
    assert all(f"{row['macro_f1']:.3f}".replace(".", ",") in page for row in rows)
    assert "normalisasi slang" in page
