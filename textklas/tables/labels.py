"""Cells of labels: those that hold several, and maps that rename them."""

import ast
import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from textklas.errors import DataError
from textklas.labels import class_names, label_key, missing_keys

NUMBER = re.compile(r"[+-]?\d+([.,]\d*)?")
LONGEST_LIST = 10_000

LabelMap = str | Mapping[Any, Any]


def parse_label_map(given: LabelMap) -> dict[str, str]:
    """Turn "1,2=negatif;3=netral" or {1: "negatif"} into a map from `label_key` to new label.

    A label that is to be left out, as in "3=" or {3: None}, maps to "".
    """
    mapping: dict[str, str] = {}
    for old, new in _rules(given) if isinstance(given, str) else given.items():
        key, name = label_key(old), "" if new is None else str(new).strip()
        if not key or (name and not label_key(name)):
            raise DataError(f"--label-map cannot turn {old!r} into {new!r}. Give two labels.")
        if mapping.setdefault(key, name) != name:
            raise DataError(f"--label-map gives {key!r} two labels. Keep one.")
    return mapping


def class_of_each(counts: Mapping[str, int], mapping: dict[str, str] | None) -> dict[str, str]:
    """Return the class of each label as it is written, given how often each is, unless left out."""
    names = class_names(counts)
    if mapping is not None:
        mapping = {label_key(new): new for new in mapping.values()} | mapping  # Already renamed.
        if missing := sorted(names[key] for key in names.keys() - mapping.keys()):
            listed = ", ".join(map(repr, missing[:20])) + (", ..." if missing[20:] else "")
            raise DataError(
                f"--label-map does not cover {listed}. Add a rule for each; "
                f'"{missing[0]}=" leaves that label out.'
            )
        targets = class_names(Counter(mapping.values()))
        names = {key: targets.get(label_key(new), new) for key, new in mapping.items()}
    return {label: names[label_key(label)] for label in counts if names[label_key(label)]}


def _rules(text: str) -> Iterator[tuple[str, str]]:
    if text[:1] == text[-1:] == "'":  # Windows' `cmd` passes single quotes on.
        text = text[1:-1]
    for rule in filter(str.strip, text.split(";")) if text.strip("; ") else [text]:
        old, sign, new = (part.strip() for part in rule.partition("="))
        labels = old.split(",")
        if not (all(map(label_key, labels)) and sign) or "=" in new:
            raise DataError(
                f"--label-map cannot use {rule.strip()!r}. "
                'Write it like "1,2=negatif;3=netral;4,5=positif".'
            )
        yield from ((label, new) for label in labels)


def split_cells(cells: Collection[str], meant: Collection[str] = ()) -> dict[str, list[str] | None]:
    """The labels in each of a column's distinct cells: None if it is blank, [] if it says so.

    The keys in `meant` are labels even if they look like placeholders.
    """
    lists = {cell: _as_list(cell) for cell in cells}
    plain = [cell for cell, labels in lists.items() if labels is None and label_key(cell)]
    separator = next((mark for mark in "|;," if _separates(mark, plain)), None)
    lists |= {cell: cell.split(separator) if separator else [cell] for cell in plain}
    keys = {label: label_key(label) for labels in lists.values() for label in labels or ()}
    missing = missing_keys(set(keys.values())).difference(meant)
    return {
        cell: labels and ([label for label in labels if keys[label] not in missing] or None)
        for cell, labels in lists.items()
    }


def _as_list(cell: str) -> list[str] | None:
    cell = cell.strip()
    if cell[:1] + cell[-1:] not in ("[]", "()", "{}") or len(cell) > LONGEST_LIST:
        return None
    for parse in (json.loads, ast.literal_eval):
        try:
            items = parse(re.sub(r"'\s+'", "', '", cell))  # NumPy prints no commas.
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        if isinstance(items, list | tuple | set):
            labels = [str(item) for item in items if item is not None]
            return sorted(labels) if isinstance(items, set) else labels
    return None


def _separates(mark: str, cells: list[str]) -> bool:
    """Whether most parts recur, alone or in other company. "Ibu, Anak" may be one class."""
    compound = [cell for cell in cells if mark in cell]
    if all(NUMBER.fullmatch(cell.strip()[:100]) for cell in compound):  # Decimal commas.
        return False
    groups = {tuple(filter(None, map(label_key, cell.split(mark)))) for cell in cells}
    seen = Counter(part for group in groups for part in group)
    parts = {part for group in groups if len(group) > 1 for part in group}
    return sum(seen[part] > 1 for part in parts) > len(parts) / 2
