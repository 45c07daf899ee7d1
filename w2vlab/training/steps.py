"""The arithmetic: one step of gradient descent, for every architecture and objective."""

import math
from typing import Any

import numpy as np

from w2vlab.compiled import simd
from w2vlab.compiled.jit import bare, bare_inlined
from w2vlab.compiled.rows import add_scaled, blank_like, copied, dot, exchange, prefetch, row
from w2vlab.training.plan import ONE, Plan

import os

_TERMS_AHEAD = np.uint64(int(os.environ.get("AHEAD", 12)))
_STEPS_AHEAD = np.uint64(2)


@bare_inlined
def logistic_terms(scores: Any, weights: Any) -> tuple[Any, Any]:
    """Each term's loss |w|·ln(1 + e^−m), and minus its derivative by the score, w·σ(−m) (Eq. 5).

    The margin m is the score h·z, with its sign flipped where the weight w is negative.
    """
    zero, one = simd.splat(0.0), simd.splat(1.0)
    sign = simd.where_greater(weights, zero, one, zero - one)
    margin = sign * scores
    tail = simd.exp(simd.where_greater(margin, zero, zero - margin, margin))
    losses = (
        sign * weights * (simd.where_greater(margin, zero, zero, zero - margin) + simd.log1p(tail))
    )
    return losses, weights * simd.where_greater(margin, zero, tail, one) / (tail + one)


@bare
def logistic_steps(
    plan: Plan, bucket: Any, inputs: Any, changes: Any, outputs: Any, alpha: float, locked: bool
) -> float:
    """Take a bucket's steps and return their loss. Each input's move is added to `changes`."""
    targets, loss, start = plan.targets, 0.0, bucket.start
    for step in range(bucket.start, bucket.steps_end):
        prefetch(row(inputs, plan.step_inputs[step + _STEPS_AHEAD]))
        input_row, end = plan.step_inputs[step], np.uint64(plan.step_ends[step])
        hidden = copied(row(inputs, input_row))

        scores = simd.splat(0.0)
        for term in range(start, end):
            prefetch(row(outputs, targets[term + _TERMS_AHEAD]))
            score = dot(hidden, row(outputs, targets[term]))
            scores = simd.where_lane(term - start, simd.splat(score), scores)

        weights = simd.where_first(end - start, simd.load(plan.weights, start), simd.splat(0.0))
        losses, pulls = logistic_terms(scores, weights)
        loss += simd.total(losses)
        pulls = pulls * alpha

        change = blank_like(hidden)
        for term in range(start, end):
            exchange(row(outputs, targets[term]), simd.lane(pulls, term - start), hidden, change)
        if not locked:
            add_scaled(row(changes, input_row), 1.0, change)
        start = end
    return loss


@bare
def softmax_steps(
    plan: Plan,
    bucket: Any,
    inputs: Any,
    changes: Any,
    outputs: Any,
    alpha: float,
    locked: bool,
    scores: np.ndarray,
) -> float:
    """The same for the full softmax, whose loss is ln Σⱼ e^(h·zⱼ) − h·z for each term (Eq. 4)."""
    words, loss, start = len(outputs), 0.0, bucket.start
    for step in range(bucket.start, bucket.steps_end):
        input_row, end = plan.step_inputs[step], np.uint64(plan.step_ends[step])
        hidden, terms = copied(row(inputs, input_row)), np.float64(end - start)

        highest = np.float32(-np.inf)
        for word in range(words):
            scores[word] = dot(hidden, row(outputs, word))
            highest = max(highest, scores[word])
        for term in range(start, end):
            loss += highest - scores[plan.targets[term]]

        denominator = 0.0
        for word in range(0, words, simd.LANES):
            powers = simd.exp(simd.load(scores, word) - highest)
            simd.store(scores, word, powers)
            denominator += simd.total(simd.where_first(words - word, powers, simd.splat(0.0)))
        loss += terms * math.log(denominator)

        # Minus the gradient is (times a word is the target) − terms · its probability.
        for term in range(start, end):
            scores[plan.targets[term]] -= denominator / terms
        scale = np.float32(-alpha * terms / denominator)
        change = blank_like(hidden)
        for word in range(words):
            exchange(row(outputs, word), scale * scores[word], hidden, change)
        if not locked:
            add_scaled(row(changes, input_row), 1.0, change)
        start = end
    return loss
