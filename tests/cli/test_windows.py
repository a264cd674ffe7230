import os
from types import SimpleNamespace

import pytest
import typer.core


@pytest.mark.parametrize("text", ["bagus?", "~", "*"])
def test_a_text_is_not_expanded_as_a_path(command, monkeypatch, tmp_path, text):
    (tmp_path / "bagus1").touch()
    monkeypatch.setattr(typer.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    assert command("predict", "sentimen", "--json", "--text", text).json()["text"] == text
