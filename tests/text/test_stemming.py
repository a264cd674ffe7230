from pathlib import Path

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Sastrawi.Stemmer.StemmerFactory import StemmerFactory

from textklas.text.stemming import (
    default_lists,
    find_root,
    sastrawi_stemmer,
    stem_tables,
    stem_words,
)

AFFIXED = Path(__file__).parents[3] / "shared/corpora/stems/affixed.tsv"
LISTS = default_lists()
quick = settings(derandomize=True, deadline=None, max_examples=200)


def pairs(text):
    return [pair.split() for pair in text.split(",")]


STEMS = pairs("""
    memuaskan puas, berikan beri, senilai nilai, perbankan bank, menangis tangis, dikurangi kurang,
    dibelinya beli, gerakan gerak, penyelidikan selidik, mengunjungi kunjung, memasuki masuk,
    mengecek cek, berbasis basis, berupa rupa, kerusakan rusak, perpajakan pajak, menikah nikah,
    pemrograman program, mengetahui tahu, mempelajari ajar, ditandatangani tandatangan,
    dengerin dengar, ngomongin omong, ngebantu bantu, nyari cari, dibeliin beli,
    anak-anak anak, berlari-lari lari, tolong-menolong tolong, sebaik-baiknya baik,
    buku-bukunya buku, meniru-nirukan tiru, kupu-kupu kupu, zombie-zombie zombie,
    nikmat-nya nikmat, buku-buku-nya buku, iphone-nya iphone
""")
WHOLE = """
    pemilu relawan lemot setuju bali bekasi kediri maluku berita teman martin domain meeting
    ketidakadilan covid-19 2-2 merah-putih café
"""


@pytest.fixture(scope="module")
def tables():
    return stem_tables(LISTS)


@numba.njit  # Not cached: the cache would outlive a change to find_root.
def root_length(tables, data, start, end, out):
    return find_root(tables, data, start, end, out)


def root_of(tables, word: bytes, around: bytes = b"") -> bytes:
    data = np.frombuffer(bytearray(around + word + around), np.uint8)
    out = np.zeros(256, np.uint8)
    length = root_length(tables, data, len(around), len(around) + len(word), out[:128])
    assert not out[length:].any()
    return out[:length].tobytes()


@pytest.mark.parametrize(("word", "root"), STEMS)
def test_finds_the_root(tables, word, root):
    assert stem_words(tables, [word]) == [root]


@pytest.mark.parametrize("word", WHOLE.split())
def test_leaves_whole(tables, word):
    assert stem_words(tables, [word]) == [word]


def test_tells_known_words_from_unknown_ones(tables):
    assert [root_of(tables, word) for word in (b"maaf", b"bekasi")] == [b"maaf", b"bekasi"]
    assert [root_of(tables, word) for word in (b"baguss", b"", b"-nya")] == [b"", b"", b""]


def test_words_over_48_bytes_are_unknown():
    tables = stem_tables(LISTS, add_roots=["x" * 48, "x" * 49])
    assert [len(root_of(tables, b"x" * size)) for size in (48, 49)] == [48, 0]


def test_an_added_root_wins_for_itself_and_its_derivatives():
    tables = stem_tables(LISTS, add_roots=["makanan", "gera", "kemasan", "mata-mata"])
    words = ["makanan", "makanannya", "gerakan", "kemasan", "mata-mata"]
    assert stem_words(tables, words) == ["makanan", "makanan", "gera", "kemasan", "mata-mata"]


def test_a_removed_root_is_never_given():
    tables = stem_tables(LISTS, remove_roots=["puas", "dengar", "setuju"])
    words = ["memuaskan", "dengerin", "setuju"]
    assert stem_words(tables, words) == ["muas", "dengerin", "tuju"]


def test_stems_come_from_the_lists_given():
    tables = stem_tables(LISTS | {"clitics": ". 0\n", "exceptions": "went go\n"})
    assert stem_words(tables, ["bukunya", "went"]) == ["bukunya", "go"]


def test_our_lists_fit_sastrawis_dictionary():
    roots = StemmerFactory().get_words()
    assert LISTS["roots"].splitlines() == roots
    assert set(LISTS["removed"].split()) <= set(roots)
    known = {*roots, *LISTS["added"].split()} - set(LISTS["removed"].split())
    assert set(LISTS["weights"].split()[::2]) <= known
    assert set(LISTS["exceptions"].split()[1::2]) <= known


PIECES = st.sampled_from(["me", "meng", "di", "ber", "pe", "ajar", "ukur", "kan", "i", "nya", "-"])
WORDS = st.lists(PIECES, max_size=6).map("".join)


@quick
@given(WORDS.map(str.encode) | st.binary(max_size=60), WORDS.map(str.encode))
def test_neighbouring_bytes_change_nothing(tables, word, around):
    assert root_of(tables, word, around) == root_of(tables, word)


@quick
@given(st.lists(WORDS | st.text(), max_size=8))
def test_a_batch_equals_single_words(tables, words):
    singly = [root_of(tables, word.encode()).decode() or word for word in words]
    assert stem_words(tables, words) == singly


@quick
@given(st.text("bcdfgjz", min_size=5, max_size=9), st.sampled_from(["di{}kan", "{0}-{0}nya"]))
def test_any_added_root_takes_affixes(root, form):
    assert stem_words(stem_tables(LISTS, add_roots=[root]), [form.format(root)]) == [root]


def test_sastrawi_equals_the_stock_stemmer():
    words = [word for word, _ in STEMS]
    for root in LISTS["roots"].split()[::100]:
        words += [root, f"me{root}kan", f"ber{root}", f"{root}-{root}nya"]
    if AFFIXED.exists():
        words += AFFIXED.read_text("utf-8").split()[::2]
    ours, stock = sastrawi_stemmer(LISTS), StemmerFactory().create_stemmer()
    assert [ours(word) for word in words] == [stock.stem(word) for word in words]


@pytest.mark.parametrize("word", ["di(a", "café", "👍", "", "a-" * 500 + "a"])
def test_sastrawi_leaves_odd_words_alone(word):
    assert sastrawi_stemmer(LISTS)(word) == word


def test_sastrawi_takes_added_and_removed_roots():
    stem = sastrawi_stemmer(LISTS, add_roots=["vlog"], remove_roots=["muas"])
    assert [stem("vlognya"), stem("memuaskan")] == ["vlog", "puas"]


@pytest.mark.skipif(not AFFIXED.exists(), reason="needs the shared corpora")
def test_accuracy_floor(tables):
    rows = [line.split("\t") for line in AFFIXED.read_text("utf-8").splitlines()]
    words, roots = zip(*rows, strict=True)
    assert np.mean(np.array(stem_words(tables, words)) == roots) >= 0.96
