"""The arithmetic: one step of gradient descent, for every architecture and objective."""

import math
from typing import Any

import numpy as np

from w2vlab.compiled import simd
from w2vlab.compiled.jit import noalloc_inlined
from w2vlab.compiled.rows import MOST_IN_A_PASS, MOST_INPUTS, MOST_ROWS, dots, update_rows
from w2vlab.compiled.simd import LANES, fold, on_stack, splat, where_first, where_greater
from w2vlab.training.cpu.network import Network
from w2vlab.training.cpu.plan import TERMS_IN_A_STEP, Plan

_ROWS_AHEAD = 40  # How early a row is prefetched.
_TERM_LANES = 2 * LANES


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


# Each of these takes a plan's first `count` steps, and returns their loss. A shape must be a
# constant, and each one costs time to compile, so an objective lists only those that it plans.


def single_steps(objective: Any, plan: Plan, count: int, network: Network) -> float:
    loss = _end_plan(plan, count)
    for number in range(count):
        loss += _step_without_own(1, plan, number, network)
    return loss


def path_steps(objective: Any, plan: Plan, count: int, network: Network) -> float:
    loss = _end_plan(plan, count)
    for number in range(count):
        if plan.steps[number].inputs == 1:
            loss += _step_without_own(1, plan, number, network)
        else:
            loss += _step_without_own(3, plan, number, network)
    return loss


def shared_steps(objective: Any, plan: Plan, count: int, network: Network) -> float:
    loss = _end_plan(plan, count)
    for number in range(count):
        step = plan.steps[number]
        if step.own == 3:
            if step.shared == 5:
                loss += _logistic_step(3, 5, 3, plan, number, network)
            elif step.shared == 2:
                loss += _logistic_step(3, 2, 3, plan, number, network)
            else:
                loss += _logistic_step(3, 0, 3, plan, number, network)
        elif step.own == 1:
            if step.shared == 5:
                loss += _logistic_step(3, 5, 1, plan, number, network)
            else:
                loss += _logistic_step(3, 0, 1, plan, number, network)
        elif step.inputs == 3:
            loss += _step_without_own(3, plan, number, network)
        else:
            loss += _logistic_step(1, 2, 0, plan, number, network)
    return loss


@noalloc_inlined
def _end_plan(plan: Plan, count: int) -> float:
    """Older rows beyond the end may be another thread's by now, so they must not be prefetched."""
    end = plan.steps[count].start
    for place in range(end, end + _ROWS_AHEAD):
        plan.rows[place] = plan.rows[np.int64(end) - (end > 0)]
    return 0.0


@noalloc_inlined
def _step_without_own(inputs: int, plan: Plan, number: int, network: Network) -> float:
    shared = plan.steps[np.uint64(number)].shared
    if shared == 8:
        return _logistic_step(inputs, 8, 0, plan, number, network)
    if shared == 6:
        return _logistic_step(inputs, 6, 0, plan, number, network)
    if shared == 4:
        return _logistic_step(inputs, 4, 0, plan, number, network)
    return _logistic_step(inputs, 2, 0, plan, number, network)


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
    scales, gains = on_stack(_TERM_LANES, np.float32), on_stack(MOST_INPUTS, np.float32)
    for member in range(MOST_INPUTS):
        row = plan.rows[start + np.uint64(min(member, inputs - 1))]
        gains[member] = network.factors[row] * np.float32(network.gain)
        for slot in range(MOST_ROWS):
            place = inputs + slot + (member * own if slot >= shared else 0)
            used = member < inputs and slot < shared + own
            factor = network.factors[plan.rows[start + np.uint64(place)]] if used else 0
            scales[member * MOST_ROWS + slot] = factor

    gradients, losses = plan.gradients, splat(0.0)
    if inputs > 1:  # The terms of two inputs fill the lanes.
        first, scale = dots(inputs, shared, own, matrix, rows, 0), simd.load(scales, 0)
        scores = fold(first, dots(inputs, shared, own, matrix, rows, 1)) * scale
        losses, errors = logistic_terms(scores, simd.load(plan.weights, number * TERMS_IN_A_STEP))
        simd.store(gradients, 0, errors * (scale * network.alpha))
    last = (inputs - 1) * MOST_ROWS
    scale = where_first(MOST_ROWS, simd.load(scales, last), splat(0.0))
    scores = fold(dots(inputs, shared, own, matrix, rows, inputs - 1), splat(0.0)) * scale
    weights = simd.load(plan.weights, number * TERMS_IN_A_STEP + last)
    loss, errors = logistic_terms(scores, where_first(MOST_ROWS, weights, splat(0.0)))
    simd.store(gradients, last, errors * (scale * network.alpha))
    update_rows(inputs, shared, own, matrix, rows, gradients, gains, rows, upcoming)
    return simd.total(losses + loss)


def softmax_steps(objective: Any, plan: Plan, count: int, network: Network) -> float:
    """For the full softmax, whose loss is ln Σⱼ e^(h·zⱼ) − h·z for each term (Eq. 4)."""
    matrix, scores, words = network.matrix, objective.scores, network.first_input
    width, loss = matrix.shape[1], 0.0
    rows, upcoming = on_stack(MOST_IN_A_PASS, np.int64), on_stack(MOST_IN_A_PASS, np.int64)
    changed, gain = on_stack(1, np.int64), on_stack(1, np.float32)
    for number in range(count):
        start, terms = plan.steps[number].start, 0
        for slot in range(MOST_ROWS):
            terms += plan.weights[number * TERMS_IN_A_STEP + slot] > 0
        targets = plan.rows[start + 1 : start + 1 + terms]

        # All words are scored against, and moved by, a copy of the input as it was.
        changed[0] = plan.rows[start] * width
        gain[0] = network.factors[plan.rows[start]] * network.gain
        rows[0] = upcoming[0] = (len(matrix) - 1) * width
        for column in range(0, width, LANES):
            simd.store(matrix, rows[0] + column, simd.load(matrix, changed[0] + column))
        for first in range(0, words, MOST_ROWS):
            _consecutive(rows, first, words, width)
            stored = fold(dots(1, 8, 0, matrix, rows, 0), splat(0.0))
            simd.store(scores, first, stored * simd.load(network.factors, first))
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
        rate, gradients = -network.alpha * terms / denominator, plan.gradients
        for first in range(0, words, MOST_ROWS):
            _consecutive(rows, first, words, width)
            _consecutive(upcoming, first + 2 * MOST_ROWS, words, width)
            scale = simd.load(network.factors, first) * rate
            simd.store(gradients, 0, simd.load(scores, first) * scale)
            update_rows(1, 8, 0, matrix, rows, gradients, gain, changed, upcoming)
    return loss


@noalloc_inlined
def _consecutive(rows: Any, first: int, words: int, width: int) -> None:
    for slot in range(MOST_ROWS):
        rows[1 + slot] = min(first + slot, words - 1) * width
