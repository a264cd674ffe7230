"""How much each word of a text says about a name in it, judging by the clauses around the name."""

from typing import NamedTuple

import numpy as np

from textklas.compiled.jit import inner, kernel
from textklas.text.scanner import Ragged

# A word's role. Those from AND on open a clause; of several in a row, the highest counts.
WORD, NAME, FILLER, ALSO, MORE, FROM, TO, WITH, WINS, LOSES = range(10)
AND, COMMA, STOP, BUT, PREFER, THAN = range(10, 16)
# Model-written. Slang counts as its meaning, so "gak kayak" needs no entry.
LINKS = {
    FILLER: "nya|pun|sih|deh|dong|kok|nih|mah|lah|si|kalau|untuk|soal|apalagi|terutama|(|)",
    ALSO: "juga|sama saja|sama juga|begitu pula|begitupun|demikian pula|idem",
    MORE: "lebih",
    FROM: "dari",
    TO: "ke",
    WITH: "sama|dengan|oleh",
    WINS: "menang|unggul|tidak kalah|mengalahkan|ngalahin|kalahkan|mengungguli"
    "|tidak semahal|tidak seburuk|tidak sejelek|tidak separah|tidak selemot|tidak seribet",
    LOSES: "kalah|dikalahkan|tertinggal|tidak seenak|tidak sebagus|tidak sebaik"
    "|tidak secepat|tidak semurah|tidak senyaman|tidak selancar|tidak sebersih|tidak sekeren",
    AND: "dan|&|serta|atau|maupun|/|+|plus|terus|lalu",
    COMMA: ",|;",
    STOP: ".|!|?",
    BUT: "tapi|tetapi|namun|sedangkan|sementara|sebaliknya|padahal|walau|walaupun|meski|meskipun"
    "|cuma|hanya saja|sayang|untungnya|but",
    PREFER: "mending|mendingan|lebih baik pakai|pindah ke|beralih ke|ganti ke|pindah saja ke"
    "|untung ada|untung masih ada",
    THAN: "daripada|dari pada|dibanding|dibandingkan|di banding|di bandingkan|ketimbang|kecuali"
    "|tidak seperti|tidak kayak|tidak kaya|tak seperti|beda sama|beda dengan|berbeda dengan"
    "|beda jauh sama|beda jauh dengan|beda banget sama|alih-alih|pindah dari|beralih dari",
}
REACH = 40  # No word further from a name counts, so that time grows only as the text does.
# What a word's weight is multiplied by. Tuned as docs/aspects.md describes.
_AFTER, _BEFORE = 0.9, 0.85  # For each word between it and the name, on that side of the name.
_LEADING = 0.65  # Once, if it precedes the name.
_ONWARD, _BACKWARD = (0.95, 0.8, 0.7, 0.4), (0.7, 0.6, 0.4, 0.05)  # To pass AND, COMMA, STOP, BUT.
_FOREIGN = 0.05  # To enter a clause that has a name of its own.
_SHADOW = 2.0  # A verdict on the way hides what lies behind it: exp(-shadow * strength).
_VERDICT = 0.15  # The least strength that makes a verdict.


class Clauses(NamedTuple):
    """Clause `i` is the words from `starts[i]` to the next start, and `opens[i]` led it in.

    Each other array has an entry a clause too.
    """

    starts: np.ndarray
    opens: np.ndarray
    texts: np.ndarray  # Counted from 1.
    names: np.ndarray
    words: np.ndarray  # How many it has beside names and fillers.
    echoes: np.ndarray  # Whether it has ALSO.
    strengths: np.ndarray


def word_weights(roles: Ragged, strengths: np.ndarray, names: np.ndarray) -> np.ndarray:
    """Return (names, 2 * REACH + 1): the weight of each word around each position in `names`.

    `strengths` tells how strong a verdict each word is. A negative weight says that the opposite
    of the word holds, as `enak` does for B in "A lebih enak daripada B".
    """
    size = len(roles.items) + 2
    clauses = Clauses._make([*np.zeros((6, size), np.int32), np.zeros(size, np.float32)])
    count = _cut(roles, strengths, clauses)
    own = clauses.starts[:count].searchsorted(names, "right") - 1
    weights = np.zeros((len(names), 2 * REACH + 1), np.float32)
    _weigh(clauses, names, own, weights)
    return weights


@kernel
def _cut(roles: Ragged, strengths: np.ndarray, clauses: Clauses) -> int:
    starts, opens, texts, names, words, echoes, totals = clauses
    now = -1
    for text in range(len(roles.offsets) - 1):
        now, start, end = now + 1, roles.offsets[text], roles.offsets[text + 1]
        starts[now], texts[now], compares, since_name = start, text + 1, WORD, 0.0
        for at in range(start, end):
            role = roles.items[at]
            following = roles.items[at + 1] if at + 1 < end else STOP
            link = role if role >= AND else WORD
            if role == AND and following == NAME and at > start and roles.items[at - 1] == NAME:
                link = WORD
            elif _leads_to_rival(role, compares, names[now] > 0):
                link = THAN
            elif role == NAME and names[now] and following < AND:
                is_done = since_name >= _VERDICT or opens[now] == THAN
                link = COMMA if is_done and roles.items[at - 1] not in (AND, NAME) else WORD
            if link and (names[now] or words[now]):
                now, compares = now + 1, WORD
                starts[now], texts[now] = at, text + 1
            opens[now] = max(opens[now], link)
            if role in (MORE, WINS, LOSES):
                compares = max(compares, role)
            since_name = 0.0 if role == NAME else since_name + strengths[at]
            names[now] += role == NAME
            words[now] += role in (WORD, WINS, LOSES, PREFER)
            echoes[now] |= role == ALSO
            totals[now] += strengths[at]
    starts[now + 1] = len(roles.items)
    return now + 1


@inner
def _leads_to_rival(role: int, compares: int, has_name: bool) -> bool:
    """Find the B of "A lebih enak dari B", "kalah sama B" and "A mengalahkan B"."""
    if role == NAME:
        return has_name and compares >= WINS
    return (role == FROM and has_name and compares >= MORE) or (
        role in (FROM, WITH) and compares == LOSES
    )


@kernel
def _weigh(clauses: Clauses, names: np.ndarray, owns: np.ndarray, weights: np.ndarray) -> None:
    for each in range(len(names)):
        name, own, row = names[each], owns[each], weights[each]
        _fill(clauses, own, name, name + 1, 1, 1.0, row)
        _fill(clauses, own, name, name - 1, -1, _LEADING, row)
        light = np.exp(-_SHADOW * clauses.strengths[own])
        is_bare, echoes, rival = clauses.words[own] == 0, clauses.echoes[own], _rival(clauses, own)
        for step in (-1, 1):
            weight, clause = light, own + step
            while clauses.texts[clause] == clauses.texts[own] and abs(weight) > 0.01:
                link = clauses.opens[max(clause, clause - step)]
                if step == rival and weight > 0:
                    weight = -1.0 if clauses.opens[own] == THAN and is_bare else -weight
                elif link >= PREFER or rival == -step or (step == 1 and is_bare and echoes):
                    break
                elif weight > 0:
                    passing = _ONWARD if step == 1 else _BACKWARD
                    shares = (is_bare and link <= COMMA) or (echoes and step == -1)
                    weight *= 1.0 if shares else passing[link - AND]
                    weight *= _FOREIGN if clauses.names[clause] and not shares else 1.0
                first = clauses.starts[clause] if step == 1 else clauses.starts[clause + 1] - 1
                if abs(first - name) > REACH:
                    break
                _fill(clauses, clause, name, first, step, weight, row)
                if clauses.names[clause] and clauses.words[clause]:
                    break
                weight *= np.exp(-_SHADOW * clauses.strengths[clause])
                clause += step


@inner
def _rival(clauses: Clauses, own: int) -> int:
    """Return the side, -1 or 1, whose verdict is the opposite of this clause's; or else 0."""
    has_previous = clauses.texts[own - 1] == clauses.texts[own]
    link = clauses.opens[own + 1] if clauses.texts[own + 1] == clauses.texts[own] else STOP
    if clauses.opens[own] == THAN:
        looks_back = has_previous and (clauses.names[own - 1] or not clauses.names[own + 1])
        return -1 if link == STOP or (looks_back and link != PREFER) else 1
    if link == PREFER and clauses.names[own + 1]:
        return 1
    is_bare = clauses.words[own] == 0 and not clauses.echoes[own]
    return -1 if clauses.opens[own] == BUT and is_bare and link >= STOP else 0


@inner
def _fill(
    clauses: Clauses, clause: int, name: int, at: int, step: int, weight: float, row: np.ndarray
) -> None:
    fading = 1.0 if weight < 0 else _AFTER if step == 1 else _BEFORE
    while clauses.starts[clause] <= at < clauses.starts[clause + 1] and abs(at - name) <= REACH:
        row[at - name + REACH] = weight
        at, weight = at + step, weight * fading
