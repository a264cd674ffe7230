"""Two weeks of flat volume, with a blackout on 11 March, some noise, and hostile texts."""

import csv
import json
import random
import re

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet
from python_calamine import CalamineWorkbook

import textklas
from textklas.data.source import Source
from textklas.monitoring import MonitorOptions, exhibits, monitor, write_monitor_report
from textklas.monitoring.names import merge_spellings
from textklas.monitoring.sources import reactions
from textklas.monitoring.timeline import Timeline
from textklas.reports.options import ReportOptions

THINGS = {"Arunika": ["arunika"], "Kopi Senja": ["kopi senja"], "Tiada": ["tiada"]}
HOSTILE = "</script><img src=x onerror=document.title=1> <!-- javascript:alert(1) https://a.test/b."
COPY = "Ayo dukung program pembangunan desa bersama kami #desamaju"
SPAM = "Main slot gacor di DORA77 pasti maxwin, depo 10rb langsung wd"


def rows():
    pick = random.Random(0)
    for day in range(1, 15):
        for at in range(40):
            text = f"Pesanan {day} {at} " + ("bagus mantap puas" if at % 5 else "jelek kecewa")
            author, link = f"warga{pick.randrange(300)}", f"https://x.test/{day}/{at}"
            if day == 11 and at >= 16:
                text = f"Listrik padam {at} jam, parah dan kecewa berat"
                author = "pelapor" if at == 16 else "vokal" if at % 4 == 0 else author
            elif at == 1:
                text = f"Arunika enak banget tapi Kopi Senja mahal dan mengecewakan {day}"
            elif at == 2:
                name = "Joko Widodo" if day % 2 else "Jokowi"
                text = f"Presiden {name} meresmikan {day} jembatan di Surabaya hari ini"
            elif at in (3, 4):
                text, author = COPY, "pendengung"
            elif at == 6 and day < 4:
                text, author = f"{SPAM} {day}", "bandar"
            elif at == 7 and day == 1:
                text, link = HOSTILE, "javascript:alert(1)"
            yield f"2025-03-{day:02} 10:{at:02}", author, text, link, at * day, "ab"[at % 2], at % 5


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("weekly") / "posts.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        head = ["date", "username", "text", "url", "likes", "kota", "nilai"]
        csv.writer(file).writerows([head, *rows()])
    return path


@pytest.fixture(scope="module")
def model():
    return textklas.load("sentimen")


@pytest.fixture(scope="module")
def of(model, path):
    return lambda **options: monitor(model, path, MonitorOptions(**{"topics": 0} | options))


@pytest.fixture(scope="module")
def found(of):
    return of(about=THINGS, by=["KOTA"], also=["judol"], topics=3)


def test_a_label_peaks_though_volume_is_flat(found):
    (peak,) = (peak for peak in found["peaks"] if peak["label"] == "negatif")
    assert (peak["date"], peak["posts"]) == ("2025-03-11", 40)
    assert {"listrik", "padam"} <= set(peak["words"]) and "kecewa" not in peak["words"][:3]
    assert [each["name"] for each in peak["loudest_accounts"][:1]] == ["vokal"]
    assert peak["first_accounts"][0]["date"] == "2025-03-11T10:00"
    assert "padam" in peak["typical"][0]["text"]
    assert found["peaks"][0]["label"] is None


@settings(derandomize=True, max_examples=30)
@given(st.lists(st.integers(0, 50), min_size=2, max_size=30).filter(any))
def test_labels_with_steady_shares_never_peak(volumes):
    counts = np.outer(volumes, [3, 7, 10])
    peaks = Timeline("day", np.arange(len(counts)), counts, None, None, None).all_peaks()
    assert {peak.column for peak in peaks} == {-1}


def test_the_last_week_or_the_days_asked_for_meet_those_before(found, of):
    def spans(survey):
        pair = survey["change"]["previous"], survey["change"]["current"]
        return [(each["first"][8:10], each["last"][8:10], each["posts"]) for each in pair]

    assert spans(found) == [("01", "07", 280), ("08", "14", 280)]
    assert "padam" in found["change"]["words"]
    asked = of(since="2025-03-10", until="2025-03-12")
    assert spans(asked) == [("07", "09", 120), ("10", "12", 120)]
    assert asked["posts"] == len(asked["embedded"]) == asked["noise"]["all"]["posts"] == 120
    assert not asked["change"]["previous_is_partial"]
    assert of(since="2025-03-05")["change"]["previous_is_partial"]


def test_a_stretch_that_the_file_does_not_cover_is_called_partial(of, tmp_path):
    cut = of(since="2025-03-14")  # The file ends at 10:39.
    assert (cut["change"]["current_is_partial"], cut["change"]["previous_is_partial"]) == (
        True,
        False,
    )
    write_monitor_report(cut, ReportOptions(tmp_path / "page.html", "en"))
    assert "The file ends before" in (tmp_path / "page.html").read_text(encoding="utf-8")
    # The file covers both stretches, though the posts with these words do not.
    rare = of(since="2025-03-10", until="2025-03-13", keywords=["padam", "Pesanan 9"])["change"]
    assert not (rare["current_is_partial"] or rare["previous_is_partial"])


def test_things_agree_with_about(found, model):
    verdicts = model.about([row[2] for row in rows()], THINGS)
    for thing in found["about"]:
        own = verdicts[verdicts["about"] == thing["name"]]["predicted"].value_counts().to_dict()
        assert {label: posts for label, posts in thing["labels"].items() if posts} == own
    praised, blamed, absent = found["about"]
    assert (praised["share"], praised["net"], blamed["net"], absent["posts"]) == (0.5, 100, -100, 0)
    assert "enak" in praised["words"]["positif"] and "enak" not in blamed["words"]["negatif"]
    assert [period["posts"] for period in praised["periods"]] == [1] * 14


def test_things_are_found_in_handles_hashtags_and_slang(model, write_csv):
    texts = ["@PLN_123 payah", "#pln bagus", "org baik", "plnnya lama", "planet", "a@b", ""]
    things = {"PLN": [], "orang": "orang", "C++": ["c++ (baru)"]}
    found = monitor(model, write_csv("p.csv", text=texts), MonitorOptions(about=things))
    sizes = model.about(texts, things)["about"].value_counts().to_dict()
    assert {t["name"]: t["posts"] for t in found["about"] if t["posts"]} == sizes
    assert sizes == {"PLN": 3, "orang": 1}


def test_entities_have_their_spellings_merged(found):
    (person,) = (each for each in found["entities"] if each["type"] == "PER")
    assert (set(person["spellings"]), person["posts"]) == ({"Jokowi", "Joko Widodo"}, 14)
    assert person["related"] == [{"name": "Surabaya", "posts": 14}]


def test_a_short_name_joins_only_a_clear_owner():
    people = ["Anies", "anies", "Anies Baswedan", "Budi", "Budi Arie", "Budi Gunadi"]
    bodies = ["KPK", "Komisi Pemberantasan Korupsi", "Bank", "Bank Mandiri"]
    merged = merge_spellings([(n, "PER") for n in people] + [(n, "ORG") for n in bodies])
    assert [e.spellings for e in merged.values() if len(e.spellings) > 1] == [
        ["Anies", "Anies Baswedan"],
        ["KPK", "Komisi Pemberantasan Korupsi"],
    ]


def test_breakdowns_by_a_column_and_by_a_model(found, of, tmp_path):
    def sizes(each):
        return {value["name"]: value["posts"] for value in each["values"]}

    assert {each["name"]: sizes(each) for each in found["by"]} == {
        "kota": {"a": 280, "b": 280},
        "judol (text)": {"bukan": 557, "judol": 3},
    }
    names = textklas.TextClassifier("nb").fit(["vokal", "bandar"], ["x", "y"]).model_
    names.save(tmp_path / "nama.tkl")
    expected = names.tag([row[1] for row in rows()])["predicted"].value_counts().to_dict()
    assert sizes(of(also=[f"{tmp_path / 'nama.tkl'}=username"])["by"][0]) == expected


def test_noise_is_counted_and_can_be_left_out(found, of):
    noise = found["noise"]
    assert [noise[kind]["posts"] for kind in ("copies", "judol", "floods")] == [27, 3, 28]
    assert [each["name"] for each in noise["floods"]["accounts"]] == ["pendengung"]
    clean = of(without=["copies", "judol", "floods"])
    assert (clean["posts"], clean["labels"]) == (529, noise["clean"]["labels"])
    assert not clean["hashtags"] and len(clean["embedded"]) == 529
    assert of(without=["@BANDAR"])["posts"] == 557


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"without": ["spam"]}, "copies, judol, floods or an @account"),
        ({"by": ["warna"]}, "--by one of"),
        ({"by": "kota"}, "list"),
        ({"also": ["entitas"]}, "finds entities"),
        ({"also": ["judol=warna"]}, "--also"),
    ],
)
def test_a_wrong_option_names_the_remedy(of, options, remedy):
    with pytest.raises(textklas.TextklasError, match=remedy):
        of(**options)


def test_things_take_the_files_own_labels(model, path):
    own = monitor(model, Source([path], label_column=["nilai"]), MonitorOptions(about=THINGS))
    assert (own["about"][0]["labels"]["1"], own["towards"]["about"]) == (14, False)


def test_portals_come_from_a_column_or_from_links(command, write_csv):
    sites = ["a.test", "b.test", "a.test"]
    for column in ({"source": sites}, {"url": [f"https://www.{site}/1" for site in sites]}):
        news = write_csv("news.csv", text=["banjir", "macet", "hujan"], **column)
        portals = command("monitor", "sentimen", news, "--json").json()["portals"]
        assert [(each["name"], each["posts"]) for each in portals] == [("a.test", 2), ("b.test", 1)]


def test_a_column_of_bytes_is_passed_over_or_refused(command):
    parquet.write_table(pa.table({"text": ["bagus"], "url": [b"\xff"]}), "p.parquet")
    assert command("monitor", "sentimen", "p.parquet", "--json").json()["other_columns"] == {}
    assert "holds bytes" in command("monitor", "sentimen", "p.parquet", "--json", "--by", "url").err


def test_reactions_are_read_as_people_write_them(found):
    cells = pa.array(["12", "1.200", "1,2 rb", "3.5K", "1,234,567", "7.0", "", "-", "2 likes"])
    assert reactions(cells).tolist() == [12, 1200, 1200, 3500, 1234567, 7, 0, 0, 2]
    assert (found["most_liked"][0]["likes"], found["most_shared"]) == (39 * 14, [])
    assert found["latest"][0]["date"] == "2025-03-14T10:39"


def test_a_large_file_holds_a_sample_with_posts_of_every_name(found, of, monkeypatch, tmp_path):
    for name, value in {"_SAMPLE_POSTS": 30, "_ALL_UP_TO": 30, "_MOST_BYTES": 50_000}.items():
        monkeypatch.setattr(exhibits, name, value)
    small = of(about=THINGS)
    assert len(exhibits.for_script(small["embedded"])) < 51_000
    assert small["labels"] == found["labels"] and small["accounts"] == found["accounts"]
    tags = {tag for post in small["embedded"] for tag in post["tags"]}
    assert {e["tag"] for key in ("accounts", "hashtags", "entities") for e in small[key]} <= tags
    assert {post["date"][:10] for post in small["embedded"]} == small["days"].keys()
    write_monitor_report(small, ReportOptions(tmp_path / "page.html", "en"))
    assert "of the 560 posts, and searches" in (tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def report(found, path):
    options = ReportOptions(path.with_name("page.html"), "en", workbook=path.with_name("t.xlsx"))
    write_monitor_report(json.loads(json.dumps(found, allow_nan=False)), options)
    return options


def test_the_workbook_has_the_posts_and_the_small_charts(report):
    with CalamineWorkbook.from_path(report.workbook) as book:
        sheets = {
            n.split(" ", 1)[1]: book.get_sheet_by_name(n, load_merged_cells=False).to_python()
            for n in book.sheet_names
        }
    assert len(sheets["Posts in the page"]) == 561
    assert sum(row[2] for row in sheets["Each name over time"] if row[0] == "about:Arunika") == 14
    assert sheets["Share of voice and labels"][1][:4] == ["Arunika", 14, 0.5, 100]


@pytest.fixture(params=[1100, 360])
def page(browser, report, request):
    with browser.new_context(viewport={"width": request.param, "height": 800}, offline=True) as tab:
        page, errors = tab.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: errors.append(message.text))
        page.goto(report.page.as_uri())
        yield page
        assert page.evaluate("document.documentElement.scrollWidth") == request.param
        assert not errors


def test_an_analyst_learns_when_why_and_who(page):
    assert re.search(r"“negatif”: 11 Mar 2025.*padam.*vokal", page.inner_text("#opening"))
    card = page.locator("#table-typical .card", has_text="11 Mar 2025 · negatif")
    card.get_by_role("link", name="padam", exact=True).click()
    assert page.inner_text("#found").startswith("Posts found: 24.")
    page.get_by_label("Keyword").fill("VOKAL")
    assert page.locator("dialog li").count() == 5
    assert page.get_attribute("dialog li a[target]", "href") == "https://x.test/11/36"
    page.click("#close")
    page.locator("#table-about").get_by_role("link", name="Kopi Senja").click()
    assert "negatif 14" in page.inner_text("#found")
    page.click("dialog .trend", position={"x": 2, "y": 20})
    assert page.locator("dialog li").all_inner_texts()[0].startswith("2025-03-01 10:01")
    page.get_by_label("Until").fill("2025-03-03")
    assert page.locator("dialog li").count() == 3
    page.locator("#filters select").select_option("positif")
    assert page.locator("dialog li").count() == 0


def test_a_name_has_its_own_view_which_leads_to_related_names(page):
    page.locator("#table-entities td:first-child a", has_text="Joko").click()
    assert {*page.inner_text("#opened").split(" / ")} == {"Jokowi", "Joko Widodo"}
    page.locator("#subject").get_by_role("link", name="Surabaya").click()
    assert page.inner_text("#opened") == "Surabaya" and "Joko" in page.inner_text("#subject")


def test_every_link_opens_posts(page):
    script = """links => links.filter(link => {
        link.click();
        return !document.querySelector("#list li");
    }).map(link => link.textContent)"""
    links = page.locator("section:not(#posts) a[data-query]")
    assert links.count() > 100 and links.evaluate_all(script) == []


def test_posts_stay_text_and_only_web_addresses_are_links(page):
    page.get_by_label("Keyword").fill("onerror")
    assert page.inner_text("#list p") == HOSTILE and page.title() != "1"
    assert page.locator("#list a[target]").evaluate_all("all => all.map(a => a.href)") == [
        "https://a.test/b"
    ]
    assert not page.locator("[onerror], [href^=javascript]").count()


def test_it_prints_on_a4_without_its_controls(page):
    page.emulate_media(media="print")
    assert page.locator("#filters").is_hidden() and page.locator("#table-about").is_visible()
    box = re.search(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)", page.pdf(prefer_css_page_size=True))
    assert [float(side) for side in box.groups()] == pytest.approx([595, 842], abs=1)
    page.emulate_media(media="screen")
