import io
import json
import pickle
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textklas
from textklas import TextClassifier, limits
from textklas.errors import ModelFileError
from textklas.text import chain

HEADER = "textklas.json"
TEXTS = ["aplikasinya gak memuaskan 😡", "yg ini bagusss", "Besok rapat jam 9"]
LIGHT_LOAD = """
import sys, textklas
for path in sys.argv[1:]:
    textklas.load(path).predict(["gak memuaskan &amp; mahal"])
print([name for name in ("sklearn", "nltk", "torch") if name in sys.modules])
"""


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return buffer.getvalue()


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=True)
    return buffer.getvalue()


@pytest.fixture(scope="module")
def load_bytes(tmp_path_factory):
    path = tmp_path_factory.mktemp("damaged") / "given.tkl"

    def load(content):
        path.write_bytes(content)
        return textklas.load(path)

    return load


@pytest.fixture(scope="module")
def members(posts_model_file):
    return members_of(posts_model_file)


def test_file_holds_only_json_text_and_plain_arrays(members):
    assert {Path(name).suffix for name in members} == {".json", ".txt", ".npy"}
    arrays = [np.load(io.BytesIO(part)) for name, part in members.items() if name.endswith(".npy")]
    assert {array.dtype.kind for array in arrays} <= set("biuf")
    assert json.loads(members[HEADER])["classes"] == ["negatif", "netral", "positif"]


def test_loading_and_saving_again_gives_the_same_file(posts_model_file, members, tmp_path):
    textklas.load(posts_model_file).save(tmp_path / "again.tkl")
    assert members_of(tmp_path / "again.tkl") == members


@pytest.mark.parametrize(
    "content",
    [b"", b"text,label\nbagus,positif\n", pickle.dumps({"a": 1}), zipped({"sheet.xml": "<a/>"})],
    ids=["empty", "csv", "pickle", "zip"],
)
def test_foreign_file_is_told_apart(load_bytes, content):
    with pytest.raises(ModelFileError, match=r"given\.tkl is not a textklas model"):
        load_bytes(content)


@pytest.mark.parametrize("name", ["absent.tkl", "."])
def test_missing_file_is_named(tmp_path, name):
    with pytest.raises(ModelFileError, match="Cannot open the model"):
        textklas.load(tmp_path / name)


def test_newer_file_asks_for_an_upgrade(load_bytes):
    with pytest.raises(ModelFileError, match=r"newer textklas, in format 999.*Upgrade"):
        load_bytes(zipped({HEADER: '{"format": 999}', "unknown.npy": b"?"}))


def test_oversized_file_is_refused(posts_model_file, members, monkeypatch):
    monkeypatch.setattr(limits, "MODEL_BYTES", sum(map(len, members.values())) - 1)
    with pytest.raises(ModelFileError, match=r"unpacks to .* The limit is"):
        textklas.load(posts_model_file)


@settings(max_examples=30)
@given(share=st.floats(0.001, 1))
def test_truncated_file_is_damaged(load_bytes, posts_model_file, share):
    content = posts_model_file.read_bytes()
    with pytest.raises(ModelFileError, match="is damaged"):
        load_bytes(content[: int(len(content) * share) - 1])


@settings(max_examples=60)
@given(at=st.integers(-1_500, 200) | st.integers(0, 2**24), bit=st.integers(0, 7))
def test_flipped_bit_is_refused_or_harmless(load_bytes, posts_model, posts_model_file, at, bit):
    content = bytearray(posts_model_file.read_bytes())
    content[at % len(content)] ^= 1 << bit
    try:
        model = load_bytes(content)
    except ModelFileError:
        return
    np.testing.assert_array_equal(model.predict_proba(TEXTS), posts_model.predict_proba(TEXTS))


@pytest.mark.parametrize(
    "change",
    [
        {"format": "1"},
        {"classes": ["a", "b"]},
        {"classes": None},
        {"classes": [["a"], ["b"], ["c"]]},
        {"chain": {"version": 99}},
        {"blocks": ["os.system"]},
        {"task": {"name": "poems"}},
        {"config": {"classifier": "jungle"}},
        {"config": {"classifier": "knn"}},
        {"config": {"patterns": ["("]}},
    ],
)
def test_wrong_header_is_damage(load_bytes, members, change):
    header = json.loads(members[HEADER])
    config = header["config"] | change.get("config", {})
    with pytest.raises(ModelFileError, match="is damaged"):
        load_bytes(zipped(members | {HEADER: json.dumps(header | change | {"config": config})}))


def test_missing_setting_is_not_filled_from_todays_defaults(load_bytes, members):
    header = json.loads(members[HEADER])
    del header["config"]["negation_span"]
    with pytest.raises(ModelFileError, match="lacks the setting negation_span"):
        load_bytes(zipped(members | {HEADER: json.dumps(header)}))


@pytest.mark.parametrize("name", ["linear", "nb", "knn", "tree"])
def test_array_that_is_missing_or_cut_short_is_refused_or_harmless(
    load_bytes, posts, tmp_path, name
):
    model = TextClassifier(name, tune=False).fit(posts.texts[:40], posts.labels[:40])
    model.save(tmp_path / "model.tkl")
    whole, expected = members_of(tmp_path / "model.tkl"), model.predict_proba(TEXTS)
    for member in (member for member in whole if member.endswith(".npy")):
        rest = {other: part for other, part in whole.items() if other != member}
        shorter = np.atleast_1d(np.load(io.BytesIO(whole[member])))[:-1]
        for content in (rest, rest | {member: npy(shorter)}):
            try:
                chances = load_bytes(zipped(content)).predict_proba(TEXTS)
            except ModelFileError:
                continue
            np.testing.assert_array_equal(chances, expected, member)


def test_pickled_array_is_never_unpickled(load_bytes, members, tmp_path):
    class Touch:
        def __reduce__(self):
            return Path.touch, (tmp_path / "unpickled",)

    with pytest.raises(ModelFileError, match="is damaged"):
        load_bytes(zipped(members | {"classifier/bias.npy": npy(np.array([Touch()]))}))
    assert not (tmp_path / "unpickled").exists()


def test_failed_save_leaves_the_earlier_file(posts_model, tmp_path, monkeypatch):
    def full_disk(*_, **__):
        raise OSError("No space left on device")

    path = tmp_path / "model.tkl"
    path.write_bytes(b"earlier")
    monkeypatch.setattr(zipfile.ZipFile, "writestr", full_disk)
    with pytest.raises(OSError, match="No space"):
        posts_model.save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"earlier"


def test_later_changes_to_the_shipped_lists_change_no_prediction(
    posts_model, posts_model_file, posts, monkeypatch
):
    changed = chain.default_lists(posts_model.config) | {
        "slang": "bagus\tjelek\n",
        "negators": "yang\n",
        "concepts": "other = 'bagus jelek'",
        "stemming.added": "memuaskan\naplikasinya\n",
    }
    monkeypatch.setattr(chain, "default_lists", lambda config: changed)
    assert textklas.Preprocessor().tokens("yang bagus") == ["yang", "NEG_jelek"]
    chances = textklas.load(posts_model_file).predict_proba(posts.texts)
    np.testing.assert_array_equal(chances, posts_model.predict_proba(posts.texts))


def test_loading_and_predicting_import_neither_scikit_learn_nor_nltk(
    python, posts_model_file, topics, tmp_path
):
    shutil.copy(posts_model_file, tmp_path)
    for name in ("nb", "knn", "svm", "logreg", "tree"):
        config = "skripsi" if name == "nb" else None
        TextClassifier(name, config=config, tune=False).fit(*topics).save(tmp_path / name)
    assert python("-c", LIGHT_LOAD, *tmp_path.iterdir()).strip() == "[]"
