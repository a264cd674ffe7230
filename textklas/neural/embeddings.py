"""Sentence embeddings as features, and their form inside a model file."""

import json
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from sentence_transformers import SentenceTransformer

from textklas.config import Config
from textklas.features.base import Block
from textklas.neural.network import loading
from textklas.parts import Parts
from textklas.text.chain import Chain
from textklas.text.lexicon import Tokenised

# Weights and settings only: nothing that could be unpickled or run.
_PLAIN_SUFFIXES = {".json", ".safetensors", ".txt", ".model"}


class Embeddings(Block):
    """Any sentence-transformers model, giving vectors of length one. Its parts are its files."""

    def __init__(self, chain: Chain, parts: Parts) -> None:
        super().__init__(chain, parts)
        modules = json.loads(parts["modules.json"])
        if not all(module["type"].startswith("sentence_transformers.") for module in modules):
            raise ValueError("its embedding model names code outside sentence-transformers")
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
            folder = Path(name).resolve()
            for file, content in parts.items():
                path = (folder / file).resolve()
                if path.suffix not in _PLAIN_SUFFIXES or not path.is_relative_to(folder):
                    raise ValueError(f"its embedding model holds the file {file!r}")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            self._model = _open(name)
        self._busy = threading.Lock()
        self.width = self._embed([]).shape[1]

    @classmethod
    def new(cls, chain: Chain) -> Self:
        with tempfile.TemporaryDirectory() as folder:
            _open(chain.config.embeddings).save(folder, create_model_card=False)
            files = [path for path in Path(folder).rglob("*") if path.suffix in _PLAIN_SUFFIXES]
            return cls(chain, {f.relative_to(folder).as_posix(): f.read_bytes() for f in files})

    @classmethod
    def study_key(cls, config: Config) -> str:
        return repr((config.embeddings, config.repair, config.patterns, config.sentences))

    def matrix(self, texts: Tokenised) -> np.ndarray:
        return self._embed(texts.texts())

    def _embed(self, texts: Sequence[str]) -> np.ndarray:
        with self._busy:
            vectors = self._model.encode(
                [*texts, ""], normalize_embeddings=True, show_progress_bar=False
            )
        return np.asarray(vectors[:-1], np.float32)  # The extra text gives no texts a width too.


def _open(name: str) -> SentenceTransformer:
    with loading(name):
        return SentenceTransformer(name, trust_remote_code=False)
