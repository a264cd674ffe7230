"""The containers that callers keep texts in, as shards of bytes."""

import sys
from collections.abc import Iterable
from itertools import pairwise
from os import PathLike
from typing import Any

import numpy as np

from textklas import limits
from textklas.compiled.strings import Strings, pack
from textklas.compiled.threads import thread_count
from textklas.errors import DataError

# Small shards share out evenly and need little new memory. Large ones cost less in a long job.
_SHARD_BYTES, _LARGE_SHARD_BYTES = 3 * 2**16, 2**20
_SHARDS_A_HELPER = 24
_WIDE_ANSWER_BYTES, _MOST_ANSWER_BYTES = 64, 2**22


class Texts:
    """A list of strings or an Arrow string array. A missing value is an empty text."""

    def __init__(self, texts: Iterable[Any]) -> None:
        self.items: Any = texts if type(texts) is list else _as_sequence(texts)

    def __len__(self) -> int:
        return len(self.items)

    def tolist(self) -> list[str]:
        items = self.items if isinstance(self.items, list) else self.items.to_pylist()
        return list(items if set(map(type, items)) == {str} else map(_as_text, items))

    def shards(self, threads: int | None = None, answer_bytes: int = 8) -> list[range]:
        """Cut the rows into runs for so many threads, judging their sizes by a sample.

        Runs are shorter if each row has many `answer_bytes`, since the memory needed grows so.
        """
        rows = len(self.items)
        if rows < 8:
            return [range(rows)]
        if isinstance(self.items, list):
            sample = self.items[:: max(rows // 64, 7)]
            size = sum(map(len, map(str, sample))) * rows // len(sample)
        else:
            size = self.items.nbytes
        size += 8 * rows
        shared_out = min(size // _SHARD_BYTES, _SHARDS_A_HELPER * (thread_count(threads) - 1))
        largest = max(_LARGE_SHARD_BYTES // (1 + answer_bytes // _WIDE_ANSWER_BYTES), _SHARD_BYTES)
        needed = size // largest, shared_out, answer_bytes * rows // _MOST_ANSWER_BYTES
        count = min(rows, max(needed) + 1)
        return [range(*ends) for ends in pairwise(rows * at // count for at in range(count + 1))]

    def packed(self, rows: range) -> Strings:
        part = self.items[rows.start : rows.stop]
        if not isinstance(part, list):
            strings = from_arrow(part)
        else:
            try:
                strings = pack(part)
            except (TypeError, AttributeError):
                strings = pack([_as_text(item) for item in part])
        if len(strings.data) > limits.TEXT_BYTES:
            _check_lengths(strings)
        return strings


def as_texts(texts: Any) -> Texts:
    return texts if isinstance(texts, Texts) else Texts(texts)


def one_text(text: Any) -> list[str]:
    if not isinstance(text, str):
        raise DataError(f"Expected one text, got a {type(text).__name__}. Pass a string.")
    return [text]


def from_arrow(array: Any) -> Strings:
    _, offsets, data = array.buffers()
    width = np.int64 if str(array.type) == "large_string" else np.int32
    ends = np.frombuffer(offsets, width, len(array) + 1, array.offset * width().itemsize)
    used = np.frombuffer(data or b"", np.uint8)[ends[0] : ends[-1]]
    return Strings(used.copy(), ends.astype(np.int64) - ends[0])


def to_arrow(strings: Strings) -> Any:
    import pyarrow as pa

    buffers = pa.py_buffer(strings.offsets), pa.py_buffer(strings.data)
    return pa.LargeStringArray.from_buffers(len(strings.offsets) - 1, *buffers)


def _as_sequence(texts: Any) -> Any:
    if isinstance(texts, str | bytes | PathLike | dict) or not isinstance(texts, Iterable):
        raise DataError(
            f"Expected a list of texts, got one {type(texts).__name__}. For one text, pass [text]."
        )
    shape: Any = getattr(texts, "shape", ())
    if len(shape) > 1:
        if shape[1] != 1:
            raise DataError(
                f"Expected one column of texts, got {shape[1]}. Pass table['text']; "
                "for rows of numbers, use textklas.KNNClassifier."
            )
        return np.asarray(texts)[:, 0].tolist()
    if (pa := sys.modules.get("pyarrow")) is not None:
        if hasattr(getattr(texts, "array", None), "__arrow_array__"):
            texts = pa.array(texts)
        if isinstance(texts, pa.Array | pa.ChunkedArray):
            return _string_array(texts, pa)
    return texts.tolist() if hasattr(texts, "tolist") else list(texts)


def _string_array(array: Any, pa: Any) -> Any:
    if array.type not in (pa.string(), pa.large_string()) or not len(array):
        return array.to_pylist()
    if isinstance(array, pa.ChunkedArray):
        chunked = array.num_chunks > 1
        array = array.cast(pa.large_string()).combine_chunks() if chunked else array.chunk(0)
    if array.null_count:
        array = array.fill_null(to_arrow(pack([""])).cast(array.type)[0])
    try:
        array.validate(full=True)  # The kernels trust that their input is UTF-8.
    except pa.ArrowInvalid as error:
        raise DataError(f"The texts are not valid UTF-8: {error}.") from None
    return array


def _as_text(item: Any) -> str:
    if isinstance(item, str):
        return item
    if item is None or str(item) in ("nan", "<NA>", "NaT"):
        return ""
    if isinstance(item, int | float | np.number):
        return str(item)
    raise DataError(
        f"Each text must be a string, but one is a {type(item).__name__}: {item!r:.60}. "
        "Join tokens with spaces; for rows of numbers, use textklas.KNNClassifier."
    )


def _check_lengths(strings: Strings) -> None:
    if (longest := np.diff(strings.offsets).max()) > limits.TEXT_BYTES:
        raise DataError(
            f"One text is {longest / 2**20:.0f} MB long; the limit is "
            f"{limits.TEXT_BYTES // 2**20} MB. Split it into shorter texts."
        )
