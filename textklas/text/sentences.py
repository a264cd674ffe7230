"""Sentence tokenisation: NLTK's Punkt, told the Indonesian abbreviations."""

from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise


@lru_cache(maxsize=4)
def sentence_splitter(abbreviations: str) -> Callable[[str], list[str]]:
    from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

    parameters = PunktParameters()
    parameters.abbrev_types = set(abbreviations.split())
    punkt = PunktSentenceTokenizer(parameters)

    def split(text: str) -> list[str]:
        spans = list(punkt.span_tokenize(text))
        # Punkt would make a sentence of the last sign of `?!`, or of a closing emoji.
        starts = [start for start, end in spans[1:] if any(map(str.isalnum, text[start:end]))]
        return [text[a:b].strip() for a, b in pairwise([0, *starts, len(text)]) if spans]

    return split
