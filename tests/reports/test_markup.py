"""Users' texts and labels stay text, in every kind of output."""

import csv
import warnings
from xml.etree import ElementTree

import pytest
from python_calamine import CalamineWorkbook

from textklas.data.dataset import load_dataset
from textklas.data.source import Source
from textklas.monitoring import monitor, write_monitor_report
from textklas.reports.drawing import lettering
from textklas.reports.options import ReportOptions
from textklas.reports.training import write_evaluation_report, write_training_report
from textklas.training.run import train

LABELS = ['"><img src=a.png onerror=document.title=1>', "_$\\frac$ 🤬中 ../{x}", "=1+1"]
MARKUP = "<script>document.title=1</script><link rel=stylesheet href=b.css> {{7*7}}"
PAGES = ("train", "evaluate", "monitor")


@pytest.fixture(scope="module")
def folder(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    path, examples = folder / "posts.csv", sample.examples
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = [
            [f"2025-03-{at % 9 + 1:02}", "<b id=x>akun</b>", f"{MARKUP} {text}", LABELS[kind]]
            for at, (text, kind) in enumerate(
                zip(examples.texts, examples.targets.argmax(1), strict=True)
            )
        ]
        csv.writer(file).writerows([["date", "username", "text", "label"], *rows[:200]])
    dataset = load_dataset(Source([path]))
    run = train(dataset.examples, {"classifier": "nb", "tune": False})
    first, second, third = (ReportOptions(folder / f"{name}.html") for name in PAGES)
    extras = ReportOptions(first.page, "en", folder / "figures", "svg", folder / "tables.xlsx")
    with warnings.catch_warnings(action="error", category=UserWarning):  # As of a missing glyph.
        write_training_report(run, dataset, extras)
        write_evaluation_report(run.model, run.evaluations["test"], dataset, second)
        write_monitor_report(monitor(run.model, path), third)
    return folder


@pytest.mark.parametrize("name", PAGES)
def test_a_browser_shows_markup_as_text_and_fetches_nothing(folder, browser, name):
    # The policy is off, so that it cannot hide a fault in escaping.
    page = browser.new_page(viewport={"width": 360, "height": 700}, offline=True, bypass_csp=True)
    address, requests = (folder / f"{name}.html").as_uri(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert all(text in page.inner_text("main") for text in [*LABELS, MARKUP])
    assert not page.locator("body link, #x, [onerror]").count()
    # The monitor has its posts and the script that shows them.
    assert page.locator("script").count() == 2 * (name == "monitor") and page.title() != "1"
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    policy = page.get_attribute("meta[http-equiv=Content-Security-Policy]", "content")
    assert policy.startswith("default-src 'none'")


def test_figures_have_plain_names_and_are_well_formed(folder):
    figures = sorted((folder / "figures").iterdir())
    assert figures[0].name == "01-balance.svg"
    assert all(path.stem.replace("-", "").isalnum() for path in figures)
    assert all(ElementTree.parse(path).getroot().tag.endswith("svg") for path in figures)


def test_the_workbook_keeps_text_as_text_and_numbers_as_numbers(folder):
    with CalamineWorkbook.from_path(folder / "tables.xlsx") as book:
        rows = book.get_sheet_by_name("2 Rows in each class", load_merged_cells=False).to_python()[
            1:
        ]
    assert {row[0] for row in rows} == set(LABELS)
    assert sum(row[1] for row in rows) == 200


def test_lettering_names_what_the_font_lacks():
    assert lettering("$5 🤖\n中") == r"\$5 [robot face] [4E2D]"
