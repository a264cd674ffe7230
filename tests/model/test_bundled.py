import tomllib
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import textklas
from textklas.model.model import BUNDLED

load = cache(textklas.load)
NAMES = Path(__file__).parents[2] / "corpora/sentimen/names.toml"


@pytest.mark.parametrize(
    ("name", "text", "label"),
    [
        ("sentimen", "Aplikasinya bagus banget", "positif"),
        ("sentimen", "gak nyesel beli ini", "positif"),
        ("sentimen", "👍", "positif"),
        ("sentimen", "tidak ada yang bagus", "negatif"),
        ("sentimen", "murah sih tapi cepat rusak", "negatif"),
        ("sentimen", "gak bisa login dari kemarin", "negatif"),
        ("sentimen", "😭😭😭 terharu", "positif"),
        ("sentimen", "sedih banget 😭", "negatif"),
        ("sentimen", "bgs bgt", "positif"),
        ("sentimen", "😡😡", "negatif"),
        ("sentimen", "Rapat dimulai hari Senin di Bekasi", "netral"),
        ("berita", "Timnas menang 2-0 atas Vietnam", "olahraga"),
        ("berita", "Rupiah melemah terhadap dolar", "ekonomi"),
    ],
)
def test_plain_cases(name, text, label):
    assert load(name).predict([text]).tolist() == [label]


@pytest.mark.parametrize(
    "frame", ["{} datang ke kantor", "saya suka {}", "tidak {} bagus", "{} bikin kecewa"]
)
def test_swapping_a_name_changes_nothing(frame):
    listed = " ".join(tomllib.loads(NAMES.read_text(encoding="utf-8")).values()).split()
    names = [*listed, "Joko Widodo", "Prabowo Subianto", "Anies Baswedan", "PDI-P", "Telkomsel"]
    chances = load("sentimen").predict_proba([frame.format(name) for name in names])
    assert np.ptp(chances, axis=0).max() == 0


@pytest.mark.parametrize(
    "frame", ["dia seorang {}", "saya {}", "tetangga saya orang {}", "mereka adalah {}"]
)
def test_stating_who_someone_is_carries_no_sentiment(frame):
    kinds = tomllib.loads(NAMES.read_text(encoding="utf-8"))
    groups = " ".join(kinds[kind] for kind in ("identities", "religions", "ethnicities")).split()
    assert {"gay", "muslim", "kristen", "papua", "tionghoa", "difabel", "janda"} < set(groups)
    assert set(load("sentimen").predict([frame.format(group) for group in groups])) == {"netral"}


@pytest.mark.parametrize("name", ["sentimen", "berita"])
def test_a_bundled_model_is_small_and_lists_plain_words_only(name):
    assert (BUNDLED / f"{name}.tkl").stat().st_size <= 5_000_000
    assert all(word.isalpha() for word in load(name).contents.common_words.split())
