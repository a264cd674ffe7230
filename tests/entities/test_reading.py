import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textklas.data.spans import MarkedTexts, holds_spans, read_spans
from textklas.errors import DataError
from textklas.tasks.spans import MEANS, RATES, span_scores

TEXT, SPANS = "Joko Widodo ke Bali", [(0, 11, "PER"), (15, 19, "LOC")]
VALUES = [{"start": s, "end": e, "text": TEXT[s:e], "labels": [kind]} for s, e, kind in SPANS]
OFFSETS = [{"start_offset": s, "end_offset": e, "label": kind} for s, e, kind in SPANS]
RESULT = [{"type": "labels", "value": value} for value in VALUES]
TASK = {"annotations": [{"result": [{"type": "choices"}, *RESULT]}], "data": {"isi": TEXT}}
FILES = {
    "bio": "Joko\tB-PER\nWidodo\tI-PER\nke\tO\nBali\tB-LOC\n\n",
    "iob1": "-DOCSTART- -X- O\n\nJoko NNP I-PER\nWidodo NNP I-PER\nke IN O\nBali NNP I-LOC",
    "bilou": "# id = 1\r\nJoko B-PER\r\nWidodo L-PER\r\nke O \r\nBali U-LOC\r\n \r\n",
    "numbered": "1\tJoko\tB-PER\n2\tWidodo\tE-PER\n3\tke\tO\n4\tBali\tS-LOC\n",
    "doccano": json.dumps({"id": 1, "text": TEXT, "label": SPANS[::-1]}) + "\n",
    "loose": json.dumps({"data": TEXT, "label": [[0, 12, "PER"], [14, 19, "LOC"]]}),
    "relations": json.dumps({"text": TEXT, "entities": OFFSETS, "relations": []}),
    "studio": json.dumps([TASK, {"data": {"isi": "belum"}, "annotations": []}], indent=1),
    "studio-min": json.dumps([{"text": TEXT, "label": VALUES}]),
}


def read(tmp_path, content, encoding="utf-8"):
    (path := tmp_path / "data.txt").write_bytes(content.encode(encoding))
    return read_spans([path])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", FILES)
def test_every_export_gives_the_same_spans(tmp_path, name, encoding):
    assert read(tmp_path, FILES[name], encoding) == ([TEXT], [SPANS])
    assert holds_spans(str(tmp_path / "data.txt"))


@pytest.mark.parametrize(
    "content",
    [
        "text\tlabel\nsatu\tO\ndua\tO\ntiga\tAB\n",
        '{"text": "a", "label": ["x", "y"]}',
        '{"text": "@a", "label": 1, "entities": {"mentions": [{"start": 0, "end": 2}]}}',
    ],
)
def test_labelled_texts_are_not_taken_for_spans(tmp_path, content):
    (tmp_path / "data.txt").write_text(content, encoding="utf-8")
    assert not holds_spans(str(tmp_path / "data.txt"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Bali\tLOC", "then its tag"),
        ("Bali", "then its tag"),
        ("Bali\tB-", "then its tag"),
        ('{"text": "Ke Bali", "label": [[3, 8, "LOC"]]}', "outside its text"),
        ('{"text": "Ke Bali", "label": [[-4, 7, "LOC"]]}', "outside its text"),
        ('{"text": "Ke Bali", "label": [[3, 7, "LOC"], [0, 4, "ORG"]]}', "overlap"),
        ('{"text": "Ke Bali", "label": [[3, 7]]}', "not a span"),
        ('{"text": "Ke Bali", "label": "positif"}', "not a span"),
        ('{"text": "Ke Bali", "spans": [{"start":2,"end":6,"text":"Bali","label":"L"}]}', "holds"),
        ('{"isi": "Ke Bali"}', "expected a text"),
        ('{"text": "Ke Bali",,}', "not JSON"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, line, message):
    before = FILES["doccano"] * 2 if line.startswith("{") else "Ke\tO\n\n"
    with pytest.raises(DataError, match=f"line 3: .*{message}"):
        read(tmp_path, before + line)


def test_spans_from_a_program_are_checked():
    with pytest.raises(DataError, match="2 texts but 1 lists"):
        MarkedTexts.of(["a", "b"], [[]])
    with pytest.raises(DataError, match=r"Text 1: .* not a span"):
        MarkedTexts.of(["a", "b"], [[], (0, 1, "X")])


def test_scores_of_a_case_worked_by_hand():
    scores = span_scores([SPANS, []], [[(0, 4, "PER"), (15, 19, "LOC")], [(0, 1, "LOC")]])
    assert scores["types"]["LOC"] == {"precision": 0.5, "recall": 1, "f1": 2 / 3, "support": 1}
    assert (scores["micro_f1"], scores["macro_f1"]) == (0.4, 1 / 3)


TAGS = st.sampled_from(["O", "B-A", "I-A", "B-B", "I-B", "E-B", "S-A"])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.lists(st.tuples(TAGS, TAGS), min_size=1, max_size=6), min_size=1, max_size=4))
def test_tags_are_read_and_scored_as_seqeval_does(tmp_path_factory, pairs):
    metrics, folder = pytest.importorskip("seqeval.metrics"), tmp_path_factory.getbasetemp()
    sides = [[["S-A"], *([pair[side] for pair in row] for row in pairs)] for side in (0, 1)]
    files = ("\n".join("".join(f"x {tag}\n" for tag in row) for row in side) for side in sides)
    ours = span_scores(*(read(folder, content).spans for content in files))
    theirs = metrics.classification_report(*sides, output_dict=True, zero_division=0)
    means = {f"{m} avg": {rate: ours[f"{m}_{rate}"] for rate in RATES} for m in MEANS}
    assert theirs.keys() == (ours["types"] | means).keys()
    for name, rates in (ours["types"] | means).items():
        assert list(rates.values())[:3] == pytest.approx(list(theirs[name].values())[:3])
