"""Sentence tokenisation: NLTK's Punkt, told the Indonesian abbreviations."""

import re
from collections.abc import Iterator
from fnmatch import translate
from functools import lru_cache
from itertools import pairwise

from textklas.text.cleaning import SENTENCE_END


class _Abbreviations(set[str]):
    """Entries may have wildcards, as `m.[a-z]*` has for every master's degree."""

    def __init__(self, entries: str) -> None:
        super().__init__(entries.split())
        self._wild = re.compile("|".join(translate(e) for e in self if "*" in e) or "(?!)")

    def __contains__(self, word: object) -> bool:
        return super().__contains__(word) or bool(self._wild.match(str(word)))


class SentenceSplitter:
    """Finds where the sentences of a text are."""

    def __init__(self, abbreviations: str) -> None:
        from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

        parameters = PunktParameters()
        parameters.abbrev_types = _Abbreviations(abbreviations)
        self._punkt = PunktSentenceTokenizer(parameters)

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Yield the start and end of each sentence, without the white space around it."""
        found = list(self._punkt.span_tokenize(text))
        # Punkt would make a sentence of the last sign of `?!`, or of a closing emoji.
        starts = [start for start, end in found[1:] if any(map(str.isalnum, text[start:end]))]
        for start, end in pairwise([0, *starts, len(text)] if found else []):
            yield end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip())

    def marks(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Yield the replacements that leave only a `SENTENCE_END` between sentences."""
        bounds = [0, *(at for span in self.spans(text) for at in span), len(text)]
        for at in range(0, len(bounds), 2):
            yield bounds[at], bounds[at + 1], chr(SENTENCE_END) * (0 < at < len(bounds) - 2)


sentence_splitter = lru_cache(maxsize=4)(SentenceSplitter)
