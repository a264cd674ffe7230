"""Where a report goes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class ReportOptions:
    """The page, a folder for its figures, and a workbook of its tables. Each is optional."""

    page: Path | None = None
    lang: Literal["id", "en"] = "id"
    figures: Path | None = None
    figure_format: Literal["png", "svg"] = "png"
    workbook: Path | None = None

    def __bool__(self) -> bool:
        return bool(self.page or self.figures or self.workbook)
