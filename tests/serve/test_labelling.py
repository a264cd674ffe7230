"""The labelling command, as a process of its own and in a browser."""

import csv
import subprocess
import sys
from contextlib import ExitStack

import httpx
import pytest


@pytest.fixture
def start(write_csv, topics, tmp_path):
    """Start the command on 150 texts, and return its process and its address."""
    data = write_csv("data.csv", text=[f"<b>{text}</b>" for text in topics.texts])
    before = data.read_bytes()
    with ExitStack() as stack:

        def run(*options, port=0):
            command = [sys.executable, "-m", "textklas", "label", data, "-o", tmp_path / "out.csv"]
            process = subprocess.Popen(
                [*command, f"--port={port}", *options], stderr=subprocess.PIPE, encoding="utf-8"
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            line = next(line for line in process.stderr if line.startswith(("Serving", "Error")))
            return process, line.split()[2] if line.startswith("Serving") else line

        yield run
    assert data.read_bytes() == before


@pytest.fixture
def saved(tmp_path):
    def labels():
        with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
            return [row["label"] for row in csv.DictReader(file)]

    return labels


def test_the_guards_hold_and_a_second_process_is_refused(start, saved):
    process, address = start("--classes", "a,b", "--token", "t")
    assert "Another `textklas label`" in start()[1]
    with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
        assert client.get("/state").status_code == 401
        client.headers["authorization"] = "Bearer t"
        state = client.get("/state").json()
        good = {"output": state["output"], "key": state["question"]["key"], "labels": ["a"]}
        assert client.post("/state", json=good, headers={"origin": "null"}).status_code == 403
        for bad in ({"output": "b.csv"}, {"key": "9" * 20}, {"key": "x"}, {"labels": ["c"]}):
            assert client.post("/state", json=good | bad).status_code == 422
        assert client.post("/state", json=good).json()["labelled"] == 1
    process.terminate()
    assert "Traceback" not in process.stderr.read()
    assert saved() == ["a"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-o", "data.csv"], "also the input"),
        (["-o", "out.xlsx"], "End the name with .csv"),
        (["-o", "out.csv", "--from", "sentimen", "--classes", "harga,mutu"], "Cannot match"),
        (["-o", "out.csv", "--label-map", "1=a"], "no labels to rename"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_made(
    command, write_csv, tmp_path, options, message
):
    write_csv("data.csv", text=["enak sekali", "mahal amat"])
    assert message in command("label", "data.csv", *options).err
    assert [path.name for path in tmp_path.iterdir()] == ["data.csv"]


@pytest.fixture
def tabs(browser):
    """Open tabs, and afterwards check that they raised nothing and fit their screen."""
    pages, errors = [], []
    with ExitStack() as stack:

        def open_tab(address, **screen):
            pages.append(page := stack.enter_context(browser.new_context(**screen)).new_page())
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(address)
            return page

        yield open_tab
        assert not errors
        for page in pages:
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def counts(page, labelled, left):
    page.locator("#subtitle").get_by_text(
        f"{labelled} berlabel · {left} tersisa", exact=True
    ).wait_for()


def test_keys_label_and_a_killed_process_loses_nothing(start, tabs, saved):
    process, address = start()
    page = tabs(address)
    page.get_by_text("Tulis dulu kelas").wait_for()
    page.keyboard.press("n")
    page.keyboard.type("satu, <i>dua</i>, salah\n")
    page.get_by_role("button", name="Hapus").last.click()
    page.locator("#choices").get_by_text("salah").wait_for(state="detached")
    for key, labelled, left in (("2", 1, 149), ("s", 1, 148), ("1", 2, 147), ("u", 1, 148)):
        page.keyboard.press(key)
        counts(page, labelled, left)
    process.kill()
    process.wait()
    assert saved() == ["<i>dua</i>", ""]
    assert page.locator("main i, main b").count() == 0
    page.keyboard.press("1")
    page.get_by_text("Server tidak menjawab").wait_for()
    start(port=httpx.URL(address).port)
    page.keyboard.press("1")
    counts(page, 2, 147)
    page.get_by_text("Dipilih acak").wait_for()
    page.keyboard.press("s")
    counts(page, 2, 146)
    page.locator(".suggestion").wait_for(timeout=120_000)
    suggested = page.locator("#choices button:has(.suggestion) span").first.inner_text()
    page.keyboard.press("Enter")
    counts(page, 3, 145)
    assert saved() == ["<i>dua</i>", "", "satu", "", suggested]


def test_a_phone_gives_several_labels_beside_a_second_tab(start, tabs, saved):
    address = start("--classes", f"harga;mutu;{'panjang' * 9}", "--sample", "3")[1]
    wide = tabs(address)
    phone = tabs(address, viewport={"width": 360, "height": 700}, has_touch=True)
    phone.get_by_label("Beberapa label").tap()
    for name in ("harga", "mutu", "Simpan"):
        phone.get_by_role("button", name=name).tap()
    counts(wide, 1, 2)
    phone.get_by_role("button", name="Tidak ada yang cocok").tap()
    counts(phone, 2, 1)
    phone.get_by_role("button", name="English").tap()
    phone.get_by_role("button", name="Skip").first.tap()
    phone.get_by_text("Finished").wait_for()
    assert saved() == ['["harga", "mutu"]', "[]", ""]
    phone.get_by_role("button", name="Ask the skipped texts again (1)").tap()
    phone.get_by_text("Picked at random").wait_for()
