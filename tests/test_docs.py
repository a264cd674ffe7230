"""The manual names every command, option and setting; its links resolve; its guides run."""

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
GUIDES = [ROOT / "README.md", DOCS / "getting-started.md", DOCS / "mulai.md", DOCS / "library.md"]
GUIDES += [DOCS / "knowledge.md"]
COMMANDS = typer.main.get_command(app).commands
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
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
    """Yield each command's arguments. `serve` and `label` never return: they have other tests."""
    for line in block.replace("\\\n", " ").splitlines():
        if line.startswith("textklas ") and line.split()[1] not in ("serve", "label"):
            yield shlex.split(line, comments=True)[1:]


@pytest.fixture
def scraped_files(write_csv, tmp_path):
    """The files that the guides say the reader has, in their scrapers' columns."""
    with (ROOT / "corpora/samples/contoh-sentimen.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    texts, users = ([row[name] for row in rows] for name in ("text", "username"))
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
    (tmp_path / "kata.toml").write_text(BLOCK.findall(read(DOCS / "keywords.md"))[0][1], "utf-8")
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


@pytest.mark.usefixtures("scraped_files")
@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.name)
def test_the_examples_run(page, command, monkeypatch):
    monkeypatch.setattr(pooch, "retrieve", lambda url, *_: pytest.fail(f"It downloads {url}"))
    names, examples = {"__name__": "__main__"}, 0
    for language, block in BLOCK.findall(read(page)):
        if language == "python":
            exec(compile(block, f"<{page.name}>", "exec"), names)
            examples += 1
        for arguments in textklas_lines(block) if language == "sh" else ():
            result = command(*arguments)
            assert result.code == 0, f"textklas {shlex.join(arguments)}\n{result.err}"
            examples += 1
    assert examples
