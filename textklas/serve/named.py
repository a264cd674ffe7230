"""The entities in a typed text, each with a model's label towards it."""

from contextlib import suppress
from functools import cache
from typing import Any

from textklas.errors import ConfigError
from textklas.model.model import Model, load


def named_in(model: Model, text: str) -> list[dict[str, Any]]:
    """Return the spans of `entitas`. `predicted` is None if the model cannot judge towards one."""
    spans, labels = _entitas().mentions([text]).records(1)[0], {}
    names = list(dict.fromkeys(span["text"] for span in spans))
    with suppress(ConfigError):
        verdicts = model.judge({name: [name] for name in names}).verdicts([text])
        classes = model.classes_[verdicts.codes].tolist()
        labels = {names[at]: label for at, label in zip(verdicts.things, classes, strict=True)}
    return [span | {"predicted": labels.get(span["text"])} for span in spans]


@cache
def _entitas() -> Any:
    return load("entitas")
