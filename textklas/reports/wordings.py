"""A page's words, numbers and dates in one language."""

import re
import tomllib
from pathlib import Path
from typing import Any

from textklas.errors import ConfigError
from textklas.reports.values import (
    Label,
    Link,
    Mix,
    Paragraph,
    Period,
    Phrase,
    Plain,
    Share,
    Tenths,
)

FOLDER = Path(__file__).parent / "wording"
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_FORMS = {Share: ".1%", Plain: "g", Tenths: "z,.1f", float: "z,.3f", int: ","}


class Wording:
    """Call it with a key such as "column.rows" and the values for its gaps."""

    def __init__(self, lang: str) -> None:
        if lang not in (known := sorted(path.stem for path in FOLDER.glob("*.toml"))):
            raise ConfigError(f"No report language {lang!r}. Choose from: {', '.join(known)}.")
        self.lang = lang
        groups = tomllib.loads((FOLDER / f"{lang}.toml").read_text(encoding="utf-8"))
        self.phrases = {
            f"{name}.{key}": groups[name][key] for name in groups for key in groups[name]
        }
        self._marks = str.maketrans(",.", self("format.thousands") + self("format.decimal"))

    def __call__(self, key: str, /, **values: Any) -> str:
        return self.phrases[key].format(**{name: self.text(v) for name, v in values.items()})

    def number(self, value: float, form: str) -> str:
        return format(value, form).translate(self._marks)

    def heading(self, column: str | Label) -> str:
        return self.text(column if isinstance(column, Label) else Phrase(f"column.{column}"))

    def text(self, value: Any) -> str:
        """Show any value that a block may hold."""
        match value:
            case None:
                return ""
            case Phrase():
                return self(value.key, **value.values)
            case Label(inner) | Link(value=inner):
                return self.text(inner)
            case Paragraph():
                return " ".join(map(self.text, value.phrases))
            case list():
                return ", ".join(map(self.text, value))
            case Period():
                return self._period(value)
            case Mix():
                parts = (f"{self.text(k)}\u00a0{self.number(v, '.0%')}" for k, v in value.largest())
                return " · ".join(parts)
            case int() | float():
                return self.number(value, next(_FORMS[k] for k in _FORMS if isinstance(value, k)))
        return _UNPRINTABLE.sub(" ", str(value))

    def _period(self, period: Period) -> str:
        start = period.start
        return self(
            f"format.{period.unit}",
            year=str(start.year),
            month=self("format.months").split()[start.month - 1],
            day=str(start.day),
            hour=f"{start.hour:02}",
            minute=f"{start.minute:02}",
        )
