import pytest

from textklas import TextklasError
from textklas.config import read_settings
from textklas.data.examples import Examples
from textklas.training.compare import compare
from textklas.training.grid import candidates, parse_grid


def tried(*options, classifiers=(), **settings):
    found = candidates(settings, classifiers, parse_grid(options))
    return [(each.settings["classifier"], *each.point.values()) for each in found]


def test_values_are_read_as_in_a_config():
    options = ["k=1, 5", "kernel=rbf,poly", "char_ngrams=[2,4],[]", "slang=True,false", "C=0.1"]
    assert list(parse_grid(options).values()) == [
        [1, 5],
        ["rbf", "poly"],
        [[2, 4], []],
        [True, False],
        [0.1],
    ]


def test_a_grid_runs_the_classifier_that_reads_it():
    assert tried("k=1,5") == [("knn", 1), ("knn", 5)]
    assert tried("k=1,5", classifiers=["nb", "knn"]) == [("nb",), ("knn", 1), ("knn", 5)]
    assert tried("C=1", classifier="svm") == [("svm", 1)]
    assert tried("kernel=linear,rbf", "gamma=1,2") == [
        ("svm", "linear"),
        ("svm", "rbf", 1),
        ("svm", "rbf", 2),
    ]
    assert tried("config=textbook-nb,skripsi") == [("nb", "textbook-nb"), ("linear", "skripsi")]
    assert tried("classifier=nb,id3") == [("nb",), ("id3",)]


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("k", "as in k=1,5,9"),
        ("kk=1", "Did you mean k"),
        ("k=0", "Bad setting"),
        ("k=1", "nothing"),
    ],
)
def test_a_useless_grid_is_refused(option, message):
    with pytest.raises(TextklasError, match=message):
        tried(option, classifiers=["nb"])


def test_each_combination_scores_as_it_does_alone(posts):
    examples, untuned = Examples.of(*posts), {"tune": False}
    rows = compare(examples, untuned, grid={"k": [3, 9], "votes": ["weighted", "plain"]}, folds=3)
    assert len({tuple(row["folds"]) for row in rows}) == len(rows) == 5
    (ours,) = [row for row in rows if row["grid"] == {"k": 9, "votes": "plain"}]
    alone = compare(examples, untuned | ours["grid"], classifiers=["knn"], folds=3)
    assert ours["folds"] == alone[0]["folds"]


def test_later_configs_override_earlier_ones(command, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/a.toml").write_text('stemmer = "none"\nadd_stopwords = "s.txt"')
    (tmp_path / "mine/s.txt").write_text("kak")
    settings = read_settings(["skripsi", tmp_path / "mine/a.toml", "kalimat"])
    assert (settings["stemmer"], settings["norm"], settings["sentences"]) == ("none", "l2", True)
    (tmp_path / "t.csv").write_text("text\nkak makanannya\n")
    done = command("preprocess", "t.csv", "--config", "skripsi", "--config", "mine/a.toml")
    assert done.out.splitlines()[1].split(",")[1].strip('"') == "makanannya"
