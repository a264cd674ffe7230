"""Tagging an uploaded file, in a folder that lasts until the answer has been sent."""

import gc
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import BoundedSemaphore
from typing import Literal

import pyarrow as pa
from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field
from starlette.types import Receive, Scope, Send

from textklas.batch.tagging import tag_table
from textklas.data.source import Source
from textklas.errors import TextklasError
from textklas.model.model import Model
from textklas.serve.bodies import check_size, chunks
from textklas.serve.limits import Limits
from textklas.tables import InputTable, open_writer
from textklas.tables.source import RowStream

_SUFFIX = re.compile(r"(\.[a-z]{1,8})?(\.gz)?\Z")


class Upload(BaseModel):
    """The options of `textklas predict` that an upload may give in its query string."""

    name: str = Field("", description="The file's name. Only its extension is used.")
    format: Literal["csv", "tsv", "xlsx", "jsonl", "parquet"] = "csv"
    text_column: list[str] = []
    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    header: bool | None = None


class _Download(FileResponse):
    def __init__(self, path: Path, cleanup: ExitStack) -> None:
        super().__init__(path, filename=path.name)
        self._cleanup = cleanup

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._cleanup:  # A background task would be skipped if sending failed.
            await super().__call__(scope, receive, send)


class Uploads:
    """Few at once, so that threads and disk are left for other requests."""

    def __init__(self, model: Model, limits: Limits) -> None:
        self.model, self.limits = model, limits
        self._places = BoundedSemaphore(limits.uploads_at_once)

    async def tag(self, request: Request, upload: Upload) -> FileResponse:
        if not self._places.acquire(blocking=False):
            raise HTTPException(429, "The server is busy with other files. Try again shortly.")
        with ExitStack() as cleanup:
            cleanup.callback(self._places.release)
            folder = Path(cleanup.enter_context(TemporaryDirectory(prefix="textklas-")))
            suffix = next(_SUFFIX.finditer(upload.name.lower()))[0]
            source, target = folder / f"upload{suffix}", folder / f"tagged.{upload.format}"
            limits = self.limits
            with source.open("wb") as file:
                async for chunk in chunks(request, limits.upload_bytes, limits.silence_seconds):
                    await run_in_threadpool(file.write, chunk)
            if problem := await run_in_threadpool(self._try, source, target, upload):
                gc.collect()  # Windows cannot delete a file that an abandoned reader holds open.
                raise HTTPException(problem[0], problem[1].replace(f"{folder}{os.sep}", ""))
            return _Download(target, cleanup.pop_all())

    def _try(self, source: Path, target: Path, upload: Upload) -> tuple[int, str] | None:
        """Return a failure's status and message: the exception would keep the reader alive."""
        try:
            self._write(source, target, upload)
        except HTTPException as error:
            return error.status_code, error.detail
        except TextklasError as error:
            return 422, str(error)
        return None

    def _write(self, source: Path, target: Path, upload: Upload) -> None:
        options = upload.model_dump(exclude={"name", "format"})
        usual = self.model.info.get("text_columns", ())
        table, columns = Source([source], usual_text=usual, **options).open("ignored")
        rows = RowStream(table.format, table.schema, self._bounded(table))
        with open_writer(target) as writer:
            tag_table(self.model, InputTable(table.name, table.paths, rows), columns, writer)

    def _bounded(self, table: InputTable) -> Iterator[pa.RecordBatch]:
        size = 0
        for batch in table.batches():
            size += batch.nbytes
            check_size(size, self.limits.unpacked_bytes, "bytes once unpacked")
            yield batch
