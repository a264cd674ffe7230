import pytest

from textklas.batch import streaming, tagging
from textklas.model.model import Model, load
from textklas.tables import open_table, open_writer

TEXTS = [f"{word} {number}" for number in range(20) for word in ("bagus", "jelek;=1", "@a biasa")]


def tagged(model, path):
    with open_writer(path) as writer:
        assert tagging.tag_table(model, *tagging.table_of(TEXTS), writer) == len(TEXTS)
    return open_table(path).read()


def least_sure(model, _):
    return tagging.least_sure(model, *tagging.table_of(TEXTS), 3)


@pytest.mark.parametrize("job", [tagged, least_sure])
def test_scores_held_at_once_are_bounded_and_change_no_result(job, tmp_path, monkeypatch):
    model, tags, sizes = load("sentimen"), Model.tags, []
    whole = job(model, tmp_path / "whole.csv")

    def watched(self, texts, *args, **options):
        sizes.append(len(texts))
        return tags(self, texts, *args, **options)

    monkeypatch.setattr(streaming, "BATCH_CELLS", 7 * len(model.classes_))
    monkeypatch.setattr(Model, "tags", watched)
    assert job(model, tmp_path / "cut.csv").equals(whole)
    assert max(sizes) == 7
