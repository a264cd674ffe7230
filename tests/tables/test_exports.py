"""The ways in which scrapers, chats and word lists vary."""

import gzip
import json
import zipfile

import pytest
import xlsxwriter

from textklas.errors import DataError, TooLargeError
from textklas.tables import choose_columns, open_table, source
from textklas.wordlists import read_slang, read_words

A, B, C = "kopinya enak sekali", "antreannya lama banget", "setuju dengan ini"


def texts(path):
    table = open_table(path)
    return choose_columns(table, labels="ignored").texts(table.read()).to_pylist()


def youtube(text):
    return {"id": "1", "snippet": {"textDisplay": text, "textOriginal": text}}


def reddit(text, replies=""):
    return {"kind": "t1", "data": {"body": text, "replies": replies}}


@pytest.mark.parametrize(
    "document",
    [
        [{"text": A, "replies": [{"text": B, "replies": [{"text": C}]}]}],
        [{"text": A, "replies": [B, C], "hashtags": [{"text": "kopi"}]}],
        [{"comment": A, "reply_comment": [{"comment": B}]}, {"comment": C, "reply_comment": None}],
        [
            {
                "snippet": {"topLevelComment": youtube(A)},
                "replies": {"comments": [youtube(B), youtube(C)]},
            }
        ],
        {"data": {"media": {"edges": [{"node": {"text": text}} for text in (A, B, C)]}}},
        {"data": {"children": [reddit(A, {"data": {"children": [reddit(B)]}}), reddit(C)]}},
        [{"name": "Kopi Senja", "reviews": [{"text": A}, {"text": B}]}, {"reviews": [{"text": C}]}],
        [{"caption": "video baru kami", "comments": [{"comment": text} for text in (A, B, C)]}],
        {"message": "data berhasil diambil", "data": [{"ujaran": text} for text in (A, B, C)]},
        {"data": [{"text": t} for t in (A, B, C)], "includes": {"tweets": [{"text": "lain"}]}},
        {"x1": {"text": A}, "x2": {"text": B}, "x3": {"text": C}},
        {"v1": [{"text": A}], "v2": [{"text": B}, {"text": C}]},
        {"positif": [A], "negatif": [B], "netral": [C]},
        {"message": "success", "result": [{"text": text} for text in (A, B, C)]},
        [{"place": "warung kopi", "text": {"text": text, "language": "id"}} for text in (A, B, C)],
        [{"time": "dua hari lalu", "node": {"text": text}} for text in (A, B, C)],
        [[{"text": A}, {"text": B}], [{"text": C}]],
        [{"tweet": {"full_text": text}} for text in (A, B, C)],
        [{"full_text": A}, {"text": B}, {"text": C}],
        [{"tweet": text.split()} for text in (A, B, C)],
    ],
)
def test_nested_json(saved, document):
    assert texts(saved(json.dumps(document, indent=1), "a.json")) == [A, B, C]


def test_pages_of_results_a_line(saved):
    pages = [{"data": [{"text": A}, {"text": B}], "meta": {"n": 2}}, {"data": [{"text": C}]}]
    assert texts(saved("\n".join(map(json.dumps, pages)), "a.jsonl")) == [A, B, C]


def test_cut_retweet_is_whole(saved):
    original = {"text": "kopinya en… https://t.co/x", "extended_tweet": {"full_text": A}}
    row = {"text": "RT @a: kopinya…", "retweeted_status": original}
    assert texts(saved(json.dumps(row), "a.jsonl")) == [f"RT @a: {A}"]


@pytest.mark.parametrize(
    ("stamp", "date"),
    [
        ("3/14/24, 8:15\u202fPM - ", "3/14/24 8:15 PM"),
        ("14/03/2024, 20:15 - ", "14/03/2024 20:15"),
        ("\u200e[14/03/24, 20.15.01] ", "14/03/24 20:15:01"),
    ],
)
def test_chat(saved, monkeypatch, stamp, date):
    monkeypatch.setattr(source, "CHUNK_BYTES", 160)
    lines = [
        f"+62 812-0000: {A}\r\n{B}",
        "Ani: <Media omitted>",
        'Ani renamed it "a: b"',
        f"Ani: {C}",
    ]
    path = saved("".join(f"{stamp}{line}\r\n" for line in lines * 2), "chat.txt")
    rows = [(date, "+62 812-0000", f"{A}\n{B}"), (date, "Ani", C)] * 2
    assert [tuple(row.values()) for row in open_table(path).read().to_pylist()] == rows


@pytest.mark.parametrize("end", ["\n", "\r", "\r\n", "\r\r\n"])
def test_chat_keeps_a_blank_line_of_a_message(saved, end):
    path = saved(f"14/03/24 20.15 - Ani: {A}{end}{end}{B}{end}", "chat.txt")
    assert texts(path) == [f"{A}\n\n{B}"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("9,enak sekali,positif,negatif", "expected 3 cells but found 4"),
        ("9,enak sekali,positif,cek", "found 4"),
    ],
)
def test_a_spare_cell_is_not_taken_into_the_text(saved, row, message):
    with pytest.raises(DataError, match=message):
        texts(saved(f"id,teks,label\n1,{A},positif\n2,{B},negatif\n{row}\n"))


def test_lines_of_one_text_may_each_have_a_comma(saved):
    text = "halo, apa kabar\nbaik, terima kasih\nsama-sama"
    assert texts(saved(f'teks,label\n"{text}",positif\n{B},negatif\n')) == [text, B]


def test_loose_quotes_in_a_text_of_several_lines(saved):
    text = 'katanya "gratis" lho,\nternyata bayar'
    assert texts(saved(f'id,teks,n\n1,"{A}",0\n2,"{text}",3\n3,"{B}",1\n')) == [A, text, B]


@pytest.mark.parametrize(
    "content",
    [
        "kata_baku;kata_tidak_baku\ntidak;gk\nmalas gerak;mager\n",
        "gk,tidak,1\nmager,malas gerak,0\n",
        "1\tgk\ttidak\n2\tmager\tmalas gerak\n3\tgk\ttidak\n",
        "# kamus\ngk:tidak\nmager malas gerak\n",
        "gk,tidak\nmager,malas,gerak\n",
        "{'gk': 'tidak',\n'mager': 'malas gerak',}",
        '[{"slang": "gk", "formal": "tidak"}, {"formal": "malas gerak", "slang": "mager"}]',
        '{"kamus": [["gk", "tidak"], ["mager", "malas gerak"]]}',
        "gk\ttidak\r\nmager\tmalas gerak".encode("utf-16"),
    ],
)
def test_slang_files(saved, content):
    assert read_slang(saved(content)) == {"gk": "tidak", "mager": "malas gerak"}


@pytest.mark.parametrize("content", ['["dan", "yg"]', "stopwords\ndan\nyg", "dan, yg # umum"])
def test_word_files(saved, content):
    assert read_words(saved(content)) == ["dan", "yg"]


def test_archive_gives_its_one_table(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        for name in ("a/data.csv", "__MACOSX/a/._data.csv", "a/foto.jpg"):
            archive.writestr(name, f"teks\n{A}\n")
    assert texts(path) == [A]
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("b.csv", "")
    with pytest.raises(DataError, match=r"2 files.*Unpack"):
        texts(path)


@pytest.mark.parametrize("name", ["a.json.gz", "a.zip"])
def test_packed_json_is_measured_before_it_is_held(saved, monkeypatch, name):
    monkeypatch.setattr(source, "CHUNK_BYTES", 64)
    monkeypatch.delattr("textklas.tables.decoding.TextStream.whole")
    path = saved(gzip.compress(data := json.dumps([A] * 100).encode()), name)
    if name == "a.zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("a.json", data)
    with pytest.raises(TooLargeError, match="1,000 bytes"):
        open_table(path, most_bytes=1_000)


@pytest.mark.parametrize("stray", ["x", None])
def test_far_cell_of_a_workbook_is_named_unless_it_is_empty(tmp_path, stray):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["teks", A])
        sheet.write("CQ1000000", stray, book.add_format({"bold": True}))
    if stray:
        with pytest.raises(DataError, match="CQ1000000"):
            texts(path)
    else:
        assert texts(path) == [A]


@pytest.mark.parametrize("text", ["daftar\n2020,naik\nlalu turun", "tahun\n2020, harga naik"])
def test_a_line_of_a_text_may_look_like_a_row(saved, text):
    assert texts(saved(f'id,teks\n1,{A}\n2,"{text}"\n3,{B}\n')) == [A, text, B]


def test_wide_row_with_a_spare_quoted_cell_is_refused(saved):
    rows = [["teks", *(f"k{n}" for n in range(60))]]
    rows += [[text, *(f"{text[:3]}{n}" for n in range(60))] for text in (A, B, C)]
    rows[-1].append("x")
    with pytest.raises(DataError, match="line 4: expected 61 cells"):
        texts(saved("".join('"' + '","'.join(row) + '"\n' for row in rows)))


def test_first_row_with_a_missing_number_is_no_second_header(saved):
    rows = "".join(f"akun_{name},{B},5\n" for name in "bcdefg")
    assert texts(saved(f"user,teks,rating\nakun_a,{A},N/A\n{rows}"))[0] == A
    assert open_table(saved("text,note\n-,-\n0,0\n0,0\n")).read().num_rows == 3


def test_post_without_a_text_keeps_its_row(saved):
    reply = {"id": 2, "user": "b", "text": A}
    post = {"id": 1, "user": "a", "text": None, "replies": [reply]}
    assert texts(saved(json.dumps([post]), "a.json")) == ["", A]
