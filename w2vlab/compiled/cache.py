"""Numba's cache of compiled code, made safe against damaged files and full disks."""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.serialize import dumps


class CheckedCache(FunctionCache):
    """Damaged code is compiled again, and code that cannot be stored still runs."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file: Any = _CheckedFiles(self._cache_file)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


class _CheckedFiles:
    """Stores each entry with a checksum, and with its key: the index is written before the code."""

    def __init__(self, files: Any) -> None:
        self._files, self.flush = files, files.flush

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # No entry, or a damaged pickle, which may raise anything.
            checksum, entry = self._files.load(key)
            if checksum == zlib.crc32(entry):
                stored_key, code = pickle.loads(entry)
                return code if stored_key == key else None
        return None

    def save(self, key: Any, code: Any) -> None:
        entry = dumps((key, code))
        try:
            self._files.save(key, (zlib.crc32(entry), entry))
        except Exception:  # The index may be damaged, so begin a new one.
            self._files.flush()
            self._files.save(key, (zlib.crc32(entry), entry))
