"""The trainer's own loop, run by Python on one thread, so that its calls can be watched.

The tests check the schedule with it, and the benchmarks count what limits many cores.
"""

from collections.abc import Callable
from functools import cache, partial
from types import FunctionType
from typing import Any

import numba
import numpy as np

from w2vlab.training.cpu import CpuBackend, rounds

_WAITING = "wait_for_all", "wait_for_count", "count_up"  # One thread never has to.


def trace(backend: CpuBackend, **hooks: Callable[..., Any]) -> None:
    """Where `rounds` calls a function that has a hook, call `hook(function, *arguments)`."""
    names = dict(vars(rounds))
    for name, value in vars(rounds).items():
        function = getattr(value, "py_func", value)
        if not isinstance(function, FunctionType) or not function.__module__.startswith("w2vlab"):
            continue
        if function.__module__ == rounds.__name__:
            names[name] = FunctionType(function.__code__, names)
        elif name in _WAITING:
            names[name] = lambda *_: True
        elif name != "plan_of" and not name.startswith("noalloc"):
            names[name] = _compiled(function)
    names |= {name: partial(hook, names[name]) for name, hook in hooks.items()}
    backend.kernel = names["train_cbow" if backend.task.is_cbow else "train_skipgram"]
    backend.work = backend.work._replace(states=backend.work.states.view(np.recarray))


@cache
def _compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    return numba.njit(_nrt=False)(lambda *arguments: function(*arguments))
