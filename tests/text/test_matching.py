import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textklas.compiled.strings import pack
from textklas.config import make_config
from textklas.errors import ConfigError
from textklas.text.chain import Chain
from textklas.text.lexicon import Lexicon
from textklas.text.matching import Matcher
from textklas.wordlists import read_word_groups

CHAIN = Chain(make_config({}))


def matches(groups, texts, chain=CHAIN):
    matcher, lexicon = Matcher(chain, groups), Lexicon(chain)
    found = lexicon.scan(chain.prepare(pack(texts)))
    return [
        (text, matcher.phrases[phrase], matcher.names[group], first - zero, last - zero)
        for text, phrase, group, first, last in zip(*matcher.find(lexicon, found), strict=True)
        for zero in [found.offsets[text]]
    ]


@pytest.mark.parametrize(
    ("phrase", "text", "count"),
    [
        ("wifi", "WiFinya lemot, wifi-nya mati, wifiiii, #WIFI", 4),
        ("AC", "Acara dimulai besok, macet", 0),
        ("masa", "masalah", 0),
        ("orang", "org lain, orang2nya", 2),
        ("tp", "enak tapi mahal", 0),
        ("gibran", "Prabowo-Gibran", 1),
        ("wi-fi", "wi fi dan Wi-Fi", 2),
        ("by.U", "pakai By.U saja", 1),
        ("@kopisenja", "#KopiSenja", 1),
        ("kopi senja", "kopi di senja, kopi senjanya", 1),
        ("yang", "yang ini", 1),
    ],
)
def test_a_word_is_found_in_its_forms_but_not_inside_another(phrase, text, count):
    assert len(matches({"x": [phrase]}, [text])) == count


def test_the_longest_phrase_wins_and_stays_in_its_text():
    groups = {"kamar": ["kamar"], "toilet": ["wc", "kamar mandi"], "lain": [], "air": "wc"}
    assert matches(groups, ["ada kamar", "mandi", "", "kamar mandinya dan wc"]) == [
        (0, "kamar", "kamar", 1, 1),
        (3, "kamar mandi", "toilet", 0, 1),
        (3, "wc", "toilet", 3, 3),
        (3, "wc", "air", 3, 3),
    ]
    assert matches({"lain": []}, ["ada"]) == []


def test_settings_hide_no_word():
    config = {"lowercase": False, "ignored_words": ["Gojek"], "remove_handles": False}
    assert len(matches({"x": ["gojek"]}, ["Gojek @GOJEK"], Chain(make_config(config)))) == 2


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.lists(st.sampled_from(["xa ", "xb-", "xb ", "xab ", "XAnya "]), max_size=9)))
def test_matches_are_those_of_a_regular_expression(rows):
    texts = ["".join(row) + "z" for row in rows]
    pattern = re.compile(r"\b(xb[ -])?xa(nya)?\b", re.IGNORECASE)
    wanted = [
        (at, "xb xa" if m[1] else "xa") for at, t in enumerate(texts) for m in pattern.finditer(t)
    ]
    assert [match[:2] for match in matches({"x": ["xa", "xb xa"]}, texts)] == wanted


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "content",
    [
        '# merek\n"Kopi Senja" = [\n "kopi senja", # a\n "#senja",\n]\nby.U = []',
        "[things]\r\nKopi Senja = [“kopi senja”, “#senja”]\r\nby.U = ''\r\n",
        'name,words\nKopi Senja,"kopi senja, #senja"\nby.U,\n',
        "Merek kami;;\nNo;Kata kunci;Nama\n1;kopi senja;Kopi Senja\n2;#senja;\n3;;by.U\n",
        '```toml\n"Kopi Senja" = ["kopi senja", "#senja"]\n"by.U" = []\n```',
        "Kopi Senja,kopi senja,#senja\n\nby.U\n",
        "Kopi Senja: kopi senja, #senja\nby.U:\n",
    ],
)
def test_word_groups_are_read_as_people_write_them(tmp_path, content, encoding):
    (path := tmp_path / "things.txt").write_bytes(content.encode(encoding))
    assert read_word_groups(path) == {"Kopi Senja": ["kopi senja", "#senja"], "by.U": []}


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("", 1),
        ("# nothing\n", 1),
        ("name,words\n", 1),
        ('a = ["x"]\nb = [x, y]', 2),
        ('a = ["x"]\n\na = ["y"]', 3),
        ('a = ["x"]\nb = ["y"', 2),
        ('a = ["x"]\nb = true', 2),
        ('a ["x"]', 1),
        ("name,words\n,x", 2),
    ],
)
def test_a_malformed_file_is_refused_with_its_line(tmp_path, content, line):
    (path := tmp_path / "things.toml").write_text(content)
    with pytest.raises(ConfigError, match=f"line {line}:"):
        read_word_groups(path)


def test_the_spellings_of_a_name_in_a_table_are_one_group(tmp_path):
    (path := tmp_path / "words.csv").write_text("nama,kata\nListrik,pln\nair,pdam\nLISTRIK,padam\n")
    assert read_word_groups(path) == {"Listrik": ["pln", "padam"], "air": ["pdam"]}
