"""Options that several commands share."""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from textklas.errors import ConfigError, DataError
from textklas.reports.options import ReportOptions

if TYPE_CHECKING:
    from textklas.data.dataset import Dataset
    from textklas.data.source import Source
    from textklas.model.model import Model

Command = Callable[..., None]

ModelName = Annotated[
    str,
    Argument(
        metavar="MODEL", help="A .tkl file, or a bundled model: sentimen, berita, judol, entitas."
    ),
]
Data = Annotated[
    list[str],
    Argument(metavar="DATA...", help="Files, folders, a corpus name, or - for standard input."),
]
Output = Annotated[
    Path | None,
    Option(
        "-o",
        "--output",
        help="A .csv, .tsv, .xlsx, .jsonl or .parquet file. Default: standard output.",
    ),
]
OutputSeparator = Annotated[
    str | None, Option(help='For CSV output: ";" suits Excel set to Indonesian. Default: a comma.')
]
ModelOutput = Annotated[Path, Option("-o", "--output", help="Where to save the model.")]
Column = Annotated[
    list[str] | None, Option(help="Also learn from this number or category. May be repeated.")
]
AllColumns = Annotated[
    bool, Option("--all-columns", help="Learn from every column but the label, with no text.")
]
ConfigName = Annotated[
    list[str] | None,
    Option("--config", help="A TOML file, or a shipped config's name. Later ones override."),
]
Report = Annotated[Path | None, Option("--report", help="Write a report to this .html file.")]
TestFile = Annotated[str | None, Option("--test", help="A file of test rows.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="The same seed gives the same result.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Tune = Annotated[
    bool | None, Option("--tune/--no-tune", help="Search for better settings. Default: on.")
]
MinConfidence = Annotated[
    float, Option(min=0, max=1, help="Leave texts below this confidence unlabelled.")
]


@dataclass(frozen=True)
class Reading:
    """How to read DATA."""

    text_column: Annotated[
        list[str] | None, Option(help="The column of texts. Repeat it to join several.")
    ] = None
    label_column: Annotated[
        list[str] | None, Option(help="The column of labels. Repeat it for 0/1 or aspect columns.")
    ] = None
    label_map: Annotated[
        str | None, Option(help='Rename labels: "1,2=negatif;3=netral;4,5=positif".')
    ] = None
    sheet: Annotated[str | None, Option(help="A workbook's sheet, by name or number.")] = None
    separator: Annotated[str | None, Option(help="The separator, if it is guessed wrongly.")] = None
    encoding: Annotated[str | None, Option(help="The encoding, if it is guessed wrongly.")] = None
    header: Annotated[
        bool | None, Option("--header/--no-header", help="Whether the first row names the columns.")
    ] = None
    threads: Annotated[int | None, Option(min=1, help="Default: one for each core, up to 8.")] = (
        None
    )

    def __post_init__(self) -> None:
        if self.threads:
            os.environ["TEXTKLAS_THREADS"] = str(self.threads)

    def refuse(self, reason: str, *names: str) -> None:
        """Stop if one of these options was given, or with no names any that is about a file."""
        names = names or tuple(field.name for field in fields(self) if field.name != "threads")
        refuse_unused(reason, **{name: getattr(self, name) is not None for name in names})

    def source(self, paths: list[str], model: "Model | None" = None) -> "Source":
        """Describe what to read. A model prefers the text columns that it was trained on."""
        from textklas.data.source import Source

        source = Source(
            paths,
            self.text_column or (),
            self.label_column or (),
            self.label_map,
            self.sheet,
            self.separator,
            self.encoding,
            self.header,
        )
        if model:
            return source.reading(model.info.get("text_columns", ()), model.config.columns)
        return source


@dataclass(frozen=True)
class Reporting:
    """What goes with a report's page."""

    lang: Annotated[
        Literal["id", "en"] | None, Option(help="The report's language. Default: id.")
    ] = None
    figures: Annotated[Path | None, Option(help="Save the report's figures in this folder.")] = None
    figure_format: Annotated[
        Literal["png", "svg"] | None, Option(help="The format of saved figures. Default: png.")
    ] = None
    workbook: Annotated[Path | None, Option(help="Save the report's tables as one .xlsx file.")] = (
        None
    )

    def options(self, page: Path | None, inputs: list[str]) -> ReportOptions:
        """Check that the report can be written, before any work is spent on it."""
        if not self.figures:
            refuse_unused("without --figures", figure_format=self.figure_format)
        if not (page or self.figures or self.workbook):
            refuse_unused("without a report", lang=self.lang)
        for path, suffixes in ((page, (".html", ".htm")), (self.workbook, (".xlsx",))):
            if path and path.suffix.lower() not in suffixes:
                raise DataError(
                    f"Cannot write the report to {path}. End the name with {suffixes[0]}."
                )
        check_outputs(inputs, page, self.workbook)
        return ReportOptions(
            page, self.lang or "id", self.figures, self.figure_format or "png", self.workbook
        )


def label_model(name: str) -> "Model":
    """Open a model that labels whole texts, and refuse any other."""
    from textklas.model.model import as_model

    return as_model(name)


def load_with_columns(
    source: "Source", settings: dict[str, Any], column: list[str] | None, all_columns: bool
) -> "tuple[Dataset, dict[str, Any], list[str]]":
    """Return the rows, the settings for their columns, and the columns that give labels away."""
    from textklas.data.attributes import giveaways
    from textklas.data.cells import table_settings
    from textklas.data.dataset import load_dataset

    if all_columns:
        refuse_unused("with --all-columns", column=column)
    wanted = None if all_columns else column or settings.get("columns", ())
    dataset = load_dataset(replace(source, attributes=wanted))
    if not dataset.attributes:
        return dataset, settings, []
    if not dataset.text_columns:
        refuse_unused("without a text", embeddings=settings.get("embeddings"))
    dataset.examples.check_learnable()
    settings = settings | table_settings(dataset.attributes, bool(dataset.text_columns))
    return dataset, settings, giveaways(dataset.examples, dataset.attributes)


def refuse_unused(reason: str, **options: Any) -> None:
    """Stop if one of `options` has a value, since it would have no effect."""
    for name in filter(options.get, options):
        raise ConfigError(f"--{name.replace('_', '-')} has no use {reason}. Leave it out.")


def check_outputs(inputs: list[str], *outputs: Path | None) -> None:
    """Refuse, before any work, an output that cannot be written or would replace an input."""
    from textklas.files import check_writable

    targets = list(filter(None, outputs))
    if len({target.resolve() for target in targets}) < len(targets):
        raise DataError("Two outputs have the same name. Give each its own.")
    for target in targets:
        check_writable(target, inputs)


def check_model_output(inputs: list[str], output: Path, *others: Path | None) -> None:
    """A model may replace only a model, so that a slip of the hand costs no data."""
    check_outputs(inputs, output, *others)
    if output.is_file() and output.suffix.lower() != ".tkl":
        raise DataError(f"{output} exists and is not a .tkl file. Choose another name.")


def grouped_options(command: Command) -> Command:
    """Spread each `Reading` or `Reporting` parameter into its options, which Typer cannot do."""
    own = inspect.signature(command).parameters
    groups = {name: p.annotation for name, p in own.items() if p.annotation in (Reading, Reporting)}
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}
    parameters = [p for name, p in own.items() if name not in groups]
    parameters += [
        p.replace(kind=p.KEYWORD_ONLY) for group in members.values() for p in group.values()
    ]

    @wraps(command)
    def spread(**given: Any) -> None:
        built = {
            name: groups[name](**{key: given.pop(key) for key in members[name]}) for name in groups
        }
        command(**given, **built)

    spread.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    spread.__annotations__ = {p.name: p.annotation for p in parameters}
    return spread
