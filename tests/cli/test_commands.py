import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest

import textklas

HELP_IMPORTS = """
import sys
from textklas.cli import main
sys.argv[1:] = ["--help"]
try:
    main()
finally:
    print({"numba", "numpy", "pandas", "pyarrow", "sklearn"} & sys.modules.keys())
"""


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_version(command):
    assert command("--version")[:2] == (0, f"textklas {textklas.__version__}\n")


def test_help_lists_the_commands_without_heavy_imports(python):
    output = python("-c", HELP_IMPORTS)
    assert {"train", "evaluate", "predict", "compare", "inspect"} <= set(output.split())
    assert output.splitlines()[-1] == "set()"


@pytest.mark.parametrize("sample", ["contoh-sentimen", "contoh-berita"])
def test_shipped_sample_trains_far_above_the_baseline(command, sample):
    scores = command("train", sample, "--no-tune", "--json").json()["test"]
    assert scores["macro_f1"] > scores["baseline"]["macro_f1"] + 0.4


def test_train_prints_scores_and_tags_and_says_what_it_fitted_on(command):
    result = command("train", "topics.csv", "--text", "soto dan sate")
    lines = [" ".join(line.split()) for line in result.out.splitlines()]
    assert {
        "linear: 90 training, 30 validation and 30 test rows, seed 0.",
        "precision recall specificity F1 support",
        "kuliner 1.000 1.000 1.000 1.000 10",
        "weighted mean 1.000 1.000 1.000 1.000",
        "kuliner 0 10 0",
        "accuracy 1.000 1.000-1.000 0.333",
    } <= set(lines)
    assert "Saved model.tkl, fitted on the 90 training rows" in result.out
    assert re.fullmatch(r"kuliner \d\.\d{3} soto dan sate", lines[-1])
    assert "topics.csv: CSV" in result.err


def test_train_options_reach_the_saved_model(command):
    options = "--classifier knn --config skripsi --split 80/20 --folds 3 --seed 5 --no-tune --refit"
    result = command("train", "topics.csv", "-o", "a.tkl", "--json", *options.split()).json()
    model = textklas.load("a.tkl")
    assert (model.config.classifier, model.config.stemmer) == ("knn", "sastrawi")
    assert result["split"] == {"train": 120, "valid": 0, "test": 30}
    assert (result["seed"], result["tuning"], result["fitted_rows"]) == (5, [], 150)
    assert result["cross_validation"]["folds"] == [1, 1, 1]
    assert model.info["scores"]["test"] == result["test"]


def test_train_evaluate_and_the_library_agree(command, write_csv, posts):
    for name, rows in {"a": slice(300), "b": slice(300, 400), "c": slice(400, None)}.items():
        write_csv(f"{name}.csv", text=posts.texts[rows], label=posts.labels[rows])
    scores = command("train", "a.csv", "--valid", "b.csv", "--test", "c.csv", "--json").json()[
        "test"
    ]
    assert command("evaluate", "model.tkl", "c.csv", "--json").json()["test"] == scores
    right = textklas.load("model.tkl").predict(posts.texts[400:]) == posts.labels[400:]
    assert scores["accuracy"] == pytest.approx(right.mean())
    assert f"{scores['macro_f1']:.3f}" in command("evaluate", "model.tkl", "c.csv").out


def test_train_maps_stars_and_counts_the_rows_it_skips(command, write_csv, topics):
    write_csv("stars.csv", text=[*topics.texts, "", "x", "y"], score=[1, 2, 5] * 50 + [1, "", ""])
    mapping = ["--label-column", "score", "--label-map", "1,2=negatif;4,5=positif"]
    result = command("train", "stars.csv", *mapping, "--no-tune", "--json").json()
    assert result["classes"] == ["negatif", "positif"]
    assert result["skipped"] == {"no_text": 1, "no_label": 2}


def test_joined_text_columns_are_remembered_for_predict(command, write_csv, topics):
    write_csv("news.csv", judul=["kabar"] * 150, isi=topics.texts, label=topics.labels)
    command("train", "news.csv", "--text-column", "judul", "--text-column", "isi", "--no-tune")
    write_csv("new.csv", judul=["soto sate", "kabar"], isi=["kabar", "wasit liga"])
    command("predict", "model.tkl", "new.csv", "-o", "out.csv")
    assert [row["predicted"] for row in rows_of("out.csv")] == ["kuliner", "olahraga"]


@pytest.mark.parametrize("form", ["flags", "lists"])
def test_multilabel_goes_from_file_to_file(command, write_csv, mixed_topics, form):
    texts, labels = mixed_topics
    names = ["ekonomi", "kuliner", "olahraga"]
    flags = {name: [int(name in row) for row in labels] for name in names}
    write_csv("multi.csv", text=texts, **(flags if form == "flags" else {"label": labels}))
    result = command("train", "multi.csv", "--no-tune", "--json").json()
    assert result["classes"] == names
    assert sum(result["split"].values()) == 150
    assert result["test"]["micro_f1"] > 0.9
    tagged = command("predict", "model.tkl", "--text", "soto sate kopi liga bola wasit", "--json")
    assert tagged.json()["predicted"] == "kuliner, olahraga"


@pytest.mark.parametrize("threads", [1, 3])
def test_predict_gives_every_row_back_with_the_librarys_answer(
    command, write_csv, posts, posts_model, posts_model_file, threads
):
    texts = [f"x {text}" for text in posts.texts] * 40
    ids = [f"{row:07}" for row in range(len(texts))]
    write_csv("new.csv", id=ids, text=texts)
    options = ["-o", "out.csv", "--probabilities", "--threads", threads]
    assert command("predict", posts_model_file, "new.csv", *options)[:2] == (0, "")
    rows = rows_of("out.csv")
    columns = list(zip(*map(dict.values, rows), strict=True))
    assert " ".join(rows[0]) == "id text predicted confidence p_negatif p_netral p_positif"
    assert list(map(list, columns[:3])) == [ids, texts, posts_model.predict(texts).tolist()]
    chances = posts_model.predict_proba(texts).T
    np.testing.assert_allclose(np.array(columns[3:], float), [chances.max(0), *chances], atol=1e-6)


def test_predict_leaves_doubtful_and_empty_texts_unlabelled(command):
    texts = ["--text", "soto sate kopi nasi", "--text", "pagi", "--text", ""]
    result = command("predict", "topics.tkl", *texts, "--min-confidence", 0.9, "--json")
    rows = list(map(json.loads, result.out.splitlines()))
    assert [row["predicted"] for row in rows] == ["kuliner", None, None]
    assert [row["confidence"] is None for row in rows] == [False, False, True]


def test_a_typed_text_gets_each_class_probability(command, topics_model):
    row = command("predict", "topics.tkl", "--text", "soto", "--probabilities", "--json").json()
    chances = [row[f"p_{name}"] for name in topics_model.classes_]
    assert chances == topics_model.predict_proba(["soto"])[0].tolist()


def test_predict_keeps_an_existing_predicted_column(command, write_csv):
    write_csv("old.csv", text=["soto"], predicted=["lama"])
    result = command("predict", "topics.tkl", "old.csv", "-o", "out.csv")
    [row] = rows_of("out.csv")
    assert (row["predicted"], row["predicted_2"]) == ("lama", "kuliner")
    assert "predicted_2" in result.err


def test_predict_of_a_header_alone_writes_a_header(command, write_csv):
    write_csv("none.csv", id=[], text=[])
    lines = command("predict", "topics.tkl", "none.csv").out.splitlines()
    assert list(csv.reader(lines)) == [["id", "text", "predicted", "confidence"]]


def test_predict_reads_a_pipe(python, tmp_path):
    arguments = ["-m", "textklas", "predict", tmp_path / "topics.tkl", "-", "--json"]
    rows = map(json.loads, python(*arguments, stdin="soto enak 👍\nwasit, liga\n").splitlines())
    assert [(row["text"], row["predicted"]) for row in rows] == [
        ("soto enak 👍", "kuliner"),
        ("wasit, liga", "olahraga"),
    ]


def test_least_sure_rows_go_back_into_train(command, write_csv, topics, topics_model):
    doubtful = ["hujan badai", "angin topan", "petir kabut", "salju embun"]
    write_csv("raw.csv", text=[*topics.texts, *doubtful, "RT @akun: HUJAN badai", ""])
    command("predict", "topics.tkl", "raw.csv", "--least-sure", 4, "-o", "todo.xlsx")
    todo = textklas.read("todo.xlsx", text_column="text")
    order = topics_model.predict_proba(doubtful).max(1).argsort(kind="stable")
    assert todo["text"].tolist() == [doubtful[at] for at in order]
    todo.assign(label=["cuaca", "cuaca", "Cuaca", ""]).to_excel("todo.xlsx", index=False)
    result = command(
        "train", "topics.csv", "todo.xlsx", "--split", 100, "--no-tune", "--json"
    ).json()
    assert sorted(result["classes"]) == ["cuaca", "ekonomi", "kuliner", "olahraga"]
    assert (result["fitted_rows"], result["skipped"]["no_label"]) == (153, 1)


def test_unfilled_least_sure_file_does_not_train_on_its_own_predictions(command):
    command("predict", "topics.tkl", "topics.csv", "--least-sure", 60, "-o", "todo.xlsx")
    result = command("train", "todo.xlsx")
    assert result.code == 1
    assert "label" in result.err.splitlines()[-1]


def test_preprocess_adds_a_column_for_each_step(command, write_csv):
    write_csv("raw.csv", id=["01"], text=["Ini GAK memuaskan"])
    command("preprocess", "raw.csv", "--steps", "--config", "skripsi", "-o", "steps.csv")
    assert rows_of("steps.csv") == [
        {
            "id": "01",
            "text": "Ini GAK memuaskan",
            "sentences": "Ini GAK memuaskan",
            "cleaned": "ini gak memuaskan",
            "words": "ini gak memuaskan",
            "normalised": "ini tidak memuaskan",
            "negation": "ini tidak NEG_memuaskan",
            "stopwords": "tidak NEG_memuaskan",
            "tokens": "tidak NEG_muas",
        }
    ]


def test_inspect_counts_what_is_wrong(command, write_csv):
    texts = ["bagus", "RT @a: BAGUS!", " ", "teh &amp; kopi", "jelek", "jelek"]
    write_csv(
        "messy.csv", text=texts, label=["positif", "negatif", "positif", "", *["negatif"] * 2]
    )
    expected = {
        "rows": 6,
        "text_column": "text",
        "label_column": "label",
        "labels": {"negatif": 3, "positif": 1},
        "empty_rows": 1,
        "repeated_rows": 2,
        "repaired_rows": 1,
        "unlabelled_rows": 1,
        "conflicts": [{"text": "bagus", "labels": {"positif": 1, "negatif": 1}, "rows": [1, 2]}],
    }
    facts = command("inspect", "messy.csv", "--json").json()
    assert {key: facts[key] for key in expected} == expected
    assert re.search(r"1 +positif / negatif +bagus", command("inspect", "messy.csv").out)


def test_suspects_are_the_flipped_rows_by_their_number_in_the_file(command, write_csv, topics):
    labels = ["kuliner" if row in (0, 30, 62) else name for row, name in enumerate(topics.labels)]
    write_csv("flipped.csv", text=["", *topics.texts], label=["kuliner", *labels])
    assert command("inspect", "flipped.csv", "--suspects", "-o", "suspects.csv").code == 0
    found = [(row["row"], row["label"], row["suggested"]) for row in rows_of("suspects.csv")]
    assert sorted(found[:3]) == [
        ("2", "kuliner", "ekonomi"),
        ("32", "kuliner", "ekonomi"),
        ("64", "kuliner", "olahraga"),
    ]


def test_compare_shows_each_classifier_and_the_baseline(command):
    arguments = ["compare", "topics.csv", "--folds", 2, "--no-tune"]
    names = {row["classifier"] for row in command(*arguments, "--json").json()["results"]}
    assert names == {"linear", "nb", "knn", "svm", "logreg", "tree", "majority"}
    table = command(*arguments, "--classifier", "nb", "--classifier", " svm").out
    assert re.search(r"nb .* best\n.* svm .* within noise\n.* majority .* beyond noise", table)


def test_distill_saves_the_student_and_shows_three_models(command, write_csv, topics):
    write_csv("raw.csv", tweet=topics.texts[60:])
    write_csv("own.csv", text=topics.texts[:60], label=topics.labels[:60])
    result = command("distill", "topics.tkl", "raw.csv", "--labelled", "own.csv", "-o", "fast.tkl")
    assert re.search(r"teacher +1.000 .*\nstudent +1.000 .*\nplain +1.000 ", result.out)
    assert textklas.load("fast.tkl").info["fitted_rows"] == 90 + 48


@pytest.mark.parametrize(("step", "is_warned"), [(0.5, True), (1, False)])
def test_measurements_as_labels_are_pointed_out(command, write_csv, topics, step, is_warned):
    numbers = [row % 25 * step for row in range(len(topics.texts))]
    write_csv("harga.csv", text=topics.texts, label=numbers)
    result = command("train", "harga.csv", "--classifier", "nb", "--no-tune", "--split", "100")
    assert (result.code, "KNNRegressor" in result.err) == (0, is_warned)
