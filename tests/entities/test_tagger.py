import io
import itertools
import pickle
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone

import textklas
from textklas.entities.crf import find_spans
from textklas.entities.reading import Sentences
from textklas.errors import ConfigError, DataError, ModelFileError
from textklas.tasks.spans import allowed_moves, barred

quick = settings(derandomize=True, deadline=None, max_examples=80)
NOISE = [
    "😡",
    "👨‍👩‍👧",
    "\ud83d\ude21",
    "\ud83d",
    "&amp;",
    "&#128545;",
    "<b>",
    "Ã©",
    "ðŸ˜¡",
    "ＡＢ",
]
NOISE += ["https://t.co/x", "\u200b", "İ", "\\n", "\r\n", "RT @a:", "#a", "½", "", "a-b", "\0"]


@pytest.fixture(scope="module")
def greedy():
    """A model to which nearly every run of tokens is one span, so that only rules end it."""
    texts = ["a b c", "Ada Kata Lain", "ini , itu - dan 12 lagi", "X", "Dr. Satu dua tiga empat"]
    return textklas.EntityTagger().fit(texts, [[(0, len(text), "ALL")] for text in texts])


def test_it_learns_saves_and_pickles(tagger, marked, tmp_path):
    _, texts, spans = marked
    assert tagger.predict(texts) == spans
    tagger.save(tmp_path / "m.tkl")
    found = tagger.entities(texts)
    assert list(found) == ["row", "start", "end", "text", "type", "confidence"]
    for twin in (textklas.load(tmp_path / "m.tkl"), pickle.loads(pickle.dumps(tagger))):
        assert twin.entities(pa.array(texts)).equals(found)


def test_row_order_changes_no_byte(tagger, marked):
    again = clone(tagger).fit(marked[1][::-1], marked[2][::-1])
    assert pickle.dumps(again.model_) == pickle.dumps(tagger.model_)


def test_batches_and_threads_change_nothing(tagger, marked):
    texts = [f"{text} kata{at}" for at, text in enumerate(marked[1] * 150)]
    assert tagger.predict(texts)[::997] == [tagger.predict([text])[0] for text in texts[::997]]


def test_a_full_table_of_rows_changes_nothing(tagger, marked, saved, monkeypatch):
    texts = [f"kata{at} {text}" for at, text in enumerate(marked[1] * 4)]
    monkeypatch.setattr("textklas.entities.rows._CELLS", 320 * 45)  # Room for 64 forms.
    cramped = textklas.load(saved)
    for batch in (texts[:5], texts[5:20], texts, texts[::-7]):
        assert cramped.entities(batch).equals(tagger.entities(batch))


def test_more_types_than_fit_in_one_vector():
    texts = [f"ini Nama{kind} Kedua dan Satu{kind} saja" for kind in "ABCDEFGHI"]
    spans = [[(4, 15, text[8]), (20, 25, text[8])] for text in texts]
    assert textklas.EntityTagger().fit(texts, spans).predict(texts) == spans


def test_empty_and_missing_texts(tagger):
    assert tagger.entities([]).shape == (0, 6)
    tagged = tagger.tag(pd.Series([None, "", "di Medan , kata Siti , hujan"], list("abc")))
    assert tagged.loc["c"].to_dict() == {"LOC": "Medan", "PER": "Siti"}
    assert tagged.isna().sum(axis=1).tolist() == [2, 2, 0]


@quick
@given(st.lists(st.sampled_from(NOISE), max_size=6), st.lists(st.sampled_from(NOISE), max_size=3))
def test_offsets_index_the_string_as_given(tagger, before, after):
    opening = " ".join(before) + " !\n"
    text = f"{opening}rumah Budi Santoso dekat Bandung no1 !\n{' '.join(after)}"
    found = tagger.entities(["😡", text])
    places = {(at - len(opening), name) for at, name in zip(found.start, found.text, strict=True)}
    assert {(6, "Budi Santoso"), (25, "Bandung")} <= places


@quick
@given(st.lists(st.sampled_from([*NOISE, " ", "."]) | st.text(max_size=4)).map("".join))
def test_spans_are_in_order_and_inside_any_text(greedy, text):
    edges = [edge for span in greedy.predict([text])[0] for edge in span[:2]]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])
    assert all(start < end for start, end in zip(edges[::2], edges[1::2], strict=True))


def test_training_counts_surrogates_and_parts_words_at_hyphens():
    texts = [f"\ud83d\ude21\ud83d\ude21\ud83d\ude21 tol {a}-Solo macet" for a in ("Yogya", "Ngawi")]
    spans = [[(11, 16, "DARI"), (17, 21, "KE")]] * 2
    assert textklas.EntityTagger().fit(texts, spans).predict(texts) == spans


@pytest.mark.parametrize(
    "end", [". ", "! ", "?", "\n", "... ", ".", "<br>\n", " http://a.co/bcdefg "]
)
def test_no_span_crosses_a_sentence(greedy, end):
    assert greedy.entities(["Ada Kata Lain Kata"]).text.tolist() == ["Ada Kata Lain Kata"]
    names = greedy.entities([f"Ada Kata{end}Lain Kata"]).text
    assert len(names)
    assert not any("Ada" in name and "Lain" in name for name in names)


def test_a_dot_inside_a_name_ends_no_sentence():
    texts = ["Dr. Ani", "George W. Bush", "PT. Maju", "Budi S.Kom. Jaya", "Kompas.com"]
    spans = [[(0, len(text), "X")] for text in texts]
    assert textklas.EntityTagger().fit(texts, spans).predict(texts) == spans


def test_a_model_of_tidy_sentences_finds_a_name_at_the_very_end(marked):
    rows = [row for row in zip(*marked[1:], strict=True) if row[0].startswith("kemarin")]
    tidy = textklas.EntityTagger().fit(
        [t.rpartition(" ")[0] for t, _ in rows], [s for _, s in rows]
    )
    found = tidy.entities(["kemarin Siti pergi ke Solo", "kemarin Siti pergi ke Solo."])
    assert found.text.tolist() == ["Siti", "Solo"] * 2
    assert found.confidence[1] == found.confidence[3]


def test_a_text_with_no_stop_is_cut_up(greedy):
    assert greedy.entities(["a b c " * 1000]).end.max() == 5999


@quick
@given(st.integers(0, 2**31), st.integers(1, 3), st.sampled_from([1, 2, 5]))
def test_paths_and_confidence_equal_those_of_trying_every_path(seed, size, types):
    random, at, states = np.random.default_rng(seed), np.arange(size), 1 + 4 * types
    moves = barred(random.normal(size=(states, states)), allowed_moves(types))
    rows = random.integers(-50, 50, (size + 2, 5 * states), np.int16)
    rows[0] = 0
    forms, looks = (at + 1).astype(np.int32), np.zeros(size, np.int32)
    text = Sentences(forms, looks, at, at + 1, np.array([0, size]), np.zeros(1, int))
    spans, chances = find_spans(text, rows, 0.02, moves)
    scores = sum(rows[1 + near].reshape(5, states)[2 + at - near] for near in at) * 0.02
    paths = np.array(list(itertools.product(range(states), repeat=size)))
    closed = np.pad(paths, ((0, 0), (1, 1)))
    odds = np.exp(scores[at, paths].sum(1) + moves[closed[:, :-1], closed[:, 1:]].sum(1))
    best = paths[odds.argmax()]
    assert [t for _, start, end, _ in spans for t in range(start, end)] == list(at[best > 0])
    for (_, start, end, kind), chance in zip(spans, chances, strict=True):
        agree = (paths[:, start:end] == best[start:end]).all(1)
        assert kind == (best[start] - 1) // 4
        assert chance == pytest.approx(odds[agree].sum() / odds.sum(), abs=1e-3)


def test_what_cannot_be_learned_or_used_is_refused(tagger):
    with pytest.raises(DataError, match="0 types"):
        textklas.EntityTagger().fit(["a"], [[]])
    with pytest.raises(ConfigError, match="'k' has no use for entities"):
        textklas.EntityTagger(k=3).fit(["a"], [[(0, 1, "X")]])
    with pytest.raises(ConfigError, match="finds entities"):
        textklas.TextClassifier(start=tagger).fit(["a", "b"], ["x", "y"])


def test_without_knowledge_a_model_holds_no_traits(marked):
    plain = textklas.EntityTagger(knowledge=False).fit(*marked[1:])
    assert len(plain.model_.contents.traits.values) == 1
    assert plain.score(*marked[1:]) == 1


def changed(saved, path, part, change):
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            with target.open(name, "w") as member:
                if name == f"{part}.npy":
                    np.save(member, change(np.load(io.BytesIO(source.read(name)))))
                else:
                    member.write(source.read(name))
    return path


@pytest.mark.parametrize(
    "part", ["crf/clues", "crf/weights", "crf/moves", "crf/step", "traits/keys"]
)
@pytest.mark.parametrize("change", [lambda a: a[1:], lambda a: a.astype("c8"), lambda a: a[None]])
def test_arrays_that_do_not_fit_are_refused(saved, tmp_path, part, change):
    with pytest.raises(ModelFileError, match="do not fit"):
        textklas.load(changed(saved, tmp_path / "m.tkl", part, change))


def test_traits_beyond_their_table_are_refused(saved, tmp_path):
    with pytest.raises(ModelFileError, match="traits are wrong"):
        textklas.load(changed(saved, tmp_path / "m.tkl", "traits/values", lambda a: a + 8))


def test_weights_may_be_stored_column_by_column(tagger, marked, saved, tmp_path):
    twin = textklas.load(changed(saved, tmp_path / "m.tkl", "crf/weights", np.asfortranarray))
    assert twin.entities(marked[1]).equals(tagger.entities(marked[1]))
