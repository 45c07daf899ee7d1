"""An epoch by `training.reference` in float64, and other plain versions of the kernels."""

import heapq
from collections import Counter
from dataclasses import replace

import numpy as np

from w2vlab.training import reference


def replay(rig, start):
    """The rounds that the trainer chose, from the weights `start`. Returns new ones, and the loss.

    All rows are in one matrix, in the network's order, but neither scaled nor padded.
    """
    task, network, layouts = rig.task, rig.network, rig.backend.layouts
    matrix = np.zeros((len(network.matrix), task.settings.vector_size))
    firsts = 0, network.first_input, network.first_part
    rows = [first + layout.rows for first, layout in zip(firsts, layouts, strict=False)]
    for places, values in zip(rows, (start.outputs, start.inputs, start.parts), strict=False):
        matrix[places] = values
    rates, decays = np.ones((len(matrix), 1)), np.zeros((len(matrix), 1))
    rates[rows[0], 0], decays[rows[0], 0] = task.of_outputs
    rates[rows[-1], 0], decays[rows[-1], 0] = task.of_inputs
    parts = task.parts and np.split(rows[2][task.parts.parts], task.parts.starts[1:-1])
    words, loss = dict(zip(rows[1], parts, strict=True)) if parts else {}, 0.0

    for each in rig.rounds():
        matrix /= 1 + decays * each.decay
        composed, means = _average(matrix, words), _average(matrix, each.contexts)
        for terms in each.plans:
            for step in np.split(terms, np.flatnonzero(np.diff(terms["step"])) + 1):
                loss += _step(matrix, rates, step, each.alpha, rig)
        distinct = {row: np.unique(parts) for row, parts in words.items()}
        for before, members in (means, each.contexts), (composed, distinct):
            for row, value in before.items():
                np.add.at(matrix, members[row], rates[members[row]] * (matrix[row] - value))
    _average(matrix, words)
    return [matrix[places] for places in rows], loss


def _average(matrix, members):
    for row, others in members.items():
        matrix[row] = reference.hidden_vector(matrix, others)
    return {row: matrix[row].copy() for row in members}


def _step(matrix, rates, step, alpha, rig):
    """Each term is a prediction of the reference, taken as often as its weight says."""
    outputs = matrix[: rig.network.first_input]
    before, loss = outputs.copy(), 0.0
    for row in np.unique(step["input"]):
        own, hidden = step[step["input"] == row], matrix[row].copy()
        if rig.settings.objective == "softmax":
            scored = [reference.softmax(hidden, before, target) for target in own["target"]]
        else:
            terms = reference.logistic(hidden, before, own["target"], own["weight"] > 0)
            times = np.abs(own["weight"])
            scored = [replace(terms, losses=terms.losses * times, errors=terms.errors * times)]
        for terms in scored:
            moved_input, moved = hidden[None].copy(), before.copy()
            reference.update(moved_input, moved, [0], terms, alpha)
            matrix[row] += rates[row] * (moved_input[0] - hidden)
            outputs += rates[: len(outputs)] * (moved - before)
            loss += terms.loss
    return loss


def equation_5(pairs, inputs, outputs, noise, negative):
    """The mean loss of counted pairs, with negatives from all words but the target."""
    (centers, targets), times = np.array(list(pairs)).T, np.array(list(pairs.values()))
    scores = inputs.astype(float) @ outputs.T
    pushed = np.logaddexp(0, scores) * noise
    others = (pushed.sum(axis=1)[centers] - pushed[centers, targets]) / (1 - noise[targets])
    return np.average(np.logaddexp(0, -scores[centers, targets]) + negative * others, weights=times)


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
