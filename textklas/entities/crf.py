"""A linear-chain conditional random field over the states of spans.

A token's score for a state is the sum of what the tokens within two places of it say. A sentence
is read as if a token outside any span stood at each end.
"""

from typing import NamedTuple, Self

import numpy as np

from textklas.compiled.jit import inline, inner, kernel
from textklas.entities.clues import REACH, WINDOW
from textklas.entities.reading import LONGEST_SENTENCE, Sentences
from textklas.tasks.spans import BEGIN, END, OUTSIDE, ROLES, SINGLE, allowed_moves, barred

_MIDDLE = WINDOW // 2
# Two short cuts spare most of the work. A token at which being outside leads by `_PLAINLY` is taken
# to be so, and paths are sought only between such tokens. States far behind are not followed.
_PLAINLY, _BEAM, _UNLIKELY = 5.0, 12.0, 1e-6
_RATE, _MOVES_RATE = 0.12, 0.02
_MARGIN = 1.5  # The right state must win by this much in training.
_COOLED = 0.8  # That makes the model too sure, so all weights shrink. No path changes.
_KEPT = 0.625  # The share of a token's clues that training sees at a time.


class _Scratch(NamedTuple):
    """Room for one sentence: a row a token and a column a state.

    `heard` is `scores` as one row, with room for two more tokens before the first.
    """

    heard: np.ndarray
    scores: np.ndarray
    odds: np.ndarray
    forward: np.ndarray
    backward: np.ndarray
    came_from: np.ndarray
    norms: np.ndarray

    @classmethod
    def of(cls, states: int) -> Self:
        shape = LONGEST_SENTENCE + WINDOW, states
        heard, came_from = np.empty(shape[0] * states, np.float32), np.empty(shape, np.int32)
        odds, forward, backward = np.empty((3, *shape))
        return cls(
            heard,
            heard.reshape(shape)[_MIDDLE:],
            odds,
            forward,
            backward,
            came_from,
            np.empty(shape[0]),
        )


def fit_crf(
    text: Sentences, clues: np.ndarray, truth: np.ndarray, types: int, epochs: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the weights of each clue and of each move, by AdaGrad with dropout.

    `clues[form]` are rows of the weights, as each token's look is. `truth` has the tokens' states.
    """
    moves, random = barred(0.0, allowed_moves(types)), np.random.default_rng(seed)
    weights = np.zeros((clues.max() + 1, WINDOW, len(moves)), np.float32)
    squares, scratch = np.full(weights.shape[:2], 2, np.float32), _Scratch.of(len(moves))
    for epoch in range(epochs):
        bits = random.integers(2**31, size=(3, len(truth)), dtype=np.int32)
        seen, order = bits[0] | bits[1] & bits[2], random.permutation(len(text.rows))
        pace = min(1, 2 * (1 - epoch / epochs))
        state = weights, squares, moves, np.exp(moves)
        _learn(text, clues, truth, seen, order, pace, *state, scratch)
    return weights.reshape(len(weights), -1) * np.float32(_KEPT * _COOLED), moves * _COOLED


@kernel
def summed_rows(weights: np.ndarray, clues: np.ndarray, sums: np.ndarray) -> None:
    """Add to each row of `sums` the weights of its clues. An unknown clue is -1."""
    for form in range(len(clues)):
        total = sums[form]
        for clue in clues[form]:
            if clue >= 0:
                for cell in range(len(total)):
                    total[cell] += weights[clue, cell]


def find_spans(
    text: Sentences, rows: np.ndarray, step: float, moves: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the (text, start, end, type) of each span on the best path, and its probability.

    A token says `step * (rows[form] + rows[look])` to its window.
    """
    spans, chances = np.empty((len(text.forms), 4), np.int64), np.empty(len(text.forms))
    room = _Scratch.of(len(moves))
    count = _decode(text, rows, step, _PLAINLY / step, moves, np.exp(moves), room, spans, chances)
    return spans[:count].copy(), np.minimum(chances[:count], 1)


@kernel
def _decode(
    text: Sentences,
    rows: np.ndarray,
    step: float,
    lead: float,
    moves: np.ndarray,
    ratios: np.ndarray,
    room: _Scratch,
    spans: np.ndarray,
    chances: np.ndarray,
) -> int:
    count, states = 0, len(moves)
    for sentence in range(len(text.rows)):
        first, size = text.offsets[sentence], text.offsets[sentence + 1] - text.offsets[sentence]
        room.heard[: (size + WINDOW) * states] = 0
        for at in range(size):
            form, look = rows[text.forms[first + at]], rows[text.looks[first + at]]
            window = room.heard[at * states :]
            for cell in range(len(form)):
                window[cell] += np.float32(form[cell] + look[cell])
        start = 0
        for end in range(size + 1):
            if end < size and not _is_outside(room.scores[end], lead):
                continue
            if end > start and _viterbi(room, room.scores[start:end], step, moves):
                _forward_backward(room, room.scores[start:end], step, ratios)
                found = _read_path(room, end - start, ratios, spans[count:], chances[count:])
                for span in spans[count : count + found]:
                    span[0], span[1] = text.rows[sentence], text.starts[first + start + span[1]]
                    span[2], count = text.ends[first + start + span[2]], count + 1
            start = end + 1
    return count


@inline
def _is_outside(scores: np.ndarray, lead: float) -> bool:
    rivals, least = 0, np.float32(scores[OUTSIDE] - lead)
    for state in range(len(scores)):
        rivals += scores[state] > least
    return rivals == 1


@inner
def _read_path(
    room: _Scratch, size: int, ratios: np.ndarray, spans: np.ndarray, chances: np.ndarray
) -> int:
    """Write each span's first and last token, type and probability, and return their number."""
    path, count, start, chance = room.came_from[:, 0], 0, 0, 0.0
    for at in range(size):
        state, role = path[at], (path[at] - 1) % ROLES
        if state != OUTSIDE and role in (BEGIN, SINGLE):
            start, chance = at, room.forward[at, state]
        elif state != OUTSIDE:
            chance *= ratios[path[at - 1], state] * room.odds[at, state] / room.norms[at]
        if state != OUTSIDE and role in (END, SINGLE):
            spans[count, 1], spans[count, 2], spans[count, 3] = start, at, (state - 1) // ROLES
            chances[count], count = chance * room.backward[at, state], count + 1
    return count


@inner
def _viterbi(room: _Scratch, scores: np.ndarray, step: float, moves: np.ndarray) -> bool:
    """Leave the best path in the first column of `came_from`, and tell whether it has a span."""
    best, top, size = room.forward, 0.0, len(scores)
    best[0], best[0, OUTSIDE] = -np.inf, 0
    for at in range(size + 1):
        now, source = best[at + 1], room.came_from[at]
        now[:], source[:] = -np.inf, OUTSIDE
        for before in range(len(moves)):
            if best[at, before] > top - _BEAM or at == size:
                for state in range(len(moves) if at < size else 1):
                    score = best[at, before] + moves[before, state]
                    source[state] = before if score > now[state] else source[state]
                    now[state] = max(score, now[state])
        top = -np.inf
        for state in range(len(moves) if at < size else 0):
            now[state] += step * scores[at, state]
            top = max(top, now[state])
    state, found = room.came_from[size, OUTSIDE], False
    for at in range(size - 1, -1, -1):
        found |= state != OUTSIDE
        room.came_from[at, 0], state = state, room.came_from[at, state]
    return found


@inner
def _forward_backward(room: _Scratch, heard: np.ndarray, step: float, ratios: np.ndarray) -> None:
    """Fill `forward` and `backward`, whose product is each state's chance at each token."""
    states, size = range(len(ratios)), len(heard)
    for at in range(size):
        odds, now, scores, top = room.odds[at], room.forward[at], heard[at], -np.inf
        now[:] = 0
        for before in states:
            top = max(top, scores[before])
            chance = room.forward[at - 1, before] if at else 1.0 * (before == OUTSIDE)
            if chance > _UNLIKELY:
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
            if room.forward[at, before] > _UNLIKELY:
                for state in states:
                    total += ratios[before, state] * odds[state] * later[state]
            room.backward[at, before] = total / room.norms[at + 1]


@kernel
def _learn(
    text: Sentences,
    clues: np.ndarray,
    truth: np.ndarray,
    seen: np.ndarray,
    order: np.ndarray,
    pace: float,
    weights: np.ndarray,
    squares: np.ndarray,
    moves: np.ndarray,
    ratios: np.ndarray,
    room: _Scratch,
) -> None:
    """Take a step for each sentence. The bits of `seen` say which of a token's clues count."""
    for sentence in order:
        own = slice(text.offsets[sentence], text.offsets[sentence + 1])
        forms, looks, states, bits = text.forms[own], text.looks[own], truth[own], seen[own]
        _hear(room, forms, looks, clues, bits, weights)
        for at in range(len(forms)):
            room.scores[at, states[at]] -= _MARGIN
        _forward_backward(room, room.scores[: len(forms)], 1.0, ratios)
        _learn_moves(room, states, pace * _MOVES_RATE, moves, ratios)
        for at in range(len(forms)):
            errors, square = room.forward[at], 0.0
            for state in range(len(moves)):
                errors[state] = (state == states[at]) - errors[state] * room.backward[at, state]
                square += errors[state] ** 2
            if square < 1e-5:
                continue
            for near in range(max(at - _MIDDLE, 0), min(at + _MIDDLE + 1, len(forms))):
                for clue in range(len(REACH)):
                    if abs(at - near) <= REACH[clue] and bits[near] >> clue & 1:
                        row = clues[forms[near], clue - 1] if clue else looks[near]
                        squares[row, _MIDDLE + at - near] += square
                        rate = pace * _RATE / np.sqrt(squares[row, _MIDDLE + at - near])
                        said = weights[row, _MIDDLE + at - near]
                        for state in range(len(moves)):
                            said[state] += rate * errors[state]


@inner
def _hear(
    room: _Scratch,
    forms: np.ndarray,
    looks: np.ndarray,
    clues: np.ndarray,
    bits: np.ndarray,
    weights: np.ndarray,
) -> None:
    room.heard[: (len(forms) + WINDOW) * weights.shape[2]] = 0
    for at in range(len(forms)):
        for clue in range(len(REACH)):
            if bits[at] >> clue & 1:
                row = clues[forms[at], clue - 1] if clue else looks[at]
                said = weights[row, _MIDDLE - REACH[clue] : _MIDDLE + REACH[clue] + 1]
                scores = room.heard[(at + _MIDDLE - REACH[clue]) * said.shape[1] :]
                for away in range(len(said)):
                    for state in range(said.shape[1]):
                        scores[away * said.shape[1] + state] += said[away, state]


@inner
def _learn_moves(
    room: _Scratch, truth: np.ndarray, rate: float, moves: np.ndarray, ratios: np.ndarray
) -> None:
    for at in range(1, len(truth)):
        moves[truth[at - 1], truth[at]] += rate
        for before in range(len(moves)):
            chance = room.forward[at - 1, before]
            if chance > _UNLIKELY:
                for state in range(len(moves)):
                    onward = ratios[before, state] * room.odds[at, state] * room.backward[at, state]
                    moves[before, state] -= rate * chance * onward / room.norms[at]
    for before in range(len(moves)):
        for state in range(len(moves)):
            if ratios[before, state]:
                ratios[before, state] = np.exp(moves[before, state])
