"""Changing which run a folder holds, in one step, while the folder and the user's files stay.

Renaming the new run to INCOMING is that step. Its files are then moved in, by this process or, if
that dies, by the next to open the folder. Callers hold the folder's `editing` lock.
"""

import shutil
from contextlib import suppress
from pathlib import Path

from w2vlab.storage.descriptions import attach, is_users, own_files, read_description
from w2vlab.storage.layout import (
    CHECKPOINT,
    DESCRIPTION,
    INCOMING,
    QUEUED,
    STATUS,
    STOP,
    replacements,
)


def move_in(source: Path, folder: Path) -> None:
    for usual_name, (name, _) in read_description(source).files.items():
        if is_users(folder / name):
            attach(source, usual_name, (source / name).read_bytes(), folder)
    source.rename(folder / INCOMING)
    finish_moving_in(folder)


def finish_moving_in(folder: Path) -> None:
    incoming = folder / INCOMING
    if (incoming / DESCRIPTION).exists():
        names = [name for name, _ in read_description(incoming).files.values()]
        for name in own_files(folder).difference(names) | {QUEUED, STOP}:
            (folder / name).unlink(missing_ok=True)
        for superseded in replacements(folder):
            shutil.rmtree(superseded, ignore_errors=True)
        for name in *names, CHECKPOINT, STATUS, DESCRIPTION:
            with suppress(FileNotFoundError):  # It has none, or an earlier try moved it.
                (incoming / name).replace(folder / name)
    shutil.rmtree(incoming, ignore_errors=True)
