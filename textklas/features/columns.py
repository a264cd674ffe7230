"""A table's numbers and categories as features."""

from typing import Any

import msgspec
import numpy as np

from textklas.config import Config
from textklas.data.cells import Coding, code_matrix, decimal_mark
from textklas.errors import ConfigError
from textklas.features.base import Block, FittedBlock, Fitter, joined
from textklas.parts import Parts
from textklas.text.chain import Chain
from textklas.text.lexicon import Tokenised


class TableColumns(Block):
    """Numbers are scaled, categories one-hot, and a gap gets the median or the commonest category.

    But ID3 and C4.5 get one feature a column: numbers as they are, codes, and NaN for a gap.
    """

    def __init__(self, chain: Chain, parts: Parts) -> None:
        super().__init__(chain, parts)
        self.codings = msgspec.json.decode(parts["codings"], type=list[Coding])
        self.one_hot = chain.config.classifier not in ("id3", "c45")
        self.width = sum(len(c.categories) * self.one_hot or 1 for c in self.codings)

    @classmethod
    def study_key(cls, config: Config) -> str:
        return ""

    @classmethod
    def study(cls, chain: Chain, texts: Tokenised) -> Fitter:
        if (cells := texts.cells) is None:
            raise ConfigError("There are only texts here, and no table. Leave `columns` out.")
        marks = list(map(decimal_mark, cells.T))

        def fit(config: Config, rows: np.ndarray) -> FittedBlock:
            columns = zip(config.columns, cells[rows].T, marks, strict=True)
            codings = [Coding.learn(*column, config.scaling) for column in columns]
            block = cls(chain.under_config(config), {"codings": msgspec.json.encode(codings)})
            return FittedBlock(block, lambda rows: block.matrix(texts._replace(cells=cells[rows])))

        return fit

    def categories(self) -> list[int]:
        """Return the branches that a tree needs for each feature that is a code, and else 0."""
        return [] if self.one_hot else [len(coding.categories) for coding in self.codings]

    def matrix(self, texts: Tokenised) -> Any:
        from scipy import sparse

        if not self.one_hot:
            return sparse.csr_array(code_matrix(self.codings, texts.cells))
        parts = []
        for coding, cells in zip(self.codings, texts.cells.T, strict=True):
            values = np.nan_to_num(coding.values(cells), nan=coding.fill)
            if coding.mark:
                parts.append(sparse.csr_array((values[:, None] - coding.origin) / coding.scale))
            else:
                rows = np.flatnonzero(values >= 0 if coding.categories else []).astype(np.int32)
                flags = np.ones(len(rows)), (rows, values[rows].astype(np.int32))
                parts.append(sparse.csr_array(flags, (len(values), len(coding.categories) or 1)))
        matrix = joined(parts).astype(np.float32)
        if self.chain.config.scaling == "minmax":
            matrix.data.clip(0, 1, out=matrix.data)
        return matrix
