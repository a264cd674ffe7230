"""What is asked, and that no answer is ever lost."""

import csv
import random
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textklas
from textklas.data.source import Source
from textklas.errors import DataError
from textklas.labelling import desk as desks
from textklas.labelling import sheet
from textklas.labelling.desk import Desk
from textklas.labelling.questions import Questions, read_unlabelled


def save_as_excel(path, rows, separator=";", encoding="cp1252"):
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=separator)
        writer.writeheader()
        writer.writerows(rows)


def texts_of(questions):
    return [question["text"] for question in questions]


def test_repeats_are_asked_once_and_texts_without_words_never(sit):
    whole = "Listrik padam lagi sejak pagi tadi di seluruh kota"
    texts = ["RT @a: Listrik padam lagi sejak pagi tadi di sel…", whole, whole.upper(), "", "@akun"]
    person = sit([*texts, "Air keruh &amp; bau"])
    assert set(texts_of(person.answer(2, ["ekonomi"]))) == {whole, "Air keruh & bau"}
    assert person.desk.state()["question"] is None
    assert {row["row"] for row in person.rows()} == {"2", "6"}


def test_every_fourth_text_is_random_and_every_text_comes_up(sit, topics):
    asked = sit().answer(150)
    assert [each["random"] for each in asked[:40]] == [False, False, False, True] * 10
    assert sorted(texts_of(asked)) == sorted(topics.texts)


def test_a_sample_is_the_same_whatever_the_order_of_the_file(sit, topics):
    one = sit(sample=20, output="a.csv")
    other = sit(random.Random(1).sample(topics.texts, 150), sample=20, output="b.csv")
    assert one.answer(20) == other.answer(20)
    assert one.desk.state()["question"] is None
    assert {row["picked"] for row in one.rows()} == {"random"}


def test_undo_asks_again_and_skipping_leaves_the_label_empty(sit):
    person = sit()
    first, second = person.answer(2)
    person.desk.undo([person.desk.state()["last"].id])
    assert person.desk.state()["question"] == second
    person.desk.answer(int(second["key"]), None)
    assert person.labels() == {first["text"]: person.truth[first["text"]], second["text"]: ""}
    assert sit().desk.state()["question"] not in (first, second)


def test_a_tab_left_behind_can_be_undone_and_cannot_skip_an_answer_away(sit):
    person = sit()
    (asked,) = person.answer(labels=["ekonomi"])
    person.desk.answer(int(asked["key"]), None)
    person.desk.answer(int(asked["key"]), ["ekonomi"])
    person.desk.answer(int(asked["key"]), ["kuliner"])
    assert person.labels() == {asked["text"]: "kuliner"}
    person.desk.undo([person.desk.state()["last"].id])
    assert person.labels() == {asked["text"]: "ekonomi"}
    assert len(person.desk.journal.history) == 2


def test_a_second_desk_for_one_output_is_refused(sit):
    desk = sit().desk
    with pytest.raises(DataError, match="Another `textklas label` is using"):
        Desk(desk.questions, desk.output, [])


def test_a_changed_input_keeps_every_answer_and_asks_none_again(sit, topics):
    asked = texts_of(sit().answer(10))
    person = sit([f"RT @akun: {text}" for text in topics.texts[::-1] if text != asked[0]])
    assert person.desk.state()["open"] == 140
    assert [row["text"] for row in person.rows()] == asked
    assert [bool(row["row"]) for row in person.rows()] == [False] + [True] * 9


def test_the_output_cut_at_any_place_changes_no_answer(sit):
    (person := sit()).answer(3)
    path, whole = person.desk.output, person.desk.output.read_bytes()
    for end in range(len(whole)):
        path.write_bytes(whole[:end])
        person.desk.save()
        if not person.desk.problem:
            assert path.read_bytes() == whole, whole[:end]
    path.unlink()
    assert sit().desk.output.read_bytes() == whole


def test_the_output_alone_is_enough_to_go_on(sit):
    (person := sit()).answer(9)
    before, upcoming = person.rows(), person.desk.state()["question"]
    person.desk.output.rename(person.desk.output.with_name("copy.csv"))
    moved = sit(output="copy.csv")
    assert (moved.rows(), moved.desk.state()["question"]) == (before, upcoming)


@pytest.mark.parametrize("restarted", [False, True])
def test_an_old_copy_saved_by_excel_changes_only_what_was_edited(sit, topics, restarted):
    person = sit([f"{text} 😊" for text in topics.texts], classes=["01", "02"])
    person.answer(4, ["01"])
    held = [row | {"label": "1", "catatan": ""} for row in person.rows()]
    person.desk.undo([held[3]["answer_id"]])
    person.answer(3, ["02"])
    expected = person.labels() | {held[0]["text"]: "baru", held[1]["text"]: ""}
    held[0] |= {"label": "baru", "catatan": "ragu"}
    held[1]["label"] = ""
    save_as_excel(person.desk.output, [*held[::-1], {"text": "tambahan", "label": "baru"}])
    person = sit() if restarted else person
    person.desk.save()
    assert person.labels() == expected | {"tambahan": "baru"}
    assert [(r["label"], r["catatan"]) for r in person.rows() if r["catatan"]] == [("baru", "ragu")]


def test_answers_go_on_while_excel_holds_the_output(sit, monkeypatch):
    (person := sit()).answer()

    def held(*_):
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", held)
        person.answer(2)
        assert "open in Excel" in person.desk.state()["problem"]
        assert len(person.rows()) == 1
    assert len(sit().rows()) == 3


def test_a_long_output_is_written_later(sit, monkeypatch):
    monkeypatch.setattr(desks, "_QUICK_ROWS", 2)
    (person := sit()).answer(4)
    assert len(person.rows()) == 2
    assert len(sit().rows()) == 4


def test_another_file_is_never_replaced(sit, write_csv, tmp_path):
    before = write_csv("out.csv", text=["a b"], label=["x"]).read_bytes()
    with pytest.raises(DataError, match="left alone"):
        sit()
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_typed_classes_last_and_keep_their_keys(sit):
    person = sit(classes=["b"])
    person.desk.set_classes([" lain  lain ", "B", "a"])
    assert sit(classes=["b"]).desk.classes() == ["b", "lain lain", "a"]
    with pytest.raises(DataError, match="missing label"):
        sit().desk.set_classes(["N/A"])


def test_a_files_own_labels_are_taken_once(sit, write_csv, topics):
    path = write_csv("in.csv", text=topics.texts, kelas=topics.labels[:30] + [""] * 120)
    found, person = read_unlabelled(Source([path])), sit()
    person.desk.adopt(found.given)
    assert (found.classes, person.desk.state()["open"]) == (sorted(set(topics.labels)), 120)
    rows = person.rows()
    rows[0]["label"] = "baru"
    save_as_excel(person.desk.output, rows)
    (person := sit()).desk.adopt(found.given)
    assert person.labels()[topics.texts[0]] == "baru"
    assert [row["picked"] for row in person.rows()] == ["given"] * 30


def test_stars_are_no_labels_and_a_fully_labelled_file_gives_only_classes(write_csv, topics):
    stars = write_csv("a.csv", content=topics.texts, score=[1, 5, ""] * 50)
    assert read_unlabelled(Source([stars]))[1:] == ([], [])
    full = write_csv("b.csv", text=topics.texts, label=topics.labels)
    assert read_unlabelled(Source([full]))[1:] == ([], sorted(set(topics.labels)))


NAMES = ["a", "=1+1", "Ibu, Anak", "Ibu", "Anak", "[x]", '"q"', "+", "-1", "😊", "a|b"]
CELLS = st.text(st.sampled_from("ab =+-@'\",;\t\n\r😊é"), max_size=12).map("{}kata".format)


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(CELLS, st.lists(st.sampled_from(NAMES), max_size=2, unique=True)), max_size=5
    )
)
def test_any_answers_come_back_from_the_output(answers):
    texts = [f"{text} {at}" for at, (text, _) in enumerate(answers)]
    questions = Questions(pa.chunked_array([["lain", *texts]]))
    with TemporaryDirectory() as folder:
        desk = Desk(questions, Path(folder, "a.csv"), NAMES)
        for place, (_, labels) in zip(questions.places(texts), answers, strict=True):
            desk.answer(questions.keys[place], labels)
        assert not list(sheet.edits(sheet.read_sheet(desk.output), desk.journal))
        copy = Desk(questions, desk.output.rename(Path(folder, "b.csv")), [])
        assert copy.journal.current == desk.journal.current
        assert [list(each.labels) for each in copy.journal.current.values()] == [
            a[1] for a in answers
        ]
        for each in (desk, copy):
            each.journal.close()


def test_a_formula_stays_text(sit):
    person = sit(["=HYPERLINK(1) klik"], classes=["=1+1"])
    person.answer(labels=["=1+1"])
    assert person.labels() == {"'=HYPERLINK(1) klik": "'=1+1"}
    assert textklas.read(person.desk.output).label.tolist() == ["=1+1"]
