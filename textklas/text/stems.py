"""Stemming a single word."""

from collections.abc import Callable
from functools import cache

from textklas.config import make_config
from textklas.text import stemming
from textklas.text.texts import one_text


def stem(word: str, stemmer: str = "textklas") -> str:
    """Return the root of `word`, in lower case. `stemmer="sastrawi"` gives PySastrawi's."""
    return " ".join(map(_stemmer(stemmer), one_text(word)[0].lower().split()))


@cache
def _stemmer(name: str) -> Callable[[str], str]:
    if make_config({"stemmer": name}).stemmer == "none":
        return str
    if name == "sastrawi":
        return stemming.sastrawi_stemmer(stemming.default_lists())
    tables = stemming.stem_tables(stemming.default_lists())
    return lambda word: stemming.stem_words(tables, [word])[0]
