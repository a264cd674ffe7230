"""The report on an entity model, for `train` and `evaluate`."""

from collections import Counter
from typing import Any

from textklas.model.entities import EntityModel
from textklas.reports.blocks import Page, Section, Table, clipped, facts, file_names
from textklas.reports.charts import class_chart
from textklas.reports.colours import coloured
from textklas.reports.data import setup_section, split_details
from textklas.reports.options import ReportOptions
from textklas.reports.publishing import publish
from textklas.reports.values import Phrase
from textklas.tasks.spans import MEANS, RATES, Span
from textklas.training.entities import ENTITY_SETTINGS, SpanEvaluation

_MOST_MISTAKES = 15


def write_entity_report(
    page: str, model: EntityModel, result: SpanEvaluation | None, data: str, options: ReportOptions
) -> None:
    """`page` is "training" or "evaluation"."""
    info = model.info
    details, remarks = {"fitted_rows": info.get("fitted_rows")}, [Phrase("text.scored_given")]
    if page == "training":
        details = split_details(info)
        remarks = [Phrase("text.spans_kept_apart" if result else "text.scored_nothing")]
    remarks += [Phrase("text.knowledge")] * model.config.knowledge
    settings = {key: getattr(model.config, key) for key in ENTITY_SETTINGS}
    sections = [
        Section("data", facts("data", {"source": file_names(data), **details})),
        Section("scores", *remarks, *_scores(result.scores) if result else ()),
        Section("mistakes", result and _mistakes(result)),
        setup_section(settings, info.get("versions", {})),
    ]
    top = {}
    if result:
        top = {rate: result.scores[f"micro_{rate}"] for rate in RATES}
        top["scored_rows"] = result.scores["rows"]
    subtitle = Phrase("page.spans", data=file_names(data), types=len(model.classes_))
    publish(Page(page, subtitle, sections, top), options)


def _scores(scores: dict[str, Any]) -> list[Any]:
    types = scores["types"].values()
    sizes = [each["support"] for each in types]
    named = list(zip(coloured(list(scores["types"]), sizes), types, strict=True))
    rows = [[label, *each.values()] for label, each in named]
    rows += [[Phrase(f"text.{m}"), *(scores[f"{m}_{r}"] for r in RATES), None] for m in MEANS]
    bars = [(label, *[each["f1"]] * 3) for label, each in named]
    table = Table("types", ["type", *RATES, "spans"], rows, Phrase("note.spans"))
    return [table, [class_chart("span_f1", "f1", bars, sizes)] if bars else None]


def _mistakes(result: SpanEvaluation) -> Table:
    """Set each wrong or missed span beside those of the other side that it overlaps."""
    pairs, examples = Counter[tuple[str, str]](), dict[tuple[str, str], str]()
    for text, truth, found in zip(*result.marked, result.predicted, strict=True):
        missed, wrong = set(truth) - set(found), set(found) - set(truth)
        sides = [([span], _touching(span, wrong)) for span in sorted(missed)]
        sides += [([], [span]) for span in sorted(wrong) if not _touching(span, missed)]
        for true, predicted in sides:
            pairs[pair := (_written(text, true), _written(text, predicted))] += 1
            start = max((true or predicted)[0].start - 100, 0)
            examples.setdefault(pair, clipped("…" * (start > 0) + text[start:]))
    rows = [[*pair, times, examples[pair]] for pair, times in pairs.most_common(_MOST_MISTAKES)]
    return Table("span_mistakes", ["true", "predicted", "spans", "text"], rows)


def _touching(span: Span, others: set[Span]) -> list[Span]:
    return sorted(other for other in others if other.start < span.end and span.start < other.end)


def _written(text: str, spans: list[Span]) -> str:
    return clipped(", ".join(f"{text[start:end]} ({kind})" for start, end, kind in spans)) or "–"
