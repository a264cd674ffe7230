"""Texts as sentences of tokens, each with its place and the way that it was written."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from textklas.compiled.index import Index, build_index, find
from textklas.compiled.jit import inline, kernel
from textklas.compiled.strings import Strings, is_letter, keys_of, pack
from textklas.config import Config
from textklas.text.alphabet import REWRITTEN, Alphabet, build_alphabet
from textklas.text.chain import Chain
from textklas.text.cleaning import SENTENCE_END
from textklas.text.lexicon import Lexicon
from textklas.text.places import LOWER, MIXED, TITLE, UPPER, Places
from textklas.text.scanner import Ragged
from textklas.text.tokens import FIRST, WORD_SHIFT
from textklas.text.words import Words

# What a token's case tells depends on its sentence: nothing if all is in one case, and little if
# it opens the sentence, stands in a headline, or its writer capitalises only openings.
SMALL, CAPITAL, CAPITALS, OPENING, ONE_CASE, HEADLINE, QUIET, NO_LETTERS = range(8)
STYLES = 8
LOOKS = STYLES << 5
LONGEST_SENTENCE = 1000
_WIDEST_GAP = 12  # More than this between two tokens was a link, or a gap between columns.
_DOT = ord(".")
_STOPS = np.array([byte * (byte in b".!?") for byte in range(256)])
_CASELESS = np.array([LOWER if is_letter(byte) else NO_LETTERS for byte in range(256)])
# `_STYLES[sentence, opens it, case]`, for a usual sentence, a quiet one, a headline, and one case.
_STYLES = np.full((4, 2, STYLES), NO_LETTERS)
_STYLES[..., [LOWER, TITLE, UPPER, MIXED]] = [
    [[SMALL, CAPITAL, CAPITALS, CAPITAL], [SMALL, OPENING, CAPITALS, CAPITAL]],
    [[QUIET, CAPITAL, CAPITALS, CAPITAL], [QUIET, OPENING, CAPITALS, CAPITAL]],
    [[SMALL, HEADLINE, CAPITALS, HEADLINE]] * 2,
    [[ONE_CASE] * 4] * 2,
]
_PAIR = re.compile("[\ud800-\udbff][\udc00-\udfff]")


class Sentences(NamedTuple):
    """Sentence `i` is of text `rows[i]`, and has the tokens from `offsets[i]` to `offsets[i + 1]`.

    A token's form is `word * STYLES + style`. Its look is its style, and whether it touches the
    token before it, has a capital on either side, and opens or closes its sentence.
    """

    forms: np.ndarray
    looks: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    offsets: np.ndarray
    rows: np.ndarray


def span_chain(config: Config) -> Chain:
    """Return a chain in which a line ends a sentence, and `Jakarta-Bandung` is three tokens."""
    kinds, rewrites = build_alphabet(config.normalise_unicode, config.lowercase)
    added = {ord("-"): ord("~"), ord("\n"): SENTENCE_END, ord("\r"): SENTENCE_END}
    changed = {code: added.get(new, new) for code, new in rewrites.tolist()} | added
    kinds = kinds.copy()
    kinds[list(added)] |= REWRITTEN
    return Chain(config, alphabet=Alphabet(kinds, np.array(sorted(changed.items()))))


class SentenceReader:
    """A lexicon that also cuts sentences. It knows Punkt's abbreviations, and is far faster."""

    def __init__(self, chain: Chain) -> None:
        self.lexicon = Lexicon(chain)
        self._abbreviations = build_index(keys_of(pack(chain.lists["abbreviations"].split())))

    def read(self, texts: Strings) -> Sentences:
        (words, tokens, *_), places = self.lexicon.read_with_places(texts)
        forms, looks = np.empty((2, len(places.starts)), np.int32)
        offsets, rows = np.empty((2, len(forms) + 2), np.int64)
        found = Sentences(forms, looks, places.starts, places.ends, offsets, rows)
        count = _cut(words, self._abbreviations, tokens, places, found)
        used = (each[: found.offsets[count]] for each in found[:4])
        return Sentences._make([*used, found.offsets[: count + 1], found.rows[:count]])


def count_halves(texts: Sequence[Any], rows: np.ndarray, *places: np.ndarray) -> None:
    """Move `places` on where a text holds an emoji as two surrogates, which were read as one."""
    for row in dict.fromkeys(rows.tolist()):
        if not (text := texts[row]).isascii() and _PAIR.search(text):
            pairs = np.array([pair.start() - at for at, pair in enumerate(_PAIR.finditer(text))])
            own = slice(*rows.searchsorted([row, row + 1]))
            for each in places:
                each[own] += pairs.searchsorted(each[own])


@kernel
def _cut(words: Words, short: Index, tokens: Ragged, places: Places, found: Sentences) -> int:
    """Fill `found`, which may share the arrays of `places`, and return the number of sentences.

    The stop that ends one is left out, or a model of tidy sentences would miss a name at the end.
    """
    size = count = found.offsets[0] = 0
    leads = found.looks  # Each token's first byte, fetched at once so that cache misses overlap.
    for at in range(len(places.cases)):
        leads[at] = words.data[np.uint64(words.offsets[np.uint32(tokens.items[at] >> WORD_SHIFT)])]
    for row in range(len(tokens.offsets) - 1):
        first, end, stop, before, inner_dot = size, 0, 0, 0, -9
        for at in range(tokens.offsets[row], tokens.offsets[row + 1]):
            token, lead, case = tokens.items[at], leads[at], places.cases[at]
            word, gap = token >> WORD_SHIFT, places.starts[at] - end
            if gap < 0:  # The tokens that one repair or pattern made share its place.
                continue
            address = stop == _DOT and gap == 0 and case == LOWER and is_letter(lead)
            apart = token & FIRST or gap > _WIDEST_GAP or (stop and not address)
            if size > first and (apart or size - first == LONGEST_SENTENCE):
                first = size = size - (stop > 0)
                count = _close(found, count, row, size)
            found.forms[size] = word * STYLES + (case or _CASELESS[lead])
            found.looks[size] = (gap == 0) & (size > first)
            found.starts[size], found.ends[size] = places.starts[at], places.ends[at]
            stop = _STOPS[lead]
            if stop == _DOT and size > first:
                after_dot = inner_dot == size - 2 and found.looks[size - 1] > 0
                if _is_abbreviation(words, short, before, after_dot):
                    stop, inner_dot = 0, size
            size, end, before = size + 1, places.ends[at], word
        size -= stop > 0
        count = _close(found, count, row, size)
    return count


@inline
def _is_abbreviation(words: Words, short: Index, word: int, after_dot: bool) -> bool:
    """Tell an initial, a listed abbreviation, or the rest of a degree such as `S.Kom.`"""
    start, length = words.offsets[word], words.offsets[word + 1] - words.offsets[word]
    brief = length <= (3 if after_dot else 1)
    return is_letter(words.data[start]) and (brief or find(short.slots, words.keys[word]) >= 0)


@inline
def _close(found: Sentences, count: int, row: int, end: int) -> int:
    """End a sentence: turn its tokens' cases into styles, and work out their looks."""
    forms, looks = found.forms[found.offsets[count] : end], found.looks[found.offsets[count] : end]
    lettered = capitals = shouted = opening = 0
    for at in range(len(forms)):
        case = forms[at] % STYLES
        opening = opening if lettered else at
        lettered, shouted = lettered + (case != NO_LETTERS), shouted + (case == UPPER)
        capitals += (case != LOWER) & (case != NO_LETTERS)
    one_case = capitals == 0 or (lettered > 2 and 5 * shouted >= 4 * lettered)
    headline = lettered > 4 and 5 * capitals >= 4 * lettered
    quiet = capitals == 1 and forms[opening] % STYLES != LOWER
    styles = _STYLES[3 if one_case else 2 if headline else 1 if quiet else 0]
    before = False
    for at in range(len(forms)):  # By table and by bits, since branches here are unpredictable.
        case = forms[at] % STYLES
        style = styles[np.uint8(at == opening), case]
        capital = (style >= CAPITAL) & (style <= OPENING)
        forms[at] += style - case
        looks[max(at - 1, 0)] |= (capital & (at > 0)) << 4
        looks[at] |= style << 5 | (at == 0) << 1 | (at == len(forms) - 1) << 2 | before << 3
        before = capital
    found.rows[count], found.offsets[count + 1] = row, end
    return count + (len(forms) > 0)
