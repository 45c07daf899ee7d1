"""Skip-gram's input: the centres of one partition, each paired with the words of its window."""

from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled.jit import noalloc
from w2vlab.compiled.simd import prefetch
from w2vlab.training.cpu.network import Network
from w2vlab.training.cpu.pairs import MARGIN, ONE, PAIR, Grouping, group_by_target, put, separate
from w2vlab.training.cpu.partitions import Layout
from w2vlab.training.cpu.reading import Text
from w2vlab.training.cpu.sampling import draw_window
from w2vlab.training.cpu.sizes import Sizes

_CENTERS_AHEAD = 12


class Centers(NamedTuple):
    most_grouped: int  # How many centres that are the same word go together.
    most_paired: int  # How many are paired up at once.
    partitions: np.ndarray  # Of each row.
    ordered: np.ndarray  # [shard]: its centres by partition,
    ends: np.ndarray  # and where those of each end.
    found: np.ndarray  # [thread]: a partition's centres from all shards,
    grouped: np.ndarray  # [partition]: and the same in groups.


def new_centers(sizes: Sizes, inputs: Layout, threads: int) -> Centers:
    count = sizes.partitions
    return Centers(
        most_grouped=sizes.grouped,
        most_paired=sizes.paired,
        partitions=inputs.partitions,
        ordered=separate(count, sizes.span * sizes.spans, PAIR),
        ends=separate(count, count, np.uint64),
        found=separate(threads, sizes.centers, PAIR),
        grouped=separate(count, sizes.centers, PAIR),
    )


@noalloc
def sort_centers(centers: Centers, shard: int, state: Any, text: Text) -> None:
    """Order a shard's centres by partition, and start that partition at the first shard."""
    read, places = text.centers[shard, : state.centers], centers.ends[shard]
    for partition in range(len(centers.ends)):
        places[partition] = 0
    for center in read:
        places[centers.partitions[np.uint64(center.target)]] += ONE
    start = np.uint64(0)
    for partition in range(len(centers.ends)):
        places[partition], start = start, start + places[partition]
    for center in read:
        partition = centers.partitions[np.uint64(center.target)]
        places[partition] = put(
            centers.ordered[shard], places[partition], center.input, center.target
        )
    state.shard = state.seen = 0


@noalloc
def gather_centers(
    centers: Centers, partition: int, state: Any, grouping: Grouping, thread: int
) -> None:
    """Collect the partition's next centres, as many as fit, and bring alike ones together."""
    found, count = centers.found[thread], np.uint64(0)
    most = len(found) - MARGIN
    while count < most and state.shard < len(centers.ends):
        ends = centers.ends[state.shard]
        own = centers.ordered[state.shard, ends[partition - 1] * (partition > 0) : ends[partition]]
        for center in own[state.seen : state.seen + most - np.int64(count)]:
            count, state.seen = put(found, count, center.input, center.target), state.seen + 1
        if state.seen == len(own):
            state.shard, state.seen = state.shard + 1, 0
    into = centers.grouped[partition]
    group_by_target(found[:count], centers.most_grouped, grouping, thread, into)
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
