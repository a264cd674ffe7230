import random
import subprocess
import sys
from itertools import product

import ftfy
import pytest

from textklas.compiled.strings import pack, unpack
from textklas.text.repair import _MISREAD, _TYPOGRAPHY, _may_be_mojibake, repair

DAMAGED = [
    ("murah &amp; enak", "murah & enak"),
    ("&quot;oke&quot; &#39;ya&#39; &#x1F44D;", "\"oke\" 'ya' 👍"),
    ("satu<br>dua<br />tiga", "satu dua tiga"),
    ("<b>ba</b>gus", "bagus"),
    ('<a href="https://contoh.example/?a=1">lihat</a>', " lihat "),
    ("satu&amp;lt;br&amp;gt;dua", "satu dua"),
    (r"b'mantap \xf0\x9f\x91\x8d'", "mantap 👍"),
    ('b"jum\'at"', "jum'at"),
    (r"b'jum\'at\npagi'", "jum'at\npagi"),
    (r"caf\u00e9 \ud83d\ude21", "café 😡"),
    (r"caf\xe9", "café"),
    (r"\U0001f44d", "👍"),
    ("cafÃ©", "café"),
    ("jelek ðŸ˜¡", "jelek 😡"),
    ("Jakarta ‚Äì Banjir", "Jakarta – Banjir"),
    ("cafÃƒÂ©", "café"),
    ("cafÃ© &amp; teh", "café & teh"),
    ("cafe\u0301", "café"),
]
CLEAN = [
    "",
    "R&D; AT&T dan Q&A",
    "harga < 5 dan nilai > 3",
    "aku <3 kamu >_<",
    "<kosong>",
    "a&notes; b",
    "b'day dia",
    r"baik\buruk ¯\_(ツ)_/¯",
    "café, naïve, São Paulo",
    "“bagus”… – ±5°C ½",
    "mantap 👍🏽 ❤️ 日本語 مرحبا",
]


def repaired(*texts):
    return unpack(repair(pack(texts)))


@pytest.mark.parametrize(("damaged", "mended"), DAMAGED)
def test_damage_is_mended_once_and_for_all(damaged, mended):
    assert repaired(damaged) == [mended]
    assert repaired(mended) == [mended]


@pytest.mark.parametrize("text", CLEAN)
def test_clean_text_is_untouched(text):
    assert repaired(text) == [text]


def test_damaged_rows_leave_their_neighbours_alone():
    damaged, mended = zip(*DAMAGED, strict=True)
    assert repaired(*CLEAN, *damaged, *CLEAN) == [*CLEAN, *mended, *CLEAN]


@pytest.mark.parametrize("halves", [("&am", "p;"), ("<b", "r>"), ("\\u00", "e9"), ("Ã", "©")])
def test_damage_does_not_span_two_rows(halves):
    assert repaired(*halves) == list(halves)


def test_library_repairs_the_texts_it_is_given(posts_model):
    damaged, mended = zip(*DAMAGED, strict=True)
    assert (posts_model.predict_proba(damaged) == posts_model.predict_proba(mended)).all()


def test_what_is_kept_from_ftfy_is_what_it_would_leave_alone():
    rng, misread = random.Random(0), list(map(chr, _MISREAD.nonzero()[0]))
    spans = [*product(misread, repeat=2), *product(_TYPOGRAPHY, repeat=3)]
    spans += [rng.choices(misread, k=rng.randint(3, 5)) for _ in range(30_000)]
    spans += [*product("aeZ", map(chr, range(0x300, 0x370))), "é¡ˇ"]
    kept = [span for span in map("".join, spans) if not _may_be_mojibake(span)]
    assert len(kept) > 20_000
    assert [span for span in kept if ftfy.fix_encoding(span) != span] == []


def test_clean_text_needs_no_repair_library():
    script = (
        "import sys, textklas; textklas.load('sentimen').predict([sys.argv[1]]); "
        "print('ftfy' in sys.modules)"
    )
    imported = [
        subprocess.check_output([sys.executable, "-c", script, text], text=True).strip()
        for text in ("“Bagus…” —\xa0cafe\u0301 &amp; º·˚ 😂", "bagus â€” ya")
    ]
    assert imported == ["False", "True"]
