"""Listening."""

import gc
import logging
import re
import socket
from contextlib import suppress
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from textklas.data.cells import refuse_columns
from textklas.errors import ConfigError
from textklas.model.model import Model, load
from textklas.serve.app import create_app
from textklas.serve.guard import is_loopback

GRACE_SECONDS = 5  # For open requests, once the server is told to stop.
log = logging.getLogger("textklas")


def run(source: str | Path, *, host: str, port: int, token: str | None) -> None:
    """Serve a model until the process is interrupted."""
    check_access(host, token)
    model = load(source)
    refuse_columns(model.config.columns, "The server")
    # This loads its kernels now, not while the first visitor waits.
    model.explain("uji") if isinstance(model, Model) else model.predict(["uji"])
    app = create_app(model, token)
    with listen(host, port) as listener:
        announce(listener, host)
        log.setLevel(logging.ERROR)  # The reader's notes may quote an uploaded file.
        serve_until_stopped(app, listener)


def announce(listener: socket.socket, host: str) -> str:
    """Log the page's address, and return it."""
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
    log.info("Serving at %s (Ctrl-C stops it).", address)
    return address


def serve_until_stopped(app: ASGIApp, listener: socket.socket) -> None:
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,  # A query string holds names of files and columns.
        # httptools is quicker, but would let a stranger send a header of any length.
        http="auto" if is_loopback(listener.getsockname()[0]) else "h11",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    gc.freeze()  # Later collections need not walk everything that was imported.
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def check_access(host: str, token: str | None) -> None:
    if not token and not is_loopback(host):
        raise ConfigError(
            f"Listening on {host!r} would let other machines in. Set a secret in TEXTKLAS_TOKEN "
            "or --token, or leave out --host."
        )
    if token and not re.fullmatch(r"[!-~]+", token):
        raise ConfigError("A token is sent in a header. Use ASCII letters, digits and signs only.")


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        bound = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # TypeError is for a name that cannot be encoded.
        raise ConfigError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another --port or --host."
        ) from None
    # asyncio turns off Nagle's 40 ms delay only on a socket that names its protocol.
    return socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, bound.detach())
