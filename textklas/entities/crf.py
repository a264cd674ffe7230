"""A linear-chain conditional random field over the states of spans, and finding spans with it.

A token's score for a state is the sum of what the tokens within two places of it say. A sentence
is read as if a token outside any span stood at each end.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from textklas.compiled.jit import inline, inner, kernel
from textklas.compiled.lanes import LANES, higher, lanes_above, lanes_at, lanes_of, put_lanes
from textklas.compiled.memory import LINE_BYTES, fetch
from textklas.entities.clues import WINDOW
from textklas.entities.reading import LONGEST_SENTENCE, Sentences
from textklas.tasks.spans import BEGIN, END, OUTSIDE, ROLES, SINGLE

# A token at which being outside leads by this much is taken to be so, and paths are sought only
# between such tokens.
_PLAINLY = 5.0
UNLIKELY = 1e-6  # A state with less chance than this is not followed.


class Room(NamedTuple):
    """Room for one sentence: a row a token, and a column a state or a spare lane."""

    scores: np.ndarray
    best: np.ndarray
    odds: np.ndarray
    forward: np.ndarray
    backward: np.ndarray
    norms: np.ndarray

    @classmethod
    def of(cls, states: int) -> Self:
        shape = LONGEST_SENTENCE + WINDOW, states + -states % LANES
        (scores, best), chances = np.empty((2, *shape), np.float32), np.empty((3, *shape))
        return cls._make([scores, best, *chances, np.empty(shape[0])])


class _Moves(NamedTuple):
    """The weights of the moves from state to state, in the forms that the kernels read."""

    step: float
    weights: np.ndarray  # In units of `step`, with spare lanes.
    ratios: np.ndarray  # The exponential of each weight.
    leads: np.ndarray  # How far each lane is behind, at least, where a token is plainly outside.


def find_spans(
    text: Sentences, rows: np.ndarray, step: float, moves: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the (text, start, end, type) of each span on the best path, and its probability.

    A token says `step * (rows[form] + rows[look])` to its window. The last row is a spare one.
    """
    spans, chances = np.empty((len(text.forms), 4), np.int64), np.empty(len(text.forms))
    room, states = Room.of(len(moves)), len(moves)
    wide = np.zeros((states, room.scores.shape[1]), np.float32)
    leads = np.full(wide.shape[1], -np.inf, np.float32)
    wide[:, :states], leads[1:states] = moves / step, _PLAINLY / step
    count = _decode(text, rows, _Moves(step, wide, np.exp(moves), leads), room, spans, chances)
    return spans[:count].copy(), np.minimum(chances[:count], 1)


@kernel
def _decode(
    text: Sentences,
    rows: np.ndarray,
    moves: _Moves,
    room: Room,
    spans: np.ndarray,
    chances: np.ndarray,
) -> int:
    count = 0
    for sentence in range(len(text.rows)):
        first, last = text.offsets[sentence], text.offsets[sentence + 1]
        _listen(rows, text.forms[first:last], text.looks[first:last], room.scores)
        for form in text.forms[last : 2 * last - first]:  # About the next sentence.
            for cell in range(0, rows.shape[1], LINE_BYTES // 2):
                fetch(rows, form * rows.shape[1] + cell)
        start = 0
        for end in range(last - first + 1):
            if first + end < last and _is_open(room.scores[end], moves.leads):
                continue
            scores = room.scores[start:end]
            if end > start and _viterbi(scores, moves.weights, room.best):
                forward_backward(room, scores, moves.step, moves.ratios)
                found = _read_path(room, end - start, moves, spans[count:], chances[count:])
                for span in spans[count : count + found]:
                    span[0], span[1] = text.rows[sentence], text.starts[first + start + span[1]]
                    span[2], count = text.ends[first + start + span[2]], count + 1
            start = end + 1
    return count


@inline
def _listen(rows: np.ndarray, forms: np.ndarray, looks: np.ndarray, scores: np.ndarray) -> None:
    """Fill `scores` for a sentence. A token's are whole once the second after it has spoken."""
    cells, states, width = rows.shape[1], rows.shape[1] // WINDOW, scores.shape[1]
    for block in range(0, width, LANES):
        earlier = previous = own = following = lanes_of(0)
        for at in range(len(forms)):
            form, look = forms[at] * cells + block, looks[at] * cells + block
            put_lanes(scores, max(at - 2, 0) * width + block, earlier + _said(rows, form, look, 0))
            earlier = previous + _said(rows, form, look, states)
            previous = own + _said(rows, form, look, 2 * states)
            own = following + _said(rows, form, look, 3 * states)
            following = _said(rows, form, look, 4 * states)
        put_lanes(scores, max(len(forms) - 2, 0) * width + block, earlier)
        put_lanes(scores, (len(forms) - 1) * width + block, previous)


@inline
def _said(rows: np.ndarray, form: int, look: int, cell: int) -> Any:
    return lanes_at(rows, form + cell) + lanes_at(rows, look + cell)


@inline
def _is_open(scores: np.ndarray, leads: np.ndarray) -> bool:
    is_open = False
    for block in range(0, len(scores), LANES):
        rivals = lanes_at(scores, block) + lanes_at(leads, block)
        is_open |= lanes_above(rivals, lanes_of(scores[OUTSIDE])) != 0
    return is_open


@inline
def _viterbi(scores: np.ndarray, moves: np.ndarray, best: np.ndarray) -> bool:
    """Fill `best` with the score of the best path to each state, and tell if a span wins."""
    width, plain = scores.shape[1], moves[OUTSIDE, OUTSIDE]  # The score with no span.
    for at in range(len(scores)):
        for block in range(0, width, LANES):
            top = lanes_at(moves, block) if at == 0 else lanes_of(-np.inf)
            for before in range(len(moves) if at else 0):
                onward = lanes_at(moves, before * width + block)
                top = higher(top, lanes_of(best[at - 1, before]) + onward)
            put_lanes(best, at * width + block, top + lanes_at(scores, at * width + block))
        plain = plain + scores[at, OUTSIDE] + moves[OUTSIDE, OUTSIDE]
    rivals = 0
    for state in range(len(moves)):
        rivals += best[len(scores) - 1, state] + moves[state, OUTSIDE] > plain
    return rivals > 0


@inline
def _before(best: np.ndarray, moves: np.ndarray, state: int) -> int:
    """Return the state from which `state` is best reached."""
    found, top = OUTSIDE, best[OUTSIDE] + moves[OUTSIDE, state]
    for before in range(len(moves)):
        score = best[before] + moves[before, state]
        found, top = before if score > top else found, max(score, top)
    return found


@inner
def _read_path(room: Room, size: int, moves: _Moves, spans: np.ndarray, chances: np.ndarray) -> int:
    """Write each span's first and last token, type and probability, and return their number."""
    path, state = room.best[:, 0], OUTSIDE
    for at in range(size - 1, -1, -1):
        path[at] = state = _before(room.best[at], moves.weights, state)
    count, start, chance, state = 0, 0, 0.0, OUTSIDE
    for at in range(size):
        before, state = state, int(path[at])
        if state == OUTSIDE:
            continue
        kind, role = divmod(state - 1, ROLES)
        if role in (BEGIN, SINGLE):
            start, chance = at, room.forward[at, state]
        else:
            chance *= moves.ratios[before, state] * room.odds[at, state] / room.norms[at]
        if role in (END, SINGLE):
            spans[count, 1], spans[count, 2], spans[count, 3] = start, at, kind
            chances[count], count = chance * room.backward[at, state], count + 1
    return count


@inner
def forward_backward(room: Room, heard: np.ndarray, step: float, ratios: np.ndarray) -> None:
    """Fill `forward` and `backward`, whose product is each state's chance at each token."""
    states, size = range(len(ratios)), len(heard)
    for at in range(size):
        odds, now, scores, top = room.odds[at], room.forward[at], heard[at], -np.inf
        now[:] = 0
        for before in states:
            top = max(top, scores[before])
            chance = room.forward[at - 1, before] if at else 1.0 * (before == OUTSIDE)
            if chance > UNLIKELY:
                for state in states:
                    now[state] += chance * ratios[before, state]
        total = 0.0
        for state in states:
            odds[state] = np.exp(np.float32(max(step * (scores[state] - top), -60)))
            odds[state] *= ratios[state, OUTSIDE] if at == size - 1 else 1
            now[state] *= odds[state]
            total += now[state]
        room.norms[at], share = total, 1 / total
        for state in states:
            now[state] *= share
    room.backward[size - 1] = 1
    for at in range(size - 2, -1, -1):
        odds, later = room.odds[at + 1], room.backward[at + 1]
        for before in states:
            total = 0.0
            if room.forward[at, before] > UNLIKELY:
                for state in states:
                    total += ratios[before, state] * odds[state] * later[state]
            room.backward[at, before] = total / room.norms[at + 1]
