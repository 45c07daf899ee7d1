"""Arrays that gain a row at every epoch, at a cost that does not rise with their length."""

from collections.abc import Mapping
from typing import Any

import numpy as np


class GrowingArrays:
    """Named arrays of one length. What `add` has returned never changes afterwards."""

    def __init__(self, start: Mapping[str, np.ndarray]) -> None:
        self._buffers = dict(start)
        self._length = max(map(len, start.values()), default=0)

    def add(self, row: Mapping[str, Any]) -> dict[str, np.ndarray]:
        """Append a value to each array, and return them all."""
        for name, given in row.items():
            value = np.asarray(given)
            buffer = self._buffers.get(name, np.empty((0, *value.shape), value.dtype))
            if len(buffer) == self._length or not np.can_cast(value.dtype, buffer.dtype):
                spare = np.empty((self._length + 1, *value.shape), value.dtype)
                buffer = self._buffers[name] = np.concatenate([buffer[: self._length], spare])
            buffer[self._length] = value
        self._length += 1
        return {name: self._buffers[name][: self._length] for name in row}
