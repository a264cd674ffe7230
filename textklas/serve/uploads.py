"""Receiving a file, in a folder that lasts until the answer has been sent."""

import asyncio
import gc
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import BoundedSemaphore
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, JSONResponse
from starlette.types import Message, Receive, Scope, Send

from textklas.data.source import Source
from textklas.errors import ChoiceError, TextklasError, TooLargeError
from textklas.model.model import AnyModel
from textklas.serve.answers import Upload
from textklas.serve.bodies import chunks
from textklas.serve.limits import Limits

_SUFFIX = re.compile(r"(\.[a-z]{1,8})?(\.gz)?\Z")


class Uploads:
    """Few at once, so that threads and disk are left for other requests."""

    def __init__(self, model: AnyModel, limits: Limits) -> None:
        self.model, self.limits = model, limits
        self._working = BoundedSemaphore(limits.uploads_at_once)
        self._folders = BoundedSemaphore(limits.uploads_at_once + limits.downloads_at_once)

    async def answer(self, request: Request, upload: Upload) -> Response:
        """An answer that waits for its reader holds a folder, but no place at work."""
        limits = self.limits
        with _place(self._working), ExitStack() as cleanup:
            cleanup.enter_context(_place(self._folders))
            folder = Path(cleanup.enter_context(TemporaryDirectory(prefix="textklas-")))
            source = folder / f"upload{next(_SUFFIX.finditer(upload.name.lower()))[0]}"
            with source.open("wb") as file:
                async for chunk in chunks(request, limits.upload_bytes, limits.silence_seconds):
                    await run_in_threadpool(file.write, chunk)
            outcome = await run_in_threadpool(self._try, source, upload)
            if isinstance(outcome, FileResponse):
                return _Download(outcome, cleanup.pop_all(), limits.silence_seconds)
            gc.collect()  # Windows cannot delete a file that an abandoned reader holds open.
            return outcome

    def _try(self, path: Path, upload: Upload) -> Response:
        """Return a failure, since raising it would keep the reader alive."""
        options = upload.model_dump(include=Upload.model_fields.keys() - {"name"})
        usual, most = self.model.info.get("text_columns", ()), self.limits.unpacked_bytes
        try:
            source = Source([path], usual_text=usual, most_bytes=most, **options)
            return upload.answer(self.model, source, path.parent)
        except TextklasError as error:
            problem: dict[str, Any] = {"detail": str(error).replace(f"{path.parent}{os.sep}", "")}
            if isinstance(error, ChoiceError):
                problem |= {"option": error.option[2:].replace("-", "_"), "choices": error.choices}
            return JSONResponse(problem, 413 if isinstance(error, TooLargeError) else 422)


class _Download(Response):
    """Runs `cleanup` once `file` is sent, or the client has read nothing for `patience` seconds."""

    def __init__(self, file: FileResponse, cleanup: ExitStack, patience: float) -> None:
        super().__init__()
        self._file, self._cleanup, self._patience = file, cleanup, patience

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_in_time(message: Message) -> None:
            async with asyncio.timeout(self._patience):
                await send(message)

        # A background task would be skipped if sending failed.
        with self._cleanup, suppress(TimeoutError):
            await self._file(scope, receive, send_in_time)


@contextmanager
def _place(places: BoundedSemaphore) -> Iterator[None]:
    if not places.acquire(blocking=False):
        raise HTTPException(429, "The server is busy with other files. Try again shortly.")
    try:
        yield
    finally:
        places.release()
