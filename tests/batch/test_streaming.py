import pytest

from textklas.batch import streaming, tagging
from textklas.model.model import load
from textklas.model.scoring import Scorer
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
    model, score, sizes = load("sentimen"), Scorer.map, []
    whole = job(model, tmp_path / "whole.csv")

    def watched(self, finish, texts, threads):
        sizes.append(len(texts))
        return score(self, finish, texts, threads)

    monkeypatch.setattr(streaming, "BATCH_CELLS", 7 * len(model.classes_))
    monkeypatch.setattr(Scorer, "map", watched)
    assert job(model, tmp_path / "cut.csv").equals(whole)
    assert max(sizes) == 7
