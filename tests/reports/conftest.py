import pytest

from textklas.data.dataset import Dataset, load_dataset
from textklas.data.source import Source
from textklas.reports import training
from textklas.reports.options import ReportOptions
from textklas.training.run import train


@pytest.fixture(scope="session")
def sample():
    return load_dataset(Source(["contoh-sentimen"]))


@pytest.fixture
def page_of(monkeypatch):
    """Train, and give the run with its page as blocks."""

    def make(examples, settings, **options):
        pages = []
        monkeypatch.setattr(training, "publish", lambda page, _: pages.append(page))
        run = train(examples, {"tune": False, **settings}, **options)
        training.write_training_report(run, Dataset(examples, "x", ["text"], 0, 0), ReportOptions())
        return run, pages[0]

    return make
