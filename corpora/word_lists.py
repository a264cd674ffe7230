"""Which words the knowledge has, and the model-written groups that they are in."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from word_vectors import has_words

import textklas
from textklas.text.tokens import NEGATION_MARK

HERE = Path(__file__).parent
_FEWEST_DOCUMENTS, _FEWEST_FOR_A_NAME = 3, 10
_HALF_WEIGHT_SHARE = 0.001
_PREPROCESSOR = textklas.Preprocessor({"stemmer": "none"})


def tokenised(texts: Iterable[str]) -> list[list[str]]:
    """Return each text's words, respelled but not stemmed, with negation marked."""
    return [row.split() for row in _PREPROCESSOR.transform(list(texts))]


def groups_in(file: str) -> dict[str, list[str]]:
    """Return each group of a TOML file, by its path, with its words as the chain reads them."""

    def flat(table: dict[str, Any], prefix: str) -> Iterable[tuple[str, list[str]]]:
        for key, value in table.items():
            if isinstance(value, dict):
                yield from flat(value, f"{prefix}{key}.")
            else:
                yield prefix + key, [row[0] for row in tokenised(value.split()) if len(row) == 1]

    return dict(flat(tomllib.loads((HERE / file).read_text(encoding="utf-8")), ""))


class WordList:
    """`words` go from the commonest down. `is_name` marks those that mostly have a capital.

    A word needs several documents, and a name more, which keeps private people out.
    """

    def __init__(self, texts: Sequence[str], listed: set[str]) -> None:
        documents = [[t.removeprefix(NEGATION_MARK) for t in row] for row in tokenised(texts)]
        having = Counter(word for document in documents for word in set(document))
        inside = Counter(w for text in texts for w in re.findall(r"(?<=[a-z,] )[A-Za-z]+\b", text))
        names = {w for w in having if inside[w.title()] + inside[w.upper()] > 4 * inside[w]}
        common = {
            word
            for word, count in having.items()
            if count >= (_FEWEST_FOR_A_NAME if word in names else _FEWEST_DOCUMENTS)
            and not any(map(str.isdigit, word))
        }
        self.words = sorted(common | listed, key=lambda word: (-having[word], word))
        self.numbers = {word: at for at, word in enumerate(self.words)}
        self.is_name = np.array([word in names for word in self.words])
        self.documents = list(map(self.numbered, documents))
        self.uses = np.bincount([w for d in self.documents for w in d], minlength=len(self.words))
        # Very common words say little of a text (Arora et al., 2017).
        shares = self.uses / self.uses.sum()
        self.weights = (_HALF_WEIGHT_SHARE / (_HALF_WEIGHT_SHARE + shares)).astype(np.float32)

    def numbered(self, words: Iterable[str]) -> list[int]:
        return [self.numbers[word] for word in words if word in self.numbers]

    def members(self, groups: dict[str, list[str]]) -> np.ndarray:
        """Return 0/1 of shape (words, groups)."""
        return has_words(list(map(self.numbered, groups.values())), len(self.words)).toarray().T

    def mixtures(self, rows: Sequence[list[str]], negated: float = 1) -> Any:
        """Return (texts, words), which times the words' vectors gives the texts' vectors."""
        marked = [
            [t.removeprefix(NEGATION_MARK) for t in row if t.startswith(NEGATION_MARK)]
            for row in rows
        ]
        size = len(self.words)
        both = sparse.hstack(
            [has_words(list(map(self.numbered, each)), size) for each in (rows, marked)], "csr"
        )
        both = normalize(both @ sparse.diags_array(np.tile(self.weights, 2)))
        return sparse.csr_array(both[:, :size] + negated * both[:, size:], dtype=np.float32)
