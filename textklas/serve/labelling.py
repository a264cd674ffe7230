"""The labelling page's routes."""

import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from typing import Annotated

import msgspec
from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool

from textklas.errors import ConfigError, DataError
from textklas.labelling.desk import Desk
from textklas.serve.bodies import json_response, read_json
from textklas.serve.limits import Limits
from textklas.serve.server import announce, listen, serve_until_stopped
from textklas.serve.site import guarded_site

_Key = Annotated[str, msgspec.Meta(pattern="^[0-9]{1,20}$")]  # Too long for JavaScript's numbers.
_USUAL_PORT = 8001  # The same each time, so that an open tab finds a restarted command.


class Change(msgspec.Struct, forbid_unknown_fields=True):
    """{"output": "OUT.csv", "key": "...", "labels": ["..."]}"""

    output: str
    key: _Key | None = None
    labels: list[str] | None = None
    undo: list[str] | None = None
    classes: list[str] | None = None


def create_labelling_app(desk: Desk, token: str | None, train: str) -> FastAPI:
    """Each request is answered with the desk's state, and the command that trains on it."""
    app = guarded_site("label", token)

    def apply(change: Change) -> Response:
        if change.output != str(desk.output):  # A tab was left open, and another person began.
            raise DataError(f"The answers now go to {desk.output}. Reload the page.")
        if change.classes is not None:
            desk.set_classes(change.classes)
        if change.undo:
            desk.undo(change.undo)
        if change.key:
            desk.answer(int(change.key), change.labels)
        return state()

    @app.get("/state")
    def state() -> Response:
        return json_response(desk.state() | {"train": train})

    @app.post("/state")
    async def change(request: Request) -> Response:
        return await run_in_threadpool(apply, await read_json(request, Change, Limits()))

    return app


def listen_for_labels(host: str, port: int | None) -> socket.socket:
    if port is None:
        with suppress(ConfigError):
            return listen(host, _USUAL_PORT)
    return listen(host, port or 0)


def run_labelling(app: FastAPI, listener: socket.socket, host: str, browser: bool | None) -> None:
    """Serve until interrupted. By default a browser opens only if a person is at the terminal."""
    address = announce(listener, host)
    if sys.stderr.isatty() if browser is None else browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    serve_until_stopped(app, listener)
