"""The scores of an earlier model, as the block that a new model starts from."""

import json
from collections.abc import Mapping

import numpy as np
from msgspec.structs import asdict

from textklas.config import make_config
from textklas.features import block_type
from textklas.features.base import Block, fold_all, total_offset, with_weights
from textklas.features.folding import Folded
from textklas.parts import Parts, checked, nested, under
from textklas.text.chain import Chain
from textklas.text.lexicon import Tokenised

# The earlier model reads the new model's tokens, and turns them into features as it always did.
_OWN_SETTINGS = (
    "features",
    "idf",
    "norm",
    "sublinear_tf",
    "word_ngrams",
    "char_ngrams",
    "concepts",
    "stemmer",
)


class Start(Block):
    """A column for each class. It holds the earlier model's own blocks, weights and bias."""

    def __init__(self, chain: Chain, parts: Parts) -> None:
        super().__init__(chain, parts)
        own = chain.under_config(make_config(asdict(chain.config) | json.loads(parts["settings"])))
        own.lists = {**chain.lists, "concepts": parts["concepts"]}
        self.blocks = {
            name: block_type(name)(own, under(f"{name}/", parts))
            for name in parts["blocks"].split()
        }
        features = sum(block.width for block in self.blocks.values())
        self.weights = checked(parts["weights"], np.floating, features, None).astype(np.float32)
        self.width = self.weights.shape[1]
        self.bias = checked(parts["bias"], np.floating, self.width)

    @staticmethod
    def parts_of(
        chain: Chain, blocks: Mapping[str, Block], weights: np.ndarray, bias: np.ndarray
    ) -> Parts:
        """Return the parts for a model with these blocks, whose scores are the block's columns."""
        return nested({name: block.parts for name, block in blocks.items()}) | {
            "blocks": " ".join(blocks),
            "settings": json.dumps({key: getattr(chain.config, key) for key in _OWN_SETTINGS}),
            "concepts": chain.lists["concepts"],
            "weights": weights.astype(np.float16),
            "bias": bias,
        }

    def matrix(self, texts: Tokenised) -> np.ndarray:
        scores = (b.matrix(texts) @ own for b, own in with_weights(self.blocks, self.weights))
        return sum(scores, self.bias).astype(np.float32)

    def fold(self, weights: np.ndarray, share: float) -> list[Folded] | None:
        return fold_all(self.blocks, self.weights @ weights * share)

    def offset(self, weights: np.ndarray) -> np.ndarray:
        return self.bias @ weights + total_offset(self.blocks, self.weights @ weights)

    def token_shares(self, text: Tokenised, weights: np.ndarray) -> np.ndarray:
        pairs = with_weights(self.blocks, self.weights @ weights)
        return np.array([block.token_shares(text, own) for block, own in pairs]).sum(0)
