"""The objective's choice: which terms stand for "this input should predict that word"."""

from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled.jit import bare, bare_inlined
from w2vlab.compiled.simd import LANES
from w2vlab.training.huffman import HuffmanPaths
from w2vlab.training.plan import ONE, Plan, add_term, close_steps
from w2vlab.training.sampling import draw, draw_negative

SHARED_NEGATIVES, FRESH_NEGATIVES, HUFFMAN_PATH, SOFTMAX = range(4)
import os

PAIRS_PER_SHARED_DRAW = int(os.environ.get("SHARE", 12))


class Objective(NamedTuple):
    kind: int
    output_classes: np.ndarray
    negative: int
    noise: np.ndarray  # Alias tables: one for each class if negatives are shared, else one.
    noise_starts: np.ndarray
    shared: np.ndarray  # [lane, class]: the negatives in use.
    most_merged: int  # How many pairs of one input may meet their shared negatives in one step.
    paths: HuffmanPaths


@bare_inlined
def add_predictions(
    plan: Plan, objective: Objective, lanes: Any, lane: int, input_row: int, words: np.ndarray
) -> int:
    """Plan the steps that make one input row predict each of `words`. Returns the terms added."""
    source, buckets, classes = lanes[lane], plan.buckets[lane], objective.output_classes
    kind = objective.kind
    source.predictions += len(words)
    for word in words:
        if kind == HUFFMAN_PATH:
            paths = objective.paths
            for place in range(paths.starts[word], paths.starts[word + 1]):
                node = paths.nodes[np.uint64(place)]
                add_term(plan, buckets[classes[np.uint64(node)]], node, paths.turns[place])
        else:
            add_term(plan, buckets[classes[np.uint64(word)]], word, 1.0)
        if kind == FRESH_NEGATIVES:
            for _ in range(objective.negative):
                negative = draw_negative(source, objective.noise, 0, len(objective.noise), word)
                if negative >= 0:
                    add_term(plan, buckets[classes[np.uint64(negative)]], negative, -1.0)
        elif kind == SHARED_NEGATIVES:
            index = classes[np.uint64(word)]
            if buckets[index].terms_end - buckets[index].open == objective.most_merged:
                _add_shared_negatives(plan, objective, source, lane, index, input_row)

    fullest = 0
    for index in range(len(buckets)):
        bucket = buckets[index]
        if kind == SHARED_NEGATIVES and bucket.open < bucket.terms_end:
            _add_shared_negatives(plan, objective, source, lane, index, input_row)
        close_steps(plan, bucket, input_row, LANES)
        fullest = max(fullest, np.int64(bucket.terms_end - bucket.start))
    return fullest


@bare_inlined
def _add_shared_negatives(
    plan: Plan, objective: Objective, source: Any, lane: int, index: int, input_row: int
) -> None:
    """Close a step: the bucket's open positives, and its negatives weighted by their number."""
    bucket, shared = plan.buckets[lane, index], objective.shared[lane, index]
    start, stop = objective.noise_starts[index], objective.noise_starts[index + 1]
    if bucket.shared_left <= 0:
        bucket.shared_left = PAIRS_PER_SHARED_DRAW
        for slot in range(objective.negative):
            shared[slot] = draw(source, objective.noise, start, stop)

    first, end = bucket.open, bucket.terms_end
    pairs = np.int64(end - first)
    bucket.shared_left -= pairs
    for slot in range(objective.negative):
        negative, clashes = shared[slot], 0
        place = first
        while place < end:
            clashes += plan.targets[place] == negative
            place += ONE
        if clashes < pairs:
            add_term(plan, bucket, negative, clashes - pairs)
        if clashes:  # Pairs whose own positive was drawn get another negative.
            negative = draw_negative(source, objective.noise, start, stop, negative)
            if negative >= 0:
                add_term(plan, bucket, negative, -clashes)
    close_steps(plan, bucket, input_row, LANES)
