"""The runs under W2VLAB_HOME, which the dashboard, notebooks and the command line all share."""

from __future__ import annotations

import filecmp
import io
import math
import os
import time
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from w2vlab import disk
from w2vlab.embedding import Vectors
from w2vlab.errors import InputError
from w2vlab.fitting import SCORES
from w2vlab.progress import Row, State
from w2vlab.runs.kinds import kind_of
from w2vlab.storage import Checkpoint, Contents, Description, Run, create_run, is_run
from w2vlab.storage.creating import remove_run
from w2vlab.storage.layout import ANALOGIES, CHECKPOINT
from w2vlab.storage.run import UNREADABLE

if TYPE_CHECKING:
    import pandas as pd

_SETTLED_SECONDS = 2  # Longer than a tick of any disk's clock.


def run_folders() -> list[Path]:
    """Every run in the workspace, newest first, whether or not it can be read."""
    folders = sorted(disk.home("runs").glob("[!.]*"), reverse=True)
    return [folder for folder in folders if is_run(folder) or os.path.lexists(folder / CHECKPOINT)]


def is_listed(folder: Path) -> bool:
    return folder.parent.resolve() == disk.home("runs").resolve()


def list_runs(folders: Iterable[Path] | None = None) -> list[Run]:
    """The runs that can be read, newest first. `runs_table` shows the others, with the reason."""
    runs = []
    for folder in run_folders() if folders is None else folders:
        with suppress(InputError):
            runs.append(Run(folder))
    return sorted(runs, key=lambda run: -run.description.created)


class Listing:
    """The state of every run, read from the disk once for all who watch."""

    def __init__(self) -> None:
        self._read: dict[Path, tuple[float, float, Run, State]] = {}

    def states(self, folders: Iterable[Path]) -> dict[Run, State]:
        """The runs that can be read, newest first."""
        read = {}
        for folder in folders:
            with suppress(*UNREADABLE):
                read[folder] = self._entry(folder)
        self._read = read
        entries = sorted(read.values(), key=lambda entry: -entry[2].description.created)
        return {run: state for _, _, run, state in entries}

    def _entry(self, folder: Path) -> tuple[float, float, Run, State]:
        """A run that is at rest is read again only when its folder changes."""
        now, changed = time.time(), folder.stat().st_mtime
        if known := self._read.get(folder):
            read_at, changed_before, _, state = known
            if changed == changed_before < read_at - _SETTLED_SECONDS and not state.active:
                return known
        run = Run(folder)
        return now, changed, run, run.state()


def runs_table(folders: Iterable[Path] | None = None) -> pd.DataFrame:
    """A row for each run, with its status, latest scores, size on disk and settings."""
    import pandas as pd

    rows = [_table_row(Path(folder)) for folder in (run_folders() if folders is None else folders)]
    first = ["name", "kind", "status", "message", "created", "corpus", "generated", "epoch"]
    first += ["loss", *SCORES, "disk_bytes", "folder", "owner"]
    table = pd.DataFrame(rows)
    table = table.reindex(columns=[*first, *table.columns.drop(first, errors="ignore")])
    table["created"] = pd.to_datetime(table["created"], unit="s", utc=True)
    return table.sort_values("created", ascending=False, ignore_index=True)


def _table_row(folder: Path) -> Row:
    try:
        run = Run(folder)
        description, state = run.description, run.state()
        latest = kind_of(description).figures(state)
        figures = {name: float(latest.get(name, math.nan)) for name in ("epoch", "loss", *SCORES)}
    except UNREADABLE as error:
        return {
            "name": folder.name,
            "status": "unreadable",
            "message": str(error),
            "folder": str(folder),
        }
    return description.settings | {
        "name": description.name,
        "kind": description.kind,
        "status": state.status,
        "message": state.message,
        "created": description.created,
        "corpus": description.corpus.name if description.corpus else "",
        "generated": bool(description.corpus and description.corpus.generated),
        "owner": description.owner,
        **figures,
        "disk_bytes": run.disk_bytes(),
        "folder": str(folder),
    }


def delete_run(folder: disk.PathLike) -> None:
    """Remove a run of the workspace for good, even a damaged one. Other files beside it stay."""
    folder = Path(folder)
    if folder.absolute() not in run_folders():
        raise InputError(f"{folder.name} is not in the workspace, so it is yours to delete.")
    if _table_row(folder)["status"] in ("queued", "running"):
        raise InputError("That run is queued or training. Stop it first.")
    if folder.is_symlink():
        folder.unlink()
    else:
        remove_run(folder)


def import_vectors(vectors: Vectors, name: str, folder: disk.PathLike | None = None) -> Run:
    """Keep vectors from elsewhere as a run, to probe, score and fine-tune like any other."""
    return create_run(_imported(vectors, name, None, keeps_name=True), folder)


def import_as(owner: str | None, vectors: Vectors, name: str) -> Run:
    """`import_vectors` for a visitor. A name that is taken gets a number."""
    return create_run(_imported(vectors, name, owner, keeps_name=False))


def _imported(vectors: Vectors, name: str, owner: str | None, keeps_name: bool) -> Contents:
    tokenizer = vectors.tokenizer.to_dict() if vectors.tokenizer else None
    description = Description(name, "imported", tokenizer=tokenizer, owner=owner)
    return Contents(description, None, Checkpoint(vectors, finished=True), keeps_name)


def vector_file(run: Run, suffix: str) -> bytes:
    """A run's vectors as a file with this ending. The Projector's two files come as one zip."""
    with disk.draft(disk.home()) as folder:
        files = run.vectors().save(Path(folder, f"vectors{suffix}"))
        if len(files) == 1:
            return files[0].read_bytes()
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for file in files:
                archive.write(file, file.name)
        return content.getvalue()


def same_questions(first: Run, second: Run) -> bool:
    """Whether two runs are scored on one set. Names cannot tell: all typed sets share theirs."""
    name = first.description.analogies
    if name != second.description.analogies:
        return False
    return name is None or filecmp.cmp(first.path_of(ANALOGIES), second.path_of(ANALOGIES), False)
