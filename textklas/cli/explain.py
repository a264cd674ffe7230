"""The command that says why a text gets its label."""

from typing import Annotated

import typer

from textklas.cli.display import show_json
from textklas.cli.options import Json, ModelName, label_model, refuse_unused
from textklas.errors import ConfigError


def explain(
    model: ModelName,
    text: Annotated[str | None, typer.Option(help="The text to explain.")] = None,
    cell: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN=VALUE", help="For a model of columns. May be repeated."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Show why a text gets its label.

    Example: textklas explain sentimen --text "Aplikasinya tidak bagus"
    """
    if text is None and not cell:
        raise typer.BadParameter("Give the text to explain.", param_hint="--text")
    loaded = label_model(model)
    if columns := loaded.config.columns:
        explanation = loaded.explain(_row(columns, loaded.info["text_columns"], text, cell or []))
    else:
        refuse_unused("with a model that reads only texts", cell=cell)
        explanation = loaded.explain(text)
    if as_json:
        show_json(explanation.to_dict())
    else:
        typer.echo(str(explanation))


def _row(
    columns: tuple[str, ...], text_columns: list[str], text: str | None, cells: list[str]
) -> dict[str, str | None]:
    """A column that is not given is a gap."""
    if not text_columns:
        refuse_unused("with a model that reads no text", text=text)
    row: dict[str, str | None] = dict.fromkeys([*text_columns, *columns])
    for name, sign, value in (cell.partition("=") for cell in cells):
        if not sign or name not in columns:
            raise ConfigError(f"Write --cell COLUMN=VALUE, with one of: {', '.join(columns)}.")
        row[name] = value
    return row | dict.fromkeys(text_columns[:1], text)
