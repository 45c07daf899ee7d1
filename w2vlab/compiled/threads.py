"""Threads for kernels: a barrier and counters that need no trip back to Python."""

import sys
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from w2vlab.compiled.jit import noalloc

_give_way = types.ExternalFunction(
    "SwitchToThread" if sys.platform == "win32" else "sched_yield", types.int32()
)
_SPINS_BEFORE_GIVING_WAY = 2000
MOST_COUNTERS = 64
_APART = 16  # Each number has cache lines of its own.


def new_barrier(threads: int) -> np.ndarray:
    """What threads wait on: how many they are, their arrivals so far, and the counters."""
    barrier = np.zeros((2 + MOST_COUNTERS) * _APART, np.int64)
    barrier[0] = threads
    return barrier


def abandon(barrier: np.ndarray) -> None:
    """Release all threads for good, when one of them may never arrive."""
    barrier[0] = 0


@intrinsic
def _add_one(_: Any, barrier: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = context.make_array(barrier)(context, builder, arguments[0]).data
        place = builder.gep(start, [arguments[1]])
        return builder.atomic_rmw("add", place, ir.IntType(64)(1), "acq_rel")

    return types.int64(barrier, types.intp), generate


@intrinsic
def _read(_: Any, barrier: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = context.make_array(barrier)(context, builder, arguments[0]).data
        return builder.load_atomic(builder.gep(start, [arguments[1]]), "acquire", 8)

    return types.int64(barrier, types.intp), generate


@noalloc
def wait_for_all(barrier: np.ndarray) -> bool:
    """Wait until every thread has called this as often. False if the barrier was abandoned."""
    threads = max(_read(barrier, 0), 1)
    return wait_for_count(barrier, -1, (_add_one(barrier, _APART) // threads + 1) * threads)


@noalloc
def count_up(barrier: np.ndarray, counter: int) -> None:
    """Whoever waits for the new count sees all that this thread wrote before it."""
    _add_one(barrier, (2 + counter) * _APART)


@noalloc
def wait_for_count(barrier: np.ndarray, counter: int, count: int) -> bool:
    """False if the barrier was abandoned."""
    spins = 0
    while _read(barrier, 0):
        if _read(barrier, (2 + counter) * _APART) >= count:
            return True
        spins += 1
        if spins > _SPINS_BEFORE_GIVING_WAY:
            _give_way()
    return False
