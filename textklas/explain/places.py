"""Which word of the original text each token came from."""

from difflib import SequenceMatcher
from itertools import pairwise

import numpy as np

from textklas.compiled.strings import Strings, unpack
from textklas.text.alphabet import SPACE
from textklas.text.cleaning import SENTENCE_END, clean
from textklas.text.language import Lexicon
from textklas.text.scanner import Rows, scan

_REACH = 8


def token_places(lexicon: Lexicon, prepared: Strings, words: list[str]) -> np.ndarray:
    """Return a position in `words` for each token of one text that `lexicon` has just read."""
    (text,) = unpack(prepared)
    kinds = lexicon.language.alphabet.kinds[np.frombuffer(text.encode("utf-32-le"), "<u4")]
    ends = [-1, *np.flatnonzero(kinds == SPACE).tolist(), len(text)]
    pieces = [text[start + 1 : end] for start, end in pairwise(ends)]
    filled = [at for at, piece in enumerate(pieces) if piece]
    owners = _align(words, [pieces[at] for at in filled])
    return np.repeat(owners, _tokens_in_pieces(lexicon, prepared)[filled])


def _tokens_in_pieces(lexicon: Lexicon, prepared: Strings) -> np.ndarray:
    """Count the tokens between spaces. Cleaning keeps every space, and no token spans one."""
    language = lexicon.language
    data, (_, size) = clean(language.cleaner, prepared)
    spaces = np.flatnonzero(np.isin(data[:size], (ord(" "), SENTENCE_END)))
    pieces = Strings(data, np.concatenate([[0], spaces + 1, [size]]))
    found = Rows(np.empty(size, np.int32), np.empty_like(pieces.offsets))
    lexicon.reserve(size)
    scan(language.alphabet.kinds, pieces, lexicon.words, found)
    return np.diff(lexicon.tokens(found, language.config).offsets)


def _align(words: list[str], pieces: list[str]) -> np.ndarray:
    """Match pieces to the words they were, before repairs and patterns split or removed some."""
    owners, owner = np.arange(len(pieces)), 0
    if words == pieces:
        return owners
    for _, first, last, start, end in SequenceMatcher(None, words, pieces).get_opcodes():
        for at in range(start, end):
            guess = first + (at - start) * (last - first) // (end - start)
            near = range(max(first, owner, guess - _REACH), min(last, guess + _REACH))
            holders = [(abs(word - guess), word) for word in near if pieces[at] in words[word]]
            # A piece with no word of its own was split off the word before.
            owner = owners[at] = min(holders)[1] if holders else max(guess - (first == last), owner)
    return owners
