"""A model saved by a release opens in every later one. Never regenerate these files."""

import json
from pathlib import Path

import numpy as np
import pytest

import textklas
from textklas.model.archive import FORMAT

HERE = Path(__file__).parent


@pytest.mark.parametrize(
    "path", sorted(HERE.glob("format*/*.tkl")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)
def test_a_released_model_still_gives_its_predictions(path):
    saved = json.loads((path.parent / "predictions.json").read_text(encoding="utf-8"))
    chances = textklas.load(path).predict_proba(saved["texts"])
    np.testing.assert_allclose(chances, saved["probabilities"][path.stem], atol=1e-4)


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_every_format_has_its_models(number):
    assert list(HERE.glob(f"format{number}/*.tkl"))
