import pytest

from textklas import limits
from textklas.errors import DataError
from textklas.labels import label_key
from textklas.tables import choose_columns, open_table, parse_label_map, read_labelled

LONG = "aplikasi ini bagus sekali"


def labelled(path, label_map=None, **given):
    table = open_table(path)
    columns = choose_columns(table, labels="required", **given)
    return read_labelled(table, columns, label_map=label_map)


def with_labels(saved, *cells):
    return saved("text\tlabel\n" + "".join(f"a\t{cell}\n" for cell in cells))


@pytest.mark.parametrize(
    ("header", "rows", "text", "label"),
    [
        ("Total Review,Customer Review,Kelas", [f"3,{LONG},a"], "Customer Review", ["Kelas"]),
        ("id,ujaran,lang,kode", [f"1,{LONG},in,a", f"2,{LONG},en,b"], "ujaran", ["kode"]),
        ("content,thumbsUpCount,score", [f"{LONG},0,5", f"{LONG},1,1"], "content", ["score"]),
        ("text,kasar,sara", ["a,0,1", "b,1,1"], "text", ["kasar", "sara"]),
        ("text,predicted,confidence", ["a,positif,0.9", "b,negatif,0.8"], "text", []),
        ("tweet,sentimen", [",positif"], "tweet", ["sentimen"]),
        ("text,text,label", ["a,a,x"], "text", ["label"]),
    ],
)
def test_columns_are_found(saved, header, rows, text, label):
    columns = choose_columns(open_table(saved("\n".join([header, *rows]))), labels="optional")
    assert (columns.text, columns.label) == ([text], label)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("tweet,komentar,label\na,b,c", "'tweet', 'komentar'.*--text-column"),
        ("text,label_1,label_2\na,b,c", "'label_1', 'label_2'.*--label-column"),
        ("id,text\n1,a", "no label column.*--label-column"),
    ],
)
def test_unclear_columns_are_listed(saved, content, message):
    with pytest.raises(DataError, match=message):
        labelled(saved(content))


def test_given_text_columns_are_joined(saved):
    path = saved('{"judul": "a", "isi": null, "y": 1}\n{"judul": "b", "isi": "c", "y": 0}\n')
    assert labelled(path, text=["JUDUL", "2"], label=["y"]).texts.to_pylist() == ["a", "b c"]
    with pytest.raises(DataError, match=r"no column 'teks'.*'judul'"):
        labelled(path, text=["teks"])


@pytest.mark.parametrize(
    ("value", "key"),
    [(" Sangat\xa0 Baik", "sangat baik"), (1.0, "1"), ("-1,50", "-1.50"), (10, "10"), (None, "")],
)
def test_label_key(value, key):
    assert label_key(value) == key


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["Baik", "baik ", "Baik"], ["Baik"] * 3),
        (["1.0", "1,0", "1", "0,5", "5"], ["1", "1", "1", "0,5", "5"]),
        (["Ibu, Anak", "Dapur"], ["Ibu, Anak", "Dapur"]),
        (["['a']", "['b']"], ["a", "b"]),
        (["['a', 'b']", '["a"]', "[]"], [["a", "b"], ["a"], []]),
        (["a, b", "a", "b,a"], [["a", "b"], ["a"], ["b", "a"]]),
        (["a|b", "b|c", "a|c"], [["a", "b"], ["b", "c"], ["a", "c"]]),
    ],
)
def test_label_cells(saved, cells, labels):
    assert labelled(with_labels(saved, *cells)).labels == labels


@pytest.mark.parametrize(
    "content",
    [
        "__label__a __label__b x\n__label__b y\n",
        '{"text": "x", "labels": ["a", "b"]}\n{"text": "y", "labels": ["b"]}\n',
        "text,a,b\nx,1,1.0\ny,0,1\nz,,\n",
    ],
)
def test_multilabel_sources(saved, content):
    data = labelled(saved(content))
    assert (data.multilabel, data.labels, data.label_names) == (
        True,
        [["a", "b"], ["b"]],
        ["a", "b"],
    )


def test_flag_columns_hold_flags_only(saved):
    with pytest.raises(DataError, match="'b' has '2' in row 2"):
        labelled(saved("text,a,b\n,1,2\nx,1,2\n"), label=["a", "b"])


def test_incomplete_rows_are_skipped_and_counted(saved):
    data = labelled(saved("text,label\n ,a\nb,\nc,nan\ntext,label\nNA,None\n"))
    assert (data.texts.to_pylist(), data.labels, list(data.rows)) == (["NA"], ["None"], [3])
    assert (data.skipped_no_text, data.skipped_no_label) == (1, 2)


def test_label_map_must_cover_every_label(saved):
    path = with_labels(saved, "1", "2.0", "5")
    assert labelled(path, "1, 2=negatif; 5=positif;").labels == ["negatif", "negatif", "positif"]
    with pytest.raises(DataError, match="does not cover '2', '5'"):
        labelled(path, "1=negatif")


@pytest.mark.parametrize("text", ["", "1", "=a", "1=nan", "1=a,2=b", "1=a;1.0=b"])
def test_malformed_label_map(text):
    with pytest.raises(DataError, match="--label-map"):
        parse_label_map(text)


def test_too_many_classes(saved):
    with pytest.raises(DataError, match="1,001 different labels"):
        labelled(with_labels(saved, *range(limits.CLASSES + 1)))


@pytest.mark.parametrize(
    ("cells", "label_map", "labels"),
    [
        (["a", "-", "?", "NULL", "N/A", "#N/A", "nan", "None"], None, ["a", "None"]),
        (["+", "-", "?"], None, ["+", "-"]),
        (["a, b", "a", "b", "-"], None, [["a", "b"], ["a"], ["b"]]),
        (["1", "-", "?"], "1=a;-=b", ["a", "b"]),
        (["1.0", "5"], {1: "negatif", "5": "a=b;c"}, ["negatif", "a=b;c"]),
        (["1", "3", "5", "3.0"], "1=negatif;3=;5=positif", ["negatif", "positif"]),
        (["1", "3"], {1: "negatif", 3: None}, ["negatif"]),
        (["a, b", "a", "b"], "a=x;b=", [["x"], ["x"], []]),
        (["1", "5"], "'1=negatif;5=positif'", ["negatif", "positif"]),
    ],
)
def test_placeholders_and_label_maps(saved, cells, label_map, labels):
    assert labelled(with_labels(saved, *cells), label_map).labels == labels


def test_columns_by_position(saved):
    assert labelled(saved("id,text,label\n1,a,b\n"), text=3, label=[2]).labels == ["a"]


@pytest.mark.parametrize(
    "content",
    [
        '{"text": "a", "media": [{"n": 1}]}\n{"text": "b", "media": [{"n": 2}]}\n',
        "text,media\na,[{'n': 1}]\nb,[{'n': 2}]\n",
    ],
)
def test_objects_are_not_guessed_to_be_labels(saved, content):
    assert choose_columns(open_table(saved(content)), labels="optional").label == []


def test_a_full_stop_after_a_word_makes_no_new_class():
    assert label_key("Negatif. ") == label_key("negatif")
    assert len({*map(label_key, ["a.", "a", "dll.", "dll", "baik...", "baik"])}) == 6
