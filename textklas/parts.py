"""What each piece of a model saves of itself: arrays, texts and bytes, by name."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

Parts: TypeAlias = dict[str, Any]


def nested(groups: Mapping[str, Mapping[str, Any]]) -> Parts:
    """Put each group's parts under its name, as files are in a folder."""
    return {f"{group}/{name}": groups[group][name] for group in groups for name in groups[group]}


def under(prefix: str, parts: Mapping[str, Any]) -> Parts:
    """Return the parts whose names start with `prefix`, without it."""
    return {name.removeprefix(prefix): parts[name] for name in parts if name.startswith(prefix)}


def checked(array: Any, kind: type, *shape: int | None, within: range | None = None) -> np.ndarray:
    """Return `array` if it has this kind of number and this shape (None for any length).

    Kernels check no bounds, so whatever comes from a file passes through here first.
    """
    if not (
        isinstance(array, np.ndarray)
        and np.issubdtype(array.dtype, kind)
        and array.dtype.isnative
        and array.ndim == len(shape)
        and all(wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True))
        and (array.dtype.kind != "f" or np.isfinite(array).all())
        and (within is None or ((array >= within.start) & (array < within.stop)).all())
    ):
        raise ValueError("its arrays do not fit together")
    return array
