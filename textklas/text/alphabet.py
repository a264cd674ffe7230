"""What each Unicode character is, and what it is rewritten to, as tables for the kernels."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np

from textklas.files import PACKAGE
from textklas.parts import checked

CODE_POINTS = 0x110000
SPACE, LETTER, DIGIT, SYMBOL, EMOJI, MODIFIER, JOINER, FLAG = range(8)
REWRITTEN = 0x80  # Set in `kinds` on a character that has a rewrite.

# Later patterns override earlier ones.
_KINDS = {
    LETTER: r"\p{L}\p{M}",
    DIGIT: r"\p{Nd}",
    SPACE: r"\s\p{Cc}\ufffd\u2800",
    EMOJI: r"\p{Extended_Pictographic}",
    MODIFIER: r"\p{Emoji_Modifier}\ufe0e\ufe0f\u20e3\U000e0020-\U000e007f",
    JOINER: r"\u200d",
    FLAG: r"\p{Regional_Indicator}",
}
_LOOK_ALIKES = str.maketrans(
    "‘’ʼ`´“”„‐‑İıᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡʏᴢ", "'''''\"\"\"--Iiabcdefghijklmnopqrstuvwyz"
)
_ENCLOSED_LETTER = re.compile(r"(?:CIRCLED|SQUARED|PARENTHESIZED|REGIONAL) .*LETTER ([A-Z])$")


class Alphabet(NamedTuple):
    """`kinds` has an entry for each code point. A row of `rewrites` is a code point, in order,
    and the UTF-8 it becomes, lowest byte first; that is never longer than the character itself.
    """

    kinds: np.ndarray
    rewrites: np.ndarray


@cache
def build_alphabet(normalise: bool, lowercase: bool, unmask: bool = False) -> Alphabet:
    import regex

    codes = np.r_[:0x40000, 0xE0000:0xE1000].astype("<u4")  # The rest is empty or for private use.
    everything = codes.tobytes().decode("utf-32-le", "surrogatepass")
    kinds = np.full(CODE_POINTS, SYMBOL, np.uint8)
    for kind, characters in _KINDS.items():
        for run in regex.finditer(f"[{characters}]+", everything):
            kinds[codes[run.start() : run.end()]] = kind
    invisible = r"[\p{Default_Ignorable_Code_Point}--\u200d--[\U000e0020-\U000e007f]]"
    dropped = set(regex.findall(invisible, everything, regex.V1)) if normalise else set()
    changing = regex.findall(r"[\p{Changes_When_Lowercased}\P{NFKC_QC=Y}]", everything)
    unmasked = _unmasked(everything) if unmask else {}
    rewrites = []
    for character in sorted({*changing, *dropped, *unmasked, *map(chr, _LOOK_ALIKES)}):
        code = ord(character)
        new = "" if character in dropped else _rewrite(character, normalise, lowercase)
        if character in unmasked:
            new = _rewrite(unmasked[character], normalise, lowercase)
        fits = len(new.encode()) <= len(character.encode()) and " " not in new
        is_text = kinds[code] not in (SPACE, EMOJI) or character in unmasked
        if new != character and fits and is_text:
            rewrites.append((code, int.from_bytes(new.encode(), "little")))
            kinds[code] |= REWRITTEN
    return Alphabet(kinds, np.array(rewrites, np.int64).reshape(-1, 2))


def _unmasked(everything: str) -> dict[str, str]:
    """Return the plain letter or digit that each character can pass for. Marks pass for nothing."""
    import regex

    table = (PACKAGE / "text/data/look-alikes.tsv").read_text(encoding="utf-8")
    plain = {twin: line[0] for line in table.splitlines() for twin in line[2:]}
    plain |= dict.fromkeys(
        regex.findall(r"[\p{M}\u200d\u119e\u11a2\U000e0020-\U000e007f]", everything), ""
    )
    for character in regex.findall(r"[\p{No}\p{So}]", everything):
        if letter := _ENCLOSED_LETTER.search(unicodedata.name(character, "")):
            plain[character] = letter[1]
        elif (digit := unicodedata.digit(character, None)) is not None:
            plain[character] = str(digit)
    for character in regex.findall(r"[\p{L}&&\P{NFKD_QC=Y}]", everything, regex.V1):
        bare = "".join(plain.get(part, part) for part in unicodedata.normalize("NFKD", character))
        if bare.isascii() and bare.isalpha():
            plain.setdefault(character, bare)
    return plain


def _rewrite(character: str, normalise: bool, lowercase: bool) -> str:
    if normalise:
        character = unicodedata.normalize("NFKC", character.translate(_LOOK_ALIKES))
    return character.lower() if lowercase else character


def check_alphabet(alphabet: Alphabet) -> Alphabet:
    """Refuse tables from a file that would lead the kernels outside their buffers."""
    kinds = checked(alphabet.kinds, np.uint8, CODE_POINTS)
    rewrites = checked(alphabet.rewrites, np.int64, None, 2)
    codes, packed = rewrites.T
    room = 8 * (1 + np.searchsorted([0x80, 0x800, 0x10000], codes, "right"))
    listed = np.array_equal(np.flatnonzero(kinds >= REWRITTEN), codes)
    if not listed or kinds[ord(" ")] != SPACE or (packed >> room).any():
        raise ValueError("its character tables are wrong")
    # Every rewrite must be whole UTF-8; the high bytes of each number are zeros between them.
    packed.astype("<i8").tobytes().decode()
    return alphabet
