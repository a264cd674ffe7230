"""A table's cells as numbers and categories, and texts that come with such cells."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from math import isfinite, nan
from typing import Any, Self

import msgspec
import numpy as np

from textklas.errors import ConfigError, DataError
from textklas.labels import PLACEHOLDERS, class_names, label_key
from textklas.text.texts import Texts

_GAPS = ("", "?", "nat")
_GAPS_IN_NUMBERS = PLACEHOLDERS | {*_GAPS, "none", "inf", "-inf"}
_PLAIN = r"[+-]?(?=.?\d)(\d*|[1-9]\d{{0,2}}(\{other}\d{{3}})+)(\{mark}\d*)?(e[+-]?\d{{1,2}})?"
_OTHER_MARK = {".": ",", ",": "."}
_NUMBERS = {mark: re.compile(_PLAIN.format(mark=mark, other=_OTHER_MARK[mark])) for mark in ".,"}
_TRIMMINGS = re.compile(r"^(rp\.?|\$) ?| ?%$|(?<=\d) (?=\d{3}\b)")
_MOSTLY, _LARGEST = 0.9, 1e30
FEW_VALUES = 20  # A column with no more different values may be one of categories.
_NO_TEXT = {"word_ngrams": 0, "char_ngrams": (), "concepts": False, "knowledge": False}


class Coding(msgspec.Struct, frozen=True):
    """How one column becomes numbers: a category's position, or a number with this decimal `mark`.

    A gap stands for `fill`. A number is then scaled to (number - `origin`) / `scale`.
    """

    name: str
    mark: str
    categories: tuple[str, ...] = ()
    fill: float = 0
    origin: float = 0
    scale: float = 1

    @classmethod
    def learn(cls, name: str, cells: np.ndarray, mark: str, scaling: str = "none") -> Self:
        """Learn from training rows. `mark` is "" for a column of categories."""
        names = {} if mark else class_names(Counter(map(_written, cells.tolist())))
        categories = tuple(names[key] for key in sorted(names.keys() - set(_GAPS)))
        values = cls(name, mark, categories).values(cells)
        if not len(known := np.sort(values[~np.isnan(values)])):
            return cls(name, mark)
        if categories:
            return cls(name, mark, categories, float(np.bincount(known.astype(int)).argmax()))
        origin, scale = {
            "standard": (known.mean(), known.std()),
            "minmax": (known[0], np.ptp(known)),
            "none": (0, 1),
        }[scaling]
        scale = scale if known[0] < known[-1] else 1
        return cls(name, mark, (), float(np.median(known)), float(origin), float(scale))

    def values(self, cells: np.ndarray) -> np.ndarray:
        """Return each cell's number or code: NaN for a gap, and -1 for a new category."""
        if self.mark:
            return _each(self._number, cells)
        codes = {label_key(name): float(at) for at, name in enumerate(self.categories)}
        codes |= dict.fromkeys(_GAPS, nan)
        return _each(lambda cell: codes.get(label_key(cell), -1), cells)

    def _number(self, cell: Any) -> float:
        for mark in (self.mark, _OTHER_MARK[self.mark]):
            if (number := _parsed(cell, mark)) is not None and not abs(number) > _LARGEST:
                return number
        raise DataError(
            f"The column {self.name!r} holds numbers, but one cell is {cell!r:.40}. "
            "Mend that cell, or leave it empty."
        )


def decimal_mark(cells: np.ndarray) -> str:
    """Return the mark that reads most of a column as numbers, or "" if it holds categories."""
    distinct = [cell for cell in set(cells.tolist()) if label_key(cell) not in _GAPS_IN_NUMBERS]
    tried = {mark: [_parsed(cell, mark) for cell in distinct] for mark in ".,"}
    read = {mark: [n for n in numbers if n is not None] for mark, numbers in tried.items()}
    # If both read it, as with 15.000, then 500 beside it or round figures tell of thousands.
    written = [str(cell).strip() for cell in distinct]
    are_large = any(map(str.isdigit, written)) or all(cell.endswith("00") for cell in written)
    mark = max(read, key=lambda each: (len(read[each]), are_large * sum(map(abs, read[each]))))
    # Among many numbers a word is a slip, which `Coding` names. Among a few, as 3+, it is not.
    needed = len(distinct) * (_MOSTLY if len(distinct) > FEW_VALUES else 1)
    are_flags = any(isinstance(cell, bool) for cell in distinct)
    return mark if len(read[mark]) >= needed and not are_flags else ""


def code_matrix(codings: Sequence[Coding], cells: np.ndarray) -> np.ndarray:
    """Return (rows, columns) of numbers and codes, with NaN for a gap or a new category."""
    values = np.column_stack([c.values(own) for c, own in zip(codings, cells.T, strict=True)])
    return np.where((values < 0) & [not coding.mark for coding in codings], nan, values)


class Rows(Texts):
    """Texts, each with a row of `cells`: objects in the order of a config's `columns`."""

    def __init__(self, texts: Any, cells: np.ndarray) -> None:
        super().__init__(texts)
        self.cells = cells


def table_settings(columns: Sequence[str], has_text: bool) -> dict[str, Any]:
    """Return the settings of a model that reads these columns."""
    return {"columns": tuple(columns), **({} if has_text else _NO_TEXT)} if columns else {}


def refuse_columns(columns: Sequence[str], use: str) -> None:
    """Stop if a model reads these `columns`, since `use` has only texts to give it."""
    if columns:
        raise ConfigError(
            f"{use} needs a model that reads only texts, but this one reads the columns "
            f"{', '.join(map(repr, columns))}. Give it a file with `textklas predict`, or train "
            "one without columns."
        )


def one_row(row: Any) -> Any:
    """Make a table of a dict or a Series of cells."""
    is_cells = hasattr(row, "items") and not hasattr(row, "columns")
    return {name: [cell] for name, cell in row.items()} if is_cells else row


def column_names(table: Any) -> list[Any]:
    if isinstance(table, dict):
        return list(table)
    return list(getattr(table, "column_names", getattr(table, "columns", ())))


def as_rows(table: Any, columns: Sequence[str], text_columns: Sequence[str]) -> Rows:
    """Take the named columns of a DataFrame, an Arrow table or a dict of lists."""
    if isinstance(table, Rows):
        return table
    names = {str(name).strip().casefold(): name for name in column_names(table)}
    names |= {str(name): name for name in column_names(table)}
    wanted = [*text_columns, *columns]
    found = [names.get(name, names.get(name.strip().casefold())) for name in wanted]
    if None in found:
        lacking = f"{wanted[found.index(None)]!r} is missing" if names else "got only texts"
        raise DataError(
            f"This model reads a table with the columns {', '.join(map(repr, wanted))}, "
            f"but {lacking}. Give it a DataFrame with those."
        )
    lists = [table[name] for name in found]
    lists = [each.to_pylist() if hasattr(each, "to_pylist") else list(each) for each in lists]
    cells = np.column_stack([np.fromiter(each, object) for each in lists])
    words, cells = np.hsplit(cells, [len(text_columns)])
    parts = [Texts(column.tolist()).tolist() for column in words.T]
    return Rows(list(map(" ".join, zip(*parts, strict=True))) or [""] * len(cells), cells)


def chance_twins(cells: np.ndarray) -> float:
    """Return how many rows would equal a given one by chance, were the columns independent."""
    shares = (np.array([*Counter(column).values()]) / len(cells) for column in cells.T.tolist())
    return len(cells) * float(np.prod([each @ each for each in shares]))


def described(columns: Sequence[str], cells: np.ndarray) -> list[str]:
    """Write each row in one line, as in `age=30, city=Solo`."""
    return [
        ", ".join(f"{name}={_written(cell)}" for name, cell in zip(columns, row, strict=True))
        for row in cells.tolist()
    ]


def _written(cell: Any) -> str:
    return str(cell) if label_key(cell) else ""


def _each(convert: Callable[[Any], float], cells: np.ndarray) -> np.ndarray:
    listed = cells.tolist()
    converted = {cell: convert(cell) for cell in dict.fromkeys(listed)}
    return np.fromiter(map(converted.__getitem__, listed), float, len(listed))


def _parsed(cell: Any, mark: str) -> float | None:
    """Return a number, NaN for a gap, or None for anything else."""
    if isinstance(cell, int | float | np.number):
        return float(cell) if isfinite(cell) else nan
    text = _TRIMMINGS.sub("", unicodedata.normalize("NFKC", str(cell)).strip().lower())
    if len(text) < 60 and _NUMBERS[mark].fullmatch(text):
        return float(text.replace(_OTHER_MARK[mark], "").replace(mark, "."))
    return nan if label_key(cell) in _GAPS_IN_NUMBERS else None
