"""The objective's choice: which terms stand for "this input should predict that word".

A lane deals its pairs into buckets. Whoever has a class of outputs then plans that class's steps,
just before it takes them. A `source` holds a lane's random state.
"""

from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled.jit import noalloc, noalloc_inlined, noalloc_inlined_kernel, noalloc_kernel
from w2vlab.compiled.rows import MOST_INPUTS, MOST_ROWS
from w2vlab.compiled.simd import load, prefetch, store
from w2vlab.training.buckets import LINKS_AT_ONCE, Buckets, room_left, sort_into
from w2vlab.training.layout import Layout
from w2vlab.training.links import ONE, Grouping, cut_into_runs, group_by_target, put
from w2vlab.training.plan import Plan, add_step, even, plan_links, write_term
from w2vlab.training.sampling import draw_many, draw_negative
from w2vlab.training.sharing import Noise, plan_shared

SHARED_NEGATIVES, FRESH_NEGATIVES, HUFFMAN_PATH, SOFTMAX = range(4)
_PATHS_AHEAD = 6  # How early a path is prefetched.


class Objective(NamedTuple):
    kind: int
    outputs: Layout
    negative: int
    noise: np.ndarray  # Alias tables: one for each class if negatives are shared, else one.
    most_merged: int  # Pairs of one input, or with one Huffman path, that may share a step.
    paths: np.ndarray  # Each word's nodes, class by class. `~row` is one where the path turns away.
    path_starts: np.ndarray  # [word · classes + class]


@noalloc_kernel
def deal_pairs(
    pairs: Any, objective: Objective, lanes: Any, lane: int, buckets: Buckets, grouping: Grouping
) -> int:
    """Refill a lane's buckets until one is full, and return how many of the pairs went in."""
    if objective.kind == HUFFMAN_PATH:  # A path spans the classes, so they share one bucket.
        group_by_target(pairs, objective.most_merged, grouping, lane, buckets.links[lane, 0])
        buckets.sizes[lane, 0] = len(pairs)
        return len(pairs)
    for index in range(len(lanes)):
        buckets.sizes[lane, index] = 0
    fresh, dealt = objective.kind == FRESH_NEGATIVES, 0
    while True:
        room = min(room_left(buckets, lane), LINKS_AT_ONCE) // (1 + fresh * objective.negative)
        links = pairs[dealt : dealt + room]
        if not len(links):
            return dealt
        dealt += len(links)
        if fresh:
            into = buckets.incoming[lane]
            links = into[
                : _with_negatives(links, objective, lanes[lane], buckets.draws[lane], into)
            ]
        sort_into(buckets, lane, links, objective.outputs)


@noalloc_inlined
def _with_negatives(
    pairs: Any, objective: Objective, source: Any, draws: np.ndarray, links: Any
) -> np.uint64:
    """Each pair, and N negatives of its own (Eq. 5)."""
    noise, count, used = objective.noise, np.uint64(0), np.uint64(0)
    draw_many(source, noise, 0, len(noise), draws[: len(pairs) * objective.negative])
    for pair in pairs:
        row, target = pair.input, pair.target
        count = put(links, count, row, target)
        for _ in range(objective.negative):
            negative, used = np.int64(draws[used]), used + ONE
            if negative == target:
                negative = draw_negative(source, noise, 0, len(noise), target)
                if negative < 0:
                    continue
            count = put(links, count, row, ~negative)
    return count


@noalloc_inlined_kernel
def plan_steps(links: Any, objective: Objective, index: int, lanes: Any, plan: Plan) -> int:
    """Plan links for the outputs of class `index`, and return the number of steps."""
    if objective.kind == SHARED_NEGATIVES:
        starts, source = objective.outputs.starts, lanes[index]
        noise = Noise(objective.noise, starts[index], starts[index + 1])
        return plan_shared(links, noise, objective.negative, objective.most_merged, source, plan)
    if objective.kind == HUFFMAN_PATH:
        return _plan_paths(links, objective, index, plan)
    return plan_links(links, plan, 0)


@noalloc
def _plan_paths(pairs: Any, objective: Objective, index: int, plan: Plan) -> int:
    """Pairs with one target share the nodes above it, signed by the way the path turns."""
    runs, count = cut_into_runs(pairs, True, objective.most_merged, plan.runs), 0
    classes, starts, entries = len(objective.outputs.starts) - 1, objective.path_starts, plan.draws
    for run in range(runs):
        entries[run] = pairs[plan.runs[run]].target * classes + index
        prefetch(starts, entries[run], False)
    for run in range(runs):
        upcoming = entries[np.uint64(min(run + _PATHS_AHEAD, runs - 1))]
        prefetch(objective.paths, starts[np.uint64(upcoming)], False)
        place, entry = np.uint64(plan.runs[run]), np.uint64(entries[run])
        members: Any = np.int64(plan.runs[run + 1] - place)
        end = starts[entry + ONE]
        inputs = MOST_INPUTS if members > 1 else 1
        for first in range(starts[entry], end, MOST_ROWS):
            size = min(end - first, MOST_ROWS)
            rows, weights = add_step(plan, count, inputs, even(size), 0)
            for member in range(MOST_INPUTS):
                rows[member] = pairs[place + np.uint64(min(member, members - 1))].input
            for slot in range(MOST_ROWS):
                node = objective.paths[np.uint64(first + min(slot, size - 1))]
                write_term(rows, weights, inputs, slot, node, size)
            signs = load(weights, 0)
            store(weights, MOST_ROWS, signs)
            store(weights, 2 * MOST_ROWS, signs * np.float32(members == MOST_INPUTS))
            count += 1
    return count
