"""WhatsApp's "Export chat": a row a message, with its date and its author."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from textklas.tables.arrays import string_columns
from textklas.tables.decoding import Lines, check_length
from textklas.tables.source import RowStream

# Android writes "12/03/24 08.15 - ", and an iPhone "[12/03/24, 8:15:22 PM] ".
STAMP = re.compile(
    r"^[\u200e\ufeff]?\[?(?P<day>\d{1,4}[./-]\d\d?[./-]\d{1,4}),?\s(?P<time>\d\d?(?:[.:]\d\d){1,2})"
    r"(?:\s?(?P<half>[AaPp])\.?\s?[Mm]\.?)?(?:\]|\s[-–])\s",
    re.MULTILINE,
)
MESSAGE = re.compile(r'(?P<author>[^\n"“]{1,80}?):[ \xa0](?P<text>.*)', re.DOTALL)
# What the app itself wrote. An iPhone starts all of that with a left-to-right mark.
NOTICE = re.compile(
    r"\u200e.*|<[^<>]*>|null|\S+\.\w{3,4} \((file terlampir|file attached)\)"
    r"|(pesan ini (telah )?dihapus|anda (telah )?menghapus pesan ini"
    r"|this message was deleted|you deleted this message)\.?",
    re.IGNORECASE | re.DOTALL,
)
EDITED = re.compile(r" \u200e?<(Pesan ini diedit|This message was edited)>$")
DIRECTION_MARKS = re.compile(r"[\u200e\u202a\u202c\u2068\u2069]")


def is_chat(head: bytes) -> bool:
    """Whether a text starts with a stamp, and many of its stamps are followed by an author."""
    text = head[:20_000].decode(errors="ignore").replace("\r", "\n").lstrip()
    signed = [bool(MESSAGE.match(text, stamp.end())) for stamp in STAMP.finditer(text)]
    return bool(STAMP.match(text)) and sum(signed) > len(signed) / 5


def read_chat(blocks: Iterable[Lines], name: str) -> RowStream:
    """Notices such as "Ani added Budi" and "<Media omitted>" are left out."""
    parts = map(string_columns, _messages(blocks, name))
    return RowStream.of_texts("WhatsApp chat", ["date", "author", "text"], parts)


def _messages(blocks: Iterable[Lines], name: str) -> Iterator[list[tuple[str, ...]]]:
    text = ""
    for block in chain(blocks, [None]):
        text += re.sub(r"\r{1,2}\n|\r", "\n", block.data.decode()) if block else ""
        stamps = list(STAMP.finditer(text))
        # The last message may go on in the next block.
        ends = [stamp.start() for stamp in stamps[1:]] + ([] if block else [len(text)])
        rows = (_row(s, text[s.end() : end].rstrip()) for s, end in zip(stamps, ends, strict=False))
        yield list(filter(None, rows))
        text = text[ends[-1] :] if ends else text
        check_length(len(text), name)


def _row(stamp: re.Match[str], rest: str) -> tuple[str, ...] | None:
    message = MESSAGE.match(rest)
    if not message or NOTICE.fullmatch(message["text"]):
        return None
    half = f" {stamp['half'].upper()}M" if stamp["half"] else ""
    date = f"{stamp['day']} {stamp['time'].replace('.', ':')}{half}"
    cells = (message["author"].lstrip("~\u202f "), EDITED.sub("", message["text"]))
    return date, *(DIRECTION_MARKS.sub("", cell) for cell in cells)
