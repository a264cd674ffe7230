"""Undo what scrapers leave: HTML, `b'...'` cells, literal escapes and mojibake.

A kernel finds the spans that may be damaged. Python judges each distinct span once.
"""

import html
import re
import unicodedata
from functools import lru_cache

import numpy as np

from textklas.compiled.index import key_of
from textklas.compiled.jit import inline, inner, kernel
from textklas.compiled.strings import Strings, code_at, copy_bytes, is_digit, is_letter, pack
from textklas.text.edits import Edits

_ROUNDS = 10  # Damage comes in layers, as in `&amp;lt;br&amp;gt;`.
_LONGEST_SPAN = 2_000
_BLOCK = 32
_RECENT = 1024
_AMPERSAND, _LESS, _GREATER, _BACKSLASH, _SEMICOLON, _HASH, _QUOTE, _APOSTROPHE = b"&<>\\;#\"'"
_B, _N, _R, _U, _X, _CAPITAL_U = b"bnruxU"

_TAG = re.compile(
    r"</?(?:(?P<inline>b|i|u|s|em|strong|span|font|small|sub|sup|strike|del|mark)"
    r"|a|br|p|div|hr|img|ul|ol|li|h[1-6]|table|tbody|thead|tr|td|th|blockquote|pre|code|center"
    r"|html|head|title|body|script|style|iframe|figure|figcaption|section|article)"
    r"(?:\s+[\w:-]+\s*=[^<>]*|\s*/?)>",
    re.IGNORECASE,
)
_ESCAPE = re.compile(
    r"(?:\\x[0-9a-fA-F]{2})+|(?:\\u[0-9a-fA-F]{4})+|\\U00[01][0-9a-fA-F]{5}|\\r\\n|\\."
)
# Not `\t` or a lone `\r`: `baik\tidak` is likelier than a tab.
_SHORT_ESCAPES = {"\\n": "\n", "\\r\\n": "\n", "\\'": "'", '\\"': '"'}

# What the bytes of UTF-8 look like when read as Latin-1, Windows-1252 or Mac Roman.
_MISREAD = np.zeros(0x10000, np.bool_)
for _encoding in ("latin-1", "cp1252", "mac_roman"):
    _MISREAD[list(map(ord, bytes(range(128, 256)).decode(_encoding, "ignore")))] = True
# No mojibake is made of these alone.
_TYPOGRAPHY = frozenset("\xa0\xad“”‘’…–—«»•°·")
# ftfy mends only what these code pages turn back into UTF-8. `?` is a character that one lacks.
_CODE_PAGES = ("cp1252", "mac_roman", "cp1250", "cp1253", "cp1257", "cp437")
_UTF8 = re.compile(
    rb"[\xc0-\xdf][\x80-\xbf?]|[\xe0-\xef][\x80-\xbf?]{2}|[\xf0-\xf4][\x80-\xbf?]{3}"
)


def repair(texts: Strings, trail: list[Edits] | None = None) -> Strings:
    """Return the texts mended, through up to `_ROUNDS` layers. `trail` gets the edits made."""
    rows = np.arange(len(texts.offsets) - 1)
    for _ in range(_ROUNDS):
        spans, distinct = _damage(texts, rows)
        data = texts.data.data
        damaged = [str(data[start:end], "utf-8") for start, end, _ in distinct.tolist()]
        mended = list(map(_mend, damaged))
        if mended == damaged:
            break
        fixes = pack(mended)
        room = len(data) + (fixes.offsets[1:] - fixes.offsets[:-1])[spans[:, 2]].sum()
        result = Strings(np.empty(room, np.uint8), np.zeros_like(texts.offsets))
        rows = rows[: _splice(texts, spans, fixes, result, rows)]
        if trail is not None:
            trail.append(_edits(spans, fixes, np.array(list(map(str.__ne__, mended, damaged)))))
        texts = Strings(result.data[: result.offsets[-1]], result.offsets)
        if not any(map(str.isascii, damaged)):  # ftfy has already peeled every layer.
            break
    return texts


def _damage(texts: Strings, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the suspect spans as rows of (start, end, which distinct one), and those."""
    room = len(texts.data) // 32 + 8  # Room for the worst case would cost more than a second try.
    while True:
        spans, distinct = np.empty((room, 3), np.int64), np.empty((room, 3), np.int64)
        room, kinds = _find_damage(texts, rows, spans, distinct, np.zeros(_RECENT, np.int32))
        if room <= len(spans):
            return spans[:room], distinct[:kinds]


def _edits(spans: np.ndarray, fixes: Strings, changed: np.ndarray) -> Edits:
    spans = spans[changed[spans[:, 2]]]
    return Edits.of(spans[:, :2], np.diff(fixes.offsets)[spans[:, 2]])


@lru_cache(maxsize=2**13)
def _mend(span: str) -> str:
    if span in ("b'", 'b"', "'", '"'):
        return ""
    if span[0] == "&":
        mended = html.unescape(span)
        return span if ";" in mended and mended != ";" else mended
    if span[0] == "<":
        tag = _TAG.fullmatch(span)
        return span if not tag else "" if tag["inline"] else " "
    if span[0] == "\\":
        return _ESCAPE.sub(_unescape, span)
    if not _may_be_mojibake(span):  # Clean text is spared the 25 ms of importing ftfy.
        return unicodedata.normalize("NFC", span)
    import ftfy

    return unicodedata.normalize("NFC", ftfy.fix_encoding(span))


def _may_be_mojibake(span: str) -> bool:
    if span[0].isascii() or _TYPOGRAPHY.issuperset(span):
        return False
    has_control = any("\x80" <= character <= "\x9f" for character in span)
    return has_control or any(_UTF8.search(span.encode(name, "replace")) for name in _CODE_PAGES)


def _unescape(match: re.Match[str]) -> str:
    escape = match[0]
    if escape[1] not in "xuU" or len(escape) == 2:
        return _SHORT_ESCAPES.get(escape, escape)
    raw = bytes.fromhex(escape.replace(escape[:2], ""))
    if escape[1] == "x":  # A lone byte is Latin-1, as in Python's `caf\xe9`.
        return raw.decode("utf-8" if len(raw) > 1 else "latin-1", "ignore")
    return raw.decode("utf-16-be" if escape[1] == "u" else "utf-32-be", "ignore")


@kernel
def _find_damage(
    texts: Strings, rows: np.ndarray, spans: np.ndarray, distinct: np.ndarray, recent: np.ndarray
) -> tuple[int, int]:
    """Fill `spans` and `distinct` as far as there is room, and return how many rows each needs."""
    data, found = texts.data, 0
    for row in rows:
        at, end = texts.offsets[row], texts.offsets[row + 1]
        literal = (
            end - at > 3
            and data[at] == _B
            and data[at + 1] == data[end - 1]
            and (data[at + 1] == _APOSTROPHE or data[at + 1] == _QUOTE)
        )
        if literal:
            found = _note(data, at, at + 2, spans, found)
            at, end = at + 2, end - 1
        free = at
        while at < end:
            at = _next_suspect(data, at, end)
            if at == end:
                break
            start, stop = _damage_at(data, at, free, min(end, at + _LONGEST_SPAN))
            if stop > at:
                found, free = _note(data, start, stop, spans, found), stop
            at = max(stop, at + 1)
        if literal:
            found = _note(data, end, end + 1, spans, found)
    return found, _group(spans[:found], distinct, recent)


@inline
def _next_suspect(data: np.ndarray, at: int, end: int) -> int:
    while at < end:
        if at + _BLOCK <= len(data):
            suspect = False
            for step in range(_BLOCK):  # A fixed length, so this becomes a few vector instructions.
                suspect |= _may_start_damage(data[np.uint64(at + step)])
            if not suspect:
                at += _BLOCK
                continue
        while at < end and not _may_start_damage(data[np.uint64(at)]):
            at += 1
        break
    return min(at, end)


@inline
def _may_start_damage(byte: int) -> bool:
    """Tell the first bytes of markup, of accents and of what `_MISREAD` holds."""
    markup = (byte == _AMPERSAND) | (byte == _LESS) | (byte == _BACKSLASH)
    return markup | ((byte >= 0xC2) & (byte < 0xF0))


@inner
def _note(data: np.ndarray, start: int, end: int, spans: np.ndarray, found: int) -> int:
    if found < len(spans):
        spans[found, 0], spans[found, 1], spans[found, 2] = start, end, key_of(data, start, end)
    return found + 1


@inner
def _damage_at(data: np.ndarray, at: int, free: int, end: int) -> tuple[int, int]:
    """Return the suspect span around `at`, or an empty one. It starts no earlier than `free`."""
    byte, stop = data[at], at + 1
    if byte == _AMPERSAND:
        while stop < end and (is_letter(data[stop]) or is_digit(data[stop]) or data[stop] == _HASH):
            stop += 1
        return at, stop + 1 if stop < end and data[stop] == _SEMICOLON else at
    if byte == _LESS:
        while stop < end and data[stop] != _LESS and data[stop] != _GREATER:
            stop += 1
        return at, stop + 1 if stop < end and data[stop] == _GREATER else at
    if byte == _BACKSLASH:
        return at, _escapes_end(data, at, end)
    code, stop = code_at(data, at)
    if 0x300 <= code < 0x370 and at > free and is_letter(data[at - 1]):  # An accent typed apart.
        return at - 1, stop
    stop, length = at, 0
    while stop < end:
        code, following = code_at(data, stop)
        if code >= len(_MISREAD) or not _MISREAD[code]:
            break
        stop, length = following, length + 1
    return at, stop if length > 1 else at


@inner
def _escapes_end(data: np.ndarray, at: int, end: int) -> int:
    while at + 1 < end and data[at] == _BACKSLASH:
        letter = data[at + 1]
        digits = 2 * (letter == _X) + 4 * (letter == _U) + 8 * (letter == _CAPITAL_U)
        if not (digits or letter in (_N, _R, _QUOTE, _APOSTROPHE)) or at + 2 + digits > end:
            break
        for digit in data[at + 2 : at + 2 + digits]:
            if not (is_digit(digit) or is_letter(digit)):
                return at
        at += 2 + digits
    return at


@inner
def _group(spans: np.ndarray, distinct: np.ndarray, recent: np.ndarray) -> int:
    """Replace each span's key with its row in `distinct`, and return how many rows that has.

    A span may be listed twice, which costs only a look-up in `_mend`'s cache.
    """
    kinds = 0
    for at in range(len(spans)):
        start, end, key = spans[at, 0], spans[at, 1], spans[at, 2]
        slot = (key ^ key >> 40) & (_RECENT - 1)
        if kinds == 0 or distinct[recent[slot], 2] != key:
            distinct[kinds, 0], distinct[kinds, 1], distinct[kinds, 2] = start, end, key
            recent[slot], kinds = kinds, kinds + 1
        spans[at, 2] = recent[slot]
    return kinds


@kernel
def _splice(
    texts: Strings, spans: np.ndarray, fixes: Strings, result: Strings, rows: np.ndarray
) -> int:
    """Put each span's fix in its place. Lists the rows that had one, and returns how many."""
    span = read = written = changed = 0
    for row in range(1, len(texts.offsets)):
        if span < len(spans) and spans[span, 0] < texts.offsets[row]:
            rows[changed], changed = row - 1, changed + 1
        while span < len(spans) and spans[span, 0] < texts.offsets[row]:
            written = copy_bytes(texts.data, read, spans[span, 0], result.data, written)
            start, end = fixes.offsets[spans[span, 2]], fixes.offsets[spans[span, 2] + 1]
            written = copy_bytes(fixes.data, start, end, result.data, written)
            read, span = spans[span, 1], span + 1
        result.offsets[row] = written + texts.offsets[row] - read
    copy_bytes(texts.data, read, len(texts.data), result.data, written)
    return changed
