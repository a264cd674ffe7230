import pandas as pd
import pyarrow as pa
import pytest

import textklas
from textklas.tables import write_workbook

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=60_000)


@pytest.fixture
def visit(browser, serve):
    """Open a server's page, and afterwards check that it raised nothing and stayed at home."""
    with browser.new_context(viewport={"width": 360, "height": 700}) as context:
        page, requests, errors = context.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))

        def open_page(**options):
            page.goto(str(serve(**options).base_url))
            return page

        yield open_page
        assert all(url.removeprefix("blob:").startswith(page.url) for url in requests)
        assert not errors


def test_typing_shows_the_label_and_its_words_in_both_languages(visit):
    page = visit()
    page.get_by_label("Coba satu teks").fill("Pelayanan ramah, mantap " + "w" * 200)
    expect(page.locator("#predicted")).to_have_text("positif")
    expect(page.locator("#words .for", has_text="mantap")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_role("button", name="English").click()
    expect(page.locator("#for")).to_have_text("for positif")
    page.get_by_label("Try a text").fill("@akun")
    expect(page.locator("#text-status")).to_have_text("This text has no words to judge.")
    expect(page.locator("#result")).to_be_hidden()


def test_a_typed_text_shows_the_label_towards_each_name(visit):
    page = visit(model=textklas.load("sentimen"))
    page.fill("#text", "😡 Layanan Telkomsel bagus banget, tapi Indosat lemot dan mengecewakan")
    names = page.locator("#names .name")
    expect(names).to_have_text(["Telkomsel ORG positif", "Indosat ORG negatif"])
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.fill("#text", "bagus banget")
    expect(page.locator("#named")).to_be_hidden()


def test_names_are_marked_though_the_model_cannot_judge_towards_them(visit):
    page = visit(model=textklas.TextClassifier("knn", k=1).fit(["tiba", "y"], ["a", "b"]).model_)
    page.fill("#text", "Pak Joko Widodo tiba di Medan")
    expect(page.locator("#names .name")).to_have_text(["Joko Widodo PER", "Medan LOC"])


def test_markup_in_texts_and_labels_stays_text(visit):
    markup = "<img/src=x/onerror=alert(1)>"
    page = visit(model=textklas.TextClassifier("nb").fit(["x", "y"], [markup, "b"]).model_)
    page.fill("#text", f"x {markup}")
    expect(page.locator("#predicted")).to_have_text(markup)
    expect(page.locator("#words")).to_have_text(f"x {markup}")
    assert page.locator("img").count() == 0


def test_a_dropped_file_comes_back_tagged(visit):
    page = visit()
    transfer = page.evaluate_handle(
        """() => { const transfer = new DataTransfer();
        transfer.items.add(new File(["text\\nmantap\\n"], "ulasan.csv")); return transfer; }"""
    )
    with page.expect_download() as download:
        page.dispatch_event("#drop", "drop", {"dataTransfer": transfer})
    assert download.value.suggested_filename == "ulasan-tagged.csv"
    assert '"mantap","positif"' in download.value.path().read_text(encoding="utf-8")
    page.set_input_files("#file", {"name": "a.csv", "mimeType": "text/csv", "buffer": b" "})
    expect(page.locator(".error")).to_contain_text("tidak dapat dibaca")
    assert "is empty" in page.locator(".error").get_attribute("data-detail")


@pytest.mark.parametrize("width", [360, 1200])
def test_a_file_is_summed_up_and_gives_a_report(visit, write_csv, width):
    page = visit()
    page.set_viewport_size({"width": width, "height": 700})
    texts = ["mantap <img/src=x> " + "w" * 150, "@akun", *["mantap"] * 1_198]
    path = write_csv("ulasan.csv", text=texts, tanggal=["01/02/2024"] * 1_200)
    page.set_input_files("#file", path)
    expect(page.locator(".read")).to_contain_text("1.200 baris dan 2 kolom")
    expect(page.locator(".summary .bars")).to_contain_text("tanpa label1 (0,1%)")
    expect(page.locator("tbody tr")).to_have_count(5)
    expect(page.locator("td").first).to_have_text(texts[0])
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.get_by_role("button", name="English").click()
    expect(page.locator(".summary .bars")).to_contain_text("no label1 (0.1%)")
    page.get_by_role("button", name="Make the monitoring report").click()
    with page.expect_download(lambda found: found.suggested_filename.endswith("html")) as download:
        page.get_by_label("Order in dates").select_option(label="month, day, year")
    report = download.value.path().read_text(encoding="utf-8")
    assert "ulasan.csv" in report and "2 Jan" in report


def test_a_sheet_and_a_column_are_picked_for_one_file_only(visit, write_csv, tmp_path):
    page, book = visit(), tmp_path / "Buku.XLSX"
    table = pa.table({"id": [1, 2], "pagi": ["mantap sekali"] * 2, "sore": ["lama banget"] * 2})
    write_workbook(book, {"Januari": table, "Februari": table})
    page.set_input_files("#file", book)
    expect(page.locator(".error")).to_contain_text("beberapa lembar")
    page.get_by_label("Lembar").select_option("Februari")
    expect(page.locator(".error")).to_contain_text("kolom mana")
    with page.expect_download() as download:
        page.get_by_label("Kolom teks").select_option("sore")
    assert download.value.suggested_filename == "Buku-tagged.xlsx"
    assert download.value.path().read_bytes().startswith(b"PK")
    expect(page.locator("td").first).to_have_text("lama banget")
    page.set_input_files("#file", write_csv("b.csv", text=["bagus"], sore=["jelek"]))
    expect(page.locator("td").first).to_have_text("bagus")


def test_a_file_dropped_while_another_runs_waits_its_turn(visit, write_csv):
    page, held = visit(), []
    page.route("**/tag?name=a.csv*", lambda route: held.append(route))
    page.set_input_files("#file", write_csv("a.csv", text=["bagus"]))
    page.set_input_files("#file", [write_csv(f"{name}.csv", text=["jelek"]) for name in "bc"])
    statuses = page.locator("#files [role=status]")
    expect(statuses).to_have_text(["Menunggu giliran…"] * 2 + ["Sedang diproses…"])
    held[0].abort()
    page.unroute_all()
    page.get_by_role("button", name="Coba lagi").click()
    expect(statuses).to_have_text([f"Selesai: {name}-tagged.csv telah diunduh." for name in "cba"])


def test_the_page_asks_for_the_token(visit):
    page = visit(token="rahasia")
    page.fill("#text", "mantap")
    page.fill("#token", "salah")
    page.press("#token", "Enter")
    expect(page.locator("#status")).to_contain_text("Token salah")
    page.fill("#token", "rahasia")
    page.press("#token", "Enter")
    expect(page.locator("#predicted")).to_have_text("positif")
    expect(page.locator("#unlock")).to_be_hidden()


def test_an_entity_model_marks_the_typed_text(visit):
    page = visit(model=textklas.load("entitas"))
    page.get_by_label("Coba satu teks").fill("😡😡 <b>Pak</b> Joko Widodo tiba di Medan.")
    expect(page.locator("#words")).to_have_text(
        "😡😡 <b>Pak</b> Joko Widodo PER tiba di Medan LOC."
    )


def test_a_label_a_column_offers_no_report_since_it_has_none(visit, write_csv):
    labels = pd.DataFrame({"rasa": ["enak", "pahit"] * 3, "harga": ["murah", "mahal"] * 3})
    page = visit(model=textklas.TextClassifier("nb").fit(["manis", "getir"] * 3, labels).model_)
    expect(page.locator("#subtitle")).to_have_text("Model nb · label: rasa, harga")
    page.set_input_files("#file", write_csv("a.csv", text=["manis"]))
    expect(page.locator("td").last).to_contain_text("rasa=enak, harga=murah")
    expect(page.locator(".monitor")).to_be_hidden()
