"""The arithmetic: one step of gradient descent, for every architecture and objective."""

import math
from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled import simd
from w2vlab.compiled.jit import bare, bare_inlined
from w2vlab.compiled.rows import MOST_ROWS, add_scaled, clear_rows, dots, exchange
from w2vlab.compiled.simd import LANES, on_stack, splat, where_greater

_TERMS_AHEAD, _STEPS_AHEAD = 40, 6  # How early a row is prefetched.
_MOST_UPCOMING = MOST_ROWS + 1


class Layers(NamedTuple):
    """A step reads its row of `inputs`, and adds that row's move to `changes`."""

    inputs: np.ndarray
    changes: np.ndarray
    outputs: np.ndarray
    alpha: float
    locked: bool  # Then the move goes to the row `spare`, which nothing reads.
    spare: int


@bare_inlined
def logistic_terms(scores: Any, weights: Any) -> tuple[Any, Any]:
    """Each term's loss |w|·ln(1 + e^−m), and minus its derivative by the score, w·σ(−m) (Eq. 5).

    The margin m is the score h·z, with its sign flipped where the weight w is negative.
    """
    zero, one = splat(0.0), splat(1.0)
    sign = where_greater(weights, zero, one, zero - one)
    margin = sign * scores
    tail = simd.exp(where_greater(margin, zero, zero - margin, margin))
    losses = sign * weights * (where_greater(margin, zero, zero, zero - margin) + simd.log1p(tail))
    return losses, weights * where_greater(margin, zero, tail, one) / (tail + one)


@bare
def logistic_steps(terms: Any, steps: Any, layers: Layers) -> float:
    """Take all steps but the last, which only marks the end, and return their loss."""
    loss = 0.0
    for index in range(len(steps) - 1):
        size = steps[index + 1].start - steps[index].start
        if size > 6:
            loss += _logistic_step(8, terms, steps, index, layers)
        elif size > 4:
            loss += _logistic_step(6, terms, steps, index, layers)
        elif size > 2:
            loss += _logistic_step(4, terms, steps, index, layers)
        else:
            loss += _logistic_step(2, terms, steps, index, layers)
    return loss


@bare_inlined
def _logistic_step(size: int, terms: Any, steps: Any, index: int, layers: Layers) -> float:
    """A step with an odd number of terms repeats its last row, with no weight."""
    inputs, outputs, width = layers.inputs, layers.outputs, layers.inputs.shape[1]
    step, end = steps[np.uint64(index)], steps[np.uint64(index + 1)].start
    rows, upcoming = on_stack(MOST_ROWS, np.int64), on_stack(_MOST_UPCOMING, np.int64)
    weights = splat(0.0)
    for slot in range(size):
        term = terms[np.uint64(min(step.start + slot, end - 1))]
        rows[slot], weights = (
            term.target * width,
            simd.where_lane(slot, splat(term.weight), weights),
        )
        upcoming[slot] = terms[np.uint64(step.start + slot + _TERMS_AHEAD)].target * width
    weights = simd.where_first(end - step.start, weights, splat(0.0))
    later = steps[np.uint64(min(index + _STEPS_AHEAD, len(steps) - 1))]
    upcoming[size] = terms[np.uint64(later.start)].input * width

    hidden = terms[np.uint64(step.start)].input * width
    losses, pulls = logistic_terms(dots(size, inputs, hidden, outputs, rows), weights)
    changed = layers.spare * width if layers.locked else hidden
    exchange(
        size, pulls * layers.alpha, inputs, hidden, outputs, rows, layers.changes, changed, upcoming
    )
    counted = where_greater(weights, splat(0.0), splat(1.0), splat(step.negative_share))
    return simd.total(losses * counted)


@bare
def softmax_steps(terms: Any, steps: Any, layers: Layers, scores: np.ndarray) -> float:
    """The same for the full softmax, whose loss is ln Σⱼ e^(h·zⱼ) − h·z for each term (Eq. 4)."""
    inputs, changes, outputs = layers.inputs, layers.changes, layers.outputs
    words, width, loss = len(outputs), inputs.shape[1], 0.0
    rows, upcoming = on_stack(MOST_ROWS, np.int64), on_stack(_MOST_UPCOMING, np.int64)
    for index in range(len(steps) - 1):
        targets = terms[steps[index].start : steps[index + 1].start]
        hidden = targets[0].input * width
        for first in range(0, words, MOST_ROWS):
            _consecutive(rows, first, outputs)
            simd.store(scores, first, dots(MOST_ROWS, inputs, hidden, outputs, rows))
        highest = scores[0]
        for word in range(words):
            highest = max(highest, scores[word])
        for term in targets:
            loss += highest - scores[term.target]

        denominator = 0.0
        for first in range(0, words, LANES):
            powers = simd.exp(simd.load(scores, first) - highest)
            powers = simd.where_first(words - first, powers, splat(0.0))
            simd.store(scores, first, powers)
            denominator += simd.total(powers)
        loss += len(targets) * math.log(denominator)

        # Minus the gradient is how often a word is the target, less terms · its probability.
        for term in targets:
            scores[term.target] -= denominator / len(targets)
        scale = -layers.alpha * len(targets) / denominator
        clear_rows(changes, layers.spare, layers.spare + 1)
        for first in range(0, words, MOST_ROWS):
            _consecutive(rows, first, outputs)
            _consecutive(upcoming, first + 2 * MOST_ROWS, outputs)
            upcoming[MOST_ROWS] = hidden
            pulls = simd.load(scores, first) * scale
            exchange(
                MOST_ROWS,
                pulls,
                inputs,
                hidden,
                outputs,
                rows,
                changes,
                layers.spare * width,
                upcoming,
            )
        if not layers.locked:
            add_scaled(changes, targets[0].input, 1.0, changes, layers.spare)
    return loss


@bare_inlined
def _consecutive(rows: Any, first: int, matrix: np.ndarray) -> None:
    for slot in range(MOST_ROWS):
        rows[slot] = min(first + slot, len(matrix) - 1) * matrix.shape[1]
