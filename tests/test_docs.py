"""The manual names every command, option and setting; its links resolve; its examples run.

A code block with a name after its language, as in ```toml kata.toml, is a file that the reader is
told to write. A `text` block right under an example is a part of what that example prints.
"""

import csv
import json
import re
import shlex
import tomllib
from datetime import datetime
from pathlib import Path
from urllib.parse import unquote

import msgspec
import pooch
import pytest
import typer

from textklas.cli import app
from textklas.config import Config, config_names

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = sorted([*ROOT.glob("*.md"), *DOCS.glob("*.md")])
# These have no examples, or ones that need a download, Java or a corpus.
NOT_RUN = {"CHANGELOG", "architecture", "benchmarks", "neural", "spark"}
COMMANDS = typer.main.get_command(app).commands
BLOCK = re.compile(
    r"^```(?P<language>\w*) ?(?P<file>\S*)\n(?P<code>(?:.*\n)*?)```$"
    r"(?:\n+```text\n(?P<shown>(?:.*\n)*?)```$)?",
    re.MULTILINE,
)
# Numbers, and what is chosen by a narrow lead, may differ with the machine and its libraries.
VARYING = re.compile(
    r"-?\d[\d.,]*|(Chosen on|learned:|typical:).*|(best|within noise|beyond noise)$", re.MULTILINE
)
STARS = {"negatif": (1, 2), "netral": (3, 3), "positif": (4, 5)}


def read(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return BLOCK.sub("", read(page))


def sections(page):
    _, *parts = re.split(r"(?m)^## (.+)$", read(page))
    return dict(zip(parts[::2], parts[1::2], strict=True))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)$", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = unquote(link).partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or target.suffix != ".md" or anchor in anchors(target))


def textklas_lines(block):
    for line in block.replace("\\\n", " ").splitlines():
        if line.startswith("textklas "):
            yield shlex.split(line, comments=True)[1:]


def steady_lines(output):
    lines = VARYING.sub("#", output).splitlines()
    return {" ".join(line.split()) for line in lines} - {"", "..."}


def run_commands(block, command):
    """Return what they print. `serve` and `label` never return, so their options are only read."""
    printed = ""
    for name, *arguments in textklas_lines(block):
        if name in ("serve", "label"):
            COMMANDS[name].make_context(name, arguments)
            continue
        result = command(name, *arguments)
        assert result.code == 0, f"textklas {name} {shlex.join(arguments)}\n{result.err}"
        printed += result.err + result.out
    return printed


@pytest.fixture
def readers_files(write_csv, command):
    """The sample's rows, as two scrapers and the labelling page save them, and a few more files."""
    with (ROOT / "corpora/samples/contoh-sentimen.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    texts, users, labels = ([row[name] for row in rows] for name in ("text", "username", "label"))
    times = [datetime.fromisoformat(row["created_at"]) for row in rows]
    ids = [1776012345678901230 + at for at in range(len(rows))]
    write_csv(
        "ulasan.csv",
        reviewId=[f"r{number:x}" for number in ids],
        userName=users,
        content=texts,
        score=[STARS[row["label"]][at % 2] for at, row in enumerate(rows)],
        thumbsUpCount=[at % 7 for at in range(len(rows))],
        at=[f"{time:%Y-%m-%d %H:%M:%S}" for time in times],
        replyContent=["Terima kasih atas ulasannya, Kak."] * len(rows),
        appVersion=["2.4.1"] * len(rows),
    )
    write_csv(
        "tweets.csv",
        conversation_id_str=ids,
        created_at=[f"{time:%a %b %d %H:%M:%S %z %Y}" for time in times],
        favorite_count=[at % 7 for at in range(len(rows))],
        full_text=texts,
        id_str=ids,
        lang=["in"] * len(rows),
        username=users,
    )
    picked = ["chosen", "chosen", "chosen", "random"] * 75
    write_csv("label.csv", text=texts[:300], label=labels[:300], picked=picked, answer_id=ids[:300])
    floods = [text for text in texts if "banjir" in text.lower()]
    write_csv("jawaban.csv", text=floods, label=["banjir"] * len(floods))
    write_csv("pertama.csv", text=texts[:300], label=labels[:300])
    second = ["netral" if at % 7 == 0 else label for at, label in enumerate(labels[:300])]
    write_csv("kedua.csv", text=texts[:300], label=second)
    for name, part in {"aspek": slice(120), "uji": slice(120, 150), "baru": slice(9)}.items():
        write_csv(f"{name}.csv", text=texts[part], harga=labels[part], layanan=second[part])
    for name, places in {"latih": "Bali Solo Aceh Bogor Medan", "uji": "Palu Bima"}.items():
        lines = (f"Siti B-PER\nke O\n{place} B-LOC\n\n" for place in places.split())
        Path(f"{name}.conll").write_text("".join(lines))
    Path("baru.jsonl").write_text('{"text": "Ke Bali", "label": [[3, 7, "LOC"]]}\n')


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    described = sections(DOCS / "commands.md")
    assert name in described
    mentioned = re.findall(
        r"(?<![\w-])--?[a-z][a-z-]*", described[name] + described["Shared options"]
    )
    options = {flag for p in COMMANDS[name].params for flag in (*p.opts, *p.secondary_opts)}
    assert {flag for flag in options if flag.startswith("-")} - set(mentioned) == set()


def test_every_setting_is_documented_with_its_default():
    rows = re.findall(r"(?m)^\| `(\w+)` \| `([^`=]+)` \|", read(DOCS / "config.md"))
    documented = tomllib.loads("\n".join(f"{key} = {default}" for key, default in rows))
    assert documented == json.loads(msgspec.json.encode(Config()))


def test_every_shipped_config_is_documented():
    described = sections(DOCS / "config.md")["Shipped configs"]
    assert [name for name in config_names() if f"`{name}`" not in described] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!\w+:)([^)\s]+)", prose(page))
    assert [link for link in links if not leads_somewhere(page, link)] == []


@pytest.mark.usefixtures("readers_files")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.stem not in NOT_RUN], ids=lambda page: page.name
)
def test_the_examples_run_and_print_what_is_shown(page, command, capsys, monkeypatch):
    monkeypatch.setattr(pooch, "retrieve", lambda url, *_: pytest.fail(f"It downloads {url}"))
    if page.stem == "server":
        pytest.importorskip("fastapi")
    names, printed = {"__name__": "__main__"}, {}
    for language, file, code, shown in BLOCK.findall(read(page)):
        if file:
            Path(file).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(compile(code, f"<{page.name}>", "exec"), names)
            printed[code] = capsys.readouterr().out
        elif language == "sh":
            printed[code] = run_commands(code, command)
        assert steady_lines(shown) - steady_lines(printed.get(code, "")) == set(), code
    assert printed
