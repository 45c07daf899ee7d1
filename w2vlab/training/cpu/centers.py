"""Skip-gram's input: the centres of one partition, each paired with the words of its window."""

from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled.jit import noalloc
from w2vlab.compiled.simd import prefetch
from w2vlab.training.cpu.network import Network
from w2vlab.training.cpu.pairs import MARGIN, PAIR, Grouping, group_by_target, put, separate
from w2vlab.training.cpu.reading import Text
from w2vlab.training.cpu.sampling import draw_window

_CENTERS_AHEAD = 12


class Centers(NamedTuple):
    most_grouped: int  # How many centres that are the same word go together.
    most_paired: int  # How many are paired up at once.
    found: np.ndarray  # [thread]: as they come,
    grouped: np.ndarray  # [partition]: and then in groups.


def new_centers(most: int, grouped: int, paired: int, partitions: int, threads: int) -> Centers:
    return Centers(grouped, paired, separate(threads, most, PAIR), separate(partitions, most, PAIR))


@noalloc
def gather_centers(
    centers: Centers, partition: int, states: Any, text: Text, grouping: Grouping, thread: int,
    start: int, stop: int,
) -> None:  # fmt: skip
    """Collect the round's next centres with rows from `start` to `stop`, as many as fit."""
    state, found, count = states[partition], centers.found[thread], np.uint64(0)
    most = len(found) - MARGIN
    while count < most and state.shard < len(states):
        end = min(states[state.shard].centers, state.seen + most - np.int64(count))
        for center in text.centers[state.shard, state.seen : end]:
            put(found, count, center.input, center.target)
            count += np.uint64(np.uint64(center.target - start) < np.uint64(stop - start))
        state.seen = end
        if end == states[state.shard].centers:
            state.shard, state.seen = state.shard + 1, 0
    group_by_target(found[:count], centers.most_grouped, grouping, thread, centers.grouped[partition])
    state.gathered, state.paired = count, 0


@noalloc
def pair_centers(
    centers: Centers, partition: int, state: Any, text: Text, network: Network, pairs: Any
) -> Any:
    """Pair each of the next centres with each word of its window. Counts the pairs."""
    tokens, grouped, count = text.tokens, centers.grouped[partition], np.uint64(0)
    first, state.paired = state.paired, min(state.paired + centers.most_paired, state.gathered)
    for number in range(np.uint64(first), np.uint64(state.paired)):
        prefetch(tokens, grouped[number + np.uint64(_CENTERS_AHEAD)].input, False)
        middle, row = grouped[number].input, network.first_input + grouped[number].target
        left, right = draw_window(state, text.radii, tokens, middle)
        for position in range(left, right):
            count = put(pairs, count, row, tokens[np.uint64(position + (position >= middle))])
    return np.int64(count)
