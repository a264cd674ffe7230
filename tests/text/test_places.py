import pytest
from hypothesis import given
from hypothesis import strategies as st

from textklas.compiled.strings import pack, unpack
from textklas.config import make_config
from textklas.text import places
from textklas.text.chain import Chain
from textklas.text.lexicon import Lexicon
from textklas.text.scanned import spell_each

NOISE = [
    "&amp;",
    "<br>",
    "<b>",
    "ðŸ˜¡",
    "cafÃ©",
    "\\n",
    "👨‍👩‍👧",
    "𝐛𝐚𝐠𝐮𝐬",
    "@akun",
    "https://t.co/x",
]
NOISE += [
    "RT @a:",
    "&amp;lt;br&amp;gt;",
    "INV/12",
    "Ya.",
    "é",
    "\u200b",
    "gpp",
    "#a#b",
    "İ",
    "\xa0",
]
CONFIGS = [{}, {"sentences": True, "patterns": [r"INV/\d+", ["é", "eee"]], "remove_handles": False}]
LEXICONS = [Lexicon(Chain(make_config(settings))) for settings in CONFIGS]


def located(lexicon, texts):
    (words, tokens, *_), found = lexicon.read_with_places(pack(texts))
    spelled = unpack(spell_each(words, tokens.items[: len(found.starts)], lexicon.chain.config))
    rows = zip(texts, tokens.offsets, tokens.offsets[1:], strict=False)
    return [
        [
            (spelled[at], text[found.starts[at] : found.ends[at]], found.cases[at])
            for at in range(a, b)
        ]
        for text, a, b in rows
    ]


@pytest.mark.parametrize(
    ("text", "originals"),
    [
        ("RT @akun: Bagusss 👍🏽!!", ["Bagusss", "👍🏽", "!"]),
        ("a&amp;b <b>Kopi</b>", ["a", "&amp;", "b", "Kopi"]),
        ("cafÃ© ðŸ˜¡ 𝐛𝐚𝐠𝐮𝐬", ["cafÃ©", "ðŸ˜¡", "𝐛𝐚𝐠𝐮𝐬"]),
        (r"b'enak \xf0\x9f\x91\x8d'", ["enak", r"\xf0\x9f\x91\x8d"]),
        ("(www. gak-enak #Banjir", ["(", "gak", "enak", "Banjir"]),
    ],
)
def test_a_token_knows_its_own_stretch_of_the_original(text, originals):
    assert [original for _, original, _ in located(LEXICONS[0], [text])[0]] == originals


def test_a_kept_handle_after_rt_has_its_place():
    assert located(LEXICONS[1], ["ya RT @Akun"])[0][1][:2] == ("@akun", "@Akun")


def test_a_token_knows_its_case():
    cases = [case for *_, case in located(LEXICONS[0], ["bank Bank BANK iBank Élan 12"])[0]]
    assert cases == [
        places.LOWER,
        places.TITLE,
        places.UPPER,
        places.MIXED,
        places.TITLE,
        places.LOWER,
    ]


@given(st.lists(st.text("azAZÉ", min_size=1, max_size=20), max_size=6))
def test_case_and_place_are_right_for_a_word_of_any_length(words):
    def case(word):
        if word.islower() or (word.isupper() and len(word) > 1):
            return places.LOWER if word.islower() else places.UPPER
        return places.TITLE if word[0].isupper() else places.MIXED

    words = [f"{word}{'q' if word[-1].islower() else 'Q'}" for word in words]  # None is slang.
    found = located(LEXICONS[0], [" ".join(words)])[0]
    assert [token[1:] for token in found] == [(word, case(word)) for word in words]


@pytest.mark.parametrize("lexicon", LEXICONS)
@given(rows=st.lists(st.lists(st.sampled_from([*NOISE, "Zorp", "ZORP"]), max_size=12), max_size=4))
def test_a_word_is_found_exactly_through_any_noise(lexicon, rows):
    for row, tokens in zip(rows, located(lexicon, list(map(" ".join, rows))), strict=True):
        found = [original for token, original, _ in tokens if token.endswith("zorp")]
        assert found == [word for word in row if word.lower() == "zorp"]
