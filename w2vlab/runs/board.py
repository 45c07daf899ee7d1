"""The state of every run at a glance, read from the disk once for all who watch."""

import time
from collections.abc import Iterable
from pathlib import Path

from w2vlab.errors import InputError
from w2vlab.storage import Run, State

_FRESH_SECONDS = 0.25
_SETTLED_SECONDS = 2  # Longer than a tick of any disk's clock.


class Board:
    """A run that is at rest is read again only when its folder changes."""

    def __init__(self) -> None:
        self._read: dict[Path, tuple[float, float, Run, State]] = {}

    def states(self, folders: Iterable[Path], fresh: bool = False) -> dict[Run, State]:
        """The runs that can be read, newest first. `fresh` is for a caller who just changed one."""
        read = {}
        for folder in folders:
            try:
                read[folder] = self._entry(folder, fresh)
            except (InputError, OSError):
                continue  # `runs_table` shows it, with the reason.
        self._read = read
        entries = sorted(read.values(), key=lambda entry: -entry[2].description.created)
        return {run: state for _, _, run, state in entries}

    def _entry(self, folder: Path, fresh: bool) -> tuple[float, float, Run, State]:
        now, changed = time.time(), folder.stat().st_mtime
        if known := self._read.get(folder):
            read_at, changed_before, _, state = known
            at_rest = changed == changed_before < read_at - _SETTLED_SECONDS and not state.active
            if at_rest or (not fresh and now - read_at < _FRESH_SECONDS):
                return known
        run = Run(folder)
        return now, changed, run, run.state()
