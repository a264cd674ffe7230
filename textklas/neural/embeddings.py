"""Sentence embeddings as features, and their form inside a model file."""

import json
import tempfile
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from sentence_transformers import SentenceTransformer

from textklas.neural.network import loading

# Weights and settings only: nothing that could be unpickled or run.
_PLAIN_SUFFIXES = {".json", ".safetensors", ".txt", ".model"}


class Embedder:
    """Any sentence-transformers model, giving vectors of length one."""

    def __init__(self, name: str) -> None:
        with loading(name):
            self.model = SentenceTransformer(name, trust_remote_code=False)
        self._busy = threading.Lock()

    @classmethod
    def from_parts(cls, parts: Mapping[str, Any]) -> Self:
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
            return cls(name)

    def parts(self) -> dict[str, bytes]:
        with tempfile.TemporaryDirectory() as folder:
            self.model.save(folder, create_model_card=False)
            files = [path for path in Path(folder).rglob("*") if path.suffix in _PLAIN_SUFFIXES]
            return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        with self._busy:
            vectors = self.model.encode(
                [*texts, ""], normalize_embeddings=True, show_progress_bar=False
            )
        return np.asarray(vectors[:-1], np.float32)  # The extra text gives no texts a width too.
