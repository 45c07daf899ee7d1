"""Pairs made into bundles, and sorted into a cell for each partition of outputs.

A *bundle* is one input with up to three targets of that partition, and perhaps a draw of negatives
from it. With a Huffman tree it is instead one target, with up to three inputs that predict it.
"""

from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled.jit import noalloc_inlined
from w2vlab.compiled.rows import MOST_OWN
from w2vlab.compiled.simd import prefetch
from w2vlab.training.cpu.pairs import MARGIN, ONE, cut_into_runs, separate
from w2vlab.training.cpu.sampling import CERTAIN, draw_below
from w2vlab.training.cpu.sizes import Sizes

BUNDLE = np.dtype(
    [
        ("row", np.int32),
        ("partners", np.int32, MOST_OWN),
        ("size", np.int32),  # How many of the partners count.
        ("weight", np.float32),  # For how many pairs its negatives stand. With 0 it has none.
        ("excluded", np.int32),  # The target of such a pair, which cannot be its negative.
    ],
    align=True,
)
_PAIRS_AHEAD = 24


class Cells(NamedTuple):
    bundles: np.ndarray  # [inputs, outputs]
    sizes: np.ndarray  # [inputs, outputs]
    has_random_shards: bool  # Whether an input's shard says nothing about its words.
    longest_run: int  # The most pairs of one input that are bundled at once.
    targets: np.ndarray  # [thread, outputs]: room for such a run,
    counts: np.ndarray  # and how much of it is used.
    runs: np.ndarray  # [thread]


def new_cells(sizes: Sizes, has_random_shards: bool, threads: int) -> Cells:
    partitions, longest_run = sizes.partitions, sizes.longest_run
    return Cells(
        bundles=np.zeros((partitions, partitions, sizes.cell + longest_run), BUNDLE),
        sizes=separate(partitions, partitions, np.int64),
        has_random_shards=has_random_shards,
        longest_run=longest_run,
        targets=np.zeros((threads, partitions, longest_run + MARGIN), np.int32),
        counts=separate(threads, partitions, np.uint64),
        runs=separate(threads, sizes.pairs, np.uint32),
    )


def bundle_by_input(
    pairs: Any, noise: Any, source: Any, cells: Cells, shard: int, thread: int
) -> Any:
    """Add pairs to a shard's cells until one is nearly full, and return how many went in.

    An input's draws of negatives go to the partitions by their share of the noise, wherever its
    targets are. So each input meets the whole vocabulary as Eq. 6 says.
    """
    bundles, sizes, most = cells.bundles[shard], cells.sizes[shard], noise.most_merged
    targets, counts, starts = cells.targets[thread], cells.counts[thread], cells.runs[thread]
    for run in range(cut_into_runs(pairs, False, cells.longest_run, starts)):
        some = pairs[starts[run] : starts[run + 1]]
        if _fullest(sizes, len(bundles)) + len(some) > bundles.shape[1]:
            return np.int64(starts[run])
        for pair in some:
            partition = noise.partitions[np.uint64(pair.target)]
            targets[partition, counts[partition]] = pair.target
            counts[partition] += ONE

        draws = (len(some) + most - 1) // most * (noise.negative > 0)
        weight, offset, given = len(some) / max(draws, 1), draw_below(source, CERTAIN), 0
        if cells.has_random_shards:  # The shard can then choose, so the input stays on its core.
            offset = CERTAIN - 1 - (shard * CERTAIN + offset) // len(bundles)
        for partition in range(len(bundles)):
            # Systematic sampling: each gets its share of the draws, rounded up or down.
            due = (draws * noise.cumulative[partition] + offset) // CERTAIN
            place, left, done = (
                np.uint64(sizes[partition]),
                np.int64(counts[partition]),
                np.int64(0),
            )
            while done < left or given < due:
                bundle, size = bundles[partition, place], min(left - done, most)
                bundle.row, bundle.size = some[0].input, size
                for slot in range(MOST_OWN):
                    bundle.partners[slot] = targets[partition, np.uint64(done + slot)]
                bundle.weight = weight * (given < due)
                bundle.excluded = some[np.uint64(draw_below(source, len(some)))].target
                place, done, given = place + ONE, done + size, given + (given < due)
            sizes[partition], counts[partition] = place, 0
    return len(pairs)


def bundle_by_target(
    pairs: Any, tree: Any, source: Any, cells: Cells, shard: int, thread: int
) -> Any:
    """The same for a Huffman tree. A bundle goes to each partition that its path passes."""
    bundles, sizes, starts = cells.bundles[shard], cells.sizes[shard], cells.runs[thread]
    for run in range(cut_into_runs(pairs, True, tree.most_merged, starts)):
        first: Any = np.int64(starts[run])
        size = np.int64(starts[run + 1]) - first
        if _fullest(sizes, len(bundles)) + 1 >= bundles.shape[1]:
            return first
        target, later = pairs[first].target, pairs[min(first + _PAIRS_AHEAD, len(pairs) - 1)]
        prefetch(tree.passed, later.target, False)
        for partition in range(len(bundles)):
            bundle = bundles[partition, np.uint64(sizes[partition])]
            bundle.row, bundle.size = target, size
            for slot in range(MOST_OWN):
                bundle.partners[slot] = pairs[np.uint64(first + min(slot, size - 1))].input
            sizes[partition] += tree.passed[np.uint64(target)] >> partition & 1
    return len(pairs)


@noalloc_inlined
def _fullest(sizes: np.ndarray, partitions: int) -> Any:
    fullest = 0
    for size in sizes[:partitions]:
        fullest = max(fullest, size)
    return fullest
