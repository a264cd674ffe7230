"""How this package's kernels are compiled."""

import logging
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, event, serialize
from numba.core.runtime import rtsys
from numba.extending import register_jitable

from textklas.files import PACKAGE

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels never allocate: their callers pass every array in. That lets numba leave out reference
# counting, which otherwise costs an atomic operation per array on each call between kernels.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_SHARED = ("compiled", "text", "features", "entities")


def kernel(function: Function) -> Function:
    """Compile a function that Python calls: once per install, and free of the GIL."""
    # numba's cache watches only a kernel's own file, and would keep stale copies of the functions
    # that it calls. It names its files after the function, so the name carries their checksum.
    function.__qualname__ += f"_{_shared_source_checksum():08x}"
    compiled: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # No folder can be written, so each process compiles anew.
        compiled._cache = _ForgivingCache(function)  # What `cache=True` does with numba's class.
    return cast(Function, compiled)


def inner(function: Function) -> Function:
    """Compile a function that only other kernels may call."""
    return register_jitable(**_OPTIONS)(function)


def inline(function: Function) -> Function:
    """Like `inner`, for the few small functions that run once a byte or once a token."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


class _CheckedCode(caching.CompileResultCacheImpl):
    """Damaged machine code would crash the process, so it is stored under zlib's checksum."""

    def reduce(self, result: Any) -> bytes:
        return zlib.compress(serialize.dumps(super().reduce(result)), level=0)

    def rebuild(self, context: Any, stored: bytes) -> Any:
        return super().rebuild(context, pickle.loads(zlib.decompress(stored)))


class _ForgivingCache(caching.FunctionCache):
    """A cache only saves time: what cannot be read is compiled again, and a full disk is fine."""

    _impl_class = _CheckedCode

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import all that it can compile, which is half of a small job's time.
        rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except Exception:  # Unpickling garbage can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):  # Saving reads the index too.
            super().save_overload(signature, result)


@cache
def _shared_source_checksum() -> int:
    paths = (path for stage in _SHARED for path in sorted((PACKAGE / stage).rglob("*.py")))
    return zlib.crc32(b"".join(path.read_bytes() for path in paths))


@cache
def _announce(is_kept: bool) -> None:
    logging.getLogger("textklas").warning(
        "First run: compiling textklas for this computer. Later runs reuse the result."
        if is_kept
        else "Compiling textklas. To do it only once, set NUMBA_CACHE_DIR to a writable folder."
    )


class _CompileNotice(event.Listener):
    def on_start(self, started: Any) -> None:
        function = started.data["dispatcher"]
        if str(function.py_func.__module__).startswith("textklas.") and function.targetoptions.get(
            "nogil"
        ):
            _announce(isinstance(function._cache, _ForgivingCache))

    def on_end(self, ended: Any) -> None:
        """Only the start is news."""


event.register("numba:compile", _CompileNotice())
