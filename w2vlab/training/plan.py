"""A plan: the arithmetic that sampling has decided on, sorted so that threads never share a row.

A *term* is an output row with a signed weight: +1 pulls it towards the input, −n pushes it away
as n negatives would. A *step* is one input row with up to sixteen terms. A *lane* is one
worker's share of the inputs, and has a *bucket* of steps for each class of output rows.
"""

from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled.jit import bare_inlined
from w2vlab.compiled.simd import LANES

LOOKAHEAD = 2 * LANES  # Kernels may read this many terms or steps past a bucket's end.


def _own_cache_lines(**fields: Any) -> np.dtype:
    """A record so long that two threads never write to one cache line."""
    layout = {"names": list(fields), "formats": list(fields.values()), "itemsize": 256}
    return np.dtype(layout, align=True)  # type: ignore[call-overload,no-any-return]


LANE = _own_cache_lines(
    random=np.uint64,
    planned=np.int64,  # How many of the passage's centres are behind it.
    predictions=np.int64,
    loss=np.float64,
)
# Positions in the plan's arrays. Terms from `open` to `terms_end` belong to no step yet.
BUCKET = _own_cache_lines(
    start=np.uint64,
    open=np.uint64,
    terms_end=np.uint64,
    steps_end=np.uint64,
    shared_left=np.int64,  # How many more pairs its shared negatives will serve.
)
ONE = np.uint64(1)  # Unsigned positions spare Numba's check for negative indices.


class Plan(NamedTuple):
    buckets: np.ndarray  # [lane, class]
    targets: np.ndarray
    weights: np.ndarray
    step_inputs: np.ndarray
    step_ends: np.ndarray


def empty_plan(classes: int, capacity: int) -> Plan:
    """Room for `capacity` terms in each bucket."""
    stride = capacity + LOOKAHEAD
    buckets = np.zeros((classes, classes), BUCKET)
    buckets["start"] = stride * np.arange(classes**2).reshape(classes, classes)
    size = stride * classes**2
    kinds = np.int32, np.float32, np.int32, np.uint32
    return Plan(buckets, *(np.zeros(size, kind) for kind in kinds))


@bare_inlined
def clear(plan: Plan, lane: int) -> None:
    for index in range(plan.buckets.shape[1]):
        bucket = plan.buckets[lane, index]
        bucket.open = bucket.terms_end = bucket.steps_end = bucket.start


@bare_inlined
def add_term(plan: Plan, bucket: Any, target: int, weight: float) -> None:
    place = bucket.terms_end
    plan.targets[place] = target
    plan.weights[place] = weight
    bucket.terms_end = place + ONE


@bare_inlined
def close_steps(plan: Plan, bucket: Any, input_row: int, longest: int) -> None:
    """Make the bucket's open terms into steps of one input row."""
    while bucket.open < bucket.terms_end:
        bucket.open = min(bucket.open + np.uint64(longest), bucket.terms_end)
        plan.step_inputs[bucket.steps_end] = input_row
        plan.step_ends[bucket.steps_end] = bucket.open
        bucket.steps_end += ONE
