"""An open encoder's vectors for texts, kept on disk so that a build can stop and go on."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

ENCODER = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
_CHUNK = 2_000


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def encode(texts: Sequence[str], work: Path, encoder: str = ENCODER) -> np.ndarray:
    """Return a vector of length one for each text. Only texts not yet in `work` cost time."""
    folder = work / encoder.rpartition("/")[2]
    folder.mkdir(parents=True, exist_ok=True)
    known = {}
    for path in folder.glob("*.npz"):
        with np.load(path) as chunk:
            known |= dict(zip(chunk["hashes"].tolist(), chunk["vectors"], strict=True))
    if missing := [text for text in dict.fromkeys(texts) if text_hash(text) not in known]:
        import torch
        from sentence_transformers import SentenceTransformer

        # Where the processor lacks bfloat16, it is many times slower than float32.
        fast = torch.cuda.is_available() or torch.cpu.get_capabilities().get("avx512_bf16")
        model = SentenceTransformer(encoder).to(torch.bfloat16 if fast else torch.float32)
        for start in range(0, len(missing), _CHUNK):
            part = missing[start : start + _CHUNK]
            hashes = list(map(text_hash, part))
            vectors = model.encode(part, batch_size=64, normalize_embeddings=True).astype(
                np.float16
            )
            with (folder / "partial").open("wb") as file:
                np.savez(file, hashes=hashes, vectors=vectors)
            (folder / "partial").replace(folder / f"{hashes[0]}.npz")
            known |= dict(zip(hashes, vectors, strict=True))
            print(f"Encoded {start + len(part):,} of {len(missing):,} texts", flush=True)
    return np.array([known[text_hash(text)] for text in texts], np.float32)
