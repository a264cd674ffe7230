"""What every way of explaining starts from, and what it returns."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from textklas.compiled.strings import pack, unpack
from textklas.explain.explanation import ReasonTable
from textklas.features.base import joined
from textklas.features.origins import Origins
from textklas.tasks.calibration import Calibration
from textklas.text.chain import Chain
from textklas.text.lexicon import Lexicon
from textklas.text.scanned import spell_each

_MOST_SHOWN = 5


class Reasons(NamedTuple):
    """`shares` is (words, classes). `details` is for programs, and `sections` for people."""

    shares: np.ndarray
    details: dict[str, Any]
    sections: list[ReasonTable]
    knowledge: np.ndarray | None = None  # The part of `shares` that the knowledge gave.


@dataclass
class Case:
    """A model's parts, one text, and the model's answer for it.

    Token `i` comes from `words[owners[i]]`. `shown` lists the classes worth a column, best first.
    """

    chain: Chain
    blocks: Mapping[str, Any]
    classifier: Any
    calibration: Calibration
    classes: list[Any]
    common_words: str
    predict_proba: Callable[[Any], np.ndarray]
    text: str
    predicted: Any
    confidence: float
    probabilities: np.ndarray
    cells: Any = None

    def __post_init__(self) -> None:
        self.config, self.classes = self.chain.config, list(map(str, self.classes))
        packed = pack([self.text])
        (self.text,) = unpack(packed)  # As the model reads it: no lone surrogates.
        self.words = list(re.finditer(r"\S+", self.text))
        tokenised, places = Lexicon(self.chain).read_with_places(packed)
        self.tokenised = tokenised._replace(cells=self.cells)
        self._tokens = self.tokenised.tokens.items[: len(places.starts)]
        self.tokens = unpack(spell_each(self.tokenised.words, self._tokens, self.config))
        # A pattern can make tokens of white space: they go to the nearest word, if there is one.
        ends = [word.end() for word in self.words[:-1]]
        self.owners = np.searchsorted(ends, places.starts, "right")
        count = max(_MOST_SHOWN, (self.probabilities >= 0.5).sum())
        self.shown: list[int] = self.classifier.task.ranking(self.probabilities)[:count].tolist()

    @cached_property
    def matrix(self) -> Any:
        """The classifier's input: one CSR row."""
        return joined([block.matrix(self.tokenised) for block in self.blocks.values()])

    @cached_property
    def origins(self) -> Origins:
        return self.blocks["ngrams"].origins(self.tokenised.words, self._tokens)

    def features(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the columns and values of the text's n-grams."""
        counted = self.matrix.indices < self.blocks["ngrams"].width
        return self.matrix.indices[counted], self.matrix.data[counted].astype(np.float64)

    def word_shares(self, of_tokens: np.ndarray) -> np.ndarray:
        """Turn amounts (tokens, classes) into (words, classes), with the same totals."""
        shares = np.zeros((max(len(self.words), 1), of_tokens.shape[1]))
        np.add.at(shares, self.owners, of_tokens)
        return shares[: len(self.words)]

    @cached_property
    def tokens_of_words(self) -> list[list[str]]:
        tokens: list[list[str]] = [[] for _ in range(max(len(self.words), 1))]
        for owner, token in zip(self.owners, self.tokens, strict=True):
            tokens[owner].append(token)
        return tokens[: len(self.words)]

    def by_class(self, values: np.ndarray) -> dict[str, Any]:
        return dict(zip(self.classes, values.tolist(), strict=True))

    def no_shares(self) -> np.ndarray:
        return np.zeros((len(self.words), len(self.classes)))

    def table(
        self,
        title: str,
        header: list[str],
        rows: Iterable[tuple[list[Any], np.ndarray]],
        notes: Iterable[str] = (),
    ) -> ReasonTable:
        """Return a table whose rows are some cells, then a number for each class shown."""
        body = [[*cells, *values[self.shown].tolist()] for cells, values in rows]
        return ReasonTable(
            title, [*header, *(self.classes[at] for at in self.shown)], body, [*notes]
        )

    def word_rows(self, shares: np.ndarray) -> list[tuple[list[Any], np.ndarray]]:
        rows = zip(self.words, self.tokens_of_words, shares, strict=True)
        return [([word[0], " ".join(tokens)], values) for word, tokens, values in rows]

    def calibration_notes(self, numbers: str) -> list[str]:
        scales, offsets = self.calibration
        if (scales == 1).all() and not offsets.any():
            return []
        return [f"The model is calibrated (calibrate = true): its confidence rescales {numbers}."]
