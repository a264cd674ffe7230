"""From word ids to tokens: slang spelled out, negation marked, stopwords dropped."""

import numpy as np

from textklas.compiled.jit import kernel
from textklas.config import Config
from textklas.text.scanner import Rows
from textklas.text.words import (
    BOUNDARY,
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
            while True:
                standard = facts[np.uint32(word), STANDARD]
                if standard >= 0:
                    flags = facts[standard, FLAGS]
                    if flags & (PUNCTUATION | PICTURE | BOUNDARY | NEGATOR):
                        negated = 0
                    if not flags & dropped:
                        mark = NEGATED if negated > 0 else 0
                        tokens.items[np.uint64(count)] = standard << WORD_SHIFT | mark | first
                        count, first = count + 1, 0
                    first |= FIRST if flags & BOUNDARY else 0
                    negated = span if flags & NEGATOR else negated - (not flags & IGNORED)
                word = facts[np.uint32(word), REST]
                if word == 0:
                    break
        tokens.offsets[row] = count
