"""What a cell or a gap in a sentence may hold, besides plain numbers and the user's text."""

from datetime import datetime
from typing import Any, NamedTuple


class Phrase:
    """A piece of our own wording, with the values for its gaps. A plain string is the user's."""

    def __init__(self, key: str, /, **values: Any) -> None:
        self.key, self.values = key, values


class Paragraph:
    """Phrases that follow one another. Any that is false is left out."""

    def __init__(self, *phrases: Any) -> None:
        self.phrases = list(filter(None, phrases))


class Share(float):
    """A fraction that is shown as a percentage."""


class Plain(float):
    """A number that is shown with only the decimals that it has."""


class Tenths(float):
    """A number that is shown with one decimal."""


class Label(NamedTuple):
    """A class, with the colour that it has all over the page."""

    name: str
    colour: str


class Period(NamedTuple):
    """The hour, day, week or month that begins at `start`."""

    start: datetime
    unit: str


class Mix(dict[Label, float]):
    """Each label's share of some posts."""

    def largest(self) -> list[tuple[Label, float]]:
        return [item for item in sorted(self.items(), key=lambda item: -item[1])[:3] if item[1]]


class Link:
    """A value that opens the posts that `query` describes. In a workbook it is only the value."""

    def __init__(self, value: Any, /, **query: Any) -> None:
        self.value, self.query = value, query


class Trend(NamedTuple):
    """Small bars over time, for the page only. `paths` has an SVG outline for each colour."""

    paths: list[tuple[str, str]]
    periods: int
    query: dict[str, Any]
