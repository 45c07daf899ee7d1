"""Buckets: a lane's links, sorted by the class of their targets, for whoever has that class."""

from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled.jit import noalloc, noalloc_inlined
from w2vlab.training.layout import Layout
from w2vlab.training.links import LINK, MARGIN, by_lane, put, row_and_sign

LINKS_AT_ONCE = 2048
_FEW_CLASSES = 4


class Buckets(NamedTuple):
    """`links` and `sizes` are indexed by lane and then by class."""

    links: np.ndarray
    sizes: np.ndarray
    draws: np.ndarray  # [lane]: room for negatives,
    incoming: np.ndarray  # and for links on their way in.


def new_buckets(lanes: int, classes: int, capacity: int) -> Buckets:
    return Buckets(
        np.zeros((lanes, classes, capacity + MARGIN), LINK),
        by_lane(lanes, classes, np.uint64),
        by_lane(lanes, LINKS_AT_ONCE, np.int32),
        by_lane(lanes, LINKS_AT_ONCE, LINK),
    )


@noalloc_inlined
def room_left(buckets: Buckets, lane: int) -> int:
    """How many links are sure to fit, whatever their classes."""
    fullest: Any = 0
    for size in buckets.sizes[lane, : buckets.links.shape[1]]:
        fullest = max(fullest, np.int64(size))
    return buckets.links.shape[2] - 1 - fullest


@noalloc
def sort_into(buckets: Buckets, lane: int, links: Any, outputs: Layout) -> None:
    """Add links to a lane's buckets, keeping their order."""
    filled, sizes = buckets.links[lane], buckets.sizes[lane]
    if len(filled) > _FEW_CLASSES:
        for link in links:
            index = outputs.classes[np.uint64(row_and_sign(link.target)[0])]
            sizes[index] = put(filled[index], sizes[index], link.input, link.target)
        return
    # A pass for each class is quicker than sizes that each wait on their own last update.
    for index in range(len(filled)):
        start, stop = outputs.starts[index], outputs.starts[index + 1]
        bucket, size = filled[index], sizes[index]
        for link in links:
            input_row, target = link.input, link.target
            put(bucket, size, input_row, target)
            size += np.uint64(np.uint64(row_and_sign(target)[0] - start) < np.uint64(stop - start))
        sizes[index] = size
