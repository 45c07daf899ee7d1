"""Threads for kernels: a barrier that needs no trip back to Python."""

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


def new_barrier(threads: int) -> np.ndarray:
    """The state that `wait_for_all` keeps: arrivals so far, and how many threads take part."""
    return np.array([0, threads], np.int64)


def abandon(barrier: np.ndarray) -> None:
    """Release all threads for good, when one of them may never arrive."""
    barrier[1] = 0


@intrinsic
def _arrive(_: Any, barrier: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        arrivals = context.make_array(barrier)(context, builder, arguments[0]).data
        return builder.atomic_rmw("add", arrivals, ir.IntType(64)(1), "acq_rel")

    return types.int64(barrier), generate


@intrinsic
def _read(_: Any, barrier: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = context.make_array(barrier)(context, builder, arguments[0]).data
        return builder.load_atomic(builder.gep(start, [arguments[1]]), "acquire", 8)

    return types.int64(barrier, types.intp), generate


@noalloc
def wait_for_all(barrier: np.ndarray) -> bool:
    """Wait until every thread has called this as often. False if the barrier was abandoned."""
    threads = max(_read(barrier, 1), 1)
    everyone = (_arrive(barrier) // threads + 1) * threads
    spins = 0
    while _read(barrier, 1):
        if _read(barrier, 0) >= everyone:
            return True
        spins += 1
        if spins > _SPINS_BEFORE_GIVING_WAY:
            _give_way()
    return False
