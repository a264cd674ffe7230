"""Fitting the weights of the CRF, by AdaGrad with dropout."""

from typing import NamedTuple

import numpy as np

from textklas.compiled.jit import inner, kernel
from textklas.compiled.lanes import LANES, lanes_at, put_lanes
from textklas.entities.clues import REACH, WINDOW
from textklas.entities.crf import UNLIKELY, Room, forward_backward
from textklas.entities.reading import Sentences
from textklas.tasks.spans import allowed_moves, barred

_MIDDLE = WINDOW // 2
_RATE, _MOVES_RATE = 0.12, 0.02
_MARGIN = 1.5  # The right state must win by this much in training.
_COOLED = 0.8  # That makes the model too sure, so all weights shrink. No path changes.
_KEPT = 0.625  # The share of a token's clues that training sees at a time.


class _Weights(NamedTuple):
    """What is learned. `said[clue, place, state]` has one spare row, for lanes to read."""

    said: np.ndarray
    squares: np.ndarray  # AdaGrad's sum for each clue and place.
    moves: np.ndarray
    ratios: np.ndarray  # The exponential of `moves`.


def fit_crf(
    text: Sentences, clues: np.ndarray, truth: np.ndarray, types: int, epochs: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the weights of each clue and of each move.

    `clues[form]` are rows of the weights, as each token's look is. `truth` has the tokens' states.
    """
    moves, random = barred(0.0, allowed_moves(types)), np.random.default_rng(seed)
    said = np.zeros((clues.max() + 2, WINDOW, len(moves)), np.float32)
    squares, room = np.full(said.shape[:2], 2, np.float32), Room.of(len(moves))
    for epoch in range(epochs):
        bits = random.integers(2**31, size=(3, len(truth)), dtype=np.int32)
        seen, order = bits[0] | bits[1] & bits[2], random.permutation(len(text.rows))
        weights, pace = (
            _Weights(said, squares, moves, np.exp(moves)),
            min(1, 2 * (1 - epoch / epochs)),
        )
        _learn(text, clues, truth, seen, order, float(pace), weights, room)
    return said[:-1].reshape(len(said) - 1, -1) * np.float32(_KEPT * _COOLED), moves * _COOLED


@kernel
def _learn(
    text: Sentences,
    clues: np.ndarray,
    truth: np.ndarray,
    seen: np.ndarray,
    order: np.ndarray,
    pace: float,
    weights: _Weights,
    room: Room,
) -> None:
    """Take a step for each sentence. The bits of `seen` say which of a token's clues count."""
    said, squares, moves, ratios = weights
    for sentence in order:
        own = slice(text.offsets[sentence], text.offsets[sentence + 1])
        forms, looks, states, bits = text.forms[own], text.looks[own], truth[own], seen[own]
        _hear(forms, looks, clues, bits, said, room.scores)
        scores = room.scores[_MIDDLE : _MIDDLE + len(forms)]
        for at in range(len(forms)):
            scores[at, states[at]] -= _MARGIN
        forward_backward(room, scores, 1.0, ratios)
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
                        cells = row, _MIDDLE + at - near
                        squares[cells] += square
                        rate, changed = pace * _RATE / np.sqrt(squares[cells]), said[cells]
                        for state in range(len(moves)):
                            changed[state] += rate * errors[state]


@inner
def _hear(
    forms: np.ndarray,
    looks: np.ndarray,
    clues: np.ndarray,
    bits: np.ndarray,
    said: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Fill `scores` for a sentence, whose first token gets the row `_MIDDLE`."""
    scores[: len(forms) + WINDOW] = 0
    for at in range(len(forms)):
        for clue in range(len(REACH)):
            if bits[at] >> clue & 1:
                row = clues[forms[at], clue - 1] if clue else looks[at]
                for place in range(_MIDDLE - REACH[clue], _MIDDLE + REACH[clue] + 1):
                    for block in range(0, scores.shape[1], LANES):
                        more = lanes_at(said, (row * WINDOW + place) * said.shape[2] + block)
                        cell = (at + place) * scores.shape[1] + block
                        put_lanes(scores, cell, lanes_at(scores, cell) + more)


@inner
def _learn_moves(
    room: Room, truth: np.ndarray, rate: float, moves: np.ndarray, ratios: np.ndarray
) -> None:
    for at in range(1, len(truth)):
        moves[truth[at - 1], truth[at]] += rate
        for before in range(len(moves)):
            chance = room.forward[at - 1, before]
            if chance > UNLIKELY:
                for state in range(len(moves)):
                    onward = ratios[before, state] * room.odds[at, state] * room.backward[at, state]
                    moves[before, state] -= rate * chance * onward / room.norms[at]
    for before in range(len(moves)):
        for state in range(len(moves)):
            if ratios[before, state]:
                ratios[before, state] = np.exp(moves[before, state])
