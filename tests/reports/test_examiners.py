import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from textklas.classifiers import VARIANTS
from textklas.data.examples import Examples
from textklas.metrics import auc, kappa, roc_curve
from textklas.reports.appendix import fold_tables, split_table
from textklas.reports.colours import coloured
from textklas.reports.publishing import to_html
from textklas.reports.wordings import Wording


@given(st.integers(0, 10**6))
def test_kappa_and_auc_are_those_of_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    (true, given), chances = rng.integers(0, 3, (2, 60)), rng.integers(0, 9, 60) / 8
    truth, predicted = (labels[:, None] == np.arange(3) for labels in (true, given))
    assert kappa(truth, predicted, True) == pytest.approx(cohen_kappa_score(true, given))
    assert auc(*roc_curve(true > 0, chances)) == pytest.approx(roc_auc_score(true > 0, chances))
    assert auc(*roc_curve(true > 5, chances)) is None


def test_the_workbook_lets_an_examiner_recount(command):
    options = "--config skripsi --classifier c45 --no-tune --folds 3 --workbook t.xlsx --lang en"
    result = command("train", "contoh-sentimen", *options.split(), "--json").json()
    book = pd.read_excel("t.xlsx", None, engine="calamine")
    sheets = {name.partition(" ")[2]: sheet for name, sheet in book.items()}
    parts, tested = sheets["Rows of each split"], sheets["Every test row"]
    assert parts["Part"].value_counts(sort=False).tolist() == list(result["split"].values())
    assert tested["Text"].tolist() == parts.query("Part == 'Test'")["Text"].tolist()
    assert tested["Right"].mean() == pytest.approx(result["test"]["accuracy"])
    assert cohen_kappa_score(tested["True label"], tested["Predicted"]) == pytest.approx(
        result["test"]["kappa"]
    )
    area = roc_auc_score(tested["True label"] == "positif", tested["P(positif)"])
    assert area == pytest.approx(result["test"]["classes"]["positif"]["auc"])
    matrix = sheets["Confusion in each fold"].query("Fold == 2").iloc[:, 2:].to_numpy()
    assert matrix.trace() / matrix.sum() == pytest.approx(
        sheets["Scores in each fold"]["Accuracy"][1]
    )
    tf, idf, product = (sheets[name].set_index("Term") for name in ("TF", "IDF", "TF-IDF"))
    assert tf.shape[1] == 20
    assert (tf.sum(axis=1) > 0).all()
    np.testing.assert_allclose(tf.mul(idf["IDF"], axis=0), product, rtol=1e-6)
    assert sheets["All rules"]["Rows"].sum() == result["fitted_rows"]


def test_the_page_tells_only_of_what_ran(sample, page_of):
    chosen = {"kernel": "rbf", "resampling": "smote", "selection": "chi2", "stemmer": "none"}
    _, page = page_of(sample.examples, {"classifier": "svm", "selected_features": 99, **chosen})
    tables = {table.key: table.rows for table in page.tables()}
    steps = {row[1].key.removeprefix("step.") for row in tables["steps"]}
    assert steps == {"original", "cleaned", "words", "normalised", "negation"}
    settings = {row[0] for row in tables["config"]}
    assert {"C", "gamma", "selected_features"} <= settings
    assert settings.isdisjoint({"k", "alpha", "degree", "encoder", "trees", "start_weight"})
    english, indonesian = (Wording(lang).text(page.sections[0].blocks[0]) for lang in ("en", "id"))
    for told in ("99 features", "chi-square", "SMOTE", "RBF kernel (C = 1.0"):
        assert told in english
    assert "stemming" not in english + indonesian
    assert "kernel RBF" in indonesian


@pytest.mark.parametrize("name", ["id3", "tree", "forest"])
def test_a_report_takes_trees_with_several_labels(mixed_topics, page_of, name):
    run, page = page_of(Examples.of(*mixed_topics), {"classifier": name, "trees": 5}, folds=2)
    assert ("If-then rules" in to_html(page, Wording("en"))) == (name != "forest")
    labels = coloured(run.model.classes_, [1] * 3)
    assert len(split_table(run, labels).rows) == 150
    scores, matrices = fold_tables([((), run.model.info["scores"]["cross_validation"])], (), labels)
    assert (len(scores.rows), matrices.rows) == (2, [])


def test_every_variant_has_a_name():
    assert {f"classifier.{name}" for name in VARIANTS} <= Wording("id").phrases.keys()


def test_a_grid_gets_a_plot_and_the_classifier_comes_first(command, tmp_path):
    options = "--grid k=1,9 --grid votes=plain,weighted --no-tune --folds 2 --lang en"
    outputs = "--figures f --workbook t.xlsx"
    done = command("compare", "contoh-sentimen", *options.split(), *outputs.split())
    assert "k=9, votes=plain" in done.out
    assert (tmp_path / "f/02-tuning-k-2-fold.png").exists()
    ranking = pd.read_excel("t.xlsx", engine="calamine")
    assert "k-nearest neighbours, k=9, votes=plain" in ranking.iloc[:, 0].tolist()
