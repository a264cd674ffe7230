import json
from pathlib import Path

import pyarrow as pa
import pytest
from typer.testing import CliRunner

import textklas
from textklas.cli import app
from textklas.compiled.threads import thread_count
from textklas.data.dataset import load_dataset
from textklas.data.examples import Examples
from textklas.data.source import Source
from textklas.monitoring import MonitorOptions, monitor, write_monitor_report
from textklas.monitoring.feed import Feed
from textklas.reports.options import ReportOptions
from textklas.tables import Columns, InputTable
from textklas.tables.source import RowStream
from textklas.training.fitting import fit_model

INPUTS = Path(__file__).parent / "inputs"
HARVEST = Path(__file__).parents[1] / "tables/inputs/tweet-harvest.csv"


@pytest.fixture(scope="module")
def model():
    examples = load_dataset(Source(["contoh-sentimen"])).examples
    return fit_model(examples, {"classifier": "nb", "tune": False})


@pytest.fixture
def survey(model, tmp_path):
    def of(dates, **options):
        path = tmp_path / "posts.csv"
        path.write_text("tanggal,text\n" + "".join(f"{date},mantap sekali\n" for date in dates))
        return monitor(model, path, MonitorOptions(**options))

    return of


def days(survey):
    return {day: entry["posts"] for day, entry in survey["days"].items()}


def hours(survey):
    return {hour["start"]: hour["posts"] for hour in survey["timeline"]["periods"] if hour["posts"]}


def test_days_are_in_wib_unless_told_otherwise(model):
    assert days(monitor(model, HARVEST)) == {"2024-04-05": 2, "2024-04-06": 7}
    assert days(monitor(model, HARVEST, MonitorOptions(timezone="UTC"))) == {"2024-04-05": 9}


def test_counts_agree_with_predict(model):
    rows, found = textklas.read("contoh-sentimen"), monitor(model, "contoh-sentimen")
    assert found["labels"] == model.tag(rows["text"])["predicted"].value_counts().to_dict()
    assert found["accounts"][0]["posts"] == rows["username"].value_counts().max()
    assert sum(period["posts"] for period in found["timeline"]["periods"]) == len(rows)
    assert len(found["topics"]) == 8
    words = {word for topic in found["topics"] for word in topic["words"]}
    assert words.isdisjoint(["yang", "yg", "di", "gak", "tidak", "tapi", ",", "..."])
    assert found == monitor(model, "contoh-sentimen")


def test_filters(model):
    def posts(**options):
        return monitor(model, HARVEST, MonitorOptions(**options))["posts"]

    assert (posts(until="2024-04-05"), posts(since="6 April 2024")) == (2, 7)
    assert posts(keywords=["APLIKASINYA bagus", '"gratis"', "(.*"]) == 2


@pytest.mark.parametrize(
    ("dates", "options", "remedy"),
    [
        (["01/02/2024", "03/02/2024"], {}, "'01/02/2024'.*--date-order"),
        (["13/02/2024", "02/13/2024"], {}, "both.*--date-order"),
        (["22-12-31", "23-01-01"], {}, "'22-12-31'.*ymd"),
        (["23-05-01"], {}, "ymd"),
        (["entah"], {"date_column": "tanggal"}, "'entah'.*--date-column"),
        (["kemarin"], {"since": "2024-01-01"}, "'kemarin'.*--date-column"),
        (["entah"], {"date_order": "dmy"}, "--date-order needs dates"),
        (["entah"], {"timezone": "WIT"}, "--timezone needs dates"),
        (["entah"], {"file_timezone": "UTC"}, "--file-timezone needs dates"),
        (["2024-01-01"], {"file_timezone": "Bulan"}, "--file-timezone WIB"),
        (["2024-01-01"], {"date_column": "hari"}, "--date-column"),
        (["2024-01-01"], {"since": "01/02/2024"}, "--since"),
        (["2024-01-01"], {"since": "2024-02-01", "until": "2024-01-01"}, "is after"),
        (["entah"], {"until": "2024-01-01"}, "needs dates"),
        (["2024-01-01"], {"keywords": ["banjir"]}, "--keyword"),
        ([], {}, "no rows"),
    ],
)
def test_errors_name_the_option(survey, dates, options, remedy):
    with pytest.raises(textklas.TextklasError, match=remedy):
        survey(dates, **options)


def test_a_stray_date_is_counted_and_left_off_the_timeline(survey):
    found = survey(["1970-01-01", *["2024-01-01", "2024-01-02"] * 5, ""])
    assert (found["timeline"]["strays"], found["undated"], len(found["days"])) == (1, 1, 3)
    assert hours(found) == {"2024-01-01T00:00": 5, "2024-01-02T00:00": 5}


def test_words_that_tie_are_ranked_alike_whatever_the_model_has_read(write_csv):
    path = write_csv("p.csv", text=["zorb quax blim"] * 2 + ["lain"] * 3, label=[*"aabbb"])
    model = textklas.load("sentimen")
    model.predict(["quax zorb"])
    words = monitor(model, Source([path], label_column=["label"]))["words"]["a"]
    assert [each["word"] for each in words] == ["blim", "quax", "zorb"]


def test_the_order_may_be_given(survey):
    assert days(survey(["01/02/2024"], date_order="mdy")) == {"2024-01-02": 1}


@pytest.mark.parametrize("name", ["bracketed", "quoted", "time-in-brackets"])
def test_dates_in_brackets_or_quotes(model, name):
    found = monitor(model, INPUTS / f"dates-{name}.csv")
    assert days(found) == {"2023-05-01": 2, "2023-05-02": 1, "2023-05-03": 3}


def test_a_column_of_times_completes_the_dates(model, write_csv):
    found = monitor(model, INPUTS / "dates-and-times.csv")
    assert hours(found) == {"2023-05-01T08:00": 2, "2023-05-01T12:00": 1, "2023-05-01T19:00": 3}
    whole = write_csv("p.csv", date=["2024-01-01 09:00"], watch_time=["03:15"], text=["bagus"])
    assert hours(monitor(model, whole)) == {"2024-01-01T09:00": 1}


def test_a_zone_as_windows_names_it(model):
    found = monitor(model, INPUTS / "dates-twint.csv", MonitorOptions(timezone="UTC"))
    assert hours(found) == {"2021-03-04T03:00": 2, "2021-03-05T03:00": 1, "2021-03-06T03:00": 3}


def test_relative_dates_are_named_and_undated(model, caplog, tmp_path):
    found = monitor(model, INPUTS / "dates-relative.csv")
    assert (found["date_column"], found["undated"], found["relative_dates"]) == ("tanggal", 6, 6)
    assert "6 dates are relative" in caplog.text
    write_monitor_report(found, ReportOptions(tmp_path / "page.html"))
    assert "tanggal relatif" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_year_that_may_come_first_is_asked_about(model, survey):
    with pytest.raises(textklas.TextklasError, match="ymd if the year"):
        monitor(model, INPUTS / "dates-year-first.csv")
    found = monitor(model, INPUTS / "dates-year-first.csv", MonitorOptions(date_order="ymd"))
    assert days(found) == {f"2023-05-{day:02}": 1 for day in (1, 2, 9, 14, 22, 30)}
    assert days(survey(["31-12-22", "01-01-23"])) == {"2022-12-31": 1, "2023-01-01": 1}


def test_the_files_zone_is_given_or_named_by_the_column(command, write_csv):
    for column, zone in (("at", ["--file-timezone", "UTC"]), ("date_utc", [])):
        path = write_csv("p.csv", text=["bagus"], **{column: ["2024-01-01 20:00:00"]})
        found = command("monitor", "sentimen", path, "--json", *zone).json()
        assert hours(found) == {"2024-01-02T03:00": 1}


def test_the_files_own_labels_replace_the_models(command, write_csv):
    texts = ["kurir jelek", "", "aplikasi bagus", "kurir bagus", "kurir biasa"]
    path = write_csv("p.csv", text=texts, score=[5, 4, 1, 2, ""])
    own = ["monitor", "sentimen", path, "--json", "--label-column", "score"]
    assert command(*own).json()["labels"] == dict.fromkeys("1245", 1)
    own += ["--label-map", "1,2=kecewa;4,5=puas", "--keyword", "kurir", "-o", "p.html"]
    found = command(*own).json()
    assert (found["labels"], found["unlabelled"]) == ({"kecewa": 1, "puas": 1}, 1)
    assert "Label berasal dari berkas" in Path("p.html").read_text(encoding="utf-8")


def test_the_file_may_have_several_labels_a_post(model, write_csv):
    path = write_csv("p.csv", text=["a", "b", "c"], harga=[1, 1, 0], kurir=[1, 0, 0])
    found = monitor(model, Source([path], label_column=["harga", "kurir"]))
    assert (found["labels"], found["multilabel"]) == ({"harga": 2, "kurir": 1}, True)


@pytest.mark.parametrize("option", ["--label-map 1=a", "--lang en"])
def test_an_option_with_nothing_to_act_on_is_refused(command, option):
    result = command("monitor", "sentimen", HARVEST, "--json", *option.split())
    assert (result.code, option.split()[0] in result.err) == (1, True)


def test_the_command_gives_one_result_and_takes_four_threads_at_most(command):
    one, many = (
        command("monitor", "sentimen", "contoh-sentimen", "--json", "--threads", count).json()
        for count in ("1", "16")
    )
    assert one == many and thread_count() == 4


def test_a_later_batch_settles_the_order():
    batches = [pa.record_batch({"date": [d], "text": ["a"]}) for d in ("01/02/24", "01/13/24")]
    table = InputTable("t", [], RowStream("t", batches[0].schema, iter(batches)))
    feed = Feed(table, Columns(["text"], []), MonitorOptions())
    assert [str(posts["time"][0].as_py())[:10] for posts in feed] == ["2024-01-02", "2024-01-13"]


def test_unreadable_dates_are_counted_and_shown(survey, tmp_path):
    found = survey(["2024-01-01", "kemarin", ""])
    assert (found["posts"], found["undated"], days(found)) == (3, 2, {"2024-01-01": 1})
    write_monitor_report(found, ReportOptions(tmp_path / "page.html"))
    assert "kemarin" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_post_may_have_several_labels(tmp_path):
    texts = ["harga mahal", "kurir lambat", "harga mahal kurir lambat", "halo semua"]
    labels = [["harga"], ["kurir"], ["harga", "kurir"], []]
    several = fit_model(Examples.of(texts * 5, labels * 5), {"tune": False})
    (tmp_path / "p.csv").write_text("date,text\n" + "".join(f"2024-01-01,{t}\n" for t in texts))
    found = monitor(several, tmp_path / "p.csv")
    assert (found["labels"], found["unlabelled"]) == ({"harga": 2, "kurir": 2}, 1)
    write_monitor_report(found, ReportOptions(figures=tmp_path))
    assert len(list(tmp_path.glob("*.png"))) == 3


@pytest.mark.parametrize("texts", ["bagus sekali\njelek sekali", "https://t.co/x"])
def test_the_command_needs_neither_dates_nor_authors(model, tmp_path, monkeypatch, texts):
    monkeypatch.chdir(tmp_path)
    model.save("m.tkl")
    Path("p.csv").write_text(f"text\n{texts}\n")
    arguments = "monitor m.tkl p.csv -o p.html --json --lang en --workbook p.xlsx"
    found = json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)
    assert (found["posts"], found["timeline"], found["accounts"]) == (
        texts.count("\n") + 1,
        None,
        [],
    )
    page = Path("p.html").read_text(encoding="utf-8")
    assert "Posts by label" in page and "Over time" not in page
