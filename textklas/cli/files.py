"""The commands that need no model."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from textklas.cli import options
from textklas.cli.display import shortened, show, show_json, show_table
from textklas.errors import ConfigError, DataError

_SHOWN_SUSPECTS = 20


@options.grouped_options
def preprocess(
    data: options.Data,
    *,
    writing: options.Writing,
    steps: Annotated[bool, Option("--steps", help="Add a column for each step.")] = False,
    config: options.ConfigName = None,
    reading: options.Reading,
) -> None:
    """Add a column with each text's tokens.

    Example: textklas preprocess ulasan.csv --steps -o langkah.xlsx
    """
    from textklas.batch.tagging import preprocess_table
    from textklas.classifiers import resolve_config
    from textklas.config import read_settings
    from textklas.text.chain import Chain
    from textklas.text.steps import Tokeniser

    reading.refuse("in preprocess, which reads no labels", "label_column", "label_map")
    tokeniser = Tokeniser(Chain(resolve_config(read_settings(config))))
    table, columns = reading.source(data).open("ignored")
    with writing.open(*table.paths) as writer:
        rows = preprocess_table(tokeniser, table, columns, writer, steps)
    writing.announce(rows)


@options.grouped_options
def inspect(
    data: options.Data,
    *,
    suspects: Annotated[
        bool, Option("--suspects", help="Rank the labels that are probably wrong.")
    ] = False,
    output: Annotated[
        Path | None, Option("-o", "--output", help="Write all suspects to this file.")
    ] = None,
    config: options.ConfigName = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
    reading: options.Reading,
) -> None:
    """Show what was read from a file, and what is wrong with it.

    Example: textklas inspect ulasan.csv --suspects
    """
    from textklas.batch import inspection
    from textklas.config import read_settings

    if output and not suspects:
        raise ConfigError("--output is for the rows that --suspects finds. Add --suspects.")
    if not suspects:
        options.refuse_unused("without --suspects", seed=seed)
    options.check_outputs(data, None if str(output) == "-" else output)
    facts = inspection.inspect(reading.source(data), read_settings(config), suspects, seed)
    if output:
        inspection.write_suspects(facts["suspects"], output, list(map(Path, data)))
    (show_json if as_json else _show_facts)(facts)


def corpora(
    name: Annotated[str | None, Argument(help="A corpus to download.")] = None,
    as_json: options.Json = False,
) -> None:
    """List the corpora that commands accept by name, or download one."""
    import msgspec

    from textklas.data.catalogue import catalogue

    known = catalogue()
    if name is None and as_json:
        show_json(msgspec.to_builtins(known))
    elif name is None:
        rows = ([key, entry.task, entry.licence, entry.credit] for key, entry in known.items())
        show_table(["name", "task", "licence", "credit"], rows)
    elif name not in known:
        raise DataError(f"There is no corpus {name!r}. Choose from: {', '.join(known)}.")
    else:
        paths = {part: str(file.fetch()) for part, file in known[name].files.items()}
        show_json(paths) if as_json else show_table(["part", "file"], paths.items())


def _show_facts(facts: dict[str, Any]) -> None:
    for key, value in facts.items():
        value = ("no", "yes")[value] if isinstance(value, bool) else value
        if key not in ("labels", "conflicts", "suspects"):
            shown = (
                ", ".join(value) if isinstance(value, list) else "none" if value is None else value
            )
            show(f"{key.replace('_', ' '):18}{shown:{',' if isinstance(shown, int) else ''}}")
    if facts["labels"]:
        show("")
        show_table(["label", "rows"], facts["labels"].items())
    if conflicts := facts.get("conflicts"):
        show("")
        show_table(
            ["first row", "conflicting labels", "text"],
            ([c["rows"][0], " / ".join(c["labels"]), shortened(c["text"])] for c in conflicts),
        )
    if (suspects := facts.get("suspects")) is not None:
        show("", f"{len(suspects):,} labels differ from a model's that did not see them.", "")
        keys = ["row", "label", "suggested", "doubt"]
        rows = ([*map(row.get, keys), shortened(row["text"])] for row in suspects[:_SHOWN_SUSPECTS])
        show_table([*keys, "text"], rows)
