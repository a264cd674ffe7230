"""Topics as a keywords file, from which a person makes classes of their own."""

import json
import logging
from pathlib import Path

from textklas.errors import DataError
from textklas.files import atomic_path
from textklas.monitoring.survey import Survey

_ADVICE = """\
# Ganti nama tiap topik dan sisakan kata yang paling jelas. / Rename each topic, and keep its clearest words.
# Kelas tanpa kata menampung sisanya. / A class with no words takes the rest.
"""  # noqa: E501


def write_keywords(survey: Survey, path: Path) -> None:
    """Write a TOML line for each topic, the largest first."""
    if not survey["topics"]:
        raise DataError("No topics were found, so there are no keywords to save. Give more posts.")
    lines = [
        f"topik_{number} = {json.dumps(topic['words'], ensure_ascii=False)}\n"
        for number, topic in enumerate(survey["topics"], 1)
    ]
    with atomic_path(path) as scratch:
        scratch.write_text("".join([_ADVICE, *lines, "lainnya = []\n"]), encoding="utf-8")
    logging.getLogger("textklas").info("Saved %s topics as keywords in %s.", len(lines), path)
