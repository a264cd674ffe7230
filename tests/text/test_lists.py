import tomllib
from collections import Counter

import numpy as np
import pytest

import textklas
from textklas import Preprocessor, TextClassifier
from textklas.config import Config, config_names
from textklas.errors import ConfigError
from textklas.text.lists import default_lists

LISTS = default_lists(Config())
SLANG = [line.split("\t") for line in LISTS["slang"].splitlines()]

# The setting inline, the same as a file, a text, and its tokens without and with the setting.
CHANGES = [
    ("add_slang", {"mgrz": "malas gerak"}, "mgrz\tmalas gerak", "mgrz", "mgrz", "malas gerak"),
    ("add_slang", {"Zgk": "Tidak"}, "Zgk,Tidak", "zgk enak", "zgk enak", "tidak NEG_enak"),
    ("add_slang", {"yg": "yoga"}, "yg = yoga # ours", "yg", "yang", "yoga"),
    ("remove_slang", ["yg"], "yg", "yg abis", "yang habis", "yg habis"),
    ("add_stopwords", ["Meja", "buku"], "\ufeffMeja\r\nbuku", "meja buku x", "meja buku x", "x"),
    ("remove_stopwords", ["dan"], "dan", "saya dan kamu", "", "dan"),
    ("add_roots", ["zumbar"], "zumbar", "dizumbarkan", "dizumbarkan", "zumbar"),
    ("remove_roots", ["sapu"], "sapu", "disapu", "sapu", "disapu"),
    ("protected_words", ["makanan", "yg"], "makanan, yg", "makanan yg", "makan yang", "makanan yg"),
    ("ignored_words", ["budi"], "budi", "budi senang", "budi senang", "senang"),
]


@pytest.mark.parametrize(("key", "inline", "content", "text", "before", "after"), CHANGES)
def test_user_list_works_inline_and_from_a_file(
    preprocessor, tmp_path, key, inline, content, text, before, after
):
    stopwords = key == "remove_stopwords"
    assert preprocessor(stopwords=stopwords).tokens(text) == before.split()
    settings = {"stopwords": True} if stopwords else {}
    (tmp_path / "words.txt").write_bytes(content.encode())
    for given in (inline, tmp_path / "words.txt"):
        assert Preprocessor(settings | {key: given}).tokens(text) == after.split()


def test_user_roots_and_protected_words_reach_sastrawi_too():
    lists = {"add_roots": ["zumbar"], "remove_roots": ["sapu"], "protected_words": ["makanan"]}
    tokens = Preprocessor({"stemmer": "sastrawi", **lists}).tokens("dizumbarkan disapu makanan")
    assert tokens == ["zumbar", "disapu", "makanan"]


def test_lists_beside_a_config_are_saved_in_the_model(tmp_path, topics):
    config, slang = tmp_path / "config.toml", tmp_path / "slang.txt"
    config.write_text("add_slang = 'slang.txt'\npatterns = [['q+', 'bola']]\ntune = false")
    slang.write_text("zzx bakso")
    TextClassifier(config=config).fit(*topics).save(tmp_path / "model.tkl")
    config.unlink()
    slang.unlink()
    model = textklas.load(tmp_path / "model.tkl")
    assert model.predict(["zzx", "qq"]).tolist() == ["kuliner", "olahraga"]
    assert np.array_equal(
        model.predict_proba(["zzx", "qq"]), model.predict_proba(["bakso", "bola"])
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("stopword = true", "Unknown config key 'stopword'. Did you mean stopwords"),
        ("[text]\nslang = true", r"no sections: remove the line \[text\]"),
        ("stemmer = 'porter'", "'stemmer'.*Choose from: textklas, sastrawi, none"),
        ("slang = 'yes'", "'slang'.*bool"),
        ("k = 0", "'k'.*>= 1"),
        ("alpha = nan", "'alpha'"),
        ("char_ngrams = [5, 2]", r"\[shortest, longest\]"),
        ("word_ngrams = 0\nchar_ngrams = []", "leaves no features"),
        ("slang = ", "not valid TOML"),
        ("patterns = ['(']", "Bad regular expression"),
        (r"patterns = [['a', '\2']]", "Bad regular expression"),
        ("add_slang = 'absent.txt'", "Cannot read .*absent.txt"),
        ("add_slang = 'half.txt'", "half.txt, line 2"),
    ],
)
def test_bad_config_is_refused_with_its_cause(tmp_path, content, message):
    (tmp_path / "config.toml").write_text(content)
    (tmp_path / "half.txt").write_text("yg yang\ngk")
    with pytest.raises(ConfigError, match=message):
        Preprocessor(tmp_path / "config.toml").tokens("apa")


@pytest.mark.parametrize("name", config_names())
def test_shipped_config_learns(name, topics):
    assert TextClassifier(config=name, tune=False).fit(*topics).score(*topics) == 1


def test_slang_table_is_large_and_settled_in_one_look_up():
    table = dict(SLANG)
    assert len(table) == len(SLANG) >= 1_500
    assert [word for meaning in table.values() for word in meaning.split() if word in table] == []
    assert not table.keys() & {"dr", "km", "no"}  # Each has two common readings.


def test_every_slang_word_is_read_as_its_meaning(preprocessor):
    words, meanings = zip(*SLANG, strict=True)
    assert preprocessor(stemmer="none", negation=False).transform(words) == list(meanings)


def test_stop_list_keeps_what_carries_an_opinion():
    kept = "sangat sekali banget terlalu paling tapi tetapi namun baik enak bagus kurang lama"
    assert not {*kept.split(), *LISTS["negators"].split()} & set(LISTS["stopwords"].split())


def test_every_negator_negates(preprocessor):
    negators = LISTS["negators"].split()
    assert {"tidak", "bukan", "belum", "jangan", "kurang"} <= set(negators)
    rows = preprocessor().transform([f"{word} bagus" for word in negators])
    assert [row for row in rows if not row.endswith(" NEG_bagus")] == []


@pytest.mark.parametrize("name", ["abbreviations", "negators", "stopwords"])
def test_list_has_one_lower_case_word_a_line_and_no_repeats(name):
    lines = LISTS[name].splitlines()
    assert lines == LISTS[name].lower().split()
    assert [word for word, count in Counter(lines).items() if count > 1] == []


def test_concept_groups_fit_their_bit_set():
    groups = tomllib.loads(LISTS["concepts"])
    assert 0 < len(groups) <= 63
    assert [name for name, words in groups.items() if words != words.lower()] == []
