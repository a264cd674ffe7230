"""A Hugging Face encoder with a classification head, and its form inside a model file."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Self

import numpy as np
import safetensors.torch
import torch
import transformers
from tokenizers import Tokenizer

from textklas.errors import ConfigError

BATCH_ROWS = 32


def best_device() -> Any:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Fetch a pretrained model without the hub's chatter, and explain a failure."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    try:
        yield
    except (ImportError, OSError, ValueError) as error:
        reason = str(error).strip().splitlines()[0]
        raise ConfigError(
            f"Cannot load the encoder {name!r}: {reason} Give the name of a model on "
            "huggingface.co, or a folder that holds one."
        ) from error
    finally:
        transformers.logging.set_verbosity(verbosity)


class Network:
    """Scores texts; `tokenizer` truncates them to the length the network was trained on."""

    def __init__(self, module: Any, tokenizer: Tokenizer) -> None:
        self.device = best_device()
        self.module = module.to(self.device).eval()
        self.tokenizer = tokenizer

    @classmethod
    def pretrained(cls, name: str, classes: int, max_tokens: int) -> Self:
        with loading(name):
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            module = transformers.AutoModelForSequenceClassification.from_pretrained(
                name,
                num_labels=classes,
                ignore_mismatched_sizes=True,
                trust_remote_code=False,
                dtype=torch.float32,
            )
        # RoBERTa's position table starts at 2.
        positions = getattr(module.config, "max_position_embeddings", max_tokens + 2) - 2
        tokenizer.backend_tokenizer.enable_truncation(min(max_tokens, positions))
        tokenizer.backend_tokenizer.no_padding()
        return cls(module, tokenizer.backend_tokenizer)

    @classmethod
    def from_parts(cls, parts: Mapping[str, Any]) -> Self:
        config = transformers.AutoConfig.for_model(**json.loads(parts["architecture"]))
        module = transformers.AutoModelForSequenceClassification.from_config(
            config, trust_remote_code=False
        )
        module.load_state_dict(safetensors.torch.load(parts["safetensors"]))
        return cls(module, Tokenizer.from_str(parts["tokenizer"]))

    def parts(self) -> dict[str, Any]:
        architecture = self.module.config.to_dict()
        architecture.pop("_name_or_path", None)  # May be a folder on the trainer's computer.
        return {
            "architecture": json.dumps(architecture),
            "tokenizer": self.tokenizer.to_str(),
            "safetensors": safetensors.torch.save(self.weights()),
        }

    def weights(self) -> dict[str, Any]:
        state = self.module.state_dict()
        return {name: tensor.to("cpu", copy=True).contiguous() for name, tensor in state.items()}

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self.tokenizer.encode_batch(list(texts))]

    def forward(self, rows: Sequence[list[int]]) -> Any:
        """Return the logits of token rows as a tensor of shape (rows, classes)."""
        ids = torch.full((len(rows), max(map(len, rows))), self.module.config.pad_token_id or 0)
        mask = torch.zeros_like(ids)
        for at, row in enumerate(rows):
            ids[at, : len(row)], mask[at, : len(row)] = torch.tensor(row), 1
        output = self.module(input_ids=ids.to(self.device), attention_mask=mask.to(self.device))
        return output.logits.float()

    def logits(self, texts: Sequence[str]) -> np.ndarray:
        rows = self.encode(texts)
        by_length = np.argsort([len(row) for row in rows], kind="stable")
        logits = np.zeros((len(rows), self.module.config.num_labels))
        with torch.no_grad():
            for start in range(0, len(rows), BATCH_ROWS):
                batch = by_length[start : start + BATCH_ROWS]
                logits[batch] = self.forward([rows[at] for at in batch]).cpu().numpy()
        return logits

    def half_precision(self) -> AbstractContextManager[Any]:
        """Compute in bfloat16 where the hardware has it; emulated, it would be slower."""
        if self.device.type == "cuda":
            native = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            native = self.device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
        return torch.autocast(self.device.type, torch.bfloat16, enabled=bool(native))
