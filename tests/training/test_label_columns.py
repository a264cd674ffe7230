import json
import pickle
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import f1_score

import textklas
from textklas.errors import ConfigError, DataError

ASPECTS = {"harga": ["harganya", "tarif"], "layanan": ["pelayanan", "staf"], "kamar": ["kamar"]}
VERDICTS = {"positif": ["bagus", "memuaskan", "oke"], "negatif": ["buruk", "parah", "payah"]}
NAMES = list(ASPECTS)
OPTIONS = [word for name in NAMES for word in ("--label-column", name)]


def reviews(count, seed):
    """Every aspect takes the same verdicts, so only their order tells which is whose."""
    rng, rows = random.Random(seed), []
    for _ in range(count):
        labels = {name: rng.choice(list(VERDICTS)) for name in rng.sample(NAMES, rng.randint(1, 2))}
        clauses = [
            f"{rng.choice(ASPECTS[name])} {rng.choice(['di sini', 'kali ini', 'itu memang'])} "
            + rng.choice(VERDICTS[label])
            for name, label in labels.items()
        ]
        rows.append({"text": ", ".join(clauses), **dict.fromkeys(NAMES, "netral"), **labels})
    return pd.DataFrame(rows)


TRAIN, TEST = reviews(240, 0), reviews(80, 1)


@pytest.fixture(scope="module")
def fitted():
    return textklas.TextClassifier().fit(TRAIN["text"], TRAIN[NAMES])


def test_a_verdict_is_tied_to_the_aspect_near_it(fitted):
    linear = textklas.TextClassifier("linear", tune=False).fit(TRAIN["text"], TRAIN[NAMES])
    assert fitted.predict(TEST["text"]).tolist() == TEST[NAMES].to_numpy().tolist()
    assert linear.score(TEST["text"], TEST[NAMES]) < 0.9
    assert fitted.score(TEST["text"], TEST[NAMES].to_numpy()) == 1


def test_a_negated_aspect_is_still_spoken_of(fitted):
    texts = ["tidak ada staf, parah", "tidak ada kamar, parah"]
    assert fitted.predict(texts).tolist() == [
        ["netral", "negatif", "netral"],
        ["netral", "netral", "negatif"],
    ]


@pytest.mark.parametrize("classifier", ["nb", "knn", "svm", "logreg", "tree"])
def test_other_classifiers_give_a_label_a_column_and_scores_agree_with_sklearn(classifier):
    model = textklas.TextClassifier(classifier, tune=False).fit(TRAIN["text"], TRAIN[NAMES])
    predicted, scores = model.predict(TEST["text"]), model.evaluate(TEST["text"], TEST[NAMES[::-1]])
    truth = TEST[NAMES].to_numpy()
    assert 0.6 < scores["accuracy"] == (predicted == truth).mean()
    assert scores["macro_f1"] == pytest.approx(
        f1_score(truth.ravel(), predicted.ravel(), average="macro")
    )
    assert scores["columns"]["harga"]["macro_f1"] == pytest.approx(
        f1_score(truth[:, 0], predicted[:, 0], average="macro")
    )


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.lists(st.sampled_from([*TEST["text"][:9], "", "😡", "tapi"]) | st.text(), max_size=5))
def test_a_text_is_scored_alike_in_any_batch(fitted, texts):
    together = fitted.predict_proba(texts)
    assert together.tolist() == [fitted.predict_proba([text])[0].tolist() for text in texts]
    assert np.allclose(together.reshape(-1, 3).sum(1), 1)


def test_a_saved_model_tags_and_explains_by_column(fitted):
    model, text = pickle.loads(pickle.dumps(fitted.model_)), "staf di sini payah, kamar itu oke"
    tags = model.tag([text, ""])
    assert tags.filter(like="predicted").iloc[0].to_dict() == {
        "predicted_harga": "netral",
        "predicted_layanan": "negatif",
        "predicted_kamar": "positif",
    }
    assert tags.iloc[1].isna().all()
    explanation = model.explain(text)
    assert explanation.predicted == "kamar=positif, layanan=negatif"
    assert max(explanation.words, key=lambda word: word.shares["layanan=negatif"]).text in (
        "staf",
        "payah,",
    )


@pytest.mark.parametrize(
    "spelling",
    [
        {"positif": 1, "negatif": -1, "netral": 0},
        {"positif": "+", "negatif": "a=b", "netral": None},
    ],
)
def test_numbers_and_empty_cells_are_labels(spelling):
    labels = TRAIN[NAMES].map(spelling.get)
    model = textklas.TextClassifier(knowledge=False, tune=False).fit(TRAIN["text"], labels)
    wanted = [spelling["positif"], *["-" if spelling["netral"] is None else 0] * 2]
    assert model.predict(["tarif di sini bagus"]).tolist() == [wanted]


def test_columns_may_have_unlike_labels_or_only_one():
    labels = TRAIN[["harga"]].assign(panjang=TRAIN["text"].str.contains(",").map(str), tetap="x")
    model = textklas.TextClassifier(tune=False).fit(TRAIN["text"], labels)
    assert model.predict(["tarif di sini bagus"]).tolist() == [["positif", "False", "x"]]


def test_flags_stay_multi_label_and_aspects_needs_columns():
    flags = (TRAIN[NAMES] != "netral").astype(int)
    assert textklas.TextClassifier("nb").fit(TRAIN["text"], flags).classes_.tolist() == NAMES
    with pytest.raises(ConfigError, match="a label a column"):
        textklas.TextClassifier("aspects").fit(TRAIN["text"], flags)


def test_other_labels_than_the_models_are_refused(fitted):
    with pytest.raises(DataError, match="a label in each of 'harga'"):
        fitted.evaluate(TEST["text"], TEST["harga"])


def test_the_commands_go_by_column(command):
    TRAIN.assign(harga=TRAIN["harga"].str.upper()).to_csv("train.csv", index=False, sep=";")
    TEST.to_csv("test.csv", index=False)
    trained = command("train", "train.csv", *OPTIONS, "--report", "r.html", "--lang", "en")
    assert "Over all cells" in trained.out, trained.err
    assert "Scores for each column" in Path("r.html").read_text("utf-8")
    scores = command("evaluate", "model.tkl", "test.csv", "--json").json()["test"]
    assert (list(scores["columns"]), scores["rows"]) == (NAMES, len(TEST))
    assert scores["macro_f1"] > 0.95
    command("predict", "model.tkl", "test.csv", "--probabilities", "-o", "out.csv")
    tagged = pd.read_csv("out.csv")
    assert (tagged["predicted_harga"] == tagged["harga"]).mean() > 0.95
    assert "p_kamar_positif" in tagged
    shown = command("predict", "model.tkl", "--text", "kamar itu memang oke", "--json")
    assert json.loads(shown.out)["predicted_kamar"] == "positif"
    assert "does not suit" in command("monitor", "model.tkl", "test.csv", "--json").err
    assert "does not suit" in command("predict", "model.tkl", "test.csv", "--least-sure", "3").err


def test_a_file_may_leave_cells_empty_and_rename_labels(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "text,a,b\nsatu,pos,\ndua,,neg\ntiga,,\nempat,neg,pos\n"
    )
    frame = textklas.read(path, label_column=["a", "b"], label_map="pos=baik;neg=buruk")
    assert frame[["a", "b"]].fillna("?").to_numpy().tolist() == [
        ["baik", "-"],
        ["-", "buruk"],
        ["?", "?"],
        ["buruk", "baik"],
    ]


def test_the_server_answers_by_column(fitted):
    client = pytest.importorskip("fastapi.testclient").TestClient
    from textklas.serve.app import create_app

    with client(create_app(fitted.model_), base_url="http://localhost") as server:
        answer = server.post("/predict", json={"texts": ["kamar itu memang oke", ""]}).json()
        summary = server.post("/tag?name=a.csv&summary=true", content=b"text\nkamar kali ini oke\n")
    first, empty = answer["results"]
    assert first["predicted"] == {"harga": "netral", "layanan": "netral", "kamar": "positif"}
    assert empty["confidence"] == dict.fromkeys(NAMES)
    assert "harga=netral, layanan=netral, kamar=positif" in summary.text
