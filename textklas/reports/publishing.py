"""Writing a page as HTML, its charts as files, and its tables as a workbook."""

import base64
import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pyarrow as pa

import textklas
from textklas.errors import DataError
from textklas.files import atomic_path
from textklas.reports.blocks import Chart, Page, Table
from textklas.reports.drawing import render
from textklas.reports.options import ReportOptions
from textklas.reports.values import Label, Link, Mix, Period, Trend
from textklas.reports.wordings import Wording
from textklas.tables import write_workbook
from textklas.tables.arrays import numbers, strings

log = logging.getLogger("textklas")


def publish(page: Page, options: ReportOptions) -> None:
    say = Wording(options.lang)
    if options.page:
        _write(options.page, to_html(page, say).encode())
        log.info("Wrote the report to %s.", options.page)
    if options.figures:
        _write_figures(page.charts(), say, options.figures, options.figure_format)
    if options.workbook:
        tables = [*page.tables(), *filter(None, page.appendix)]
        sheets = {
            f"{number} {say(f'table.{table.key}')}"[:31].strip(): _sheet(table, say)
            for number, table in enumerate(tables, 1)
        }
        write_workbook(options.workbook, sheets)
        log.info("Wrote %s tables to %s.", len(sheets), options.workbook)


def to_html(page: Page, say: Wording) -> str:
    def image(chart: Chart, narrow: bool = False) -> str:
        # As an image, an SVG can neither run a script nor fetch anything.
        svg = render(chart, say, narrow=narrow)
        return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("textklas.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda value: type(value).__name__
    return environment.get_template(page.template).render(
        page.extras,
        page=page,
        say=say,
        image=image,
        version=textklas.__version__,
        table_numbers={table.key: at for at, table in enumerate(page.tables(), 1)},
        chart_numbers={chart: at for at, chart in enumerate(page.charts(), 1)},
    )


def _write(target: Path, content: bytes) -> None:
    with atomic_path(target) as scratch:
        scratch.write_bytes(content)


def _write_figures(charts: Sequence[Chart], say: Wording, folder: Path, kind: str) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DataError(
            f"Cannot make the folder {folder}: {error.strerror}. Give --figures another name."
        ) from None
    for number, chart in enumerate(charts, 1):
        # A label may hold anything. The number, as on the page, keeps the names apart.
        name = "-".join(re.findall(r"[a-z0-9]+", f"{chart.key} {chart.subject}".lower()))
        _write(folder / f"{number:02}-{name[:50]}.{kind}", render(chart, say, kind))
    log.info("Wrote %s figures to %s.", len(charts), folder)


def _sheet(table: Table, say: Wording) -> pa.Table:
    """Numbers stay numbers, and a mix of labels becomes a column a label."""
    columns: list[tuple[str | Label, Sequence[Any]]] = []
    for name, cells in zip(table.columns, zip(*table.rows, strict=True), strict=True):
        if isinstance(cells[0], Mix):
            columns += [(label, [mix[label] for mix in cells]) for label in cells[0]]
        elif not isinstance(cells[0], Trend):
            columns.append((name, [c.value if isinstance(c, Link) else c for c in cells]))
    arrays = [_array(cells, say) for _, cells in columns]
    return pa.Table.from_arrays(arrays, [say.heading(name) for name, _ in columns])


def _array(cells: Sequence[Any], say: Wording) -> pa.Array:
    if all(isinstance(cell, int | float | None) for cell in cells):
        return numbers(np.array(cells, float))
    if all(isinstance(cell, Period) for cell in cells):
        return pa.array([start if unit == "hour" else start.date() for start, unit in cells])
    return strings(map(say.text, cells))
