"""What the server makes of an uploaded table: the tagged file, its summary, or a report."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from threading import Lock
from typing import Any, Literal, NamedTuple

import pyarrow as pa
from pydantic import BaseModel, ConfigDict, Field

from textklas.batch.entities import mark_table
from textklas.batch.tagging import tag_table
from textklas.data.source import Source
from textklas.labels import LABEL_SEPARATOR, column_class
from textklas.model.model import AnyModel, Model, as_model
from textklas.reports.blocks import clipped
from textklas.reports.options import ReportOptions
from textklas.tables import Columns, Writer, open_writer

_FIRST_ROWS = 5
_ONE_REPORT_AT_A_TIME = Lock()  # matplotlib is not safe in several threads.


class Answer(NamedTuple):
    """A file to send back, and what to say about it."""

    path: Path
    summary: dict[str, Any] | None = None


class Upload(BaseModel):
    """The reader's options, which an upload may give in its query string."""

    model_config = ConfigDict(extra="forbid")

    name: str = Field("", description="The file's name. Its extension helps to read it.")
    text_column: list[str] = []
    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    header: bool | None = None

    def answer(self, model: AnyModel, data: Source, folder: Path) -> Answer:
        """Do the job, writing only in `folder`."""
        raise NotImplementedError


class TagUpload(Upload):
    """An upload for `textklas predict`."""

    format: Literal["csv", "tsv", "xlsx", "jsonl", "parquet"] = "csv"
    summary: bool = Field(False, description="Answer with a form of `summary` and `file`.")

    def answer(self, model: AnyModel, data: Source, folder: Path) -> Answer:
        table, columns = data.open("ignored")
        path = folder / f"tagged.{self.format}"
        with open_writer(path) as writer:
            if isinstance(model, Model):
                watcher = _Watcher(writer, columns, len(table.columns), list(model.task.columns))
                rows = tag_table(model, table, columns, watcher if self.summary else writer)
            else:
                watcher = _NameWatcher(writer, columns, len(table.columns), model.contents.types)
                spans = self.format in ("jsonl", "parquet")
                rows = mark_table(model, table, columns, watcher, spans=spans)
        summary = {
            "rows": rows,
            "columns": table.columns,
            "text_columns": columns.text,
            "labels": watcher.labels.most_common(),
            "first_rows": watcher.first_rows,
        }
        return Answer(path, summary if self.summary else None)


class MonitorUpload(Upload):
    """An upload for `textklas monitor`."""

    lang: Literal["id", "en"] = "id"
    date_order: Literal["dmy", "mdy", "ymd"] | None = None

    def answer(self, model: AnyModel, data: Source, folder: Path) -> Answer:
        # Imported here, so that a server that only tags never loads matplotlib.
        from textklas.monitoring import MonitorOptions, monitor, write_monitor_report

        survey = monitor(as_model(model), data, MonitorOptions(date_order=self.date_order))
        survey["source"] = clipped(self.name) or survey["source"]
        with _ONE_REPORT_AT_A_TIME:
            write_monitor_report(survey, ReportOptions(path := folder / "monitor.html", self.lang))
        return Answer(path)


class _Watcher(Writer):
    """Counts the labels and keeps the first rows, on their way to another writer."""

    def __init__(
        self, writer: Writer, columns: Columns, label_position: int, names: list[str]
    ) -> None:
        super().__init__(writer)
        self._columns, self._at = columns, label_position
        self._names = names
        self.labels: Counter[str | None] = Counter()
        self.first_rows: list[tuple[str, str | None, float | None]] = []

    def _encode(self, batch: pa.RecordBatch) -> Any:
        return self._sink.encode(batch), batch

    def _put(self, data: Any) -> None:
        encoded, batch = data
        self._sink.write(encoded)
        first = batch.slice(0, _FIRST_ROWS - len(self.first_rows))
        self._watch(batch.columns[self._at :], map(clipped, self._columns.texts(first).to_pylist()))

    def _watch(self, added: list[pa.Array], texts: Iterable[str]) -> None:
        labels: list[list[Any]] = [column.to_pylist() for column in added[::2]]
        for at, name in enumerate(self._names):
            labels[at] = [label and column_class(name, label) for label in labels[at]]
        self.labels.update(chain(*labels))
        for at, text in enumerate(texts):
            own, sure = [each[at] for each in labels], [each[at].as_py() for each in added[1::2]]
            self.first_rows.append(
                (text, own[0] and LABEL_SEPARATOR.join(own), sure[0] and min(sure))
            )


class _NameWatcher(_Watcher):
    """Counts the rows with a name of each type."""

    def _watch(self, added: list[pa.Array], texts: Iterable[str]) -> None:
        columns = dict(zip(self._names, added, strict=False))
        self.labels.update({kind: len(own) - own.null_count for kind, own in columns.items()})
        for at, text in enumerate(texts):
            names = filter(None, (own[at].as_py() for own in columns.values()))
            self.first_rows.append((text, clipped("; ".join(names)), None))
