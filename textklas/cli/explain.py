"""The command that says why a text gets its label."""

from typing import Annotated

import typer

from textklas.cli.display import show_json
from textklas.cli.options import Json, ModelName, label_model


def explain(
    model: ModelName,
    text: Annotated[str, typer.Option(help="The text to explain.")],
    as_json: Json = False,
) -> None:
    """Show why a text gets its label.

    Example: textklas explain sentimen --text "Aplikasinya tidak bagus"
    """
    explanation = label_model(model).explain(text)
    if as_json:
        show_json(explanation.to_dict())
    else:
        typer.echo(str(explanation))
