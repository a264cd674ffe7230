import datetime
import gzip
import io
import json
import os
import sys

import pyarrow as pa
import pytest
import xlsxwriter

import textklas
from textklas import limits
from textklas.errors import DataError
from textklas.tables import open_table, source

TWO = {"text": ["bagus, cepat", "jelek"], "label": ["a", "b"]}


def cells(path, **options):
    return open_table(path, **options).read().to_pydict()


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(source, "CHUNK_BYTES", 64)


@pytest.mark.parametrize(
    "content",
    [
        "text|label\nbagus, cepat|a\njelek|b",
        "sep=;\r\ntext;label\r\nbagus, cepat;a\r\njelek;b\r\n",
        '\n\n text , label\n"bagus, cepat",a\n  \n,\njelek,b\n\n',
        "Laporan, Maret\nSumber;Twitter\n\ntext;label\nbagus, cepat;a\njelek;b\n",
        "text;label\nbagus, cepat;a;\njelek;b;\n",
        ";text;label\n;bagus, cepat;a\n;jelek;b\n",
        *map("text\tlabel\nbagus, cepat\ta\njelek\tb\n".encode, ["utf-16", "utf-16-le", "utf-32"]),
        gzip.compress(b'text,label\n"bagus, cepat",a\njelek,b\n', mtime=0),
        json.dumps(TWO),
        json.dumps({name: dict(enumerate(values)) for name, values in TWO.items()}),
        json.dumps({"columns": list(TWO), "data": [["bagus, cepat", "a"], ["jelek", "b"]]}),
        json.dumps({"n": 2, "data": pa.table(TWO).to_pylist()}),
        '{"text": "bagus, cepat", "label": "a"}\r\n\r\n{"text": "jelek", "label": "b"}',
        "bagus, cepat __label__a\n\n__label__b\xa0jelek\n",
    ],
)
def test_ways_to_save_one_table(saved, content):
    assert cells(saved(content, "data.txt")) == TWO


@pytest.mark.parametrize(
    "lines",
    [
        ["bagus, cepat", "jelek, lambat", "biasa, saja"],
        ["mantap", "", '"katanya" gratis; ternyata bayar, mahal'],
        ["komentar bagus, terima kasih", "harga naik,lagi"],
        ["@user_name", "halo"],
        ["[USERNAME] halo", "{ya} begitu"],
        ["berita, katanya sih begitu", "aplikasi bagus", "jelek sekali"],
    ],
)
def test_lines_with_commas_are_not_a_table(saved, lines):
    assert cells(saved("\r\n".join(lines) + "\r\n", "data.txt")) == {"text": lines}


@pytest.mark.parametrize(
    ("content", "columns", "rows"),
    [
        ("text,text,,label\na,b,c,d\n", ["text", "text_2", "column_3", "label"], 1),
        ("text,label\n", ["text", "label"], 0),
        (",text\n0,bagus\n1,jelek\n", ["column_1", "text"], 2),
        ("0,1\nbagus sekali,a\n", ["0", "1"], 1),
        ("ulasan\nbagus, cepat\njelek, lambat\n", ["ulasan"], 2),
        ("mantap,netral\nbagus sekali ya,positif\n", ["column_1", "column_2"], 2),
        ("harga beras naik lagi,berita\nbagus sekali ya,x\nsudah tiba,x\n", None, 3),
        ("ujaran,kode\n" + "bagus sekali ya,1\n" * 3, ["ujaran", "kode"], 3),
    ],
)
def test_header_is_found(saved, content, columns, rows):
    table = open_table(saved(content)).read()
    assert (table.column_names, table.num_rows) == (columns or ["column_1", "column_2"], rows)


def test_options_overrule_what_is_found(saved):
    path = saved("a:b\ncaf\x82:d\n".encode("latin-1"))
    assert cells(path, separator=":", header=True, encoding="cp850") == {"a": ["café"], "b": ["d"]}
    assert cells(saved("text,label\na,b\n"), header=False)["column_1"] == ["text", "a"]


@pytest.mark.parametrize(
    "texts",
    [['"bagus" katanya', 'layar 5" saja'], ['" awal kutipan', "tengah", 'akhir "'], ['"buka', "b"]],
)
def test_quotes_are_text_in_an_unquoted_file(saved, texts):
    path = saved("".join(f"{text}\tpositif\n" for text in texts), "data.tsv")
    assert cells(path)["column_1"] == texts


def test_lone_carriage_return_stays_in_its_cell(saved):
    assert cells(saved("id,text\n1,a\rb\n2,c\n"))["text"] == ["a\rb", "c"]


@pytest.mark.parametrize("second", ["jelek sekali ya", '"jelek sekali ya"'])
def test_line_ends_may_be_mixed(saved, second):
    path = saved(f"id,text\n1,bagus sekali ya\r\n2,{second}\r3,biasa saja\n4,enak sekali\n")
    texts = ["bagus sekali ya", "jelek sekali ya", "biasa saja", "enak sekali"]
    assert cells(path) == {"id": list("1234"), "text": texts}


def test_files_of_a_folder_may_differ_in_size_and_encoding(saved, tmp_path):
    texts = {"utf-8-sig": "😍", "cp1252": "café", "utf-16": "a\nb", "utf-8": "é" * 40_000}
    for number, (encoding, text) in enumerate(texts.items(), 8):
        saved(f"{text}\r\n".encode(encoding), f"{number}.txt")
    assert cells(tmp_path)["text"] == list(texts.values())


def test_apostrophes_of_other_programs_are_kept(saved):
    assert cells(saved("id,text\n1,'@akun halo'\n"))["text"] == ["'@akun halo'"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("padding", range(120, 130))
def test_first_accent_may_come_late(saved, small_chunks, encoding, padding):
    texts = ["a" * padding + "é", "“b”"]
    assert cells(saved("\n".join(["text", *texts]).encode(encoding)))["text"] == texts


@pytest.mark.parametrize(
    ("tail", "message"),
    [
        (b"3,a,b\n", "line 62: expected 2 cells but found 3"),
        (b"3\n", "line 62: expected 2 cells but found 1"),
        (b'3,"a\n4,b\n', "line 62: a quote is never closed"),
        (b'3,"a\n4,"b"\n', "line 62: a quoted cell has a stray quote"),
        (b"3,caf\xe9\n", "line 62: the bytes are not UTF-8.*--encoding"),
    ],
)
def test_broken_row_is_named_by_its_line(saved, small_chunks, tail, message):
    with pytest.raises(DataError, match=message):
        cells(saved(b"id,text\n" + '1,"é\nb"\n'.encode() * 30 + tail))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0", "is not text"),
        (b"<!DOCTYPE html><html>", "web page"),
        (b"PK\x03\x04 cut", "cannot be read as a workbook"),
        (b"PAR1\x15 cut", "damaged"),
        (gzip.compress(b"text\nbagus\n", mtime=0)[:-9], "cut short"),
        (b'{"text": "a"}\n\n{"text": b}\n', "line 3"),
        ("😍\nbagus\n".encode("utf-16-le"), "--encoding utf-16-le"),
        (b'[{"text": "a"},\n{"text"}]', "line 2"),
        (b'{"latih": [{"text": "a"}], "uji": [{"isi": "b"}]}', "several lists.*'latih', 'uji'"),
        pytest.param(b'{"a": 1}\n{"a": ' + b"[" * 10**5, "nested too deeply", id="deep"),
    ],
)
def test_unusable_file_is_explained(saved, content, message):
    with pytest.raises(DataError, match=message):
        cells(saved(content))


@pytest.mark.parametrize("row", ["1," + "a" * 300, '1,"' + "a\n" * 150])
def test_overlong_text_is_refused(saved, small_chunks, monkeypatch, row):
    monkeypatch.setattr(limits, "TEXT_BYTES", 200)
    with pytest.raises(DataError, match=r"line 2: .* limit"):
        cells(saved("id,text\n" + row))


def test_json_cells_are_not_reinterpreted(saved, small_chunks):
    first = {"at": "2024-04-05", "id": 2**63 + 1, "text": "[" * 200 + "\ud83d", "user": None}
    lines = [first, first | {"user": {"n": 1}, "late": True}]
    path = saved("\n".join(map(json.dumps, lines)), "data.jsonl")
    table = textklas.read(path, repair=False).to_dict("list")
    assert table == {
        "at": ["2024-04-05"] * 2,
        "id": [2**63 + 1] * 2,
        "text": ["[" * 200 + "\ufffd"] * 2,
        "user": [None, {"n": 1}],
        "late": [None, True],
    }


def test_nan_in_json_is_an_empty_cell(saved):
    path = saved('[{"text": "a\\": NaN,"}, {"text": NaN}]', "data.json")
    assert cells(path) == {"text": ['a": NaN,', None]}


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy"}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for at, row in enumerate(rows):
                sheet.write_row(at, 1, row)
    return path


def test_workbook_keeps_types(tmp_path):
    days = [datetime.datetime(2024, 4, 5), datetime.datetime(2024, 4, 6, 12, 30)]
    rows = [["Judul"], [], ["text", "at", "score"], ["a", days[0], 5], [], [12, days[1], None]]
    path = workbook(tmp_path / "a.xlsx", Sampul=[["Skripsi"]], Data=rows)
    assert cells(path) == {"text": ["a", "12"], "at": days, "score": [5, None]}


def test_sheet_is_chosen_by_name_or_number(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Latih=[["text"], ["a"]], Uji=[["text"], ["b"]])
    assert cells(path, sheet="uji") == cells(path, sheet="2") == {"text": ["b"]}
    for sheet in (None, "Lain"):
        with pytest.raises(DataError, match=r"(?=.*--sheet).*'Latih'.*'Uji'"):
            open_table(path, sheet=sheet)


def test_oversized_workbook_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1_000)
    with pytest.raises(DataError, match="once unpacked"):
        open_table(workbook(tmp_path / "a.xlsx", Data=[["text"], ["a"]]))


def test_files_are_joined_by_column_name(saved):
    first = saved("id,text\n007,a\n")
    second = saved('{"Text": "b", "id": 1776012345678901231}\n', "b.jsonl")
    assert cells([first, second]) == {"id": ["007", "1776012345678901231"], "text": ["a", "b"]}
    with pytest.raises(DataError, match=r"c\.csv has the columns id, tweet"):
        open_table([first, saved("id,tweet\n1,a\n", "c.csv")])


def test_parquet_on_standard_input(monkeypatch):
    from pyarrow import parquet

    parquet.write_table(pa.table(TWO), data := io.BytesIO())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data.getvalue())))
    assert cells("-") == TWO


@pytest.mark.parametrize(
    ("first", "second"),
    [(b"a\n", b"b\n"), (b"id,text\n1,a\n", b"2,b\n"), (b'{"text": "a"}\n', b'{"text": "b"}\n')],
)
def test_slow_pipe_gives_rows_as_they_arrive(monkeypatch, first, second):
    out, into = os.pipe()
    with os.fdopen(out) as stdin, os.fdopen(into, "wb", buffering=0) as pipe:
        monkeypatch.setattr(sys, "stdin", stdin)
        pipe.write(first)
        batches = open_table("-").batches()
        assert next(batches)["text"].to_pylist() == ["a"]
        pipe.write(second)
        assert next(batches)["text"].to_pylist() == ["b"]
        pipe.close()
        assert not list(batches)


@pytest.mark.parametrize("first", [None, {"n": 1}, []])
def test_open_json_key_takes_anything_from_a_pipe(monkeypatch, first):
    out, into = os.pipe()
    with os.fdopen(out) as stdin, os.fdopen(into, "wb", buffering=0) as pipe:
        monkeypatch.setattr(sys, "stdin", stdin)
        pipe.write(json.dumps({"text": "a", "a": first}).encode() + b"\n")
        batches = open_table("-").batches()
        next(batches)
        pipe.write(b'{"a": 5}\n{"a": "x"}\n{"a": {"m": [true]}}\n{"a": null}\n')
        assert next(batches)["a"].to_pylist() == [
            "5",
            "x" if first is None else '"x"',
            '{"m": [true]}',
            None,
        ]
        pipe.write(b'{"b": 1}\n')
        with pytest.raises(DataError, match=r"line 6.*: the key 'b' is new"):
            next(batches)


@pytest.mark.parametrize(("start", "name"), [("", "a.xls"), ("<div>", "a.xls"), ("", "a.txt")])
def test_html_table_is_refused(saved, start, name):
    with pytest.raises(DataError, match=r"web page.*xlsx"):
        open_table(saved(start + '<table border="1">\n<tr><td>a</td></tr>\n</table>', name))


def test_patterns_are_expanded(saved, tmp_path):
    for name in "ba":
        saved(f"text\n{name}\n", f"[1]{name}.csv")
    assert cells(tmp_path / "[1]*.csv") == {"text": ["a", "b"]}
    with pytest.raises(DataError, match="There is no file"):
        open_table(tmp_path / "?.tsv")


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('text,label\n"a,x\nlayar 5",y\nb,x\n', ["a,x\nlayar 5", "b"]),
        ('text,label\na,x\n"",""\n', ["a"]),
        ('"text","label"\na,x\n"",""\n', ["a", ""]),
        ('text\na\n""\nb\n', ["a", "", "b"]),
    ],
)
def test_paired_quotes_and_empty_rows(saved, content, texts):
    assert cells(saved(content))["text"] == texts


@pytest.mark.parametrize("separator", [", ", "; ", ",  "])
@pytest.mark.parametrize("quoted", [(1,), (1, 2), (0, 1, 2)])
@pytest.mark.parametrize("copies", [1, 150])
def test_a_space_may_be_typed_before_a_quoted_cell(saved, monkeypatch, separator, quoted, copies):
    monkeypatch.setattr(source, "CHUNK_BYTES", 999)
    texts = ['kata dia, "bagus"; cepat', "jelek,\nlambat", "biasa saja"] * copies
    rows = [["id", "text", "label"], *([str(at), text, "netral"] for at, text in enumerate(texts))]
    lines = (
        separator.join(
            '"' + cell.replace('"', '""') + '"' if at in quoted else cell
            for at, cell in enumerate(row)
        )
        for row in rows
    )
    found = cells(saved("\n".join(lines)))
    assert list(found) == rows[0]
    assert [[*map(str.strip, row)] for row in zip(*found.values(), strict=True)] == rows[1:]


def test_sentences_that_quote_someone_are_not_a_table(saved):
    lines = ['Dia bilang, "bagus"', 'Kata ibu, "jelek, mahal"', 'Aku jawab, "ya"']
    assert cells(saved("\n".join(lines))) == {"text": lines}
