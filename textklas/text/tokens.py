"""From word ids to tokens: slang spelled out, negation marked, stopwords dropped."""

import numpy as np

from textklas.compiled.jit import kernel
from textklas.config import Config
from textklas.text.scanner import Rows
from textklas.text.words import (
    BOUNDARY,
    CONTRAST,
    FLAGS,
    IGNORED,
    NEGATOR,
    NUMBER,
    PICTURE,
    PUNCTUATION,
    REST,
    STANDARD,
    STOPWORD,
)

# A token is `word << WORD_SHIFT` plus these bits. No n-gram reaches back past a FIRST token.
FIRST, NEGATED, WORD_SHIFT = 1, 2, 2
NEGATION_MARK = "NEG_"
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


@kernel
def to_tokens(facts: np.ndarray, found: Rows, span: int, dropped: int, tokens: Rows) -> None:
    """Mark the `span` words after a negator, and leave out words with a `dropped` flag."""
    count = tokens.offsets[0] = 0
    for row in range(1, len(found.offsets)):
        negated, first = 0, FIRST
        for word in found.items[found.offsets[row - 1] : found.offsets[row]]:
            while True:  # Arithmetic in place of branches, which a text would make unpredictable.
                standard, word = facts[np.uint32(word), STANDARD], facts[np.uint32(word), REST]
                if standard >= 0:
                    flags = facts[np.uint32(standard), FLAGS]
                    negated *= flags & _ENDS_NEGATION == 0
                    kept = flags & dropped == 0
                    tokens.items[np.uint64(count)] = (
                        standard << WORD_SHIFT | NEGATED * (negated > 0) | first
                    )
                    count += kept
                    first = first * (not kept) | (flags & BOUNDARY != 0)
                    negated += span * (flags & NEGATOR != 0) - (flags & (NEGATOR | IGNORED) == 0)
                if word == 0:
                    break
        tokens.offsets[row] = count
