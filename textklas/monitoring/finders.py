"""Finding things in posts, and judging only the posts that may name one."""

import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textklas.errors import ConfigError
from textklas.model.about import Things, Verdicts
from textklas.model.model import Model, load
from textklas.text.lexicon import Lexicon
from textklas.text.matching import Matcher
from textklas.text.scanner import Ragged
from textklas.wordlists import read_word_groups


class Finder:
    """With no model it gives no labels `towards` the things, and a post's own labels count."""

    def __init__(self, model: Model | None, things: Things) -> None:
        groups = read_word_groups(things) if isinstance(things, str | Path) else things
        self._judge, self.towards = (model or load("sentimen")).judge(groups), bool(model)
        self.names = list(map(str, self._judge.names))
        if model:
            self._matcher = Matcher(model.chain, {n: groups[n] or [str(n)] for n in groups})
            words = {max(re.split(r"[\s@#-]", each), key=len) for each in self._matcher.phrases}
            self._in_handle = rf"[@#]\S*(?:{'|'.join(map(re.escape, sorted(words)))})"

    def candidates(self, texts: pa.Array, lexicon: Lexicon, found: Ragged) -> np.ndarray:
        """`found` is the model's scan of `texts`, which may lack their handles and hashtags."""
        if not self.towards:
            return np.arange(len(texts))
        named = np.array(pc.match_substring_regex(texts, self._in_handle, ignore_case=True))
        named[self._matcher.find(lexicon, found).texts] = True
        return np.flatnonzero(named)

    def verdicts(self, texts: pa.Array, candidates: np.ndarray) -> Verdicts:
        verdicts = self._judge.verdicts(texts.take(candidates), 1)
        return verdicts._replace(rows=candidates[verdicts.rows])


def any_finder(model: Model | None, things: Things) -> Finder:
    """Judge by `model` if it can."""
    with suppress(ConfigError):
        return Finder(model, things)
    return Finder(None, things)
