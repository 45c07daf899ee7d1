"""A plan: the arithmetic that sampling has decided on, sorted so that threads never share a row.

A *term* joins an input row to a target row with a signed weight: +1 pulls the two together, and
−n pushes them apart as n negatives would. A *step* is up to eight terms of one input. A *lane*
is one worker's share of the inputs. Its steps are sorted by the class of their targets.
"""

from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled.jit import bare, bare_inlined
from w2vlab.compiled.rows import MOST_ROWS

ONE = np.uint64(1)  # Unsigned positions spare Numba's check for negative indices.
# Kernels read this far past the last term or step, and it keeps two lanes off one cache line.
MARGIN = 64
_FEW_CLASSES = 4

TERM = np.dtype([("input", np.int32), ("target", np.int32), ("weight", np.float32)], align=True)
# A step ends where the next one starts. The loss counts its negatives `negative_share` times.
STEP = np.dtype([("start", np.int32), ("negative_share", np.float32)], align=True)
LANE = np.dtype(
    [
        ("random", np.uint64),
        ("centers", np.int64),  # How many it read for this passage.
        ("reader", np.int64),  # The lane whose centres it is going through,
        ("seen", np.int64),  # and how many of those are behind it.
        ("done", np.int64),
        ("predictions", np.int64),
        ("loss", np.float64),
        ("margin", np.int64, 25),
    ],
    align=True,
)


class Plan(NamedTuple):
    """Each array has a row for each lane."""

    terms: np.ndarray
    steps: np.ndarray
    class_starts: np.ndarray  # The first step of each class, and then the end of the last.
    scratch: np.ndarray  # Terms on their way.


def by_lane(lanes: int, capacity: int, kind: Any) -> np.ndarray:
    return np.zeros((lanes, capacity + MARGIN), kind)


def empty_plan(classes: int, terms: int) -> Plan:
    starts = by_lane(classes, classes + 1, np.uint64)
    return Plan(
        by_lane(classes, terms, TERM),
        by_lane(classes, terms, STEP),
        starts,
        by_lane(classes, terms, TERM),
    )


@bare_inlined
def put(terms: Any, place: np.uint64, input_row: int, target: int, weight: float) -> np.uint64:
    """Write a term, and return the place after it."""
    term = terms[place]
    term.input, term.target, term.weight = input_row, target, weight
    return place + ONE


@bare
def sort_by_class(
    terms: Any, class_of: np.ndarray, classes: int, into: Any, starts: np.ndarray
) -> None:
    """Group terms by their target's class, keeping their order. `starts` gets the boundaries."""
    if classes <= _FEW_CLASSES:
        # A pass for each class is quicker than cursors that each wait on their own last update.
        count = starts[0] = np.uint64(0)
        for index in range(classes):
            for term in terms:
                put(into, count, term.input, term.target, term.weight)
                count += np.uint64(class_of[np.uint64(term.target)] == index)
            starts[index + 1] = count
        return
    for index in range(classes + 2):
        starts[index] = 0
    for term in terms:
        starts[np.uint64(class_of[np.uint64(term.target)] + 2)] += ONE
    for index in range(2, classes + 1):
        starts[index] += starts[index - 1]
    for term in terms:
        cursor = np.uint64(class_of[np.uint64(term.target)] + 1)
        starts[cursor] = put(into, starts[cursor], term.input, term.target, term.weight)


@bare
def cut_into_steps(terms: Any, classes: int, steps: Any, starts: np.ndarray) -> None:
    """Make steps of sorted terms. `starts` then counts steps rather than terms."""
    count = np.uint64(0)
    for index in range(classes):
        first, previous, room = starts[index], -1, 0
        starts[index] = count
        for place in range(first, starts[index + 1]):
            # Always written and seldom kept: a branch here would often be mispredicted.
            steps[count].start, steps[count].negative_share = place, 1.0
            begins = (terms[place].input != previous) | (room == 0)
            count += np.uint64(begins)
            previous, room = terms[place].input, (MOST_ROWS if begins else room) - 1
    steps[count].start = starts[classes]
    starts[classes] = count
