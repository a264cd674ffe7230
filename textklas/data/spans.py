"""Texts with marked spans: from Python, CoNLL files, and the JSON of Doccano and Label Studio."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from operator import index
from pathlib import Path
from typing import Any, NamedTuple, Self

from textklas.errors import DataError
from textklas.labels import label_key
from textklas.tables.decoding import TextStream
from textklas.tables.labels import LabelMap, parse_label_map
from textklas.tables.source import ByteStream
from textklas.tasks.spans import Span
from textklas.text.texts import as_texts

_TAG = re.compile(r"O|[BIESLU]-\S.*")
_TAGGED_LINE = re.compile(rb"\S[ \t]+(O|[BIESLU]-\S+)[ \t]*(?:[\r\n]|\Z)")
_JSON_SPANS = re.compile(
    rb'"(labels?|entities|spans)":\s*\[\s*(\[\s*-?\d|\{[^{}]{0,999}"start)|"type":\s*"labels"'
)
_SAMPLE_BYTES = 2**18
Row = tuple[str, list[Span]]


class MarkedTexts(NamedTuple):
    """`spans[i]` are the spans of `texts[i]`, in order, and none overlaps another."""

    texts: list[str]
    spans: list[list[Span]]

    @classmethod
    def of(cls, texts: Iterable[str], spans: Iterable[Any]) -> Self:
        """Check the (start, end, type) spans that a program gives for each text."""
        strings, marks = as_texts(texts).tolist(), [] if spans is None else list(spans)
        if len(strings) != len(marks):
            raise DataError(
                f"There are {len(strings):,} texts but {len(marks):,} lists of spans. "
                "Give a list for each text, empty if it has no spans."
            )
        return cls(strings, [_spans(strings[at], m, f"Text {at}") for at, m in enumerate(marks)])

    @classmethod
    def of_rows(cls, rows: Sequence[Row]) -> Self:
        return cls([text for text, _ in rows], [spans for _, spans in rows])

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        return cls.of_rows([row for part in parts for row in zip(*part, strict=True)])

    def types(self) -> list[str]:
        return sorted({span.type for spans in self.spans for span in spans})

    def renamed(self, label_map: LabelMap) -> Self:
        """Rename or drop types by rules such as "PERSON=PER;EVT=". The others stay as they are."""
        rules = parse_label_map(label_map)
        names = {kind: rules.get(label_key(kind), kind) for kind in self.types()}
        return self._replace(
            spans=[[s._replace(type=names[s.type]) for s in x if names[s.type]] for x in self.spans]
        )

    def take(self, rows: Iterable[int]) -> Self:
        return self.of_rows([(self.texts[row], self.spans[row]) for row in rows])


def is_conll(path: str | Path) -> bool:
    return ".conll" in map(str.lower, Path(path).suffixes[-2:])


def holds_spans(path: str) -> bool:
    """Tell a file of spans from a table of labelled texts, by its name or its first lines."""
    if is_conll(path) or not Path(path).is_file():
        return is_conll(path)
    head = ByteStream(path).head[:_SAMPLE_BYTES].replace(b"\0", b"")  # UTF-16 has zeros between.
    tags, lines = _TAGGED_LINE.findall(head), sum(map(bool, head.splitlines()))
    is_json = head.lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")[:1] in (b"{", b"[")
    is_tagged = 2 * len(tags) > lines and b"O" in tags and len(set(tags)) > 1
    return is_tagged or bool(is_json and _JSON_SPANS.search(head))


def read_spans(paths: Sequence[str | Path], encoding: str | None = None) -> MarkedTexts:
    """Read CoNLL or JSON files. The text of a CoNLL sentence is its tokens, parted by spaces."""
    rows: list[Row] = []
    for path in paths:
        if path != "-" and not Path(path).is_file():
            raise DataError(f"There is no file {path}. Give a CoNLL file, or JSON lines of spans.")
        stream = TextStream(ByteStream(path), encoding)
        content = stream.whole().data.decode()
        read = _json_rows if re.match(r'\s*(\[\s*)?\{\s*"\w', content) else _conll_rows
        if not (found := list(read(content, stream.name))):
            raise DataError(f"{stream.name} has no labelled texts.")
        rows += found
    return MarkedTexts.of_rows(rows)


def _conll_rows(content: str, name: str) -> Iterator[Row]:
    lines = enumerate(re.split(r"\r\n?|\n", content), 1)
    for blank, block in groupby(lines, lambda line: not line[1].strip()):
        rows = [] if blank else [_cells(line, f"{name}, line {at}") for at, line in block]
        rows = list(filter(None, rows))
        numbered = all(len(row) > 2 and row[0] == str(at) for at, row in enumerate(rows, 1))
        spans: list[Span] = []
        tokens, at, unfinished = [], 0, None
        for row in rows:
            token, (role, _, kind) = row[numbered], row[-1].removeprefix("O").partition("-")
            # As in seqeval, an `I-` that continues nothing opens a span.
            start = spans.pop().start if role in ("I", "E", "L") and kind == unfinished else at
            spans += [Span(start, at + len(token), kind)] if role else []
            tokens.append(token)
            at, unfinished = at + len(token) + 1, kind if role in ("B", "I") else None
        if tokens:
            yield " ".join(tokens), spans


def _cells(line: str, place: str) -> list[str]:
    """Return a line's columns, of which the last is a tag; or none, if it holds no token."""
    cells = [cell.strip() for cell in line.rstrip().split("\t" if "\t" in line.rstrip() else None)]
    tag = _TAG.fullmatch(cells[-1]) if len(cells) > 1 else None
    if line.startswith("-DOCSTART-") or (not tag and re.match(r"# \S+ ", line)):
        return []
    if not tag:
        raise DataError(
            f"{place}: {line.strip()!r:.60} is not a token and then its tag. "
            "A tag is O, or B- or I- and a type, as in `Jakarta B-LOC`."
        )
    return cells if cells[0] else []


def _json_rows(content: str, name: str) -> Iterator[Row]:
    """Read objects that follow one another, or stand in one array."""
    between, decoder, at, line = re.compile(r"[\s,\[\]]*"), json.JSONDecoder(), 0, 1
    while (start := next(between.finditer(content, at)).end()) < len(content):
        line += content.count("\n", at, start)
        try:
            record, at = decoder.raw_decode(content, start)
            text, marks = _text_and_marks(record)
        except json.JSONDecodeError as error:
            raise DataError(f"{name}, line {error.lineno}: not JSON ({error.msg}).") from None
        except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
            raise DataError(
                f"{name}, line {line}: expected a text and its spans, as in "
                '{"text": "Ke Bali", "label": [[3, 7, "LOC"]]}.'
            ) from None
        if marks is not None:
            yield text, _spans(text, marks, f"{name}, line {line}")
        line += content.count("\n", start, at)


def _text_and_marks(record: dict[str, Any]) -> tuple[str, Any]:
    """The marks are None for a Label Studio task that nobody has done."""
    data = record.get("data", record.get("text"))
    if isinstance(data, dict):
        [data] = [data["text"]] if "text" in data else [v for v in data.values() if type(v) is str]
    if not isinstance(data, str):
        raise TypeError(data)
    if isinstance(record.get("data"), dict):
        done = [each for each in record["annotations"] if not each.get("was_cancelled")]
        marks = done and [mark["value"] for mark in done[-1]["result"] if mark["type"] == "labels"]
        return data, marks if done else None
    lists = (record.get(key) for key in ("entities", "spans", "label", "labels"))
    return data, next(filter(None, lists), [])


def _spans(text: str, marks: Any, place: str) -> list[Span]:
    listed = marks if isinstance(marks, Iterable) and not isinstance(marks, str) else [marks]
    spans = sorted({_span(text, mark, place) for mark in listed})
    for first, second in pairwise(spans):
        if second.start < first.end:
            raise DataError(
                f"{place}: the spans {tuple(first)} and {tuple(second)} overlap. Keep one of them."
            )
    return spans


def _span(text: str, mark: Any, place: str) -> Span:
    quoted = mark.get("text") if isinstance(mark, dict) else None
    try:
        if isinstance(mark, dict):
            kinds = mark.get("labels") or [mark.get("label", mark.get("type"))]
            mark = *(mark.get(key, mark.get(f"{key}_offset")) for key in ("start", "end")), *kinds
        start, end, kind = mark
        span = Span(index(start), index(end), kind.strip().splitlines()[0])
    except (TypeError, ValueError, AttributeError, IndexError):
        raise DataError(
            f"{place}: {mark!r:.60} is not a span. Give a start, an end and one type, "
            'such as [3, 7, "LOC"].'
        ) from None
    marked = text[start:end]
    if not (0 <= start < end <= len(text) and marked.strip()):
        raise DataError(
            f"{place}: the span {tuple(span)} is empty or outside its text of {len(text):,} "
            "characters. Count from 0, and end just after the last character."
        )
    if isinstance(quoted, str) and quoted.replace("\\n", "\n").split() != marked.split():
        raise DataError(
            f"{place}: the span {tuple(span)} holds {marked!r:.60}, not {quoted!r:.60}. "
            "Count each character once, emoji too."
        )
    return Span(end - len(marked.lstrip()), start + len(marked.rstrip()), span.type)
