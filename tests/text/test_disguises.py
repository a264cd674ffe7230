import pytest
from hypothesis import given
from hypothesis import strategies as st

from textklas.compiled.strings import pack, unpack
from textklas.config import make_config
from textklas.text.alphabet import check_alphabet
from textklas.text.chain import Chain
from textklas.text.lexicon import Lexicon
from textklas.text.scanned import spell_each

SETTINGS = {"stemmer": "none", "negation": False, "slang": False}
UNMASKING = Lexicon(Chain(make_config(SETTINGS | {"unmask": True})))
PIECES = [
    *"aB8d .-#@/é🔥🇮🇩🅰𝐒Я字\u200b\u200d\u0332",
    "toto",
    "88",
    "RT @a:",
    "&amp;",
    "www.",
    " x y",
]


def located(texts, lexicon=UNMASKING):
    (words, tokens, *_), places = lexicon.read_with_places(pack(texts))
    spelled = unpack(spell_each(words, tokens.items[: len(places.starts)], lexicon.chain.config))
    return [
        [(spelled[at], text[places.starts[at] : places.ends[at]]) for at in range(first, end)]
        for text, first, end in zip(texts, tokens.offsets, tokens.offsets[1:], strict=False)
    ]


@pytest.mark.parametrize(
    "written",
    [
        "𝐒𝐋𝐎𝐓𝟖𝟖",
        "ⓈⓁⓄⓉ⑧⑧",
        "🅢🅛🅞🅣❽❽",
        "🅂🄻🄾🅃88",
        "🆂🅻🅾\ufe0f🆃8\ufe0f\u20e38",
        "ＳＬＯＴ８８",
        "ꜱʟᴏᴛ88",
        "🇸\u200b🇱\u200b🇴\u200b🇹88",
        "ЅᏞΟТ88",
        "S\u0332L\u0332Ö\u0332T\u033288",
        "s\u200bl\u200do\u2060t88",
        "S L O T 8 8",
        "S  L  O  T  88",
        "s.l.o.t.8.8",
        "s🔥l🔥o🔥t🔥88",
    ],
)
def test_a_disguised_name_is_read_and_keeps_its_place(written):
    tokens = [(token, written) for token in ("DISGUISED", "NUMBERED", "slot88")]
    assert located([f"main Di {written} yuk"]) == [
        [("main", "main"), ("di", "Di"), *tokens, ("yuk", "yuk")]
    ]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("videonya K E R E N", "videonya STRESSED keren"),
        ("m a i n  y u k x", "STRESSED main DISGUISED yukx"),
        ("coba KO IZ UK A", "coba DISGUISED koizuka"),
        ("𝐬𝐚𝐥𝐚𝐦 𝐝𝐚𝐫𝐢 𝐜𝐢𝐚𝐧𝐣𝐮𝐫", "salam dari cianjur"),
        ("nagat0t0 visi4d", "SUFFIXED nagat0t0 NUMBERED visi4d"),
        ("dari Beşiktaş", "dari besiktas"),
        ("Budi S.E., M.M", "budi s . e . , m . m"),
        ("ya ga di ke 4-3-3", "ya ga di ke 4-3-3"),
        ("pokémon pemilu2024 rp100 edwin", "pokemon pemilu2024 rp100 edwin"),
        ("menang 🇮🇩🇵🇸 🇮🇩 🇮🇩 🇮🇩", "menang idps id id id"),
    ],
)
def test_which_words_are_marked(text, tokens):
    assert " ".join(token for token, _ in located([text])[0]) == tokens


def test_it_is_off_by_default():
    tokens = located(["s l o t naga88 Я"], Lexicon(Chain(make_config(SETTINGS))))[0]
    assert [token for token, _ in tokens] == ["s", "l", "o", "t", "naga88", "я"]


def test_the_alphabet_can_be_saved():
    assert check_alphabet(UNMASKING.chain.alphabet) is UNMASKING.chain.alphabet


def test_there_is_room_for_a_mark_on_every_word():
    assert len(located(["abc4d " * 5_000])[0]) == 10_000


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), min_size=1))
def test_every_token_has_a_place_whatever_texts_are_beside_it(texts):
    together = located(texts)
    assert together == [located([text])[0] for text in texts]
    assert all(place for row in together for _, place in row)
