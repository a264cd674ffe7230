import os
import subprocess
import sys

import httpx
import pytest

from textklas.errors import ConfigError
from textklas.serve import server

BODY = {"texts": ["bagus"]}


def status(client, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return client.post("/predict", json=BODY, headers=headers).status_code


def test_without_a_token_only_loopback_names_are_served(serve):
    client = serve()
    for host in ("localhost", "LOCALHOST:80", "127.0.0.1:8000", "[::1]:8000"):
        assert status(client, host=host) == 200
    for host in ("site.example", "localhost.site.example", "127.0.0.1.site.example:80", ""):
        assert status(client, host=host, origin=f"http://{host}") == 403


def test_other_sites_are_refused(serve):
    client = serve()
    assert status(client, origin=str(client.base_url).rstrip("/")) == 200
    for origin in ("https://site.example", "null", "http://127.0.0.1:1"):
        assert status(client, origin=origin) == 403
    linked = {"sec-fetch-site": "cross-site"}
    assert client.get("/model", headers=linked).status_code == 403
    page = client.get("/", headers=linked)
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
    assert page.status_code == 200


def test_a_token_guards_everything_but_the_page_and_health(serve):
    client = serve(token="rahasia")
    for wrong in (b"", b"Bearer", b"Bearer rahasi", b"Basic rahasia", "Bearer é".encode()):
        assert status(client, authorization=wrong) == 401
    assert status(client, authorization="Bearer rahasia", host="server.example") == 200
    assert status(client, authorization="Bearer rahasia", origin="https://site.example") == 403
    assert {client.post(path).status_code for path in ("/explain", "/tag", "/model")} == {401}
    assert {client.get(path).status_code for path in ("/", "/health", "/openapi.json")} == {200}


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "server.example"])
@pytest.mark.parametrize("token", [None, ""])
def test_listening_elsewhere_needs_a_token(monkeypatch, host, token):
    monkeypatch.setattr(server, "listen", lambda *address: pytest.fail("It would have listened."))
    with pytest.raises(ConfigError, match="TEXTKLAS_TOKEN"):
        server.run("unread.tkl", host=host, port=0, token=token)
    server.check_access(host, "rahasia")


def test_a_token_must_fit_a_header():
    with pytest.raises(ConfigError, match="ASCII"):
        server.check_access("localhost", "kata sandi")


def test_a_port_in_use_is_explained():
    with server.listen("127.0.0.1", 0) as taken, pytest.raises(ConfigError, match="--port"):
        server.listen(*taken.getsockname())


def test_a_failure_is_logged_without_its_text(serve, model, monkeypatch, caplog):
    monkeypatch.setattr(model, "tags_by_column", lambda texts, *_, **__: {}[texts[0]])
    assert status(serve()) == 500
    assert "KeyError" in caplog.text
    assert "bagus" not in caplog.text


def test_the_command_takes_its_token_from_the_environment_and_logs_no_text(model, tmp_path):
    model.save(tmp_path / "m.tkl")
    command = [sys.executable, "-m", "textklas", "serve", tmp_path / "m.tkl", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen(command, env=os.environ | {"TEXTKLAS_TOKEN": "t"}, **pipes) as process:
        try:
            # On a first run, a note about compiling comes before the address.
            address = next(line for line in process.stdout if "http://" in line).split()[2]
            with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
                assert status(client) == 401
                client.headers["authorization"] = "Bearer t"
                assert status(client) == 200
                assert client.post("/tag?name=a.csv", content="text,n\nbagus,1\n").is_success
                assert client.post("/explain", content="bagus").status_code == 400
        finally:
            process.terminate()
        assert process.stdout.read() == ""
