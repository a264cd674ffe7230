"""A mistake gets one line that names its cause, and leaves every file as it was."""

import re
import shlex

import pytest

from textklas import limits
from textklas.model.model import Model

FILES = {
    "one.csv": "text,label\nbola,a\nnasi,a\nsoto,a\n",
    "small.csv": "text,label\nbola,a\nliga,a\nwasit,a\nsoto,langka\nSOTO!,langka\nsate,langka\n",
    "stop.csv": "text,label\ndan,a\nyang,b\n",
    "raw.txt": "bola di gawang\nnasi dan soto\n",
    "twins.csv": "aa,bb\nbola di gawang,nasi dan soto\nwasit di liga,kopi dan sate\n",
    "ragged.csv": "text,label\n" + "bola,a\n" * 3_000 + "nasi,b,c,d\n",
    "empty.csv": "",
    "typo.toml": "stemer = 'none'",
    "list.toml": "stopwords = 'kata.txt'",
    "numbers.csv": "aa,bb,jenis\n" + "1.5,2.5,bunga ungu\n2.5,3.5,bunga putih\n" * 9,
    "model.tkl": "an earlier model",
    "out.csv": "an earlier result",
}


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def before(tmp_path):
    for name, content in FILES.items():
        (tmp_path / name).write_text(content)
    (tmp_path / "cut.tkl").write_bytes((tmp_path / "topics.tkl").read_bytes()[:5_000])
    return contents(tmp_path)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train absent.csv", "absent.csv"),
        ("train empty.csv", "empty"),
        ("train one.csv", "only one class, 'a'"),
        ("train stop.csv --config skripsi", "empty after the step `stopwords`"),
        ("train raw.txt", "no label column.*--keywords"),
        ("train numbers.csv", "could be any of.*--all-columns"),
        ("train topics.csv --config list.toml", "true or false.*add_stopwords"),
        ("train ragged.csv", "line 3,?002"),
        (
            "train topics.csv --config typo.toml",
            "Unknown config key 'stemer'. Did you mean stemmer",
        ),
        ("train topics.csv --config absent", "No config 'absent'.*textbook-nb"),
        ("train topics.csv --split 50/20", "adding up to 100"),
        ("train topics.csv --split 80/20 --test one.csv", "--split has no effect"),
        ("train topics.csv --test one.csv", "labels that the training rows lack: 'a'"),
        ("train topics.csv --no-tune --folds 1", "--folds must be from 2"),
        ("train topics.csv --text-column isi", "isi.*text.*label"),
        ("train topics.csv --label-map ekonomi=a", "does not cover 'kuliner', 'olahraga'"),
        ("inspect topics.csv contoh-berita", "on its own"),
        ("train topics.csv -o topics.csv", "also the input"),
        ("train topics.csv -o absent/model.tkl", "create the folder"),
        ("train topics.csv -o .", "it is a folder"),
        ("train topics.csv --report model.tkl", "same name"),
        (
            "evaluate topics.tkl one.csv",
            "classes are 'ekonomi', 'kuliner', 'olahraga'.*--label-map",
        ),
        ("evaluate topics.csv topics.tkl", "topics.csv is not a textklas model"),
        ("predict absent.tkl raw.txt -o out.csv", "Cannot open the model absent.tkl"),
        ("predict cut.tkl raw.txt -o out.csv", "cut.tkl is damaged"),
        ("predict topics.tkl twins.csv -o out.csv", "aa.*bb.*--text-column"),
        ("predict topics.tkl ragged.csv -o out.csv", "line 3,?002"),
        ("predict topics.tkl topics.csv -o topics.csv", "also the input"),
        ("predict topics.tkl raw.txt -o out.pdf", "xlsx"),
        ("predict topics.tkl raw.txt --text bola", "one or the other"),
        ("preprocess topics.csv -o topics.csv", "also the input"),
        ("inspect topics.csv -o out.csv", "Add --suspects"),
        ("inspect topics.csv --suspects -o topics.csv", "also the input"),
        ("compare topics.csv --classifier jungle", "Choose from: linear"),
        ("distill topics.tkl raw.txt -o topics.tkl", "also the input"),
        ("train topics.csv -o hasil.xlsx", "-o names the model"),
        ("train topics.csv --figures out.csv", "name of a folder"),
        ("train topics.csv --classifier NB", "There is no 'NB'. Choose from"),
        ("train topics.csv --config one.csv", "not valid TOML.*Write each line as in"),
        ("predict topics.csv sentimen", "The model comes first"),
        ("predict sentimen 'soto ini enak.'", "put --text before it"),
        ("predict sentimen 'ulasan baru.csv'", "no file ulasan baru.csv. Check the name"),
        ("predict sentimen --text soto enak", "in quotes"),
        ("corpora absent", "no corpus 'absent'.*contoh-sentimen"),
    ],
)
def test_mistake_is_named_and_writes_nothing(command, tmp_path, before, line, message):
    result = command(*shlex.split(line))
    assert (result.code, result.out) == (1, "")
    assert re.match(f"Error: .*{message}", result.err.splitlines()[-1])
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("failure", "code", "message"),
    [
        (KeyboardInterrupt(), 130, ""),
        (OSError(28, "No space left on device"), 1, "No space left"),
        (MemoryError(), 1, "Out of memory"),
    ],
)
def test_failure_half_way_leaves_the_earlier_result(
    command, tmp_path, before, monkeypatch, failure, code, message
):
    def fail(*_, **__):
        raise failure

    monkeypatch.setattr(Model, "tags_by_column", fail)
    result = command("predict", "topics.tkl", "topics.csv", "-o", "out.csv")
    assert result.code == code
    assert message in result.err
    assert contents(tmp_path) == before


def test_too_many_classes_are_refused(command, write_csv):
    rows = range(limits.CLASSES + 1)
    write_csv("many.csv", text=[f"teks ke {n}" for n in rows], label=[f"k{n}" for n in rows])
    result = command("train", "many.csv", "--label-column", "label")
    assert result.code == 1
    assert f"the limit is {limits.CLASSES:,}" in result.err


def test_control_characters_in_a_text_do_not_reach_the_terminal(command):
    result = command("predict", "topics.tkl", "--text", "soto\x1b[2J\a\nsate")
    assert result.out.splitlines()[1].endswith("soto [2J sate")
