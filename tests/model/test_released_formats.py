"""A model saved by a release opens in every later one. Never regenerate these files."""

import gzip
import json
import pickle
import zipfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import textklas
from textklas.config import Config
from textklas.model import contents
from textklas.model.archive import FORMAT
from textklas.model.migration import LATER_SETTINGS, from_format_1
from textklas.text.steps import Tokeniser

HERE = Path(__file__).parent
TEXTS = json.loads(gzip.decompress((HERE / "texts.json.gz").read_bytes()))
NO_EXTRA = find_spec("sentence_transformers") is None
PINNED = [
    pytest.param(
        path,
        id=f"{path.parent.name}-{path.stem}",
        marks=pytest.mark.skipif("neural" in path.stem and NO_EXTRA, reason="needs the extra"),
    )
    for path in sorted(HERE.glob("format*/*.npz"))
]
FIRST = json.loads((HERE / "format1/predictions.json").read_text(encoding="utf-8"))


def assert_answers(model, path):
    pinned = np.load(path)
    tokens = pinned["tokens"].tobytes().decode().split("\n")
    found = Tokeniser(model.chain).transform(TEXTS)
    assert [row for row in zip(TEXTS, tokens, found, strict=True) if row[1] != row[2]][:5] == []
    np.testing.assert_allclose(model.predict_proba(TEXTS), pinned["probabilities"], atol=1e-4)
    np.testing.assert_array_equal(model.predict(TEXTS), pinned["labels"])


@pytest.mark.parametrize("path", PINNED)
def test_a_released_model_gives_its_tokens_and_answers_also_when_saved_again(path):
    model = textklas.load(path.with_suffix(".tkl"))
    assert_answers(model, path)
    assert_answers(pickle.loads(pickle.dumps(model)), path)


@pytest.mark.parametrize(
    "path", sorted(HERE.glob("format*/entities.csv")), ids=lambda p: p.parent.name
)
def test_a_released_entity_model_gives_its_spans(path):
    pinned, found = pd.read_csv(path), textklas.load(path.with_suffix(".tkl")).entities(TEXTS)
    assert len(pinned) > 100
    assert found[pinned.columns].to_numpy().tolist() == pinned.to_numpy().tolist()


@pytest.mark.parametrize("name", FIRST["probabilities"])
def test_the_first_models_give_their_predictions(name):
    chances = textklas.load(HERE / f"format1/{name}.tkl").predict_proba(FIRST["texts"])
    np.testing.assert_allclose(chances, FIRST["probabilities"][name], atol=1e-4)


def test_a_rule_of_a_later_chain_would_be_noticed(monkeypatch):
    def too_eager(header, parts):
        header, parts = from_format_1(header, parts)
        return header | {"chain": {"version": 2}}, parts

    monkeypatch.setattr(contents, "from_format_1", too_eager)
    with pytest.raises(AssertionError, match="gak-enak"):
        assert_answers(textklas.load(HERE / "format1/default.tkl"), HERE / "format1/default.npz")


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_every_format_has_its_models(number):
    assert list(HERE.glob(f"format{number}/*.npz"))


def test_every_setting_since_format_1_says_what_older_models_had():
    header = json.loads(zipfile.Path(HERE / "format1/default.tkl", "textklas.json").read_text())
    assert set(Config.__struct_fields__) - set(header["config"]) == set(LATER_SETTINGS)
