import email
import gzip
import json
import os
import re
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import textklas
from textklas.serve import answers

CSV = "id;ulasan;kode\n007;Aplikasinya bagus 👍;=1+1\n8;;mantap\n9;lama banget;y\n".encode()


def test_an_upload_equals_the_commands_output(serve, model, tmp_path, scratch):
    model.save(tmp_path / "m.tkl")
    (tmp_path / "in.csv").write_bytes(CSV)
    command = [sys.executable, "-m", "textklas", "predict", "m.tkl", "in.csv", "-o", "out.csv"]
    subprocess.run(command, cwd=tmp_path, check=True)
    client = serve()
    for name, body in [("in.csv", CSV), ("../../x.CSV.gz", gzip.compress(CSV)), ("", CSV)]:
        answer = client.post("/tag", params={"name": name}, content=body)
        assert answer.content == (tmp_path / "out.csv").read_bytes()
    serve.stop()
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("kind", ["tsv", "xlsx", "jsonl", "parquet"])
def test_every_format_comes_back(serve, model, tmp_path, kind):
    answer = serve().post("/tag", params={"format": kind, "text_column": "kode"}, content=CSV)
    (tmp_path / f"out.{kind}").write_bytes(answer.content)
    tagged = textklas.read(tmp_path / f"out.{kind}", text_column="kode", label_column="predicted")
    assert list(tagged.predicted) == list(model.predict(["=1+1", "mantap", "y"]))


def test_bad_files_are_explained_and_leave_nothing(serve, scratch):
    client = serve(upload_bytes=5_000, unpacked_bytes=5_000)
    for query, body, status, message in [
        ("name=a.csv", b"", 422, "upload.csv is empty"),
        ("name=a.xlsx", b"PK\x03\x04 rusak", 422, "workbook"),
        ("text_column=isi", CSV, 422, "ulasan"),
        ("encoding=tidak-ada", CSV, 422, "encoding"),
        ("column=isi", CSV, 422, "extra_forbidden"),
        ("format=exe", CSV, 422, "parquet"),
        ("", iter([CSV] * 100), 413, "5,000 bytes"),
        ("", gzip.compress(b"bagus sekali\n" * 1_000), 413, "unpacked"),
    ]:
        answer = client.post(f"/tag?{query}", content=body)
        assert (answer.status_code, message in answer.text) == (status, True), answer.text
        assert scratch.name not in answer.text
        assert not list(scratch.iterdir())


def test_a_stalled_upload_is_dropped(serve, scratch):
    address = serve(silence_seconds=0.05).base_url
    with socket.create_connection((address.host, address.port)) as connection:
        connection.sendall(b"POST /tag HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\nab")
        assert connection.recv(100).startswith(b"HTTP/1.1 408")
    assert not list(scratch.iterdir())


def test_small_requests_go_on_during_an_upload(serve, monkeypatch):
    started, finish, tag_table = threading.Event(), threading.Event(), answers.tag_table

    def held(*arguments):
        started.set()
        assert finish.wait(120)
        return tag_table(*arguments)

    monkeypatch.setattr(answers, "tag_table", held)
    client = serve(uploads_at_once=1)
    with ThreadPoolExecutor(1) as pool:
        upload = pool.submit(client.post, "/tag", content=CSV)
        assert started.wait(120)
        small = client.post("/predict", json={"texts": ["bagus"]})
        second = client.post("/tag", content=CSV)
        finish.set()
    assert (small.status_code, second.status_code, upload.result().status_code) == (200, 429, 200)


def test_a_summary_comes_with_the_same_file(serve):
    client, body = serve(), "text,n\n" + "mantap,1\n" * 300_000 + "@akun,2\n"
    answer = client.post("/tag?summary=true", content=body)
    kind = f"Content-Type: {answer.headers['content-type']}\r\n\r\n".encode()
    parts = email.message_from_bytes(kind + answer.content).get_payload()
    summary, file = (part.get_payload(decode=True) for part in parts)
    assert file == client.post("/tag", content=body).content
    summary = json.loads(summary)
    assert (summary["rows"], summary["labels"]) == (300_001, [["positif", 300_000], [None, 1]])
    assert [row[:2] for row in summary["first_rows"]] == [["mantap", "positif"]] * 5


def test_a_summary_counts_each_columns_labels_and_an_empty_text_once(serve):
    labels = pd.DataFrame({"rasa": ["enak", "pahit"] * 3, "harga": ["murah", "mahal"] * 3})
    texts = ["manis hemat", "getir boros"] * 3
    client = serve(textklas.TextClassifier("nb").fit(texts, labels).model_)
    answer = client.post("/tag?summary=true", content="text,n\nmanis hemat,1\n,2\nmanis hemat,3\n")
    counts = json.loads(answer.text.splitlines()[3])["labels"]
    assert dict(counts) == {"rasa=enak": 2, "harga=murah": 2, None: 1}


def unread_upload(port):
    """Send a file whose answer is larger than the sockets hold, and read only its status."""
    body = b"text,other\n" + (b"bagus," + b"x" * 10_000 + b"\n") * 2_000
    connection = socket.create_connection(("127.0.0.1", port), timeout=120)
    head = f"POST /tag HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    connection.sendall(head.encode() + body)
    assert connection.recv(12) == b"HTTP/1.1 200"
    return connection


def test_unread_answers_hold_no_place_at_work_but_are_few(serve):
    client = serve(uploads_at_once=1, downloads_at_once=1, silence_seconds=600)
    with unread_upload(client.base_url.port), unread_upload(client.base_url.port):
        assert client.post("/tag", content=CSV).status_code == 429


def test_an_unread_answer_is_dropped(serve, scratch):
    with unread_upload(serve(silence_seconds=2).base_url.port):
        for _ in range(1_200):
            if not list(scratch.iterdir()):
                break
            threading.Event().wait(0.1)
        assert not list(scratch.iterdir())


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM")
def test_an_unread_answer_does_not_keep_the_server_from_stopping(posts_model_file, scratch):
    command = [sys.executable, "-m", "textklas", "serve", posts_model_file, "--port", "0"]
    environment = os.environ | {"TMPDIR": str(scratch), "TEXTKLAS_TOKEN": ""}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = next(filter(None, (re.search(r":(\d+)/", line) for line in process.stderr)))[1]
            with unread_upload(int(port)):
                process.terminate()
                assert "Traceback" not in process.communicate(timeout=25)[1]
        finally:
            process.kill()
    assert not list(scratch.iterdir())
