"""How this package's kernels are compiled."""

import logging
import zlib
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

from textklas.files import PACKAGE

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels never allocate: their callers pass every array in. That lets numba leave out reference
# counting, which otherwise costs an atomic operation per array on each call between kernels.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_SHARED = ("compiled", "text", "features")


def kernel(function: Function) -> Function:
    """Compile a function that Python calls: once per install, and free of the GIL."""
    # numba's cache watches only a kernel's own file, and would keep stale copies of the functions
    # that it calls. It names its files after the function, so the name carries their checksum.
    function.__qualname__ += f"_{_shared_source_checksum():08x}"
    return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))


def inner(function: Function) -> Function:
    """Compile a function that only other kernels may call."""
    return register_jitable(**_OPTIONS)(function)


def inline(function: Function) -> Function:
    """Like `inner`, for the few small functions that run once a byte or once a token."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


@cache
def _shared_source_checksum() -> int:
    paths = (path for stage in _SHARED for path in sorted((PACKAGE / stage).rglob("*.py")))
    return zlib.crc32(b"".join(path.read_bytes() for path in paths))


@cache
def _announce() -> None:
    logging.getLogger("textklas").warning(
        "First run: compiling textklas for this computer. Later runs reuse the result."
    )


class _CompileNotice(event.Listener):
    def on_start(self, started: Any) -> None:
        if str(started.data["dispatcher"].py_func.__module__).startswith("textklas."):
            _announce()

    def on_end(self, ended: Any) -> None:
        """Only the start is news."""


event.register("numba:compile", _CompileNotice())
