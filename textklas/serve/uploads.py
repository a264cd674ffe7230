"""Receiving a file, in a folder that lasts until the answer has been sent."""

import gc
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import BoundedSemaphore
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse

from textklas.data.source import Source
from textklas.errors import ChoiceError, TextklasError, TooLargeError
from textklas.model.model import AnyModel
from textklas.serve.answers import Answer, Upload
from textklas.serve.bodies import chunks
from textklas.serve.download import Download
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
            if isinstance(outcome, Answer):
                return Download(outcome, cleanup.pop_all(), limits.silence_seconds)
            gc.collect()  # Windows cannot delete a file that an abandoned reader holds open.
            return outcome

    def _try(self, path: Path, upload: Upload) -> Answer | Response:
        """Return a failure, since raising it would keep the reader alive."""
        try:
            return upload.answer(self.model, self._source(path, upload), path.parent)
        except HTTPException as error:
            return JSONResponse({"detail": error.detail}, error.status_code)
        except TextklasError as error:
            problem: dict[str, Any] = {"detail": str(error).replace(f"{path.parent}{os.sep}", "")}
            if isinstance(error, ChoiceError):
                problem |= {"option": error.option[2:].replace("-", "_"), "choices": error.choices}
            return JSONResponse(problem, 413 if isinstance(error, TooLargeError) else 422)

    def _source(self, path: Path, upload: Upload) -> Source:
        options = upload.model_dump(include=Upload.model_fields.keys() - {"name"})
        usual = self.model.info.get("text_columns", ())
        most = self.limits.unpacked_bytes
        return Source([path], usual_text=usual, most_bytes=most, **options)


@contextmanager
def _place(places: BoundedSemaphore) -> Iterator[None]:
    if not places.acquire(blocking=False):
        raise HTTPException(429, "The server is busy with other files. Try again shortly.")
    try:
        yield
    finally:
        places.release()
