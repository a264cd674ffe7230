import csv
import datetime
import io
import json
import os
import re
import subprocess
import sys
import uuid
import zipfile
from pathlib import Path
from unittest.mock import patch
from xml.etree import ElementTree

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textklas.errors import DataError
from textklas.tables import open_table, open_writer, source, write_workbook, xlsx

quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)
texts = st.text(max_size=12) | st.text("'\"=-@+,;\t\r\n\\ 1a\ufeff😍", max_size=8)
rows = st.lists(st.fixed_dictionaries({"text": texts, "note": texts}), min_size=1, max_size=12)


def written(path, table):
    with open_writer(path) as writer:
        for batch in table.to_batches(5):
            writer.write(writer.encode(batch))
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("round-trips")


@pytest.mark.parametrize("suffix", ["csv", "tsv", "csv.gz", "jsonl", "parquet", "xlsx"])
@quick
@given(rows=rows)
def test_any_text_survives_a_round_trip(folder, suffix, rows):
    if suffix == "xlsx":  # A sheet cannot tell an empty cell from none.
        rows = [{name: cell or "-" for name, cell in row.items()} for row in rows]
    path = written(folder / f"out.{suffix}", pa.Table.from_pylist(rows))
    with patch.object(source, "CHUNK_BYTES", 48):
        assert open_table(path).read().to_pylist() == rows


@quick
@given(rows=rows, separator=st.sampled_from(",;|"), chunk=st.integers(24, 200))
def test_reader_agrees_with_the_csv_module(folder, rows, separator, chunk):
    rows = [{"id": str(at), **row} for at, row in enumerate(rows)]
    with (folder / "in.csv").open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=separator)
        writer.writeheader()
        writer.writerows(rows)
    with patch.object(source, "CHUNK_BYTES", chunk):
        assert open_table(folder / "in.csv").read().to_pylist() == rows


def test_csv_is_safe_in_excel(tmp_path):
    cells = ["=1+1", "@akun", "-_-", "+62 812", "\t=1", "'=1", "-0.5", "'kata'", "😍"]
    data = written(tmp_path / "out.csv", pa.table({"=name": cells})).read_bytes()
    found = [cell for (cell,) in csv.reader(io.StringIO(data.decode("utf-8-sig")))]
    assert found == [f"'{cell}" for cell in ["=name", *cells[:6]]] + cells[6:]
    assert data.startswith(b"\xef\xbb\xbf")


def test_workbook_holds_values_and_no_formulas(tmp_path):
    table = {
        "text": ["=1+1", "<r>a</r>"],
        "id": [1776012345678901231, 7],
        "at": [datetime.datetime(2024, 4, 5, 15, 29), None],
        "confidence": pa.array([0.9, 0.25], pa.float32()),
    }
    write_workbook(tmp_path / "out.xlsx", {"Lain": pa.table({"a": [1]}), "Hasil": pa.table(table)})
    found = open_table(tmp_path / "out.xlsx", sheet="Hasil").read().to_pydict()
    assert found == table | {"id": ["1776012345678901231", "7"], "confidence": [0.9, 0.25]}


def test_workbook_takes_as_text_what_excel_has_no_value_for(tmp_path):
    table = {
        "text": [" a & <b> ", "_x0041_x0042_", "\x01\r\n\uffff"],
        "flag": [True, None, False],
        "day": [datetime.date(2024, 4, 5), None, datetime.date(1901, 1, 1)],
        "old": [datetime.date(1850, 1, 2), None, None],
        "x": [float("inf"), float("nan"), 1e-7],
    }
    path = written(tmp_path / "out.xlsx", pa.table(table))
    spelt = {"old": ["1850-01-02", "", ""], "x": ["inf", "", "1e-07"]}
    assert open_table(path).read().to_pydict() == table | spelt
    with zipfile.ZipFile(path) as book:
        sheet = ElementTree.fromstring(book.read("xl/worksheets/sheet1.xml"))
    assert sheet.find("{*}dimension").get("ref") == "A1:E4"
    assert [cell.get("r") for cell in sheet.find("{*}sheetData")[2]] == ["A3"]


def test_typed_cells_reach_text_formats(tmp_path):
    rows = [
        {"id": 1776012345678901231, "x": 1.0, "user": {"ok": True, "tags": ['a"', None]}},
        {"id": None, "x": None, "user": None},
    ] * 4
    table = pa.Table.from_pylist(rows)
    lines = written(tmp_path / "out.jsonl", table).read_text().splitlines()
    assert lines == list(map(json.dumps, rows))
    first = open_table(written(tmp_path / "out.csv", table)).read().to_pylist()[0]
    assert first == {"id": "1776012345678901231", "x": "1", "user": json.dumps(rows[0]["user"])}


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_no_rows_still_give_a_header(saved, tmp_path, suffix):
    with open_writer(tmp_path / f"out.{suffix}") as writer:
        for batch in open_table(saved("id,text\n")).batches():
            writer.write(batch)
    assert open_table(tmp_path / f"out.{suffix}").read().to_pydict() == {"id": [], "text": []}


@pytest.mark.parametrize(("cells", "message"), [(["a"] * 4, "3 rows"), (["😍" * 16_384], "Row 1")])
def test_xlsx_refuses_what_it_cannot_hold(tmp_path, monkeypatch, cells, message):
    monkeypatch.setattr(xlsx, "MOST_ROWS", 4)
    with pytest.raises(DataError, match=message):
        written(tmp_path / "out.xlsx", pa.table({"text": cells}))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", ["csv", "jsonl.gz", "xlsx", "parquet"])
def test_interruption_leaves_the_earlier_file(saved, tmp_path, suffix):
    path = saved("earlier", f"out.{suffix}")
    with pytest.raises(KeyboardInterrupt), open_writer(path) as writer:
        writer.write(pa.record_batch({"text": ["a"]}))
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize(("name", "message"), [("data.csv", "also the input"), ("a.xls", "format")])
def test_bad_target_is_refused(saved, tmp_path, name, message):
    inputs = [saved("text\na\n")]
    with pytest.raises(DataError, match=message), open_writer(tmp_path / name, inputs=inputs):
        pass


def test_standard_output_is_utf8_and_flushed(monkeypatch):
    console = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BufferedWriter(console), "cp1252"))
    with open_writer(None) as writer:
        writer.write(pa.record_batch({"text": ["😍"]}))
        assert console.getvalue().decode() == '"text"\n"😍"\n'


def test_streaming_formats_do_not_import_pandas(saved):
    script = """if True:
        import sys
        from textklas.tables import choose_columns, open_table, open_writer
        path = sys.argv[1]
        for suffix in (".jsonl", ".parquet", ".csv", ".tsv"):
            table, path = open_table(path), path + suffix
            choose_columns(table, labels="optional").texts(table.sample)
            with open_writer(path) as writer:
                writer.write(next(table.batches()))
        sys.exit("pandas" in sys.modules)
    """
    subprocess.run([sys.executable, "-c", script, saved("id,text\n1,@é\n2,-_-\n")], check=True)


@quick
@given(rows=rows, separator=st.sampled_from(",;"), excel=st.sampled_from(",;"))
def test_no_cell_is_a_formula_whatever_excel_splits_at(folder, rows, separator, excel):
    with open_writer(path := folder / "out.csv", separator=separator) as writer:
        writer.write(pa.RecordBatch.from_pylist(rows))
    with path.open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=excel) for cell in row]
    assert not [cell for cell in cells if re.match(r"\s*([=+@]|-\D)", cell)]
    assert open_table(path).read().to_pylist() == rows


def test_uuids_and_periods_come_through(tmp_path):
    pd, parquet = pytest.importorskip("pandas"), pytest.importorskip("pyarrow.parquet")
    key = uuid.UUID(int=7)
    table = pa.table(pd.DataFrame({"text": ["a"], "month": pd.array(["2024-03"], "period[M]")}))
    table = table.append_column("id", pa.array([key.bytes], pa.uuid()))
    parquet.write_table(table, tmp_path / "in.parquet")
    for name in ("out.parquet", "out.csv"):  # In a new process, Arrow knows nothing of periods.
        run = [sys.executable, "-m", "textklas", "preprocess", tmp_path / "in.parquet"]
        subprocess.run([*run, "-o", tmp_path / name], check=True, cwd=Path(__file__).parents[2])
    assert parquet.read_table(tmp_path / "out.parquet").drop_columns("tokens").equals(table)
    assert f'"2024-03","{key}"' in (tmp_path / "out.csv").read_text("utf-8")


def test_output_is_made_in_a_folder_that_passes_on_ordinary_permissions(tmp_path):
    with patch("os.mkdir", wraps=os.mkdir) as mkdir:
        path = written(tmp_path / "out.csv", pa.table({"text": ["a"]}))
    assert mkdir.call_args.args[1] != 0o700  # Windows takes that mode to mean "owner only".
    (tmp_path / "plain").touch()
    assert path.stat().st_mode == (tmp_path / "plain").stat().st_mode


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_nested_json_reaches_every_format(saved, tmp_path, suffix):
    table = open_table(saved('{"text": "a", "user": {"n": 1}}\n{"text": "b"}\n', "a.jsonl")).read()
    found = open_table(written(tmp_path / f"out.{suffix}", table)).read()
    assert found["user"][0].as_py() == '{"n": 1}'
