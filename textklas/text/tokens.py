"""From word ids to tokens: slang spelled out, negation marked, stopwords dropped."""

import numpy as np

from textklas.compiled.jit import kernel
from textklas.compiled.memory import fetch
from textklas.config import Config
from textklas.text.scanner import Ragged
from textklas.text.words import (
    BOUNDARY,
    CONTRAST,
    FACTS,
    FLAGS,
    IGNORED,
    NEGATOR,
    NUMBER,
    PICTURE,
    PUNCTUATION,
    REST,
    SEEN,
    STANDARD,
    STOPWORD,
    TEXTS,
    Words,
)

# A token is `word << WORD_SHIFT` plus these bits. No n-gram reaches back past a FIRST token.
# `token >> FORM_SHIFT` is its form: the word, plain or negated, wherever it stands.
FIRST, REPEATED, NEGATED = 1, 2, 4
FORM_SHIFT, WORD_SHIFT = 2, 3
NEGATION_MARK = "NEG_"
_AHEAD = 24  # A word's facts are fetched from memory this many words before they are needed.
_ENDS_NEGATION = PUNCTUATION | PICTURE | BOUNDARY | CONTRAST | NEGATOR


def dropped_flags(config: Config) -> int:
    return (
        BOUNDARY
        | IGNORED
        | STOPWORD * config.stopwords
        | PUNCTUATION * (not config.keep_punctuation)
        | NUMBER * (not config.keep_numbers)
        | PICTURE * (not config.keep_emoji)
    )


def distinct_forms(tokens: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a token for each form that occurs, and which of them each of `tokens` is."""
    forms = tokens >> FORM_SHIFT
    present = np.bincount(forms) > 0
    distinct = (np.flatnonzero(present) << FORM_SHIFT).astype(np.int32)
    return distinct, (np.cumsum(present) - 1)[forms]


@kernel
def to_tokens(
    words: Words, found: Ragged, span: int, dropped: int, tokens: Ragged, sources: np.ndarray | None
) -> None:
    """Mark words after a negator, and leave out words with a `dropped` flag.

    Stopwords do not count towards `span`, so that it reaches the end of `tidak ada yang bagus`.
    `sources` gets the position in `found` of each token's word.
    """
    facts, last = words.facts, found.offsets[-1] - 1
    count = tokens.offsets[0] = 0
    for row in range(1, len(found.offsets)):
        text = words.counts[TEXTS] = words.counts[TEXTS] % (2**31 - 1) + 1
        negated, first = 0, FIRST
        for at in range(found.offsets[row - 1], found.offsets[row]):
            word = found.items[np.uint64(at)]
            fetch(facts, found.items[np.uint64(min(at + _AHEAD, last))] * FACTS)
            while True:
                standard, word = facts[np.uint32(word), STANDARD], facts[np.uint32(word), REST]
                if standard >= 0:
                    flags = facts[np.uint32(standard), FLAGS]
                    negated = 0 if flags & _ENDS_NEGATION else negated
                    seen = np.uint32(standard), np.uint32(SEEN + (negated > 0))
                    marks = NEGATED * (negated > 0) | REPEATED * (facts[seen] == text) | first
                    tokens.items[np.uint64(count)], facts[seen] = (
                        standard << WORD_SHIFT | marks,
                        text,
                    )
                    if sources is not None:
                        sources[count] = at
                    if flags & (dropped | NEGATOR):
                        count += not flags & dropped
                        first = first * (flags & dropped != 0) | (flags & BOUNDARY != 0)
                        negated = (
                            span
                            if flags & NEGATOR
                            else negated - (not flags & (IGNORED | STOPWORD))
                        )
                    else:
                        count, first, negated = count + 1, 0, negated - (flags & STOPWORD == 0)
                if word == 0:
                    break
        tokens.offsets[row] = count
