import zipfile

import pytest

import textklas
from textklas.model.model import BUNDLED


@pytest.fixture(scope="module")
def entitas():
    return textklas.load("entitas")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Sri Mulyani bertemu Bank Dunia di Bali", "Sri Mulyani/PER Bank Dunia/ORG Bali/LOC"),
        ("ridwan kamil meresmikan jembatan di garut", "ridwan kamil/PER garut/LOC"),
        ("GEMPA GUNCANG CIANJUR, BMKG: TIDAK BERPOTENSI TSUNAMI", "CIANJUR/LOC BMKG/ORG"),
        ("sinyal indosat di cibubur jelek bgt 😡 #Jakarta", "indosat/ORG cibubur/LOC #Jakarta/LOC"),
        ("Kereta Surabaya-Malang terlambat", "Surabaya/LOC Malang/LOC"),
        ("aku pengen makan bakso sama es teh di rumah", ""),
    ],
)
def test_plain_cases(entitas, text, names):
    found = entitas.entities([text])
    assert " ".join(found.text + "/" + found.type) == names


def test_it_is_small_and_holds_no_readable_name_or_sastrawi_root(entitas):
    assert (BUNDLED / "entitas.tkl").stat().st_size <= 10_000_000
    assert (entitas.config.stemmer, entitas.config.roots) == ("none", "free")
    with zipfile.ZipFile(BUNDLED / "entitas.tkl") as archive:
        texts = [name for name in archive.namelist() if not name.endswith(".npy")]
    assert all(name == "textklas.json" or name.startswith("chain/lists/") for name in texts)
