"""Which root dictionary a model holds, since Sastrawi's excludes commercial use."""

import zipfile

import pytest

from textklas import Preprocessor, TextClassifier
from textklas.model.model import BUNDLED
from textklas.text.stemming import default_lists

# Words that only Sastrawi's dictionary has.
SASTRAWIS = set(default_lists()["roots"].split()) - set(default_lists("free")["roots"].split())


def sastrawis_in(path):
    with zipfile.ZipFile(path) as archive:
        texts = [archive.read(name) for name in archive.namelist() if "stemming." in name]
    ours = " ".join(default_lists([]).values()).split()
    return SASTRAWIS.intersection(b" ".join(texts).decode().split()).difference(ours)


@pytest.mark.parametrize(
    ("settings", "holds"),
    [
        ({}, True),
        ({"stemmer": "none"}, False),
        ({"roots": "free"}, False),
        ({"roots": ["bola", "harga"], "stemmer": "sastrawi"}, False),
    ],
)
def test_only_a_model_that_stems_with_it_holds_sastrawis_dictionary(
    topics, tmp_path, settings, holds
):
    TextClassifier(tune=False, **settings).fit(*topics).save(tmp_path / "model.tkl")
    assert bool(sastrawis_in(tmp_path / "model.tkl")) == holds


@pytest.mark.parametrize("path", sorted(BUNDLED.glob("*.tkl")), ids=lambda path: path.stem)
def test_no_bundled_model_holds_it(path):
    assert not sastrawis_in(path)


def test_the_free_roots_and_the_users_own_are_used(tmp_path):
    (tmp_path / "akar.txt").write_text("Zorpak\npuas\n", encoding="utf-8")
    text = "memuaskan dizorpakkan pengiriman"
    assert Preprocessor({"roots": "free"}).tokens(text) == ["puas", "dizorpakkan", "kirim"]
    assert Preprocessor({"roots": tmp_path / "akar.txt"}).tokens(text) == [
        "puas",
        "zorpak",
        "pengiriman",
    ]
