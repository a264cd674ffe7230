import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from textklas.data import catalogue

ENTRY = """
[uji]
task = "topics"
text = ["1"]
label = ["2"]
credit = "invented"
licence = "MIT"
"""


@pytest.fixture
def site(topics, tmp_path, monkeypatch):
    """A catalogue of one corpus, `uji`, whose files are on a server on loopback."""
    lines = [f"{text}\t{label}\n".encode() for text, label in zip(*topics, strict=True)]
    parts = {"train": lines[:90], "valid": lines[90:126], "test": lines[126:]}
    files, asked = {name: b"".join(rows) for name, rows in parts.items()}, []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(name := self.path[1:])
            self.send_response(200 if name in files else 404)
            self.end_headers()
            self.wfile.write(files.get(name, b""))

        def log_message(self, *_):
            """Keep standard error to the command."""

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        entries = [
            f'files.{name} = {{ path = "uji/{name}.tsv", '
            f'url = "http://127.0.0.1:{server.server_port}/{name}", '
            f'sha256 = "{hashlib.sha256(content).hexdigest()}" }}\n'
            for name, content in files.items()
        ]
        (tmp_path / "catalogue.toml").write_text(ENTRY + "".join(entries))
        monkeypatch.setattr(catalogue, "shipped", lambda folder: tmp_path)
        monkeypatch.setenv("TEXTKLAS_CORPORA", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield SimpleNamespace(files=files, asked=asked, cache=tmp_path / "cache" / "uji")
        server.shutdown()


def test_train_downloads_once_and_uses_the_official_split(command, site):
    result = command("train", "uji", "--no-tune", "--json").json()
    assert result["split"] == {"train": 90, "valid": 36, "test": 24}
    assert command("evaluate", "model.tkl", "uji", "--json").json()["test"] == result["test"]
    assert sorted(site.asked) == ["test", "train", "valid"]


def test_corpora_downloads_a_named_corpus(command, site):
    paths = command("corpora", "uji", "--json").json()
    assert {name: Path(path).read_bytes() for name, path in paths.items()} == site.files


def test_local_folder_needs_no_download(command, site):
    site.cache.mkdir(parents=True)
    (site.cache / "train.tsv").write_bytes(site.files["train"])
    assert command("inspect", "uji", "--json").json()["rows"] == 90
    assert site.asked == []


def test_own_file_comes_before_a_corpus_of_its_name(command, site, write_csv):
    write_csv("uji", text=["bola", "nasi"], label=["a", "b"])
    assert command("inspect", "uji", "--json").json()["rows"] == 2
    assert site.asked == []


@pytest.mark.parametrize(
    ("served", "reason"), [({}, "HTTPError"), ({"train": b"other"}, "checksum is wrong")]
)
def test_failed_download_is_explained_and_not_kept(command, site, served, reason):
    site.files.clear()
    site.files.update(served)
    result = command("train", "uji")
    assert result.code == 1
    assert re.search(f"Cannot download .*{reason}.*TEXTKLAS_CORPORA", result.err)
    assert list(site.cache.glob("*")) == []


def test_changed_copy_is_refused(command, site):
    site.cache.mkdir(parents=True)
    (site.cache / "train.tsv").write_bytes(site.files["test"])
    result = command("train", "uji")
    assert result.code == 1
    assert "wrong checksum" in result.err


def test_every_listed_corpus_is_credited_and_pinned(command):
    listed = command("corpora", "--json").json()
    assert {"smsa", "contoh-sentimen", "contoh-berita"} <= listed.keys()
    for name, entry in listed.items():
        assert all([entry["credit"], entry["licence"], entry["files"]["train"]]), name
        for file in (file for file in entry["files"].values() if file["url"]):
            assert re.match(r"https://.*/[0-9a-f]{40}/", file["url"]), name
            assert re.fullmatch("[0-9a-f]{64}", file["sha256"]), name
