"""From tokens to numbers. A new kind of feature is one module and one row of this table."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from textklas.features.base import Block

BLOCKS = {
    "ngrams": "features.ngrams.Ngrams",
    "knowledge": "features.knowledge.Knowledge",
    "embeddings": "neural.embeddings.Embeddings",
    "passages": "features.passages.TokenFeatures",
    "columns": "features.columns.TableColumns",
    "start": "features.start.Start",
    "text": "features.text.WholeText",
}


def block_type(name: str) -> "type[Block]":
    module, _, attribute = BLOCKS[name].rpartition(".")
    return getattr(import_module(f"textklas.{module}"), attribute)
