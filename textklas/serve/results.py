"""What the server says of a model and of texts, as JSON has it."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from textklas.errors import ConfigError
from textklas.model.model import AnyModel, Model, load
from textklas.tasks.spans import SPANS

_bundled = cache(load)


# These only describe the answer to OpenAPI. Plain dictionaries are quicker to make and to encode.
@dataclass
class Result:
    """Both are null for a text with no tokens. With a label a column, both go by column."""

    predicted: str | int | float | bool | dict[str, str | int | None] | None
    confidence: float | dict[str, float | None] | None


@dataclass
class Found:
    """From an entity model: the `start`, `end`, `text`, `type` and `confidence` of each span."""

    entities: list[dict[str, str | int | float]]


@dataclass
class Results:
    """A result for each text, in order."""

    results: list[Result] | list[Found]


def tagged(model: AnyModel, texts: list[str]) -> dict[str, Any]:
    """Return the `Results` of the texts."""
    if not isinstance(model, Model):
        return {"results": [{"entities": own} for own in model.mentions(texts).records(len(texts))]}
    each = model.tags_by_column(texts)
    labels, sureness = [t.labels() for t in each], [t.confidence.tolist() for t in each]
    names = list(model.task.columns)
    pairs = zip(_by_column(names, labels), _by_column(names, sureness), strict=True)
    return {"results": [{"predicted": label, "confidence": sure} for label, sure in pairs]}


def explained(model: Model, text: str, entities: bool) -> dict[str, Any]:
    """`entities` adds the spans of `entitas`, each with the label towards it, or else None."""
    explanation, labels = model.explain(text).to_dict(), {}
    if not entities:
        return explanation
    spans = tagged(_bundled("entitas"), [text])["results"][0]["entities"]
    if names := list(dict.fromkeys(span["text"] for span in spans)):
        with suppress(ConfigError):  # This kind of model cannot judge towards a thing.
            verdicts = model.judge({name: [name] for name in names}).verdicts([text])
            classes = model.classes_[verdicts.codes].tolist()
            labels = {names[at]: label for at, label in zip(verdicts.things, classes, strict=True)}
    return explanation | {"entities": [s | {"predicted": labels.get(s["text"])} for s in spans]}


def details(model: AnyModel) -> dict[str, Any]:
    kind: dict[str, Any] = {"classifier": "crf", "task": SPANS}
    if isinstance(model, Model):
        kind = {"classifier": model.config.classifier, "multilabel": model.multilabel}
        kind |= {"columns": list(model.task.columns)} if model.task.columns else {}
    trained = {key: model.info.get(key) for key in ("fitted_rows", "class_sizes", "versions")}
    return {**kind, "classes": model.classes_.tolist(), **trained}


def _by_column(names: list[str], columns: list[list[Any]]) -> list[Any]:
    """Return each text's value, or with a label a column its value for each name."""
    rows = zip(*columns, strict=True)
    return [dict(zip(names, row, strict=True)) for row in rows] if names else columns[0]
