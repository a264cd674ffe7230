"""Sentence tokenisation: NLTK's Punkt, told the Indonesian abbreviations."""

from collections.abc import Callable
from functools import lru_cache


@lru_cache(maxsize=4)
def sentence_splitter(abbreviations: str) -> Callable[[str], list[str]]:
    from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

    parameters = PunktParameters()
    parameters.abbrev_types = set(abbreviations.split())
    return PunktSentenceTokenizer(parameters).tokenize
