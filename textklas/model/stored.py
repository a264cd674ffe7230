"""What every model does with its file."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from textklas.files import atomic_path
from textklas.model.archive import read_archive, write_archive


class Stored:
    """A model made from `contents`, which has `saved` and `from_saved`. It pickles as its file."""

    contents: Any

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[Any, ...]]:
        buffer = io.BytesIO()
        write_archive(buffer, *self.contents.saved())
        return _from_bytes, (type(self), type(self.contents), buffer.getvalue())

    def save(self, path: str | Path) -> None:
        """Write the whole model to one file, which `textklas.load` opens."""
        with atomic_path(path) as scratch:
            write_archive(scratch, *self.contents.saved())


def _from_bytes(model: Any, contents: Any, file: bytes) -> Any:
    return model(contents.from_saved(*read_archive(io.BytesIO(file), "The pickled model")))
