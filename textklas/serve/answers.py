"""What the server makes of an uploaded table: the tagged file, its summary, or a report."""

import secrets
import shutil
from collections import Counter
from pathlib import Path
from threading import Lock
from typing import Any, Literal

import msgspec
import pyarrow as pa
from fastapi.responses import FileResponse
from pydantic import BaseModel, ConfigDict, Field

from textklas.batch.entities import mark_table
from textklas.batch.tagging import tag_table
from textklas.data.source import Source
from textklas.labels import LABEL_SEPARATOR, column_class
from textklas.model.model import AnyModel, Model, as_model
from textklas.reports.blocks import clipped
from textklas.reports.options import ReportOptions
from textklas.tables import Columns, Writer, open_writer
from textklas.tables.arrays import strings

_FIRST_ROWS = 5
_ONE_REPORT_AT_A_TIME = Lock()  # matplotlib is not safe in several threads.


class Upload(BaseModel):
    """The reader's options, which an upload may give in its query string."""

    model_config = ConfigDict(extra="forbid")

    name: str = Field("", description="The file's name. Its extension helps to read it.")
    text_column: list[str] = []
    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    header: bool | None = None

    def answer(self, model: AnyModel, data: Source, folder: Path) -> FileResponse:
        """Do the job, writing only in `folder`."""
        raise NotImplementedError


class TagUpload(Upload):
    """An upload for `textklas predict`."""

    format: Literal["csv", "tsv", "xlsx", "jsonl", "parquet"] = "csv"
    summary: bool = Field(False, description="Answer with a form of `summary` and `file`.")

    def answer(self, model: AnyModel, data: Source, folder: Path) -> FileResponse:
        table, columns = data.open("ignored")
        path = folder / f"tagged.{self.format}"
        with open_writer(path) as file:
            summary = _Summary(file, model, len(table.columns), columns)
            writer = summary if self.summary else file
            if isinstance(model, Model):
                rows = tag_table(model, table, columns, writer)
            else:
                spans = self.format in ("jsonl", "parquet")
                rows = mark_table(model, table, columns, writer, spans=spans)
        if not self.summary:
            return FileResponse(path, filename=path.name)
        read = {"rows": rows, "columns": table.columns, "text_columns": columns.text}
        found = {"labels": summary.counts.most_common(), "first_rows": summary.first}
        return _form(read | found, path)


class MonitorUpload(Upload):
    """An upload for `textklas monitor`."""

    lang: Literal["id", "en"] = "id"
    date_order: Literal["dmy", "mdy", "ymd"] | None = None

    def answer(self, model: AnyModel, data: Source, folder: Path) -> FileResponse:
        # Imported here, so that a server that only tags never loads matplotlib.
        from textklas.monitoring import MonitorOptions, monitor, write_monitor_report

        survey = monitor(as_model(model), data, MonitorOptions(date_order=self.date_order))
        survey["source"] = clipped(self.name) or survey["source"]
        with _ONE_REPORT_AT_A_TIME:
            write_monitor_report(survey, ReportOptions(path := folder / "monitor.html", self.lang))
        return FileResponse(path, filename=path.name)


class _Summary(Writer):
    """Counts the labels and keeps the first rows, on their way to another writer."""

    def __init__(self, writer: Writer, model: AnyModel, first_added: int, columns: Columns) -> None:
        self._writer, self._model, self._at, self._columns = writer, model, first_added, columns
        self.counts: Counter[str | None] = Counter()
        self.first: list[tuple[str, str | None, float | None]] = []

    def encode(self, batch: pa.RecordBatch) -> Any:
        return self._writer.encode(batch), batch

    def write(self, batch: Any) -> None:
        encoded, rows = batch
        self._writer.write(encoded)
        texts = self._columns.texts(rows.slice(0, _FIRST_ROWS - len(self.first))).to_pylist()
        add = self._add_labels if isinstance(self._model, Model) else self._add_names
        add(self._model, rows.columns[self._at :], texts)

    def _add_labels(self, model: Any, added: list[pa.Array], texts: list[str]) -> None:
        """`added` has the labels and then the confidence of each column of labels."""
        labels = list(map(_classes, model.task.columns, added[::2])) or added[:1]
        # A text with no tokens has no label in any column, and is counted once.
        for own in (labels[0], *(other.drop_null() for other in labels[1:])):
            self.counts.update(dict(pair.values() for pair in own.value_counts().to_pylist()))
        for at, text in enumerate(texts):
            own, sure = ([column[at].as_py() for column in each] for each in (labels, added[1::2]))
            label = own[0] and LABEL_SEPARATOR.join(own)
            self.first.append((clipped(text), label, sure[0] and min(sure)))

    def _add_names(self, model: Any, added: list[pa.Array], texts: list[str]) -> None:
        """Count the rows with a name of each type."""
        columns = dict(zip(model.contents.types, added, strict=False))
        self.counts.update({kind: len(own) - own.null_count for kind, own in columns.items()})
        for at, text in enumerate(texts):
            names = filter(None, (own[at].as_py() for own in columns.values()))
            self.first.append((clipped(text), clipped("; ".join(names)), None))


def _classes(column: str, labels: pa.Array) -> pa.Array:
    coded = labels.dictionary_encode()
    return strings(column_class(column, label) for label in coded.dictionary).take(coded.indices)


def _form(summary: dict[str, Any], path: Path) -> FileResponse:
    """Put `summary` and `file` in one multipart form, which a browser can take apart."""
    boundary, form = secrets.token_hex(), path.with_name("form")
    part = f"--{boundary}\r\nContent-Disposition: form-data; name="
    with form.open("wb") as out, path.open("rb") as file:
        out.write(f'{part}"summary"\r\n\r\n'.encode() + msgspec.json.encode(summary))
        out.write(f'\r\n{part}"file"; filename="{path.name}"\r\n'.encode())
        out.write(b"Content-Type: application/octet-stream\r\n\r\n")
        shutil.copyfileobj(file, out)
        out.write(f"\r\n--{boundary}--\r\n".encode())
    path.unlink()
    return FileResponse(form, media_type=f"multipart/form-data; boundary={boundary}")
