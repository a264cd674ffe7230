"""PySastrawi's own stemmer, without its unbounded cache and its trouble with odd words."""

import re
from collections.abc import Callable, Mapping, Sequence

# Sastrawi raises on brackets and takes quadratic time in hyphens.
_PLAIN_WORD = re.compile(r"[a-z-]{1,48}")


class _Dictionary(frozenset[str]):
    contains = frozenset.__contains__


def sastrawi_stemmer(
    lists: Mapping[str, str], add_roots: Sequence[str] = (), remove_roots: Sequence[str] = ()
) -> Callable[[str], str]:
    """Return Sastrawi's `stem_word`. Of `lists` it reads only Sastrawi's own "roots"."""
    from Sastrawi.Stemmer.Stemmer import Stemmer

    roots = set(lists["roots"].splitlines()).difference(remove_roots).union(add_roots)
    stem_word = Stemmer(_Dictionary(roots)).stem_word
    return lambda word: stem_word(word) if _PLAIN_WORD.fullmatch(word) else word
