"""Which word of the original text each token came from."""

from difflib import SequenceMatcher
from itertools import pairwise

import numpy as np

from textklas.compiled.strings import pack
from textklas.text.alphabet import SPACE
from textklas.text.language import Lexicon

_REACH = 8
_MARGIN = " " * 3  # Keeps the rules for the start of a text from applying to a piece.


def token_places(lexicon: Lexicon, prepared: str, tokens: int, words: list[str]) -> np.ndarray:
    """Return a position in `words` for each of the `tokens` of a prepared text."""
    kinds = lexicon.language.alphabet.kinds[np.frombuffer(prepared.encode("utf-32-le"), "<u4")]
    gaps = [-1, *np.flatnonzero(kinds == SPACE).tolist(), len(prepared)]
    spans = [(before + 1, after) for before, after in pairwise(gaps) if after > before + 1]

    def counts(slices: list[tuple[int, int]]) -> np.ndarray:
        rows = pack([_MARGIN + prepared[start:end] for start, end in slices])
        return np.diff(lexicon.read(rows).offsets)

    # No token spans a space, but whether RT is one depends on the next piece. So a piece has the
    # tokens that it adds to the next, and the first piece has those that are left.
    later = spans[1:]
    pairs = [(start, end) for (start, _), (_, end) in pairwise([*later, (0, len(prepared))])]
    added = counts(pairs) - np.append(counts(later[1:]), 0)
    firsts = tokens - np.cumsum(added[::-1])[::-1]
    owners = _align(words, [prepared[start:end] for start, end in spans])
    return owners[np.searchsorted(firsts, np.arange(tokens), "right")]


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
