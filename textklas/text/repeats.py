"""Which texts repeat one another: the same words after cleaning, or a retweet that was cut."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
from msgspec.structs import replace

from textklas.compiled.index import join_keys
from textklas.compiled.jit import inner, kernel
from textklas.compiled.strings import Strings
from textklas.text.chain import Chain
from textklas.text.cleaning import clean, is_rt
from textklas.text.lexicon import Lexicon
from textklas.text.pool import Pool
from textklas.text.scanner import Ragged
from textklas.text.texts import as_texts
from textklas.text.tokens import WORD_SHIFT

NO_WORDS = 0  # The group of texts with no words, which are no repeats of one another.
# A sketch of a text: the key of all its words, how many of them are whole, whether it was cut, and
# the keys of its first 4, 8, ... words.
_KEY, _WORDS, _CUT, _OPENINGS = range(4)
_STEP, _STEPS = 4, 5
_FEWEST_WITHOUT_RT = 12  # People end short texts of their own with dots too.
_BLANK, _DOT = b" ."


def repeat_groups(chain: Chain, texts: Any) -> np.ndarray:
    """Return a key for each text. Repeats share one, whatever the order of the texts."""
    return repeat_groups_of_batches(chain, [texts])


def repeat_groups_of_batches(chain: Chain, batches: Iterable[Any]) -> np.ndarray:
    """The same for texts that come a batch at a time, without holding them."""
    pool = Pool(partial(Lexicon, chain))
    return groups_of(part for texts in batches for part in pool.map(sketch, as_texts(texts)))


def groups_of(parts: Iterable[np.ndarray]) -> np.ndarray:
    """Return the keys of `repeat_groups`, given the `sketch` of each batch."""
    sketches = np.vstack([np.empty((0, _OPENINGS + _STEPS), np.int64), *parts])
    groups, words = sketches[:, _KEY].copy(), sketches[:, _WORDS]
    cut = np.flatnonzero(sketches[:, _CUT])
    for step in reversed(range(_STEPS)):  # A longer cut may stand in for a missing original.
        openings = sketches[:, _OPENINGS + step]
        rows = cut[np.minimum(words[cut] // _STEP, _STEPS) == step + 1]
        alike = np.flatnonzero(np.isin(openings, openings[rows]))
        alike = alike[np.lexsort((groups[alike], -words[alike], openings[alike]))]
        groups[rows] = groups[alike[openings[alike].searchsorted(openings[rows])]]
    return groups


def rows_unlike(chain: Chain, texts: list[str], others: list[str]) -> np.ndarray:
    """Return the positions of the `texts` that repeat none of `others`."""
    own, theirs = np.split(repeat_groups(chain, texts + others), [len(texts)])
    return np.flatnonzero(~np.isin(own, theirs))


def count_repeats(groups: np.ndarray) -> int:
    """Return how many texts repeat an earlier one."""
    worded = np.sort(groups[groups != NO_WORDS])
    return int(np.count_nonzero(worded[1:] == worded[:-1]))


def sketch(lexicon: Lexicon, texts: Strings) -> np.ndarray:
    """Return a row of numbers for each text, which is all that finding its repeats needs."""
    bare = replace(lexicon.chain.config, stopwords=False, negation=False, keep_punctuation=False)
    bare = replace(bare, keep_numbers=True, keep_emoji=True)
    prepared = lexicon.chain.prepare(texts)
    tokens = lexicon.tokens(lexicon.scan(prepared), bare)
    sketches = np.zeros((len(tokens.offsets) - 1, _OPENINGS + _STEPS), np.int64)
    _fill(lexicon.words.keys, tokens, prepared, clean(lexicon.chain.cleaner, prepared), sketches)
    return sketches


@kernel
def _fill(
    keys: np.ndarray, tokens: Ragged, texts: Strings, cleaned: Strings, sketches: np.ndarray
) -> None:
    for row in range(len(sketches)):
        key, words = NO_WORDS, 0
        for token in tokens.items[tokens.offsets[row] : tokens.offsets[row + 1]]:
            key, words = join_keys(key, keys[token >> WORD_SHIFT]), words + 1
            if words % _STEP == 0 and words <= _STEP * _STEPS:
                sketches[row, _OPENINGS + words // _STEP - 1] = key
        retweet = is_rt(texts.data, texts.offsets[row], texts.offsets[row + 1])
        cut = (retweet or words > _FEWEST_WITHOUT_RT) and _trails_off(cleaned, row)
        sketches[row, _KEY], sketches[row, _WORDS], sketches[row, _CUT] = key, words - cut, cut


@inner
def _trails_off(texts: Strings, row: int) -> bool:
    """Tell whether a text ends in `...` or `…`."""
    data, start, end = texts.data, texts.offsets[row], texts.offsets[row + 1]
    while end > start and data[end - 1] == _BLANK:
        end -= 1
    if end - start < 3:
        return False
    last = data[end - 3], data[end - 2], data[end - 1]
    return last == (_DOT, _DOT, _DOT) or last == (0xE2, 0x80, 0xA6)
