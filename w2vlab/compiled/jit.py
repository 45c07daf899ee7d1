"""The compiler settings of every kernel."""

from collections.abc import Callable
from typing import Any

import numba

# Full fastmath would assume that NaN never occurs, and so hide divergence.
_NAN_SAFE_FASTMATH = {"nsz", "arcp", "contract", "afn", "reassoc"}
_OPTIONS: dict[str, Any] = {"nogil": True, "fastmath": _NAN_SAFE_FASTMATH, "error_model": "numpy"}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that Python calls: serial, without the GIL, and cached on disk."""
    return numba.njit(cache=True, **_OPTIONS)(function)


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a small function that LLVM pastes into each kernel that calls it."""
    return numba.njit(forceinline=True, **_OPTIONS)(function)
