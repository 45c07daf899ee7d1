"""Pairs, and ways to bring alike ones together.

A *pair* joins an input row to a target row that it should predict. Written `~row`, the target is
one to push away.
"""

from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled.jit import noalloc, noalloc_inlined

ONE = np.uint64(1)  # Unsigned positions spare Numba's check for negative indices.
MARGIN = 64  # Kernels write a little past their last entry, and threads must not share a line.
_HASHED_TARGETS = 1 << 16

PAIR = np.dtype([("input", np.int32), ("target", np.int32)], align=True)
_GROUP = np.dtype([("target", np.int32), ("size", np.int32)], align=True)


class Grouping(NamedTuple):
    """Room for `group_by_target`. Each array has a row for each thread."""

    latest: np.ndarray  # The group that each target last joined.
    groups: np.ndarray
    joined: np.ndarray  # Each pair's group.


def separate(count: int, capacity: int, kind: Any) -> np.ndarray:
    """Room for each of `count` shards or threads."""
    return np.zeros((count, capacity + MARGIN), kind)


def new_grouping(threads: int, pairs: int) -> Grouping:
    latest = separate(threads, _HASHED_TARGETS, np.uint32)
    return Grouping(latest, separate(threads, pairs, _GROUP), separate(threads, pairs, np.uint32))


@noalloc_inlined
def put(pairs: Any, place: np.uint64, input_row: int, target: int) -> np.uint64:
    """Write a pair, and return the place after it."""
    pair = pairs[place]
    pair.input, pair.target = input_row, target
    return place + ONE


@noalloc_inlined
def row_and_sign(target: int) -> tuple[Any, Any]:
    flipped = np.int32(target) >> 31
    return target ^ flipped, flipped | 1


@noalloc
def group_by_target(pairs: Any, most: int, room: Grouping, thread: int, into: Any) -> None:
    """Pull pairs forward to join an earlier one with their target, in groups of up to `most`."""
    latest, groups, joined = room.latest[thread], room.groups[thread], room.joined[thread]
    count = np.uint64(0)
    for place in range(len(pairs)):
        target = pairs[place].target
        slot = np.uint64(target & (_HASHED_TARGETS - 1))
        group = np.uint64(latest[slot])  # It may be left from another target or an earlier call.
        size = groups[group].size
        joins = (group < count) & (groups[group].target == target) & (size < most)
        group = group if joins else count
        groups[group].target, groups[group].size = target, size * joins + 1
        latest[slot] = joined[place] = group
        count += np.uint64(not joins)
    start = 0
    for entry in groups[:count]:  # From here on, `size` is the group's next place.
        entry.size, start = start, start + entry.size
    for place in range(len(pairs)):
        entry, pair = groups[joined[place]], pairs[place]
        entry.size = put(into, np.uint64(entry.size), pair.input, pair.target)


@noalloc_inlined
def cut_into_runs(pairs: Any, by_target: bool, longest: int, starts: np.ndarray) -> Any:
    """Count the runs of pairs with one input, or one target. `starts` gets their boundaries."""
    count, previous, full = np.uint64(0), -1, 0
    for place in range(len(pairs)):
        # Always written and seldom kept: a branch here would often be mispredicted.
        starts[count] = place
        key = pairs[place].target if by_target else pairs[place].input
        begins = (key != previous) | (place == full)
        count += np.uint64(begins)
        previous, full = key, place + longest if begins else full
    starts[count] = len(pairs)
    return np.int64(count)
