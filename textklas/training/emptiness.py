"""Finding the step that leaves no tokens."""

from typing import Any

from msgspec.structs import replace

from textklas.config import Config
from textklas.text.chain import Chain
from textklas.text.scanned import ScannedTexts

_HARMLESS: dict[str, Any] = {
    "patterns": (),
    "ignored_words": (),
    "stopwords": False,
    "keep_numbers": True,
    "keep_emoji": True,
    "keep_punctuation": True,
    "hashtags": "text",
    "remove_links": False,
    "remove_handles": False,
    "slang": False,
    "repair": False,
}


def explain_emptiness(texts: list[str], config: Config) -> str:
    """Switch the steps off one after another until some token is left."""
    sample = [text for text in texts if text.strip()][:100]
    for key, value in _HARMLESS.items():
        config = replace(config, **{key: value})
        if len(ScannedTexts(Chain(config), sample).tokens(config).items):
            return f"Every text is empty after the step `{key}`. Change it, or the text column."
    return "Every text is empty. Check that the right column was taken as the text."
