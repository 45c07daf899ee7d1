"""Slow, plain versions of the training equations, in float64, for the kernels to match."""

import heapq
from collections import Counter

import numpy as np


def logistic_loss(hidden, outputs, targets, weights):
    """Eq. 5 and the Huffman path's loss: Σ |w| · −ln σ(±h·z)."""
    return np.abs(weights) @ np.logaddexp(0, -np.sign(weights) * (outputs[targets] @ hidden))


def softmax_loss(hidden, outputs, targets, weights):
    """Eq. 4."""
    scores = outputs @ hidden
    return weights @ (np.logaddexp.reduce(scores) - scores[targets])


def logistic_step(hidden, outputs, targets, weights, alpha):
    """Move `outputs` in place, and return the moves of `hidden`.

    `weights` has a row for each row of `hidden`, and a column for each of the targets.
    """
    pulls = alpha * weights / (1 + np.exp(np.sign(weights) * (hidden @ outputs[targets].T)))
    moves = np.zeros_like(hidden)
    for target, pull in zip(targets, pulls.T, strict=True):
        moves += np.outer(pull, outputs[target])
        outputs[target] += pull @ hidden
    return moves


def softmax_step(hidden, outputs, targets, weights, alpha):
    [hidden], [weights] = hidden, weights
    scores = outputs @ hidden
    probabilities = np.exp(scores - np.logaddexp.reduce(scores))
    pulls = alpha * (np.bincount(targets, weights, len(outputs)) - weights.sum() * probabilities)
    move = pulls @ outputs
    outputs += np.outer(pulls, hidden)
    return move[None]


def window_pairs(sentences, window):
    """Every (centre, context word) within a fixed window."""
    return Counter(
        (center, other)
        for sentence in sentences
        for place, center in enumerate(sentence)
        for other in sentence[max(place - window, 0) : place]
        + sentence[place + 1 : place + 1 + window]
    )


def shortest_code_length(counts):
    """The least possible Σ count · code length: the sum of all merges of the two lightest."""
    heap, total = sorted(counts), 0
    while len(heap) > 1:
        merged = heapq.heappop(heap) + heapq.heappop(heap)
        total += merged
        heapq.heappush(heap, merged)
    return total
