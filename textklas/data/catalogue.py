"""Corpora that can be given by name."""

import logging
import os
from pathlib import Path

import msgspec

from textklas.errors import DataError
from textklas.files import shipped

FOLDER_VARIABLE = "TEXTKLAS_CORPORA"


class CorpusFile(msgspec.Struct, frozen=True):
    """`path` is relative to the corpora folder, or to the package's if there is no `url`."""

    path: str
    url: str = ""
    sha256: str = ""

    def fetch(self) -> Path:
        """Return the file, downloading it if the folder has no good copy."""
        if not self.url:
            return shipped("corpora") / self.path
        import pooch

        target = Path(os.environ.get(FOLDER_VARIABLE) or pooch.os_cache("textklas"), self.path)
        if not target.exists():
            logging.getLogger("textklas").info("Downloading %s to %s", self.url, target)
            pooch.get_logger().setLevel(logging.WARNING)
            try:
                pooch.retrieve(self.url, f"sha256:{self.sha256}", target.name, target.parent)
            except (OSError, ValueError) as error:
                reason = (
                    "its checksum is wrong" if type(error) is ValueError else type(error).__name__
                )
                raise DataError(
                    f"Cannot download {self.url} ({reason}). To work offline, save it as {target}, "
                    f"or set {FOLDER_VARIABLE} to a folder that holds {self.path}."
                ) from None
        elif pooch.file_hash(str(target)) != self.sha256:
            raise DataError(f"{target} has the wrong checksum. Remove it to download it again.")
        return target


class Corpus(msgspec.Struct, frozen=True):
    """`files` has "train", and "valid" and "test" where there is an official split."""

    task: str
    text: tuple[str, ...]
    label: tuple[str, ...]
    credit: str
    licence: str
    files: dict[str, CorpusFile]


def catalogue() -> dict[str, Corpus]:
    content = (shipped("corpora") / "catalogue.toml").read_bytes()
    return msgspec.toml.decode(content, type=dict[str, Corpus])


def named_corpus(source: str | Path) -> Corpus | None:
    """Return the corpus that `source` names. A file or folder of that name comes first."""
    return None if Path(source).exists() else catalogue().get(str(source))
