"""Each kind of model in the commands that were not made for it."""

import pandas as pd
import pytest

import textklas

KEYWORDS = 'ekonomi = ["saham"]\nkuliner = ["soto"]\nolahraga = ["bola"]\n'


@pytest.fixture
def files(topics, write_csv, tmp_path):
    (tmp_path / "words.toml").write_text(KEYWORDS)
    tone = [("baik", "buruk")["pagi" in text] for text in topics.texts]
    likes = [at % 7 for at in range(len(tone))]
    write_csv("rows.csv", text=topics.texts, topik=topics.labels, nada=tone, likes=likes)


@pytest.fixture
def of_a_table(files, command):
    options = "--label-column topik --column likes --no-tune"
    assert command("train", "rows.csv", *options.split()).code == 0


@pytest.fixture
def by_column(files, command):
    options = "--label-column topik --label-column nada --no-tune"
    assert command("train", "rows.csv", *options.split()).code == 0


@pytest.mark.parametrize(
    "line",
    [
        "predict model.tkl --text soto",
        "predict model.tkl rows.csv --least-sure 3",
        "predict model.tkl rows.csv --about words.toml",
        "distill model.tkl rows.csv -o new.tkl",
        "serve model.tkl --port 0",
        "monitor model.tkl rows.csv --json",
        "monitor sentimen rows.csv --also model.tkl --json",
        "train rows.csv --label-column topik --from model.tkl -o new.tkl",
        "label rows.csv --from model.tkl -o out.csv --port 0",
    ],
)
def test_work_on_bare_texts_refuses_a_model_of_columns(of_a_table, command, line):
    result = command(*line.split())
    assert result.code == 1
    assert "reads only texts, but this one reads the columns 'likes'" in result.err


@pytest.mark.parametrize("line", ["train rows.csv -o new.tkl", "label rows.csv -o o.csv --port 0"])
def test_nothing_starts_from_a_label_a_column(by_column, command, line):
    result = command(*line.split(), "--from", "model.tkl", "--label-column", "topik")
    assert "Cannot start from a model with a label a column" in result.err


def test_distill_finds_the_teachers_label_columns(by_column, command):
    line = "distill model.tkl rows.csv --labelled rows.csv -o new.tkl --json"
    assert command(*line.split()).json()["student"]["columns"].keys() == {"topik", "nada"}


def test_a_student_reads_the_columns_that_it_was_taught_on(topics, write_csv, command):
    write_csv("raw.csv", text=topics.texts[::-1], judul=topics.texts)
    textklas.TextClassifier(tune=False).fit(*topics).save("teacher.tkl")
    assert command("distill", "teacher.tkl", "raw.csv", "--text-column", "judul").code == 0
    assert "text from 'judul'" in command("predict", "model.tkl", "raw.csv").err


def test_a_table_has_no_text_steps_to_switch_off(write_csv, command):
    write_csv("table.csv", size=[1, 2, 8, 9] * 9, label=list("aabb") * 9)
    result = command("compare", "table.csv", "--all-columns", "--ablate")
    assert "--ablate has no use without a text" in result.err


def test_keywords_do_not_go_with_entities(files, command, tmp_path):
    (tmp_path / "names.conll").write_text("Ke O\nBali B-LOC\n")
    result = command("train", "names.conll", "--keywords", "words.toml")
    assert "--keywords has no use for entities" in result.err


@pytest.mark.parametrize(("random", "scored"), [(24, 24), (90, 30), (6, None)])
def test_keywords_score_on_the_labelling_pages_random_rows(
    files, topics, write_csv, command, random, scored
):
    labels = topics.labels[:90]
    picked = ["random"] * random + ["doubtful"] * (90 - random)
    ids = [f"id{at:012x}" for at in range(90)]
    write_csv("out.csv", text=topics.texts[:90], label=labels, picked=picked, answer_id=ids)
    write_csv("raw.csv", full_text=topics.texts, id=range(150))
    result = command("train", "raw.csv", "out.csv", "--keywords", "words.toml", "--json").json()
    assert result.get("test", {}).get("rows") == scored
    assert result["labelled_rows"] == 90 - (scored or 0)
    assert sum(each["texts"] for each in result["review"]) >= 150


def test_keywords_warn_of_labels_from_a_word_list(files, topics, write_csv, command):
    marks = ["word list"] * 150
    write_csv("tagged.csv", text=topics.texts, label=topics.labels, predicted_by=marks)
    assert "only agreement" in command("train", "tagged.csv", "--keywords", "words.toml").err


def test_compare_includes_the_classifier_that_train_takes(files, command):
    line = "compare rows.csv --label-column topik --label-column nada --folds 2 --no-tune --json"
    assert "aspects" in {row["classifier"] for row in command(*line.split()).json()["results"]}


def test_a_label_a_column_learns_from_columns_by_default(files, command):
    line = "train rows.csv --label-column topik --label-column nada --column likes --no-tune --json"
    result = command(*line.split()).json()
    assert (result["classifier"], *result["test"]["columns"]) == ("linear", "topik", "nada")


def test_keywords_take_a_table_of_one_column_as_labels(topics):
    estimator = textklas.TextClassifier(keywords={"ekonomi": ["saham"], "kuliner": ["soto"]})
    labels = pd.DataFrame({"label": topics.labels[:9] + [None] * 141})
    assert "olahraga" in estimator.fit(topics.texts, labels).classes_
    with pytest.raises(textklas.TextklasError, match="one label a text"):
        estimator.fit(topics.texts, pd.DataFrame({"a": topics.labels, "b": topics.labels}))


@pytest.mark.parametrize(
    ("estimator", "labels", "message"),
    [
        (lambda: textklas.Vectorizer(k=3), None, "no use for `k`"),
        (lambda: textklas.Vectorizer({"selection": "chi2"}), None, "no use for `selection`"),
        (lambda: textklas.Vectorizer(5), None, "No config '5'"),
        (lambda: textklas.EntityTagger(), None, "a list for each text"),
        (lambda: textklas.TreeClassifier(), [["a", "b"], ["a"]], "one label a row"),
    ],
)
def test_an_estimator_refuses_what_it_would_not_use(estimator, labels, message):
    with pytest.raises(textklas.TextklasError, match=message):
        estimator().fit(pd.DataFrame({"text": ["nasi soto", "bola liga"]}), labels)
