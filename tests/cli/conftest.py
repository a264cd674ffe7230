import pytest

from textklas import TextClassifier


@pytest.fixture(scope="session")
def topics_model(topics):
    return TextClassifier(tune=False).fit(*topics).model_


@pytest.fixture(autouse=True)
def workspace(tmp_path, write_csv, topics, topics_model):
    """Commands run in a folder that holds `topics.csv` and `topics.tkl`."""
    write_csv("topics.csv", text=topics.texts, label=topics.labels)
    topics_model.save(tmp_path / "topics.tkl")
