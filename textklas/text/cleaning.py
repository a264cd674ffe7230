"""One pass that rewrites case and Unicode forms, and removes links, handles, RT and hashtags."""

from typing import NamedTuple

import numpy as np

from textklas.compiled.blocks import BLOCK, between, equal, first_bit
from textklas.compiled.jit import inline, inner, kernel
from textklas.compiled.strings import Strings, code_at, copy_bytes, is_digit, is_letter
from textklas.config import Config
from textklas.text.alphabet import REWRITTEN, SPACE, Alphabet

SENTENCE_END = 0x1E  # ASCII's record separator; sentence splitting puts it between sentences.
WORD_BREAK = 0x1F  # Parts words that no space parts, as in `#a#b`.

_BLANK, _SLASH, _AT, _HASH, _DOT, _COLON, _UNDERSCORE, _HYPHEN = b" /@#.:_-"
_H, _R, _S, _T, _W, _CAPITAL_A, _CAPITAL_W, _CAPITAL_Z, _TILDE = b"hrstwAWZ~"
_LINKS, _HANDLES, _RT, _HASH_SIGNS, _HASHTAGS = (1 << bit for bit in range(5))
_LONGEST_ADDRESS = 80
# Without `http://` or `www.`, only a host that ends in one of these and has a path is a link.
_DOMAINS = np.array(
    [int.from_bytes(name.encode()) for name in "com co id ly me be gl ee net org tv io".split()]  # noqa: SIM905
)


class Cleaner(NamedTuple):
    """`plain` maps a byte to its cleaned form, or to zero where it needs a closer look.

    It changes only the case of printable bytes, but for the dot and those in `odd`.
    """

    plain: np.ndarray
    odd: np.ndarray
    kinds: np.ndarray
    rewrites: np.ndarray
    steps: int


def build_cleaner(alphabet: Alphabet, config: Config) -> Cleaner:
    plain = np.zeros(256, np.uint8)
    plain[:128] = np.where(alphabet.kinds[:128] == SPACE, _BLANK, np.arange(128))
    codes, rewritten = alphabet.rewrites[alphabet.rewrites[:, 0] < 128].T
    plain[codes] = rewritten
    plain[[_SLASH, _AT, _HASH, _DOT]] = 0
    if config.sentences:
        plain[SENTENCE_END] = SENTENCE_END
    steps = (
        _LINKS * config.remove_links
        + _HANDLES * config.remove_handles
        + _RT * config.remove_rt
        + {"keep": 0, "text": _HASH_SIGNS, "remove": _HASHTAGS}[config.hashtags]
    )
    printable = np.arange(_BLANK, _TILDE + 1, dtype=np.uint8)
    usual = printable.tobytes().lower() if plain[_CAPITAL_A] != _CAPITAL_A else printable
    odd = printable[(plain[printable] != np.frombuffer(usual, np.uint8)) & (printable != _DOT)]
    return Cleaner(plain, odd, alphabet.kinds, alphabet.rewrites, steps)


def clean(cleaner: Cleaner, texts: Strings, origins: np.ndarray | None = None) -> Strings:
    """Return the cleaned texts. Each ends in a space, and a `BLOCK` of spaces follows the last.

    `origins` gets, for each byte written, where its character starts in `texts`.
    """
    room = len(texts.data) + len(texts.offsets) + BLOCK
    cleaned = Strings(np.empty(room, np.uint8), np.empty_like(texts.offsets))
    _clean(cleaner, texts, cleaned, origins)
    return cleaned


@kernel
def _clean(cleaner: Cleaner, texts: Strings, cleaned: Strings, origins: np.ndarray | None) -> None:
    """numba compiles this once with `origins` and once without, so that scoring pays nothing."""
    data, out, size = texts.data, cleaned.data, 0
    cleaned.offsets[0] = 0
    for row in range(1, len(texts.offsets)):
        at, end, start = texts.offsets[row - 1], texts.offsets[row], size
        if cleaner.steps & _RT and is_rt(data, at, end - 1) and not is_digit(data[at + 3]):
            at += 2
        while at < end:
            if at + BLOCK <= len(data):
                length = min(_copy_ordinary(cleaner, data, at, out, size), end - at)
                if origins is not None:
                    for step in range(length):
                        origins[size + step] = at + step
                at, size = at + length, size + length
                if length == BLOCK or at == end:
                    continue
            byte, read, written = cleaner.plain[data[np.uint64(at)]], at, size
            if byte:
                out[np.uint64(size)] = byte
                at, size = at + 1, size + 1
            elif data[at] >= 0x80:
                at, size = _rewrite(cleaner, data, at, out, size)
            else:
                at, size = _markup(cleaner.steps, data, at, end, out, start, size)
            if origins is not None:
                # An `@` that is kept may have taken the place of the `RT` before it.
                origins[size - 1 if data[read] == _AT and at == read + 1 else written : size] = read
        out[size] = _BLANK
        size = cleaned.offsets[row] = size + 1
    out[size : size + BLOCK] = _BLANK


@inline
def _copy_ordinary(cleaner: Cleaner, data: np.ndarray, at: int, out: np.ndarray, size: int) -> int:
    """Copy a block in the wanted case, and return how many of its first bytes need no more."""
    lowering = 0x20 * (cleaner.plain[_CAPITAL_A] != _CAPITAL_A)
    for step in range(BLOCK):
        byte = data[np.uint64(at + step)]
        out[np.uint64(size + step)] = byte + lowering * (_CAPITAL_A <= byte <= _CAPITAL_Z)
    after_w = (equal(data, at, _W) | equal(data, at, _CAPITAL_W)) << 1 | 1
    stops = ~between(data, at, _BLANK, _TILDE) | equal(data, at, _DOT) & after_w
    for byte in cleaner.odd:
        stops |= equal(data, at, byte)
    return first_bit(stops)


@inner
def _rewrite(
    cleaner: Cleaner, data: np.ndarray, at: int, out: np.ndarray, size: int
) -> tuple[int, int]:
    code, following = code_at(data, at)
    if cleaner.kinds[code] == SPACE:
        out[size] = _BLANK
        return following, size + 1
    if not cleaner.kinds[code] & REWRITTEN:
        return following, copy_bytes(data, at, following, out, size)
    low, high = 0, len(cleaner.rewrites)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if cleaner.rewrites[middle, 0] <= code else (low, middle)
    packed = cleaner.rewrites[low, 1]
    while packed:
        out[size], size, packed = packed & 0xFF, size + 1, packed >> 8
    return following, size


@inner
def _markup(
    steps: int, data: np.ndarray, at: int, end: int, out: np.ndarray, start: int, size: int
) -> tuple[int, int]:
    """Handle `/`, `.`, `@` or `#`, given the row so far in `out[start:size]`.

    Returns where to go on reading and writing.
    """
    byte, before_word = data[at], at + 1 < end and _in_name(data[at + 1])
    if byte == _HASH:
        if before_word and steps & _HASHTAGS:
            return _name_end(data, at + 1, end, False), size
        if before_word and steps & _HASH_SIGNS:
            if size == start or out[size - 1] == _BLANK:
                return at + 1, size
            byte = WORD_BREAK
    elif byte == _AT:
        if before_word:
            return _mention(steps, data, at, end, out, start, size)
    elif steps & _LINKS:
        link = _link_start(data, at, end, out, start, size)
        if link < size:
            while at < end and _BLANK < data[at] < 0x7F:
                at += 1
            return at, link
    out[size] = byte
    return at + 1, size + 1


@inner
def _mention(
    steps: int, data: np.ndarray, at: int, end: int, out: np.ndarray, start: int, size: int
) -> tuple[int, int]:
    stop = _name_end(data, at + 1, end, True)
    rt = size - 3
    if (
        steps & _RT
        and rt >= start
        and is_rt(out, rt, size)
        and (rt == start or out[rt - 1] <= _BLANK)
    ):
        out[rt], size = _BLANK, rt + 1
    if not steps & _HANDLES:
        out[size] = _AT
        return at + 1, size + 1
    if _name_end(data, at + 1, end, False) < stop:  # It has a dot, so may be an e-mail address.
        size = _address_start(out, start, size)
    return stop + (stop < end and data[stop] == _COLON), size


@inner
def _link_start(data: np.ndarray, at: int, end: int, out: np.ndarray, start: int, size: int) -> int:
    """Return where in `out` the link that goes on at `data[at]` began; `size` if it is none."""
    if size - start < 3:
        return size
    if data[at] == _DOT:
        www = out[size - 1] | 0x20 == out[size - 2] | 0x20 == out[size - 3] | 0x20 == _W
        return size - 3 if www and _address_start(out, start, size) == size - 3 else size
    if out[size - 1] == _COLON and at + 1 < end and data[at + 1] == _SLASH:
        scheme = _address_start(out, start, size - 1)
        http = size - 5 - (out[size - 2] | 0x20 == _S)  # It is often typed against a word.
        return http if http > scheme and out[http] | 0x20 == _H else scheme
    domain, dot = 0, size - 1
    while dot > max(start, size - 4) and out[dot] != _DOT:
        domain, dot = domain | (out[dot] | 0x20) << 8 * (size - 1 - dot), dot - 1
    for known in _DOMAINS:
        if out[dot] == _DOT and domain == known:
            return _address_start(out, start, size)
    return size


@inner
def _address_start(out: np.ndarray, start: int, at: int) -> int:
    start = max(start, at - _LONGEST_ADDRESS)
    while at > start and (_in_name(out[at - 1]) or out[at - 1] == _DOT or out[at - 1] == _HYPHEN):
        at -= 1
    return at


@inner
def _name_end(data: np.ndarray, at: int, end: int, dotted: bool) -> int:
    while at < end and (
        _in_name(data[at])
        or (dotted and data[at] == _DOT and at + 1 < end and _in_name(data[at + 1]))
    ):
        at += 1
    return at


@inline
def _in_name(byte: int) -> bool:
    return is_letter(byte) or is_digit(byte) or byte == _UNDERSCORE


@inline
def is_rt(data: np.ndarray, at: int, end: int) -> bool:
    return (
        at + 3 <= end
        and data[at] | 0x20 == _R
        and data[at + 1] | 0x20 == _T
        and data[at + 2] == _BLANK
    )
