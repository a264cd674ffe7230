"""Files that ship with the package, and writing that never leaves half a file."""

import glob
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO
from uuid import uuid4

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
    is_source = target.exists() and any(p.exists() and target.samefile(p) for p in sources)
    if is_source or _is_redirected(sys.stdin, target):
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


def check_standard_output(inputs: Iterable[Path]) -> None:
    """Refuse `>> input.csv`, which would add rows to a file while it is being read."""
    for path in inputs:
        if _is_redirected(sys.stdout, path):
            raise DataError(f"{path} is also the output. Choose another name for the output.")


def _is_redirected(stream: TextIO | None, path: Path) -> bool:
    with suppress(OSError, ValueError):  # A notebook's streams are no files.
        if stream and stat.S_ISREG((opened := os.fstat(stream.fileno())).st_mode):
            return os.path.samestat(opened, path.stat())
    return False


@contextmanager
def atomic_path(target: str | Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `target` only if the block ends without an error."""
    check_writable(Path(target))
    final = Path(target).resolve()
    if final.exists() and not final.is_file():  # A device or a pipe cannot be replaced.
        yield final
        return
    # Not mkdtemp: on Windows, a file made in a folder of mode 700 stays private once moved out.
    folder = final.with_name(f".textklas-{uuid4().hex[:12]}")
    folder.mkdir(0o710)
    try:
        yield (scratch := folder / final.name)
        if final.exists():
            shutil.copymode(final, scratch)
        scratch.replace(final)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
