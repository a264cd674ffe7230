import pickle

import pandas as pd
import pyarrow as pa
import pytest
from Sastrawi.Stemmer.StemmerFactory import StemmerFactory

import textklas
from textklas import Preprocessor, TextklasError, limits


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("aplikasi tidak bagus", "aplikasi tidak NEG_bagus"),
        ("aplikasi gak bagus", "aplikasi tidak NEG_bagus"),
        ("aplikasi g bagus", "aplikasi tidak NEG_bagus"),
        ("aplikasi bagus", "aplikasi bagus"),
        ("pelayanan kurang baik", "layan kurang NEG_baik"),
        ("makanannya enak", "makan enak"),
        ("tidak mahal, bagus", "tidak NEG_mahal , bagus"),
        ("bagusssss", "bagus"),
        ("BAGUS", "bagus"),
        ("𝐛𝐚𝐠𝐮𝐬", "bagus"),
        ("maaf saat tanggal", "maaf saat tanggal"),
        ("anak-anak", "anak"),
        ("anak2", "anak"),
        ("Rp10.000", "rp10.000"),
        ("08.00", "08.00"),
        ("covid-19", "covid-19"),
        ("mantap👍👍", "mantap 👍 👍"),
        ("jelek😡", "jelek 😡"),
        ("👨\u200d👩\u200d👧", "👨\u200d👩\u200d👧"),
        ("café", "café"),
        ("RT @akun: #BanjirJakarta https://t.co/x", "banjirjakarta"),
    ],
)
def test_worked_example_gives_its_tokens(preprocessor, text, tokens):
    assert preprocessor().tokens(text) == tokens.split()


def test_apostrophe_loses_no_letter(preprocessor):
    assert preprocessor().tokens("jum'at") in (["jum'at"], ["jumat"])
    assert preprocessor(slang=False).tokens("jum'at jum’at") == ["jum'at", "jum'at"]


@pytest.mark.parametrize("stemmer", ["textklas", "sastrawi"])
@pytest.mark.parametrize("text", ["sebelumnya bagus", "setidaknya murah"])
def test_word_that_stems_to_a_negator_negates_nothing(preprocessor, stemmer, text):
    assert preprocessor(stemmer=stemmer).tokens(text)[1:] == text.split()[1:]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("saya dan kamu adalah manusia", "manusia"),
        ("pelayanan kurang baik", "layan kurang NEG_baik"),
        ("makanannya enak", "makan enak"),
        ("ini tidak bagus", "tidak NEG_bagus"),
    ],
)
def test_stopwords_all_go_and_opinions_stay(preprocessor, text, tokens):
    assert preprocessor(stopwords=True).tokens(text) == tokens.split()


@pytest.mark.parametrize("degree", ["M.Eng.", "S.Tr.Kom.", "M.Pd.I.", "Sp.OG.", "LL.M.", "B.Eng."])
def test_a_degree_ends_no_sentence(preprocessor, degree):
    assert len(preprocessor().sentences(f"Ir. H. Andi, {degree} hadir. Ia dokter.")) == 2


@pytest.mark.parametrize("text", ["gak-enak", "Tidak-Bagus bgt", "ya ga-enak", "bukan-gak-mau"])
def test_a_hyphen_after_a_negator_is_as_a_space(preprocessor, text):
    assert preprocessor().tokens(text) == preprocessor().tokens(text.replace("-", " "))


@pytest.mark.parametrize("text", ["jangan-jangan", "g-shock", "tak-2", "enak-gak"])
def test_other_hyphens_part_no_words(preprocessor, text):
    assert len(preprocessor().tokens(text)) == 1


def test_abbreviations_end_no_sentence(preprocessor):
    text = "Dr. Budi tinggal di Jl. Merdeka No. 5. Ia dokter."
    assert preprocessor().sentences(text) == [
        "Dr. Budi tinggal di Jl. Merdeka No. 5.",
        "Ia dokter.",
    ]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("", ""),
        (" \t\r\n\u00a0\0", ""),
        ("bagus!!! murah???", "bagus ! murah ?"),
        ("mahal,jelek.lambat", "mahal , jelek . lambat"),
        ("nilai 4,5 jam 10:30", "nilai 4,5 jam 10:30"),
        ("ba\u200bgus", "bagus"),
        ("cafe\u0301", "café"),
        ("👍🏽👍", "👍🏽 👍"),
        ("🇮🇩🇲🇾", "🇮🇩 🇲🇾"),
        ("maaaaf", "maaf"),
        ("gakkkk enak", "tidak NEG_enak"),
        ("buku2nya", "buku"),
        ("lihat www.contoh.example/a?b=1 foto", "lihat foto"),
        ("lihathttps://contoh.example/a foto", "lihat foto"),
        ("lihat bit.ly/abc foto", "lihat foto"),
        ("surat budi.s@contoh.example masuk", "surat masuk"),
        ("#banjir#macet", "banjir macet"),
        ("tidak enak 😡 mahal", "tidak NEG_enak 😡 mahal"),
        ("bagus \ud83d murah", "bagus murah"),
    ],
)
def test_awkward_text_gives_its_tokens(preprocessor, text, tokens):
    assert preprocessor().tokens(text) == tokens.split()


@pytest.mark.parametrize(
    ("key", "text", "on", "off"),
    [
        ("repair", "a &amp; z", "a & z", "a & amp ; z"),
        ("normalise_unicode", "𝐛𝐚𝐠𝐮𝐬", "bagus", "𝐛𝐚𝐠𝐮𝐬"),
        ("lowercase", "Kota ÉLAN", "kota élan", "Kota ÉLAN"),
        ("remove_links", "foto http://zz", "foto", "foto http : / zz"),
        ("remove_handles", "@akun halo", "halo", "@akun halo"),
        ("remove_rt", "RT banjir", "banjir", "rt banjir"),
        ("keep_punctuation", "bagus, murah!", "bagus , murah !", "bagus murah"),
        ("keep_numbers", "harga 10.000 covid-19", "harga 10.000 covid-19", "harga covid-19"),
        ("keep_emoji", "bagus👍", "bagus 👍", "bagus"),
        ("shorten_stretched", "bagusss", "bagus", "bagusss"),
        ("merge_reduplication", "anak2 buku-buku", "anak buku", "anak2 buku-buku"),
        ("slang", "yg abis", "yang habis", "yg abis"),
        ("negation", "tidak bagus", "tidak NEG_bagus", "tidak bagus"),
        ("stopwords", "buku dan meja", "buku meja", "buku dan meja"),
    ],
)
def test_each_step_can_be_switched(preprocessor, key, text, on, off):
    found = [preprocessor(stemmer="none", **{key: value}).tokens(text) for value in (True, False)]
    assert found == [on.split(), off.split()]


@pytest.mark.parametrize(
    ("settings", "text", "tokens"),
    [
        ({"hashtags": "text"}, "awas #banjir", "awas banjir"),
        ({"hashtags": "keep"}, "awas #banjir", "awas #banjir"),
        ({"hashtags": "remove"}, "awas #banjir", "awas"),
        ({"stemmer": "textklas"}, "memuaskan", "puas"),
        ({"stemmer": "sastrawi"}, "memuaskan", "muas"),
        ({"stemmer": "none"}, "memuaskan", "memuaskan"),
        ({"negation_span": 1}, "tidak enak murah cepat", "tidak NEG_enak murah cepat"),
        ({"negation_span": 2}, "tidak enak murah cepat", "tidak NEG_enak NEG_murah cepat"),
        ({"keep_punctuation": False}, "tidak mahal, bagus", "tidak NEG_mahal bagus"),
        ({"sentences": True}, "Tidak mahal. Bagus.", "tidak NEG_mahal . bagus ."),
        ({"patterns": (r"\d+",)}, "kode123rahasia", "kode rahasia"),
        ({"patterns": ((r"Rp\d+", "uang"),)}, "bayar Rp500", "bayar uang"),
        ({"patterns": ((r"(\w+)_(\w+)", r"\2 \1"),)}, "buku_meja", "meja buku"),
        ({"patterns": (("buku", "meja"), ("meja", "kursi"))}, "buku", "kursi"),
    ],
)
def test_setting_changes_the_tokens(preprocessor, settings, text, tokens):
    assert preprocessor(**settings).tokens(text) == tokens.split()


def test_sastrawi_setting_equals_pysastrawi_word_for_word(plain_words, bare_posts):
    words = sorted({word for text in bare_posts.texts for word in text.split()})
    words += ["buku-buku", "berbalas-balasan", "meniru-nirukan", "menangis", "perbankan"]
    reference = StemmerFactory().create_stemmer()
    stems = Preprocessor(plain_words | {"stemmer": "sastrawi"}).transform(words)
    assert stems == [reference.stem(word) for word in words]


def test_stem_takes_one_word():
    assert textklas.stem("Memuaskan") == "puas"
    assert textklas.stem("memuaskan", stemmer="sastrawi") == "muas"


def test_steps_show_the_text_after_each_step(preprocessor):
    steps = preprocessor(stopwords=True).steps("@akun Ini gak memuaskan. Buku2 RUSAKKK")
    assert steps == {
        "sentences": ["@akun Ini gak memuaskan.", "Buku2 RUSAKKK"],
        "cleaned": "ini gak memuaskan. buku2 rusakkk",
        "words": ["ini", "gak", "memuaskan", ".", "buku2", "rusakkk"],
        "normalised": ["ini", "tidak", "memuaskan", ".", "buku", "rusak"],
        "negation": ["ini", "tidak", "NEG_memuaskan", ".", "buku", "rusak"],
        "stopwords": ["tidak", "NEG_memuaskan", ".", "buku", "rusak"],
        "tokens": ["tidak", "NEG_puas", ".", "buku", "rusak"],
    }


@pytest.mark.parametrize(
    "container",
    [
        list,
        tuple,
        iter,
        pd.Series,
        lambda texts: pd.Series(texts, dtype=object),
        lambda texts: pd.Series(texts, dtype="category"),
        lambda texts: pd.DataFrame({"text": texts}),
        pa.array,
        lambda texts: pa.array(["lain", *texts])[1:],
        lambda texts: pa.array(texts, pa.large_string()),
        lambda texts: pa.array(texts).dictionary_encode(),
        lambda texts: pa.chunked_array([texts[:1], texts[1:]]),
    ],
)
def test_any_container_gives_the_same_tokens_and_missing_is_empty(preprocessor, container):
    texts = container(["Bagus👍", None, "", "gak enak"])
    assert preprocessor().transform(texts) == ["bagus 👍", "", "", "tidak NEG_enak"]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("bagus", r"pass \[text\]"),
        (None, "Expected a list of texts"),
        ([["bagus", "murah"]], "must be a string, but one is a list"),
        (pd.DataFrame({"a": ["x"], "b": ["y"]}), "one column of texts, got 2"),
        (pa.array([b"\xff\xfe"]).view(pa.string()), "not valid UTF-8"),
    ],
    ids=["string", "none", "tokens", "table", "bytes"],
)
def test_what_is_no_list_of_texts_is_refused(preprocessor, texts, message):
    with pytest.raises(TextklasError, match=message):
        preprocessor().transform(texts)


def test_text_past_the_limit_is_refused(preprocessor):
    with pytest.raises(TextklasError, match="the limit is"):
        preprocessor().transform(["a" * (limits.TEXT_BYTES + 1)])


def test_used_preprocessor_pickles_and_follows_new_settings():
    used = Preprocessor({"stemmer": "none"})
    assert used.tokens("memuaskan") == ["memuaskan"]
    assert pickle.loads(pickle.dumps(used)).tokens("memuaskan") == ["memuaskan"]
    assert used.set_params(config={"stemmer": "textklas"}).tokens("memuaskan") == ["puas"]
