"""Files that ship with the package, and writing that never leaves half a file."""

import glob
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from textklas.errors import DataError

PACKAGE = Path(__file__).parent


def shipped(folder: str) -> Path:
    """Locate `configs` or `corpora`: inside an installed package, beside it in a clone."""
    return PACKAGE / folder if (PACKAGE / folder).is_dir() else PACKAGE.parent / folder


def matching(path: str | Path) -> list[str | Path]:
    """Return the sorted matches of a pattern with * or ?, or else the path itself."""
    name = str(path)
    if {"*", "?"}.isdisjoint(name) or os.path.lexists(name):
        return [path]
    # Brackets are part of a name, and Path.glob takes no absolute pattern.
    return [*sorted(glob.glob(name.replace("[", "[[]")))]  # noqa: PTH207


def check_writable(target: Path, inputs: Iterable[str | Path] = ()) -> None:
    """Refuse an impossible output path before any work is spent on it."""
    sources = (Path(match) for path in inputs for match in matching(path))
    if target.exists() and any(path.exists() and target.samefile(path) for path in sources):
        raise DataError(f"{target} is also the input. Choose another name for the output.")
    if target.is_dir():
        raise DataError(f"Cannot write {target}: it is a folder. Give a file name.")
    if not target.parent.is_dir():
        raise DataError(f"Cannot write {target}: create the folder {target.parent} first.")
    if not target.exists() or target.is_file():
        try:
            tempfile.TemporaryFile(dir=target.resolve().parent).close()
        except OSError as error:
            raise DataError(
                f"Cannot write {target}: {error.strerror}. Choose another folder."
            ) from None


@contextmanager
def atomic_path(target: str | Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `target` only if the block ends without an error."""
    check_writable(Path(target))
    final = Path(target).resolve()
    if final.exists() and not final.is_file():  # A device or a pipe cannot be replaced.
        yield final
        return
    with tempfile.TemporaryDirectory(prefix=".textklas-", dir=final.parent) as folder:
        scratch = Path(folder, final.name)
        yield scratch
        if final.exists():
            shutil.copymode(final, scratch)
        scratch.replace(final)
