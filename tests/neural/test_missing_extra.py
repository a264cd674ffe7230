import sys

import pytest


@pytest.mark.parametrize("option", [("--classifier", "transformer"), ("--embeddings", "folder")])
def test_missing_extra_gives_the_install_command(
    command, write_csv, topics, tmp_path, monkeypatch, option
):
    for name in list(sys.modules):
        if name.startswith(("textklas.neural", "textklas.classifiers.transformer")):
            monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "torch", None)
    path = write_csv("topics.csv", text=topics.texts, label=topics.labels)
    result = command("train", path, *option)
    assert result.code == 1
    assert "needs the 'neural' extra" in result.err
    assert "pip install" in result.err
    assert list(tmp_path.iterdir()) == [path]
