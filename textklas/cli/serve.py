"""The command that serves a model over HTTP."""

from typing import Annotated

from typer import Option

from textklas.cli.options import ModelName

Host = Annotated[str, Option(help="The address to listen on. Any but loopback needs a token.")]
Token = Annotated[
    str | None, Option(envvar="TEXTKLAS_TOKEN", help="A secret that clients must send.")
]


def serve(
    model: ModelName,
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    host: Host = "127.0.0.1",
    token: Token = None,
) -> None:
    """Serve a model as a web page and a JSON API.

    Example: textklas serve sentimen --port 8000
    """
    from textklas.serve.server import run

    run(model, host=host, port=port, token=token)
