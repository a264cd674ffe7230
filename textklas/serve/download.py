"""Sending a file back to a client that may never read it."""

import asyncio
import secrets
from contextlib import ExitStack, suppress
from itertools import chain

import msgspec
from fastapi.responses import FileResponse, Response, StreamingResponse
from starlette.types import Message, Receive, Scope, Send

from textklas.serve.answers import Answer

_CHUNK_BYTES = 2**18


class Download(Response):
    """Runs `cleanup` once the answer is sent, or the client has read nothing for `patience` s."""

    def __init__(self, answer: Answer, cleanup: ExitStack, patience: float) -> None:
        super().__init__()
        self._answer, self._cleanup, self._patience = answer, cleanup, patience

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_in_time(message: Message) -> None:
            async with asyncio.timeout(self._patience):
                await send(message)

        # A background task would be skipped if sending failed.
        with self._cleanup, suppress(TimeoutError):
            await self._response()(scope, receive, send_in_time)

    def _response(self) -> Response:
        path, summary = self._answer
        if summary is None:
            return FileResponse(path, filename=path.name)
        boundary, file = secrets.token_hex(), self._cleanup.enter_context(path.open("rb"))
        part = f"--{boundary}\r\nContent-Disposition: form-data; name="
        start = (
            f'{part}"summary"\r\n\r\n{msgspec.json.encode(summary).decode()}\r\n'
            f'{part}"file"; filename="{path.name}"\r\n'
            "Content-Type: application/octet-stream\r\n\r\n"
        )
        content = iter(lambda: file.read(_CHUNK_BYTES), b"")
        body = chain([start.encode()], content, [f"\r\n--{boundary}--\r\n".encode()])
        return StreamingResponse(body, media_type=f"multipart/form-data; boundary={boundary}")
