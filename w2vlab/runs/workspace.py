"""The runs under W2VLAB_HOME, which the dashboard, notebooks and the command line all share."""

from __future__ import annotations

import filecmp
import io
import math
import shutil
import tempfile
import uuid
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from w2vlab import disk
from w2vlab.embedding import Vectors
from w2vlab.errors import InputError
from w2vlab.storage import Checkpoint, Description, Row, Run, create_run
from w2vlab.storage.run import ANALOGIES

if TYPE_CHECKING:
    import pandas as pd

SCORES = "accuracy", "semantic", "syntactic"


def run_folders() -> list[Path]:
    """Every folder in the workspace, newest first, whether or not it can be read."""
    folders = (path for path in disk.home("runs").iterdir() if not path.name.startswith("."))
    return sorted((path for path in folders if path.is_dir()), reverse=True)


def list_runs(folders: Iterable[Path] | None = None) -> list[Run]:
    """The runs that can be read, newest first."""
    runs = []
    for folder in run_folders() if folders is None else folders:
        try:
            runs.append(Run(folder))
        except InputError:
            continue  # `runs_table` shows it, with the reason.
    return sorted(runs, key=lambda run: -run.description.created)


def runs_table(folders: Iterable[Path] | None = None) -> pd.DataFrame:
    """A row for each run, with its status, latest scores, size on disk and settings."""
    import pandas as pd

    rows = [_table_row(folder) for folder in (run_folders() if folders is None else folders)]
    first = ["name", "kind", "status", "message", "created", "corpus", "generated", "epoch"]
    first += ["loss", *SCORES, "disk_bytes", "folder"]
    table = pd.DataFrame(rows)
    table = table.reindex(columns=[*first, *table.columns.drop(first, errors="ignore")])
    table["created"] = pd.to_datetime(table["created"], unit="s", utc=True)
    return table.sort_values("created", ascending=False, ignore_index=True)


def _table_row(folder: Path) -> Row:
    try:
        run = Run(folder)
        description, state = run.description, run.state()
    except InputError as error:
        return {
            "name": folder.name,
            "status": "unreadable",
            "message": str(error),
            "folder": str(folder),
        }
    latest = state.history[-1] if state.history and description.kind != "sweep" else {}
    return description.settings | {
        "name": description.name,
        "kind": description.kind,
        "status": state.status,
        "message": state.message,
        "created": description.created,
        "corpus": description.corpus.name if description.corpus else "",
        "generated": bool(description.corpus and description.corpus.generated),
        **{name: latest.get(name, math.nan) for name in ("epoch", "loss", *SCORES)},
        "disk_bytes": run.disk_bytes(),
        "folder": str(folder),
    }


def delete_run(folder: disk.PathLike) -> None:
    """Remove a folder of the workspace for good, even a damaged one."""
    folder = Path(folder)
    if folder.absolute() not in run_folders():
        raise InputError(f"{folder.name} is not in the workspace, so it is yours to delete.")
    if _table_row(folder)["status"] in ("queued", "running"):
        raise InputError("That run is queued or training. Stop it first.")
    if folder.is_symlink():
        folder.unlink()
    else:  # Out of sight first, so that a crash leaves no half of a run in the list.
        shutil.rmtree(folder.rename(folder.with_name(f".deleted-{uuid.uuid4().hex}")))


def import_vectors(vectors: Vectors, name: str, folder: disk.PathLike | None = None) -> Run:
    """Keep vectors from elsewhere as a run, to probe, score and fine-tune like any other."""
    tokenizer = vectors.tokenizer.to_dict() if vectors.tokenizer else None
    description = Description(name, "imported", tokenizer=tokenizer)
    return create_run(folder, description, checkpoint=Checkpoint(vectors, finished=True))


def vector_file(run: Run, suffix: str) -> bytes:
    """A run's vectors as a file with this ending. The Projector's two files come as one zip."""
    with tempfile.TemporaryDirectory() as folder:
        files = run.vectors().save(Path(folder, f"vectors{suffix}"))
        if len(files) == 1:
            return files[0].read_bytes()
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for file in files:
                archive.write(file, file.name)
        return content.getvalue()


def is_from_scratch(about: Description) -> bool:
    """Whether a run was trained from random weights, so that its settings and text decide it."""
    return about.kind == "training" and not about.details.get("continued")


def same_questions(first: Run, second: Run) -> bool:
    """Whether two runs are scored on one set. Names cannot tell: all typed sets share theirs."""
    name = first.description.analogies
    if name != second.description.analogies:
        return False
    return name is None or filecmp.cmp(first.folder / ANALOGIES, second.folder / ANALOGIES, False)
