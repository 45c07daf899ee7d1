"""Default names that no other run of the workspace has."""

import dataclasses
import itertools
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from w2vlab import disk
from w2vlab.storage.descriptions import read_description, write_description
from w2vlab.storage.layout import DESCRIPTION
from w2vlab.storage.run import UNREADABLE


@contextmanager
def numbered(draft: Path) -> Iterator[None]:
    """Rename a drafted run if its name is taken. No other gets that name during the block."""
    with filelock.FileLock(disk.home() / f"{disk.PRIVATE}naming"):
        about, taken = read_description(draft), set()
        for path in disk.home("runs").glob(f"[!.]*/{DESCRIPTION}"):
            with suppress(*UNREADABLE):
                taken.add(json.loads(path.read_bytes())["name"])
        if about.name in taken:
            stem = re.sub(r" #\d+$", "", about.name)
            names = (f"{stem} #{number}" for number in itertools.count(2))
            free = next(name for name in names if name not in taken)
            write_description(draft, dataclasses.replace(about, name=free))
        yield
