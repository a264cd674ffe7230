"""The `.tkl` container: a zip of one JSON header, arrays, texts and bytes. Nothing is pickled."""

import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from operator import index
from pathlib import Path
from typing import IO, Any

import numpy as np

from textklas import limits
from textklas.errors import MissingExtraError, ModelFileError

FORMAT = 2
_HEADER = "textklas.json"
_MOST_TEXT_BYTES = 2**28


def write_archive(
    file: Path | IO[bytes], header: Mapping[str, Any], parts: Mapping[str, Any]
) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        # ZipInfo's fixed date makes the same model the same bytes.
        archive.writestr(
            zipfile.ZipInfo(_HEADER), json.dumps({"format": FORMAT, **header}, indent=1)
        )
        for name, part in parts.items():
            if isinstance(part, str):
                archive.writestr(zipfile.ZipInfo(f"{name}.txt"), part, zipfile.ZIP_DEFLATED)
            elif isinstance(part, bytes):
                archive.writestr(zipfile.ZipInfo(f"{name}.bin"), part)
            else:
                entry = zipfile.ZipInfo(f"{name}.npy")
                # Keys and weights hardly shrink, and inflating them would slow every load.
                if part.dtype.kind != "f" and part.dtype != np.int64:
                    entry.compress_type = zipfile.ZIP_DEFLATED
                with archive.open(entry, "w", force_zip64=True) as member:
                    np.save(member, part, allow_pickle=False)


def read_archive(file: IO[bytes], name: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the header and the parts."""
    with damage_report(name):
        if not _is_model(file):
            raise ModelFileError(f"{name} is not a textklas model. Make one with `textklas train`.")
        with zipfile.ZipFile(file) as archive:
            _check_size(archive, name)
            header = json.loads(archive.read(_HEADER))
            if index(header["format"]) > FORMAT:
                raise ModelFileError(
                    f"{name} was saved by a newer textklas, in format {header['format']}; this "
                    f"one reads up to format {FORMAT}. Upgrade textklas."
                )
            members = [member for member in archive.namelist() if member != _HEADER]
            return header, {member[:-4]: _read_part(archive, member) for member in members}


@contextmanager
def damage_report(name: str) -> Iterator[None]:
    """Turn any failure to make sense of a model into one message."""
    try:
        yield
    except (ModelFileError, MissingExtraError):
        raise
    except Exception as error:
        raise ModelFileError(
            f"{name} is damaged ({error!s:.200}). Copy it again, or train it again."
        ) from error


def _is_model(file: IO[bytes]) -> bool:
    """Tell a model, whole or cut short, from other files. It may have been zipped again."""
    opening = file.read(30 + len(_HEADER))
    if not opening.startswith(b"PK") or opening.endswith(_HEADER.encode()):
        return opening.endswith(_HEADER.encode())
    return zipfile.is_zipfile(file) and _HEADER in zipfile.ZipFile(file).namelist()


def _check_size(archive: zipfile.ZipFile, name: str) -> None:
    members = archive.infolist()
    size = sum(member.file_size for member in members)
    text = sum(
        member.file_size for member in members if member.filename[-4:] not in (".npy", ".bin")
    )
    if size > limits.MODEL_BYTES or text > _MOST_TEXT_BYTES:
        raise ModelFileError(
            f"{name} unpacks to {size / 2**20:,.0f} MB. The limit is "
            f"{limits.MODEL_BYTES // 2**20:,} MB, {_MOST_TEXT_BYTES // 2**20} MB of it text. "
            "Train with a lower max_features."
        )


def _read_part(archive: zipfile.ZipFile, member: str) -> Any:
    with archive.open(member) as content:
        if not member.endswith(".npy"):
            data = content.read(archive.getinfo(member).file_size)
            return data.decode() if member.endswith(".txt") else data
        array = np.lib.format.read_array(content, allow_pickle=False)
        if content.read(1):  # Reading to the end also checks the CRC.
            raise ValueError(f"{member} is too long")
        return array
