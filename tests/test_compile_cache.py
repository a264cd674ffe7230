import importlib.util
import random

import pytest
from numba.core import caching, config

SOURCE = "from textklas.compiled.jit import kernel\n@kernel\ndef double(x):\n    return 2 * x\n"
DAMAGE = {
    "empty": lambda content: b"",
    "cut": lambda content: content[: len(content) // 2],
    "garbage": lambda content: random.Random(0).randbytes(len(content)),
    "zeros inside": lambda content: content[:200] + bytes(100) + content[300:],
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Call a kernel as a new process would, and tell whether it came from the cache."""
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path))
    (tmp_path / "doubling.py").write_text(SOURCE)

    def from_cache():
        spec = importlib.util.spec_from_file_location("textklas", tmp_path / "doubling.py")
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        assert module.double(21) == 42
        return bool(module.double.stats.cache_hits)

    return from_cache


def refuse(*arguments):
    raise PermissionError


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_replaced(run, tmp_path, suffix, damage):
    assert (run(), run()) == (False, True)
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert (run(), run()) == (False, True)


def test_a_damaged_cache_that_cannot_be_written_is_left(run, tmp_path, monkeypatch):
    run()
    next(tmp_path.rglob("*.nbi")).write_bytes(b"rusak")
    monkeypatch.setattr(caching.IndexDataCacheFile, "_open_for_write", refuse)
    assert (run(), run()) == (False, False)


def test_no_folder_need_be_writable(run, monkeypatch):
    monkeypatch.setattr(caching.tempfile, "TemporaryFile", lambda dir: refuse())  # noqa: A006
    assert (run(), run()) == (False, False)
