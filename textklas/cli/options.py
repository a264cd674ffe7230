"""Options that several commands share."""

import inspect
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

import textklas
from textklas.errors import ConfigError, DataError, ModelFileError
from textklas.reports.options import ReportOptions

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from textklas.config import Settings
    from textklas.data.dataset import Dataset
    from textklas.data.source import Source
    from textklas.data.spans import MarkedTexts
    from textklas.model.model import AnyModel, Model
    from textklas.tables import Writer

Command = Callable[..., None]
Paths = Sequence[str | Path | None]
FOR_ENTITIES = "for entities"
_NOT_MODELS = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".parquet", ".html")

_MODEL = "A .tkl file, or a bundled model: sentimen, berita, judol, entitas."
_DATA = "Files, folders, a corpus name, or - for standard input."
ModelName = Annotated[str, Argument(metavar="MODEL", help=_MODEL)]
Data = Annotated[list[str], Argument(metavar="DATA", help=_DATA)]
MaybeData = Annotated[list[str] | None, Argument(metavar="DATA", help=_DATA)]
ModelOutput = Annotated[Path, Option("-o", "--output", help="Where to save the model.")]
Start = Annotated[
    str | None, Option("--from", metavar="MODEL", help="Begin with this model and its classes.")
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
class OptionGroup:
    """Options that go together. A command under `grouped_options` takes them as one parameter."""

    def given(self) -> Iterator[str]:
        """Yield the names of those that differ from their defaults, in inner groups too."""
        for field in fields(self):
            if isinstance(value := getattr(self, field.name), OptionGroup):
                yield from value.given()
            elif value != field.default and field.name != "threads":
                yield field.name

    def refuse(self, reason: str, *names: str) -> None:
        """Stop if one of these options was given, or with no names any."""
        refuse_unused(reason, **{name: not names or name in names for name in self.given()})


@dataclass(frozen=True)
class Reading(OptionGroup):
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
    threads: Annotated[int | None, Option(min=1, help="Default: one a core, up to 8.")] = None

    def __post_init__(self) -> None:
        if self.threads:
            os.environ["TEXTKLAS_THREADS"] = str(self.threads)

    def source(self, paths: list[str], model: "AnyModel | None" = None) -> "Source":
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

    def spans(self, paths: list[str]) -> "MarkedTexts":
        from textklas.data.spans import read_spans

        self.refuse(FOR_ENTITIES, "text_column", "label_column", "sheet", "separator", "header")
        marked = read_spans(paths, self.encoding)
        return marked.renamed(self.label_map) if self.label_map else marked


@dataclass(frozen=True)
class Writing(OptionGroup):
    """Where rows go."""

    output: Annotated[
        Path | None,
        Option("-o", "--output", help="A .csv, .tsv, .xlsx, .jsonl or .parquet file."),
    ] = None
    output_separator: Annotated[
        str | None, Option(help='For CSV output: ";" suits Excel set to Indonesian.')
    ] = None
    as_json: Json = False

    def open(self, *inputs: str | Path | None) -> "AbstractContextManager[Writer]":
        """With no `output`, the rows go to standard output."""
        from textklas.tables import open_writer

        kept, separator = [Path(path) for path in inputs if path], self.output_separator
        return open_writer(self.output, inputs=kept, json=self.as_json, separator=separator)

    def announce(self, rows: int) -> None:
        if self.output:
            logging.getLogger("textklas").info("Wrote %s rows to %s.", f"{rows:,}", self.output)


@dataclass(frozen=True)
class Learning(OptionGroup):
    """The columns to learn from, beside a text or in its place."""

    column: Annotated[
        list[str] | None, Option(help="Also learn from this number or category. May be repeated.")
    ] = None
    all_columns: Annotated[
        bool, Option("--all-columns", help="Learn from every column but the label, with no text.")
    ] = False

    def load(self, source: "Source", settings: "Settings") -> "tuple[Dataset, Settings, list[str]]":
        """Return the rows, the settings for their columns, and those that give labels away."""
        from textklas.data.attributes import giveaways
        from textklas.data.cells import table_settings
        from textklas.data.dataset import load_dataset

        if self.all_columns:
            self.refuse("with --all-columns", "column")
        wanted = None if self.all_columns else self.column or settings.get("columns", ())
        dataset = load_dataset(replace(source, attributes=wanted))
        if not dataset.attributes:
            return dataset, settings, []
        if not dataset.text_columns:
            refuse_unused("without a text", embeddings=settings.get("embeddings"))
        dataset.examples.check_learnable()
        settings = settings | table_settings(dataset.attributes, bool(dataset.text_columns))
        return dataset, settings, giveaways(dataset.examples, dataset.attributes)


@dataclass(frozen=True)
class Reporting(OptionGroup):
    """What goes with a report's page."""

    lang: Annotated[
        Literal["id", "en"] | None, Option(help="The report's language. Default: id.")
    ] = None
    figures: Annotated[Path | None, Option(help="Save the report's figures in this folder.")] = None
    figure_format: Annotated[
        Literal["png", "svg"] | None, Option(help="The format of saved figures. Default: png.")
    ] = None
    workbook: Annotated[Path | None, Option(help="Save its tables as one .xlsx file.")] = None

    def options(self, page: Path | None, inputs: Paths) -> ReportOptions:
        """Check that the report can be written, before any work is spent on it."""
        if not self.figures:
            self.refuse("without --figures", "figure_format")
        if not (page or self.figures or self.workbook):
            self.refuse("without a report")
        for path, suffixes in ((page, (".html", ".htm")), (self.workbook, (".xlsx",))):
            if path and path.suffix.lower() not in suffixes:
                raise DataError(
                    f"Cannot write the report to {path}. End the name with {suffixes[0]}."
                )
        if self.figures and self.figures.is_file():
            raise DataError(f"{self.figures} is a file. Give --figures the name of a folder.")
        check_outputs(inputs, page, self.workbook)
        return ReportOptions(
            page, self.lang or "id", self.figures, self.figure_format or "png", self.workbook
        )


def open_model(name: str) -> Any:
    """Open the argument MODEL, whose place is easily given to DATA."""
    try:
        return textklas.load(name)
    except ModelFileError as error:
        if Path(name).suffix.lower() not in _NOT_MODELS:
            raise
        raise ModelFileError(f"{error} The model comes first, as in: sentimen {name}") from None


def label_model(name: str) -> "Model":
    """Open a model that labels whole texts, and refuse any other."""
    from textklas.model.model import as_model

    return as_model(name)


def refuse_unused(reason: str, **options: Any) -> None:
    """Stop if one of `options` has a value, since it would have no effect."""
    for name in filter(options.get, options):
        flag = name.strip("_").replace("_", "-")
        raise ConfigError(f"--{flag} has no use {reason}. Leave it out.")


def check_outputs(inputs: Paths, *outputs: Path | None) -> None:
    """Refuse, before any work, an output that cannot be written or would replace an input."""
    from textklas.files import check_writable

    targets = list(filter(None, outputs))
    if len({target.resolve() for target in targets}) < len(targets):
        raise DataError("Two outputs have the same name. Give each its own.")
    for target in targets:
        check_writable(target, filter(None, inputs))


def check_model_output(inputs: Paths, output: Path, *others: Path | None) -> None:
    """A model may replace only a model, so that a slip of the hand costs no data."""
    check_outputs(inputs, output, *others)
    if output.is_file() and output.suffix.lower() != ".tkl":
        raise DataError(f"{output} exists and is not a .tkl file. Choose another name.")
    if output.suffix.lower() in _NOT_MODELS:
        raise DataError(f"-o names the model, so end {output} with .tkl. `predict` writes tables.")


def grouped_options(command: Command) -> Command:
    """Spread each parameter that is a `OptionGroup` into its options, which Typer cannot do."""

    @wraps(command)
    def spread(**given: Any) -> None:
        _call(command, given)

    parameters = list(_leaves(command))
    spread.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    spread.__annotations__ = {each.name: each.annotation for each in parameters}
    return spread


def _leaves(target: Any) -> Iterator[inspect.Parameter]:
    for each in inspect.signature(target).parameters.values():
        is_group = is_dataclass(each.annotation)
        yield from _leaves(each.annotation) if is_group else [each.replace(kind=each.KEYWORD_ONLY)]


def _call(target: Any, given: dict[str, Any]) -> Any:
    own = inspect.signature(target).parameters.items()
    return target(**{k: given[k] if k in given else _call(p.annotation, given) for k, p in own})
