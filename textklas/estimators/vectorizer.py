"""The features alone, for use with any scikit-learn estimator."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from textklas.config import FITTING_SETTINGS, ConfigSource, make_config
from textklas.errors import ConfigError, DataError
from textklas.estimators.base import Configurable
from textklas.features import BLOCKS, block_type
from textklas.features.base import Block, joined
from textklas.text.chain import Chain
from textklas.text.lexicon import Lexicon
from textklas.text.pool import Pool
from textklas.text.scanned import ScannedTexts
from textklas.text.texts import as_texts

_OF_WORDS = {"features", "idf", "norm", "sublinear_tf", "min_df", "max_features", "knowledge"}


class Vectorizer(TransformerMixin, Configurable):
    """Turns raw texts into a sparse matrix: TF-IDF of words, word pairs, concepts and characters.

    It takes `config` and settings as `TextClassifier` does, without any classifier's own defaults.
    """

    def __init__(self, config: ConfigSource = None, **settings: Any) -> None:
        self._keep(settings)
        self.config = config

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        """Learn the vocabulary and the document frequencies."""
        texts, config = as_texts(X), make_config(self._settings())
        # A config may be shared with a classifier, so it may hold a classifier's settings.
        unused = [key for key in FITTING_SETTINGS - _OF_WORDS if getattr(self, key) is not None]
        unused += ["selection"] * (config.selection != "none") + ["columns"] * bool(config.columns)
        if unused:
            raise ConfigError(
                f"A Vectorizer has no use for `{min(unused)}`. Leave it to a later step of the "
                "pipeline, or use TextClassifier."
            )
        if not len(texts):
            raise DataError("There are no texts to learn a vocabulary from.")
        chain = Chain(config)
        tokenised, rows = ScannedTexts(chain, texts).tokenised(config), np.arange(len(texts))
        names = ["ngrams", *(name for name in BLOCKS if getattr(config, name, False))]
        blocks = {
            name: block_type(name).study(chain, tokenised)(config, rows).block for name in names
        }
        self.names_ = [each for block in blocks.values() for each in block.names(tokenised)]
        self.parts_ = config, chain.parts(), chain.version, {n: b.parts for n, b in blocks.items()}
        self._built = None
        return self

    def transform(self, X: Iterable[str]) -> Any:
        """Return a CSR matrix with a row for each text."""
        pool, blocks = self._blocks()

        def work(lexicon: Lexicon, shard: Any) -> Any:
            texts = lexicon.read(shard)
            return joined([block.matrix(texts) for block in blocks])

        matrix = sparse.csr_matrix(sparse.vstack(pool.map(work, as_texts(X)), "csr"))
        matrix.sort_indices()
        return matrix

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name each column: `bagus`, `tidak NEG_bagus`, `[positive]`, or characters as `<bag>`."""
        check_is_fitted(self)
        return np.array(self.names_, object)

    def _blocks(self) -> tuple[Pool[Lexicon], list[Block]]:
        """Build from the plain parts, which are all that a pickle holds."""
        check_is_fitted(self)
        if self._built is None:
            config, of_chain, version, parts = self.parts_
            chain = Chain.from_parts(config, of_chain, version)
            blocks = [block_type(name)(chain, own) for name, own in parts.items()]
            self._built = Pool(lambda: Lexicon(chain)), blocks
        return self._built
