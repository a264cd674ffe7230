"""The user's own regular expressions."""

from typing import Any

from textklas.errors import ConfigError
from textklas.text.edits import Replacements


def compile_pattern(pattern: str | tuple[str, str]) -> Replacements:
    """A pattern without a replacement turns its matches into spaces."""
    import regex

    expression, replacement = (pattern, " ") if isinstance(pattern, str) else pattern

    def explain(error: Any) -> ConfigError:
        return ConfigError(f"Bad regular expression in patterns, {pattern!r}: {error}.")

    try:
        compiled = regex.compile(expression)
    except regex.error as error:
        raise explain(error) from None

    def find(text: str) -> list[tuple[int, int, str]]:
        try:  # Sorted, since a pattern may search backwards.
            return sorted((*m.span(), m.expand(replacement)) for m in compiled.finditer(text))
        except (regex.error, IndexError) as error:  # A replacement is checked at its first use.
            raise explain(error) from None

    return find
