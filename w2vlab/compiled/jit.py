"""The compiler settings of every kernel."""

import functools
import inspect
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numba.extending import overload, register_jitable

from w2vlab.compiled.cache import CheckedCache

Function = Callable[..., Any]

# Full fastmath would assume that NaN never occurs, and so hide divergence.
_NAN_SAFE_FASTMATH = {"nsz", "arcp", "contract", "afn", "reassoc"}
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "fastmath": _NAN_SAFE_FASTMATH,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def kernel(function: Function, **options: Any) -> Function:
    """Compile a function that Python calls: serial, without the GIL, and cached on disk."""
    # Numba names its cache after the function and misses edits to callees in other files.
    folders = Path(inspect.getfile(function)).parent, Path(__file__).parent
    function.__qualname__ += "_" + "".join(map(_checksum, folders))
    compiled = numba.njit(**_OPTIONS, **options)(function)
    with suppress(
        RuntimeError
    ):  # No folder takes a cache: neither the install nor the user's home.
        compiled._cache = CheckedCache(function)
    return compiled


def inlined(function: Function) -> Function:
    """Compile a small function that LLVM inlines into each kernel that calls it."""
    return numba.njit(forceinline=True, **_OPTIONS)(function)


def noalloc_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, and so need not count references to shared arrays."""
    return kernel(function, _nrt=False)


def noalloc(function: Function, **options: Any) -> Function:
    """A function that only noalloc kernels call."""
    # `njit` would compile it again for each constant that it is given.
    return register_jitable(_nrt=False, **options, **_OPTIONS)(function)


def noalloc_inlined(function: Function) -> Function:
    """A small function that LLVM inlines into the noalloc kernels that call it."""
    return noalloc(function, forceinline=True)


def noalloc_overload(choose: Function) -> Function:
    """A function for noalloc kernels, whose body `choose` picks by the types of the arguments.

    The bodies that a run does not need are never compiled.
    """
    overload(choose, jit_options={"_nrt": False, **_OPTIONS}, strict=False)(choose)
    return choose


@contextmanager
def on_compile(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` whenever this thread has to compile, rather than load from the cache."""
    thread = threading.current_thread()

    class Listener(event.Listener):
        def on_start(self, _: Any) -> None:
            if threading.current_thread() is thread:
                announce()

        def on_end(self, _: Any) -> None:
            """The announcement stands until the caller has other news."""

    with event.install_listener("numba:compile", Listener()):
        yield


@functools.cache
def _checksum(folder: Path) -> str:
    sources = b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))
    return f"{zlib.crc32(sources):08x}"
