"""Pretrained encoders. Importing this package needs the `neural` extra."""

from textklas.errors import require_extra

require_extra("neural", "torch", "transformers", "sentence_transformers")
