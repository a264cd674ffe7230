"""What holds for any Unicode, however broken. The last test repeats it with bounds checking."""

import hashlib
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import textklas
from textklas import TextClassifier
from textklas.compiled.strings import pack, unpack
from textklas.text.repair import repair

# Pieces that the kernels look ahead or behind for, which random characters would rarely form.
PIECES = [
    *" \n\0\x1e\x1f-'\".,:/@#&;<>\\_2aZ",
    *"👍🏽🇮\u200d\ufe0f\u20e3\u0301\u200b\ud83d\udc4dİßẞﬃ㍿ﷺ𝐛Ã©\U0010ffff",
    *["RT ", "rt", "http", "https://", "www", ".com/", "t.co", "b'", "&amp;", "&#", "&#x1F44D;"],
    *["<br>", "<b>", "</", "\\u", "\\ud83d", "\\x", "\\xf0", "\\U", "00e9", "\\n", "â€", "ðŸ˜¡"],
    *["tidak ", "gak", "gpp", "anak", "meng", "di", "kan", "nya", "sss", "10", "a" * 127],
]
ANY_TEXT = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=14).map("".join)
BATCHES = st.lists(ANY_TEXT, max_size=10)
SETTINGS = [
    {},
    {"stopwords": True, "stemmer": "sastrawi", "hashtags": "remove"},
    {"repair": False, "remove_links": False, "remove_handles": False, "hashtags": "keep"},
    {"normalise_unicode": False, "lowercase": False, "sentences": True},
]
EXTREMES = ["", "gpp " * 3_000, "a" * 20_000, "a-" * 5_000, "👍" * 3_000, "!?" * 5_000, "&<" * 999]


def repaired(texts):
    return unpack(repair(pack(texts)))


@pytest.fixture(
    scope="module",
    params=[
        {"classifier": "linear", "word_ngrams": 3, "char_ngrams": [1, 8]},
        {"classifier": "knn", "metric": "manhattan"},
    ],
    ids=["folded", "matrix"],
)
def model(request, posts):
    return TextClassifier(config=request.param, tune=False).fit(*posts)


@pytest.mark.parametrize("settings", SETTINGS, ids=["default", "strict", "markup", "unicode"])
@given(texts=BATCHES)
@example(texts=EXTREMES)
@example(
    texts=["tidak", "bagus", "http", "://x", "RT", " a", "anak", "2", "👨\u200d", "👩", "@", "a"]
)
def test_tokens_do_not_depend_on_neighbours(preprocessor, settings, texts):
    transform = preprocessor(**settings).transform
    rows = transform(texts)
    assert rows == [transform([text])[0] for text in texts]
    assert rows == [" ".join(row.split()) for row in rows]


@given(text=ANY_TEXT)
@example(text="Gak-enak, www.a.id dan `itu`!! Rp10.000, anak-anak.")
def test_tokens_do_not_depend_on_where_a_block_of_bytes_ends(preprocessor, text):
    rows = preprocessor().transform(["x" + " " * gap + text for gap in range(1, 70)])
    assert len(set(rows)) == 1


@given(text=ANY_TEXT)
def test_scanner_loses_no_letter_or_digit(preprocessor, plain_words, text):
    steps = ["repair", "normalise_unicode", "lowercase", "remove_links", "remove_handles"]
    settings = plain_words | dict.fromkeys([*steps, "remove_rt"], False) | {"char_ngrams": ()}
    [tokens] = preprocessor(**settings).transform([text])
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    assert list(filter(str.isalnum, tokens)) == list(filter(str.isalnum, whole))


@given(text=ANY_TEXT)
def test_last_step_is_the_tokens(preprocessor, text):
    assert preprocessor().steps(text)["tokens"] == preprocessor().tokens(text)


@given(texts=BATCHES)
@example(texts=EXTREMES)
@example(texts=["Ã©\u0301", "e\u0301\u0323", "&amp;lt;b&amp;gt;"])
def test_repair_does_not_depend_on_neighbours(texts):
    assert repaired(texts) == [repaired([text])[0] for text in texts]


@given(text=ANY_TEXT)
@example(text="e\u0323\u0302")
def test_repairing_twice_changes_nothing(text):
    once = repaired([text])
    assert repaired(once) == once


@given(texts=BATCHES)
@example(texts=EXTREMES)
def test_probabilities_add_up_and_do_not_depend_on_neighbours(model, texts):
    chances = model.predict_proba(texts)
    assert chances.sum(1) == pytest.approx(np.ones(len(texts)))
    assert chances.tolist() == [model.predict_proba([text])[0].tolist() for text in texts]


def test_tables_grow_to_hold_a_text_of_new_words(model, preprocessor):
    words = [f"k{number}x" for number in range(30_000)]
    assert preprocessor().tokens(" ".join(words)) == words
    assert model.predict_proba([" ".join(words)]).sum() == pytest.approx(1)


ALSO_CHECKED = [
    Path(__file__).parents[1] / name
    for name in ("text/test_places.py", "text/test_repeats.py", "model/test_inconsistent_files.py")
]


@pytest.fixture
def checked_kernels(pytestconfig, tmp_path):
    """A folder for compiled kernels, kept between runs until their source changes."""
    if (cache := getattr(pytestconfig, "cache", None)) is None:
        return tmp_path
    files = sorted(Path(textklas.__file__).parent.rglob("*.py"))
    sources = [source for source in map(Path.read_bytes, files) if b"jit" in source]
    digest, folder = hashlib.sha256(b"".join(sources)).hexdigest(), cache.mkdir("boundscheck")
    if not (folder / digest).exists():
        shutil.rmtree(folder)
    return folder / digest


@pytest.mark.skipif(bool(os.environ.get("NUMBA_BOUNDSCHECK")), reason="this is the checked run")
def test_kernels_stay_inside_their_arrays(python, checked_kernels):
    # numba's cache ignores the flag, so the checked kernels need a cache of their own.
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(checked_kernels)}
    output = python(
        "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__, *ALSO_CHECKED, **checked
    )
    assert "passed, 1 skipped" in output
    assert list(checked_kernels.rglob("*.nbi"))
