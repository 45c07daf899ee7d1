"""The objective's choice: which terms stand for "this input should predict that word".

Pairs come in as terms of weight 1. A `source` holds the lane's random state.
"""

from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled.jit import bare_inlined, bare_kernel
from w2vlab.compiled.rows import MOST_ROWS
from w2vlab.training.huffman import HuffmanPaths
from w2vlab.training.plan import ONE, Plan, cut_into_steps, put, sort_by_class
from w2vlab.training.sampling import draw, draw_negative

SHARED_NEGATIVES, FRESH_NEGATIVES, HUFFMAN_PATH, SOFTMAX = range(4)
MOST_MERGED = 3  # Pairs of one input that may meet their shared negatives in one step.
# Steps take turns at several draws, so that one centre does not meet the same negatives twice.
DRAWS_IN_ROTATION = 4
# A draw's record: the pairs it has served, the pairs and steps of its first use, its negatives.
_SERVED, _FIRST_PAIRS, _FIRST_STEP, _END_STEP, DRAW_HEADER = range(5)


class Objective(NamedTuple):
    kind: int
    output_classes: np.ndarray
    negative: int
    noise: np.ndarray  # Alias tables: one for each class if negatives are shared, else one.
    noise_starts: np.ndarray
    draws: np.ndarray  # [lane, turn]: the records of the shared draws in use.
    most_merged: int
    uses_per_draw: int
    paths: HuffmanPaths


@bare_kernel
def plan_steps(pairs: Any, objective: Objective, lanes: Any, lane: int, plan: Plan) -> None:
    """Turn one lane's pairs into its steps."""
    source, classes, class_of = lanes[lane], len(lanes), objective.output_classes
    terms, scratch = plan.terms[lane], plan.scratch[lane]
    steps, starts = plan.steps[lane], plan.class_starts[lane]
    source.predictions += len(pairs)
    if objective.kind == SHARED_NEGATIVES:
        sort_by_class(pairs, class_of, classes, scratch, starts)
        _share_negatives(scratch, objective, source, objective.draws[lane], terms, steps, starts)
        return
    unsorted = pairs
    if objective.kind == FRESH_NEGATIVES:
        unsorted = scratch[: _with_fresh_negatives(pairs, objective, source, scratch)]
    elif objective.kind == HUFFMAN_PATH:
        unsorted = scratch[: _along_paths(pairs, objective.paths, scratch)]
    sort_by_class(unsorted, class_of, classes, terms, starts)
    cut_into_steps(terms, classes, steps, starts)


@bare_inlined
def _with_fresh_negatives(pairs: Any, objective: Objective, source: Any, terms: Any) -> np.uint64:
    """Each pair, and N negatives of its own (Eq. 5)."""
    count, noise = np.uint64(0), objective.noise
    for pair in pairs:
        count = put(terms, count, pair.input, pair.target, 1.0)
        for _ in range(objective.negative):
            negative = draw_negative(source, noise, 0, len(noise), pair.target)
            if negative >= 0:
                count = put(terms, count, pair.input, negative, -1.0)
    return count


@bare_inlined
def _along_paths(pairs: Any, paths: HuffmanPaths, terms: Any) -> np.uint64:
    """For each pair, the inner nodes above its word, signed by the way the path turns."""
    count = np.uint64(0)
    for pair in pairs:
        word = np.uint64(pair.target)
        for place in range(np.uint64(paths.starts[word]), np.uint64(paths.starts[word + ONE])):
            count = put(terms, count, pair.input, paths.nodes[place], paths.turns[place])
    return count


@bare_inlined
def _share_negatives(
    pairs: Any,
    objective: Objective,
    source: Any,
    draws: np.ndarray,
    terms: Any,
    steps: Any,
    starts: np.ndarray,
) -> None:
    """Each n pairs of one input, and N negatives from their targets' class with weight n."""
    count, step = np.uint64(0), np.uint64(0)
    uses_per_round = DRAWS_IN_ROTATION * objective.uses_per_draw
    for index in range(len(objective.noise_starts) - 1):
        place, end, uses = starts[index], starts[index + 1], 0
        noise = objective.noise[objective.noise_starts[index] : objective.noise_starts[index + 1]]
        starts[index] = step
        while place < end:
            record, fresh = draws[np.uint64(uses % DRAWS_IN_ROTATION)], uses < DRAWS_IN_ROTATION
            uses = uses + 1 if uses + 1 < uses_per_round else 0
            negatives = record[DRAW_HEADER : DRAW_HEADER + objective.negative]
            if fresh:
                for number in range(len(negatives)):
                    negatives[number] = draw(source, noise, 0, len(noise))

            first_term, first_step = count, step
            merged, count = _merged_terms(
                pairs, place, end, objective.most_merged, negatives, noise, source, terms, count
            )
            place += np.uint64(merged)
            while first_term < count:
                steps[step].start, steps[step].negative_share = first_term, 0.0
                first_term, step = first_term + np.uint64(MOST_ROWS), step + ONE

            # A negative that was just pushed away looks better than a random word would. So the
            # loss counts a draw only at its first use, on behalf of all the pairs that it serves.
            if fresh:
                record[_SERVED], record[_FIRST_PAIRS] = 0, merged
                record[_FIRST_STEP], record[_END_STEP] = first_step, step
            record[_SERVED] += merged
            counted = np.uint64(record[_FIRST_STEP])
            while counted < np.uint64(record[_END_STEP]):
                steps[counted].negative_share = record[_SERVED] / record[_FIRST_PAIRS]
                counted += ONE
    steps[step].start = count
    starts[len(objective.noise_starts) - 1] = step


@bare_inlined
def _merged_terms(
    pairs: Any,
    place: np.uint64,
    end: np.uint64,
    most: int,
    negatives: np.ndarray,
    noise: Any,
    source: Any,
    terms: Any,
    count: np.uint64,
) -> tuple[int, np.uint64]:
    """Write the terms of up to MOST_MERGED pairs. Returns how many, and the new count of terms."""
    first, second, third = pairs[place], pairs[place + ONE], pairs[place + ONE + ONE]
    row, left = first.input, np.int64(end - place)
    with_second = (most > 1) & (left > 1) & (second.input == row)
    with_third = with_second & (most > 2) & (left > 2) & (third.input == row)
    merged = 1 + with_second + with_third
    one, two, three = first.target, second.target, third.target
    put(terms, put(terms, put(terms, count, row, one, 1.0), row, two, 1.0), row, three, 1.0)
    count += np.uint64(merged)
    for negative in negatives:
        clashes = (
            (negative == one)
            + (with_second & (negative == two))
            + (with_third & (negative == three))
        )
        if clashes < merged:
            count = put(terms, count, row, negative, clashes - merged)
        if clashes:  # Pairs whose own positive was drawn get another negative.
            other = draw_negative(source, noise, 0, len(noise), negative)
            if other >= 0:
                count = put(terms, count, row, other, -clashes)
    return merged, count
