import shutil
import tempfile
import threading
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path

import pytest

import textklas

collect_ignore_glob = [] if all(map(find_spec, ("fastapi", "uvicorn", "httpx"))) else ["test_*"]


@pytest.fixture(scope="session")
def model():
    posts = textklas.read("contoh-sentimen")
    return textklas.TextClassifier(tune=False).fit(posts.text, posts.label).model_


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        program = shutil.which("chromium") or driver.chromium.executable_path
        if not Path(program).exists():
            pytest.skip("Chromium is not installed")
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The folder that temporary files go to."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@contextmanager
def running(app):
    import httpx
    import uvicorn

    from textklas.serve.server import listen

    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, ws="none"))
    with listen("127.0.0.1", 0) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def serve(model):
    """Return a function that starts a server on loopback and gives a client of it.

    `serve.stop()` waits until every server has finished its requests.
    """
    from textklas.serve.app import create_app
    from textklas.serve.limits import Limits

    with ExitStack() as stack:

        def start(model=model, token=None, **limits):
            return stack.enter_context(running(create_app(model, token, Limits(**limits))))

        start.stop = stack.close
        yield start
