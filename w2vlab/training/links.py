"""Links, which sampling hands to the arithmetic, and ways to bring alike ones together.

A *link* joins an input row to a target row that it should predict. Written `~row`, the target is
one to push away. A *lane* is one worker's share of the inputs.
"""

from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled.jit import noalloc, noalloc_inlined

ONE = np.uint64(1)  # Unsigned positions spare Numba's check for negative indices.
MARGIN = 64  # Kernels write a little past their last entry, and lanes must not share a cache line.
_HASHED_TARGETS = 1 << 16

LINK = np.dtype([("input", np.int32), ("target", np.int32)], align=True)
_GROUP = np.dtype([("target", np.int32), ("size", np.int32)], align=True)
LANE = np.dtype(
    [
        ("random", np.uint64),
        ("centers", np.int64),  # How many it read for this passage.
        ("reader", np.int64),  # The lane whose centres it is going through,
        ("seen", np.int64),  # and how many of those are behind it.
        ("pairs", np.int64),  # How many its latest batch has,
        ("dealt", np.int64),  # and how many of those have gone into buckets.
        ("done", np.int64),
        ("predictions", np.int64),
        ("loss", np.float64),
        ("margin", np.int64, 23),
    ],
    align=True,
)


class Grouping(NamedTuple):
    """Room for `group_by_target`. Each array has a row for each lane."""

    latest: np.ndarray  # The group that each target last joined.
    groups: np.ndarray
    joined: np.ndarray  # Each link's group.


def by_lane(lanes: int, capacity: int, kind: Any) -> np.ndarray:
    return np.zeros((lanes, capacity + MARGIN), kind)


def new_grouping(lanes: int, links: int) -> Grouping:
    latest = by_lane(lanes, _HASHED_TARGETS, np.uint32)
    return Grouping(latest, by_lane(lanes, links, _GROUP), by_lane(lanes, links, np.uint32))


@noalloc_inlined
def put(links: Any, place: np.uint64, input_row: int, target: int) -> np.uint64:
    """Write a link, and return the place after it."""
    link = links[place]
    link.input, link.target = input_row, target
    return place + ONE


@noalloc_inlined
def row_and_sign(target: int) -> tuple[Any, Any]:
    flipped = np.int32(target) >> 31
    return target ^ flipped, flipped | 1


@noalloc
def group_by_target(links: Any, most: int, room: Grouping, lane: int, into: Any) -> None:
    """Pull links forward to join an earlier one with their target, in groups of up to `most`."""
    latest, groups, joined = room.latest[lane], room.groups[lane], room.joined[lane]
    count = np.uint64(0)
    for place in range(len(links)):
        target = links[place].target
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
    for place in range(len(links)):
        entry, link = groups[joined[place]], links[place]
        entry.size = put(into, np.uint64(entry.size), link.input, link.target)


@noalloc_inlined
def cut_into_runs(links: Any, by_target: bool, longest: int, starts: np.ndarray) -> Any:
    """Count the runs of links with one input, or one target. `starts` gets their boundaries."""
    count, previous, full = np.uint64(0), -1, 0
    for place in range(len(links)):
        # Always written and seldom kept: a branch here would often be mispredicted.
        starts[count] = place
        key = links[place].target if by_target else links[place].input
        begins = (key != previous) | (place == full)
        count += np.uint64(begins)
        previous, full = key, place + longest if begins else full
    starts[count] = len(links)
    return np.int64(count)
