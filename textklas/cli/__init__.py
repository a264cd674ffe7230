"""The command line. A command imports what it needs when it runs, so that `--help` is instant."""

import gc
import io
import logging
import os
import signal
import sys
from typing import Annotated

import typer

import textklas
from textklas.cli import explain, files, label, monitor, predict, score, serve, train
from textklas.cli.display import plain
from textklas.errors import TextklasError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in (
    predict.predict,
    train.train,
    label.label,
    label.agree,
    score.evaluate,
    score.compare,
    explain.explain,
    files.preprocess,
    files.inspect,
    monitor.monitor,
    train.distill,
    serve.serve,
    files.corpora,
):
    app.command()(_command)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"textklas {textklas.__version__}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Classify Indonesian text. Try: textklas predict sentimen --text "Aplikasinya bagus" """


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, since a progress bar takes over standard error.
        sys.stderr.write(plain(record.getMessage()) + "\n")


def main() -> None:
    # numpy's idle threads would otherwise spin for a while, on the cores that ours need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    log = logging.getLogger("textklas")
    log.handlers, log.propagate = [_Notes()], False
    log.setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))  # Cleans up.
    gc.set_threshold(500_000)  # Imports make many objects, and hardly any garbage.
    try:
        # On Windows, Click would expand *, ? and ~ in texts too. The reader expands patterns.
        app(prog_name="textklas", windows_expand_args=False)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (TextklasError, OSError) as error:
        log.error("Error: %s", error)
        sys.exit(1)
    except MemoryError:
        log.error("Error: Out of memory. Use fewer rows, fewer classes or a lower max_features.")
        sys.exit(1)
    finally:
        gc.freeze()  # Spares the exit a collection of everything that was imported.
