import csv
import gc
import json
import logging
import os
import random
import shutil
import signal
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

import textklas
from textklas import cli

ROOT = Path(__file__).parents[1]
TOPICS = {
    "ekonomi": ["harga", "saham", "pasar", "rupiah", "pajak", "modal", "ekspor", "bunga"],
    "kuliner": ["nasi", "sambal", "soto", "bakso", "tempe", "kopi", "gulai", "sate"],
    "olahraga": ["bola", "gawang", "wasit", "atlet", "liga", "raket", "medali", "stadion"],
}
FILLERS = ["pagi", "kota", "warga", "kabar", "jalan", "minggu", "teman", "rumah", "malam", "desa"]

# A first call may compile, so no example has a deadline.
settings.register_profile(
    "textklas",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("textklas")


class Labelled(NamedTuple):
    texts: list
    labels: list


class Result(NamedTuple):
    code: int
    out: str
    err: str

    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


def invent(topics, rng):
    words = [word for topic in topics for word in rng.sample(TOPICS[topic], 4)]
    words += rng.sample(FILLERS, 3)
    return " ".join(rng.sample(words, len(words)))


@pytest.fixture(scope="session")
def topics():
    """150 distinct texts in three equal classes that any classifier can tell apart."""
    rng, labels = random.Random(0), list(TOPICS) * 50
    return Labelled([invent([label], rng) for label in labels], labels)


@pytest.fixture(scope="session")
def mixed_topics():
    """The same, with none, one or two labels a text."""
    rng = random.Random(1)
    labels = [sorted(rng.sample(list(TOPICS), size)) for size in [1, 2, 1, 2, 0] * 30]
    return Labelled([invent(row, rng) for row in labels], labels)


@pytest.fixture(scope="session")
def posts():
    """The shipped sample of informal posts: natural text that no classifier gets all right."""
    path = ROOT / "corpora" / "samples" / "contoh-sentimen.csv"
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return Labelled([row["text"] for row in rows], [row["label"] for row in rows])


@pytest.fixture(scope="session")
def plain_words():
    """Settings under which the features of lower-case words are those words, and nothing else."""
    return {
        "tune": False,
        "calibrate": False,
        "balance": False,
        "shorten_stretched": False,
        "merge_reduplication": False,
        "slang": False,
        "negation": False,
        "stopwords": False,
        "stemmer": "none",
        "word_ngrams": 1,
        "char_ngrams": [],
        "concepts": False,
        "knowledge": False,
        "sublinear_tf": False,
        "idf": "smooth",
        "min_df": 1,
    }


@pytest.fixture(scope="session")
def bare_posts(posts):
    """The posts with only their lower-case words, which every tokeniser cuts alike."""
    rows = [
        [w for w in text.lower().split() if w.isascii() and w.isalpha()] for text in posts.texts
    ]
    return Labelled([" ".join(w for w in row if w != "rt") for row in rows], posts.labels)


@pytest.fixture(scope="session")
def posts_model(posts):
    return textklas.TextClassifier(tune=False).fit(*posts).model_


@pytest.fixture(scope="session")
def posts_model_file(posts_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "posts.tkl"
    posts_model.save(path)
    return path


@pytest.fixture(scope="session")
def preprocessor():
    """Give the preprocessor for some settings, whose values must be hashable."""
    return cache(lambda **chosen: textklas.Preprocessor(chosen))


@pytest.fixture
def write_csv(tmp_path):
    def write(name, **columns):
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
        return tmp_path / name

    return write


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run the command line in this process, inside `tmp_path`. A traceback fails the test."""
    log = logging.getLogger("textklas")
    monkeypatch.chdir(tmp_path)
    # `main` sets up a whole process; none of that may outlast the test.
    monkeypatch.setenv("TEXTKLAS_THREADS", "")
    monkeypatch.setattr(log, "handlers", [])
    monkeypatch.setattr(log, "propagate", log.propagate)
    for module, name in ((gc, "freeze"), (gc, "set_threshold"), (signal, "signal")):
        monkeypatch.setattr(module, name, lambda *_: None)

    def run(*arguments):
        if arguments[:1] in [("serve",), ("label",)] and "--help" not in arguments:
            pytest.importorskip("fastapi")
        monkeypatch.setattr(sys, "argv", ["textklas", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        return Result(stopped.value.code or 0, *capsys.readouterr())

    level = log.level
    yield run
    log.setLevel(level)


@pytest.fixture(scope="session")
def python():
    """Run a fresh interpreter, and give what it printed."""

    def run(*arguments, stdin="", **environment):
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env={**os.environ, "PYTHONUTF8": "1", **environment},
            cwd=ROOT,
            timeout=900,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (program := os.environ.get("TEXTKLAS_CHROMIUM") or shutil.which("chromium")):
        pytest.skip("needs chromium on PATH, or its path in TEXTKLAS_CHROMIUM")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
