"""Whatever a file holds, the result is rows or a message."""

import json
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textklas.errors import TextklasError
from textklas.tables import choose_columns, open_table, open_writer, read_labelled, source
from textklas.wordlists import read_slang, read_words

quick = settings(derandomize=True, max_examples=150, deadline=None, database=None)
SAMPLES = sorted(
    path for path in Path(__file__).parent.glob("[if]*/*.*") if path.stem != "expected"
)
PIECES = [
    '"',
    '""',
    ",",
    ";",
    "\t",
    "\n",
    "\r",
    "\r\n",
    "[",
    "]",
    "{",
    "}",
    ":",
    "\\",
    "\0",
    "\ufeff",
    "é",
]
splices = st.tuples(
    st.floats(0, 1),
    st.integers(0, 30),
    st.sampled_from(PIECES).map(str.encode) | st.binary(max_size=2),
)
keys = st.sampled_from(["text", "caption", "replies", "data", "label", "id", "0", "columns", ""])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "a", "ab cd…"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=12,
)
words = st.sampled_from(["kopi", "enak,", '"gratis"', 'layar 5"', "tidak;", "a,b"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzzing")


def use(path):
    for read in (read_slang, read_words):
        with suppress(TextklasError):
            assert all(isinstance(word, str) for word in read(path))
    with suppress(TextklasError), open_writer(path.with_name("out.jsonl")) as writer:
        table = open_table(path)
        rows = table.read()
        rows.validate(full=True)
        for batch in rows.to_batches():
            writer.write(batch)
        columns = choose_columns(table, labels="optional")
        assert len(columns.texts(rows)) == len(rows)
        read_labelled(table, columns)


@quick
@given(
    sample=st.sampled_from(SAMPLES),
    edits=st.lists(splices, max_size=4),
    chunk=st.sampled_from([90, 2**21]),
)
def test_damaged_file(folder, sample, edits, chunk):
    data = sample.read_bytes()
    for place, cut, piece in edits:
        at = int(place * len(data))
        data = data[:at] + piece + data[at + cut :]
    (path := folder / f"in{sample.suffix}").write_bytes(data)
    with patch.object(source, "CHUNK_BYTES", chunk):
        use(path)


@quick
@given(
    documents=st.lists(values, min_size=1, max_size=3), suffix=st.sampled_from(["json", "jsonl"])
)
def test_any_json(folder, documents, suffix):
    (path := folder / f"in.{suffix}").write_text("\n".join(map(json.dumps, documents)))
    use(path)


@quick
@given(
    cells=st.lists(
        values.filter(lambda v: "NaN" not in json.dumps(v) and "Inf" not in json.dumps(v)),
        min_size=2,
        max_size=4,
    )
)
def test_json_values_come_out_as_they_went_in(folder, cells):
    rows = [{"text": "a", "n": [cell]} for cell in cells]
    (path := folder / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with open_writer(out := folder / "out.jsonl") as writer:
        writer.write(next(open_table(path).batches()))
    assert list(map(json.loads, out.read_text("utf-8").splitlines())) == rows


@quick
@given(
    loose=st.lists(st.lists(words, min_size=1, max_size=4).map(" ".join), max_size=6),
    chunk=st.integers(150, 400),
)
def test_texts_that_were_never_quoted_come_back(folder, loose, chunk):
    texts = ["kopinya enak sekali"] * 4 + [f"katanya {text}" for text in loose]
    lines = [f"{at},{text},positif\n" for at, text in enumerate(texts)]
    (path := folder / "in.csv").write_text("".join(["id,teks,label\n", *lines]))
    with patch.object(source, "CHUNK_BYTES", chunk):
        assert open_table(path).read()["teks"].to_pylist() == texts
