import shutil
from pathlib import Path

import pytest

import textklas

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        program = shutil.which("chromium") or driver.chromium.executable_path
        if not Path(program).exists():
            pytest.skip("Chromium is not installed")
        yield driver.chromium.launch(executable_path=program)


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
    expect(page.locator("#file-status")).to_contain_text("is empty")


def test_the_page_asks_for_the_token(visit):
    page = visit(token="rahasia")
    page.fill("#text", "mantap")
    page.fill("#token", "salah")
    page.press("#token", "Enter")
    expect(page.locator("#token-status")).to_contain_text("Token salah")
    page.fill("#token", "rahasia")
    page.press("#token", "Enter")
    expect(page.locator("#predicted")).to_have_text("positif")
    expect(page.locator("#unlock")).to_be_hidden()
