"""CSV rows that were written without proper quoting.

Scrapers that join strings leave separators and quotes loose in the text. The other columns
are regular, though. So in a faulty row they are matched first, and the text is what is left.
"""

import re
from functools import cached_property

from textklas.errors import DataError
from textklas.tables import names
from textklas.tables.decoding import Lines

WRAPPED = (
    "It looks as if Excel put each whole line in one cell and saved that. Use the original "
    "file, or split the cells with Data > Text to Columns."
)
QUOTED = rb'"(?:[^"]++|"")*+"'
ROW_END = rb"(?P<end>\r*\n|\r|\Z)"
NUMBER_OR_DATE = r"[-+]?\d[\d .:/TZ+-]*"
# Python's csv module leaves a lone CR unquoted, and Arrow would end the row there.
LONE_CR = re.compile(rb"\r(?!\r{0,9}(?:\n|\Z))")
HIDDEN_CR = b"\xff"  # Never part of UTF-8.
LINE = re.compile(rb"[^\r\n]*+" + ROW_END)
LONGEST_MENDED = 10_000  # Bytes of a text with both loose quotes and line breaks.


class RowPattern:
    """What the rows of one file look like, learnt from its first ones.

    `rows` are those with the right number of cells, and `head` is the bytes that they came from.
    """

    def __init__(
        self, file: str, separator: str, width: int, rows: list[list[str]], head: bytes
    ) -> None:
        self.file, self.separator, self.width, self._head = file, separator, width, head
        self._mark = re.escape(separator.encode())
        self._rows, columns = len(rows), [[row[at] for row in rows] for at in range(width)]
        prose = [len(names.PROSE.findall("\n".join(cells))) for cells in columns]
        self._has_one_text = sum(map(bool, prose)) == 1
        self._text = max(range(width), key=lambda at: (prose[at], len("".join(columns[at]))))
        self._shapes = [b"" if at == self._text else self._shape(c) for at, c in enumerate(columns)]
        # A text can hold commas anywhere, but hardly a tab, or a label at the end of a line.
        self._tells_rows_apart = width > 1 and (separator == "\t" or any(self._shapes))
        self._sound_cell = rb'(?:%b|(?!")[^%b\r\n]*+)' % (QUOTED, self._mark)
        # A row whose last cell has an opening quote, and no closing one as yet.
        self._open = re.compile(rb'(?:%b%b)*+"(?:[^"]++|"")*+\Z' % (self._sound_cell, self._mark))

    @cached_property
    def may_join_rows(self) -> bool:
        """Whether two stray quotes could pair up, and the rows between them be recognised."""
        return self._tells_rows_apart and not self._quotes_texts

    def joins_rows(self, cell: bytes) -> bool:
        """Whether most line breaks in a quoted cell lie between the cells of two rows."""
        breaks = len(list(filter(None, cell.splitlines()))) - 1
        return breaks > 0 and self._tells_rows_apart and len(self._seam.findall(cell)) > breaks / 2

    def mend(self, block: Lines, *, is_last: bool) -> tuple[bytes, int]:
        """Return sound CSV, and where it stopped: the rest needs the next block."""
        data, at, rows = block.data, 0, []
        cell, mark = self._sound_cell, self._mark
        sound = re.compile(rb"(?:%b%b){%d}%b%b" % (cell, mark, self.width - 1, cell, ROW_END))
        blank = re.compile(rb"[%b \t\x1a]*+%b" % (mark, ROW_END))
        while at < len(data):
            if (row := sound.match(data, at)) and not self._spans_rows(row[0]):
                rows.append(row[0])
            elif row := blank.match(data, at):
                pass
            elif (row := LINE.match(data, at)) and _are_rows(row[0], sound):  # Mixed line ends.
                rows.append(row[0].replace(HIDDEN_CR, b"\n"))
            elif not is_last and self._open.match(data, at) and not self._spans_rows(data[at:]):
                break
            elif row := self._loose_row(data, at):
                cells = [row[f"c{column}"] for column in range(self.width)]
                rows.append(self.separator.encode().join(map(self._quoted, cells)) + b"\n")
            elif not is_last and len(data) - at < LONGEST_MENDED and b'"' in data[at:]:
                break
            else:
                raise self._fault(block.after(at))
            at = row.end()
        return b"".join(rows), at

    def _spans_rows(self, row: bytes) -> bool:
        return self.may_join_rows and self.joins_rows(row)

    def _loose_row(self, data: bytes, at: int) -> re.Match[bytes] | None:
        text = f"c{self._text}"
        row = self._in_quotes.match(data, at) if self._quotes_texts else None
        if row and row[text].count(b'"') > 2:
            has_more_cells = b'"%b"' % self.separator.encode() in row[text]
            return None if has_more_cells or self._seam.search(row[text]) else row
        if not (row := self._on_one_line.match(data, at)):
            return None
        if self._quotes_texts and row[text].startswith(b'"') and row[text].count(b'"') % 2:
            return None
        is_one_cell = self.separator.encode() not in row[text] or self._may_absorb(row[text])
        return row if is_one_cell else None

    def _may_absorb(self, text: bytes) -> bool:
        """Spare separators belong to the text only if no other column could own them."""
        following = self._shapes[self._text + 1 : self._text + 2]
        spare = text.rpartition(self.separator.encode())[2]
        doubled = any(shape and re.fullmatch(shape, spare) for shape in following)
        return self._has_one_text and not (doubled or self._quotes_texts)

    def _quoted(self, cell: bytes) -> bytes:
        if self._quotes_texts and re.fullmatch(QUOTED, cell):
            return cell
        if self._quotes_texts and len(cell) > 1 and cell[:1] == cell[-1:] == b'"':
            cell = cell[1:-1]
        return b'"%b"' % cell.replace(b'"', b'""')

    def _fault(self, rest: Lines) -> DataError:
        line = rest.data.splitlines()[0].replace(HIDDEN_CR, b"\r").decode(errors="replace")
        cells = re.sub(QUOTED.decode(), "", line)
        if self._open.match(rest.data):
            what = "a quote is never closed. Close or remove it."
        elif '"' in cells or ('"' in line and cells.count(self.separator) == self.width - 1):
            what = (
                "a quoted cell has a stray quote, or is not closed, so its end is unclear. "
                'Write each quote inside a cell twice (""), or export the data again.'
            )
        else:
            advice = "Mend that line: a text with the separator or a line break needs quotes."
            found = cells.count(self.separator) + 1
            what = f"expected {self.width} cells but found {found} in {line[:60]!r}. "
            what += WRAPPED if not cells and self.separator == "," and "," in line else advice
        return DataError(f"{self.file}, line {rest.number}: {what}")

    def _shape(self, cells: list[str]) -> bytes:
        """The pattern of a column of numbers or of a few repeated values, or none."""
        if not any(values := set(map(str.lower, cells))):
            return b""
        if all(re.fullmatch(NUMBER_OR_DATE, value) for value in values):
            shortest = min(map(len, values))  # Ids only grow.
            return rb"(?=[^%b\r\n]{%d})" % (self._mark, shortest) + NUMBER_OR_DATE.encode()
        if values <= names.CLASSES or len(values) <= len(cells) / 2:
            values |= names.CLASSES if values & names.CLASSES else set()
            return f"(?i:{'|'.join(map(re.escape, sorted(values)))})".encode()
        return b""

    @cached_property
    def _cells(self) -> list[bytes]:
        end = rb"(?![^%b\r\n])" % self._mark
        anything = rb"%b%b|[^%b\r\n]*+" % (QUOTED, end, self._mark)
        cells = (b'"?%b"?' % shape if shape else anything for shape in self._shapes)
        return [b"(?>(?:%b)%b)" % (cell, end) for cell in cells]  # Atomic, so never tried twice.

    @cached_property
    def _seam(self) -> re.Pattern[bytes]:
        """The cells after one row's text, a line break, and the cells before the next text."""
        after = b"".join(self._mark + cell for cell in self._cells[self._text + 1 :])
        before = b"".join(cell + self._mark for cell in self._cells[: self._text])
        return re.compile(rb"%b[\r\n]++%b%b" % (after, before, b"(?! )" * (self.width > 1)))

    @cached_property
    def _quotes_texts(self) -> bool:
        """Whether the file's writer uses quotes, or they are just part of some texts."""
        edge = rb"[%b\r\n]" % self._mark
        cells = re.findall(rb"(?:\A|(?<=%b))%b(?=%b|\Z)" % (edge, QUOTED, edge), self._head)
        cells = [cell for cell in cells if not self.joins_rows(cell)]
        needed = any(re.search(edge, cell) for cell in cells)
        return needed or len(cells) >= max(1, self._rows / 2)

    def _row(self, text: bytes) -> re.Pattern[bytes]:
        cells = [text if at == self._text else cell for at, cell in enumerate(self._cells)]
        named = (b"(?P<c%d>%b)" % pair for pair in enumerate(cells))
        return re.compile(self._mark.join(named) + ROW_END)

    @cached_property
    def _in_quotes(self) -> re.Pattern[bytes]:
        return self._row(rb'"(?s:.){0,%d}?"' % LONGEST_MENDED)

    @cached_property
    def _on_one_line(self) -> re.Pattern[bytes]:
        return self._row(rb"[^\r\n]*")


def _are_rows(line: bytes, sound: re.Pattern[bytes]) -> bool:
    """Whether the lone CRs in a line are the ends of whole rows."""
    return HIDDEN_CR in line and all(map(sound.fullmatch, filter(None, line.split(HIDDEN_CR))))
