"""How this package's kernels are compiled."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels never allocate: their callers pass every array in. That lets numba leave out reference
# counting, which otherwise costs an atomic operation per array on each call between kernels.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls: once per install, and free of the GIL."""
    return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))


def inner(function: Function) -> Function:
    """Compile a function that only other kernels may call."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


def inline(function: Function) -> Function:
    """Like `inner`, for the few small functions that run once a byte or once a token."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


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
