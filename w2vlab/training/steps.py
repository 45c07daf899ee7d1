"""The arithmetic: one step of gradient descent, for every architecture and objective."""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import types

from w2vlab.compiled import simd
from w2vlab.compiled.jit import noalloc_inlined, noalloc_overload
from w2vlab.compiled.rows import MOST_IN_A_PASS, MOST_ROWS, dots, update_rows
from w2vlab.compiled.simd import LANES, fold, on_stack, splat, where_first, where_greater
from w2vlab.training.plan import TERMS_IN_A_STEP, Plan

_ROWS_AHEAD = 40  # How early a row is prefetched.
_PULLS = 2 * LANES


class Network(NamedTuple):
    """One matrix holds every row, so that a step can fetch whichever come next."""

    matrix: np.ndarray  # Z, then H, then a row of zeros, CBOW's means, and one row to work in.
    first_input: int
    first_spare: int
    alpha: float
    gain: float  # The share of its move that an input makes: 1, or 0 while H is locked.
    scores: Any  # For the full softmax, room for a score for each word. Otherwise None.


@noalloc_inlined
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


@noalloc_overload
def take_steps(plan: Any, count: Any, network: Any) -> Any:
    """Take a plan's first `count` steps, and return their loss."""
    return (
        logistic_steps if network[Network._fields.index("scores")] == types.none else softmax_steps
    )


def logistic_steps(plan: Plan, count: int, network: Network) -> float:
    loss, end = 0.0, plan.steps[count].start
    for place in range(end, end + _ROWS_AHEAD):  # Older rows here may be another thread's by now.
        plan.rows[place] = plan.rows[np.int64(end) - (end > 0)]
    for number in range(count):
        step = plan.steps[number]
        if step.inputs == 1:
            if step.shared == 8:
                loss += _logistic_step(1, 8, 0, plan, number, network)
            elif step.shared == 6:
                loss += _logistic_step(1, 6, 0, plan, number, network)
            elif step.shared == 4:
                loss += _logistic_step(1, 4, 0, plan, number, network)
            else:
                loss += _logistic_step(1, 2, 0, plan, number, network)
        elif step.own == 0:
            if step.shared == 8:
                loss += _logistic_step(3, 8, 0, plan, number, network)
            elif step.shared == 6:
                loss += _logistic_step(3, 6, 0, plan, number, network)
            elif step.shared == 4:
                loss += _logistic_step(3, 4, 0, plan, number, network)
            else:
                loss += _logistic_step(3, 2, 0, plan, number, network)
        elif step.own == 1:
            loss += _logistic_step(3, 5, 1, plan, number, network)
        elif step.shared == 5:
            loss += _logistic_step(3, 5, 3, plan, number, network)
        else:
            loss += _logistic_step(3, 2, 3, plan, number, network)
    return loss


@noalloc_inlined
def _logistic_step(
    inputs: int, shared: int, own: int, plan: Plan, number: int, network: Network
) -> float:
    """Score all of a step's terms, and then move all of its rows."""
    matrix, start = network.matrix, np.uint64(plan.steps[np.uint64(number)].start)
    rows, upcoming = on_stack(MOST_IN_A_PASS, np.int64), on_stack(MOST_IN_A_PASS, np.int64)
    for slot in range(MOST_IN_A_PASS):  # LLVM drops those that this shape does not use.
        rows[slot] = plan.rows[start + np.uint64(slot)] * matrix.shape[1]
        upcoming[slot] = plan.rows[start + np.uint64(slot + _ROWS_AHEAD)] * matrix.shape[1]

    pulls, losses = on_stack(_PULLS, np.float32), splat(0.0)
    if inputs > 1:  # The terms of two inputs fill the lanes.
        first = dots(inputs, shared, own, matrix, rows, 0)
        scores = fold(first, dots(inputs, shared, own, matrix, rows, 1))
        losses, pull = logistic_terms(scores, simd.load(plan.weights, number * TERMS_IN_A_STEP))
        simd.store(pulls, 0, pull * network.alpha)
    last = (inputs - 1) * MOST_ROWS
    scores = fold(dots(inputs, shared, own, matrix, rows, inputs - 1), splat(0.0))
    weights = simd.load(plan.weights, number * TERMS_IN_A_STEP + last)
    loss, pull = logistic_terms(scores, where_first(MOST_ROWS, weights, splat(0.0)))
    simd.store(pulls, last, pull * network.alpha)
    update_rows(inputs, shared, own, matrix, rows, pulls, network.gain, rows, upcoming)
    return simd.total(losses + loss)


def softmax_steps(plan: Plan, count: int, network: Network) -> float:
    """The same for the full softmax, whose loss is ln Σⱼ e^(h·zⱼ) − h·z for each term (Eq. 4)."""
    matrix, scores, words = network.matrix, network.scores, network.first_input
    width, loss = matrix.shape[1], 0.0
    rows, upcoming = on_stack(MOST_IN_A_PASS, np.int64), on_stack(MOST_IN_A_PASS, np.int64)
    changed = on_stack(1, np.int64)
    for number in range(count):
        start, terms = plan.steps[number].start, 0
        for slot in range(MOST_ROWS):
            terms += plan.weights[number * TERMS_IN_A_STEP + slot] > 0
        targets = plan.rows[start + 1 : start + 1 + terms]

        # All words are scored against, and moved by, a copy of the input as it was.
        changed[0] = plan.rows[start] * width
        rows[0] = upcoming[0] = (len(matrix) - 1) * width
        for column in range(0, width, LANES):
            simd.store(matrix, rows[0] + column, simd.load(matrix, changed[0] + column))
        for first in range(0, words, MOST_ROWS):
            _consecutive(rows, first, words, width)
            simd.store(scores, first, fold(dots(1, 8, 0, matrix, rows, 0), splat(0.0)))
        highest = scores[0]
        for word in range(words):
            highest = max(highest, scores[word])
        for target in targets:
            loss += highest - scores[target]

        denominator = 0.0
        for first in range(0, words, LANES):
            powers = simd.exp(simd.load(scores, first) - highest)
            powers = where_first(words - first, powers, splat(0.0))
            simd.store(scores, first, powers)
            denominator += simd.total(powers)
        loss += terms * math.log(denominator)

        # Minus the gradient is how often a word is the target, less terms · its probability.
        for target in targets:
            scores[target] -= denominator / terms
        scale, pulls = -network.alpha * terms / denominator, on_stack(_PULLS, np.float32)
        for first in range(0, words, MOST_ROWS):
            _consecutive(rows, first, words, width)
            _consecutive(upcoming, first + 2 * MOST_ROWS, words, width)
            simd.store(pulls, 0, simd.load(scores, first) * scale)
            update_rows(1, 8, 0, matrix, rows, pulls, network.gain, changed, upcoming)
    return loss


@noalloc_inlined
def _consecutive(rows: Any, first: int, words: int, width: int) -> None:
    for slot in range(MOST_ROWS):
        rows[1 + slot] = min(first + slot, words - 1) * width
