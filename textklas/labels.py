"""What makes two spellings one label, or no label. Files, the library and label maps ask here."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Container, Iterable, Mapping
from typing import Any

LABEL_SEPARATOR = ", "  # Between the labels of one text, when they are written in one cell.
COLUMN_SIGN = "="  # Between a column and its label, in the name of a class.
UNMENTIONED = "-"  # The label of an empty cell, in a row that has labels in other columns.
# What people, R, databases and Excel write in a file where a value is missing.
PLACEHOLDERS = frozenset(
    {"", "-", "?", "null", "n/a", "na", "\\n"}
    | {"#ref!", "#value!", "#name?", "#div/0!", "#num!", "#null!", "#error!"}
)
_NUMBER = re.compile(r"([+-]?)(\d+)(?:[.,]0*|[.,](\d+))?")
_FULL_STOP = re.compile(r"(?<=[a-z]{4})\.$")  # After fewer letters, it may mark an abbreviation.
_MISSING = ("", "nan", "<na>", "#n/a")  # What pandas and Excel leave in a cell without a value.


def label_key(label: object) -> str:
    """Return what all spellings of a label share, or "" for a missing one.

    " Positif." is "positif", and 1.0 and "1,0" are "1". But codes keep their zeros: "01", "1.10".
    """
    text = unicodedata.normalize("NFKC", "" if label is None else str(label))
    key = _FULL_STOP.sub("", " ".join(text.casefold().split()))
    if len(key) < 100 and (number := _NUMBER.fullmatch(key)):
        sign, whole, fraction = number.groups()
        key = f"{whole}.{fraction}" if fraction else whole
        return f"-{key}" if sign == "-" and key != "0" else key
    return "" if key in _MISSING else key


def missing_keys(keys: Collection[str]) -> frozenset[str]:
    """The keys that mean "no label" in a file's column with these. Beside "+", "-" is a class."""
    return PLACEHOLDERS - {"-"} if "+" in keys else PLACEHOLDERS


def class_names(counts: Mapping[Any, int]) -> dict[str, Any]:
    """Map each key to its commonest spelling, given how often each label occurs."""
    spellings = Counter[Any]()
    for label, count in counts.items():
        spellings[_tidied(label) if isinstance(label, str) else label] += count
    # Of equally common spellings the lower-case one wins, whatever the order of the rows.
    ranked = sorted(spellings, key=lambda spelling: (spellings[spelling], spelling))
    return {label_key(spelling): spelling for spelling in ranked}


def are_flags(counts: Mapping[str, int], flags: Container[str]) -> bool:
    """Tell 0/1 columns, even with a slip, from columns of labels, given each key's count."""
    filled = sum(count for key, count in counts.items() if key)
    others = sum(count for key, count in counts.items() if key and key not in flags)
    return others <= max(filled // 100, filled > 1)


def column_class(column: object, label: object) -> str:
    """Return the class that is one column's label, as in `harga=positif`."""
    return f"{column}{COLUMN_SIGN}{str(label).replace(COLUMN_SIGN, '＝')}"


def column_classes(
    columns: Iterable[Any], row: Iterable[str], names: Mapping[str, Any]
) -> list[str]:
    """Return a row's class in each column. A cell that `names` lacks is unmentioned."""
    pairs = zip(columns, row, strict=True)
    return [column_class(column, names.get(cell, UNMENTIONED)) for column, cell in pairs]


def _tidied(label: str) -> str:
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", " ".join(label.split()))
