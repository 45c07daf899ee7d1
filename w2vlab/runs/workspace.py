"""The runs under W2VLAB_HOME, which the dashboard, notebooks and the command line all share."""

from __future__ import annotations

import functools
import math
import shutil
import threading
import uuid
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from w2vlab import disk
from w2vlab.embedding import Vectors
from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies
from w2vlab.storage import Checkpoint, Description, Row, Run, create_run
from w2vlab.storage.run import CHECKPOINT
from w2vlab.training import Settings

if TYPE_CHECKING:
    import pandas as pd

SYMBOLS = {
    "alpha": "η",
    "min_alpha": "η end",
    "negative": "N",
    "vector_size": "M",
    "window": "W",
    "min_count": "T",
    "sample": "ζ",
}
_NOT_A_DIFFERENCE = ("workers", "word_classes")
_VECTORS_KEPT_OPEN = 4
_opening = threading.Lock()  # Thirty visitors who want one model should read it once.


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
    first += ["loss", "accuracy", "semantic", "syntactic", "disk_bytes", "folder"]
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
        **{
            name: latest.get(name, math.nan)
            for name in ("epoch", "loss", "accuracy", "semantic", "syntactic")
        },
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


def open_vectors(path: disk.PathLike, limit: int | None = None) -> Vectors:
    """The first `limit` vectors of a run folder or a vector file."""
    if not Path(path).expanduser().is_dir():
        return Vectors.load(path, limit)
    vectors = Run(path).vectors()
    return (
        Vectors(vectors.words[:limit], vectors.matrix[:limit], vectors.tokenizer)
        if limit
        else vectors
    )


def latest_checkpoint(run: Run) -> Checkpoint:
    """A run's latest vectors and history. All callers share one copy until a newer one is saved."""
    try:
        saved = (run.folder / CHECKPOINT).stat()
    except FileNotFoundError:
        return Checkpoint()
    with _opening:
        slot = _slot(run)
        if slot.get("version") != (version := (saved.st_ino, saved.st_mtime_ns)):
            slot.update(checkpoint=run.checkpoint(with_arrays=False), version=version)
        return slot["checkpoint"]


def shared_analogies(run: Run) -> Analogies | None:
    """A run's questions. All callers share one copy, so they can also share its scores."""
    with _opening:
        slot = _slot(run)
        if slot.get("created") != run.description.created:
            slot.update(analogies=run.analogies, created=run.description.created)
        return slot["analogies"]


@functools.lru_cache(_VECTORS_KEPT_OPEN)
def _slot(run: Run) -> dict[str, Any]:
    return {}


def import_vectors(vectors: Vectors, name: str, folder: disk.PathLike | None = None) -> Run:
    """Keep vectors from elsewhere as a run, to probe, score and fine-tune like any other."""
    tokenizer = vectors.tokenizer.to_dict() if vectors.tokenizer else None
    description = Description(name, "imported", tokenizer=tokenizer)
    return create_run(folder, description, checkpoint=Checkpoint(vectors, finished=True))


def labels(runs: Sequence[Run]) -> list[str]:
    """A distinct label for each run, made of the settings in which the runs differ."""
    facts = [_comparable(run) for run in runs]
    names = dict.fromkeys(name for fact in facts for name in fact)
    differing = [name for name in names if len({fact[name] for fact in facts if name in fact}) > 1]
    texts = [
        ", ".join(_phrase(name, fact[name]) for name in differing if name in fact) or run.name
        for run, fact in zip(runs, facts, strict=True)
    ]
    seen: Counter[str] = Counter()
    distinct = []
    for text in texts:
        seen[text] += 1
        distinct.append(text if seen[text] == 1 else f"{text} ({seen[text]})")
    return distinct


def _comparable(run: Run) -> dict[str, Any]:
    description = run.description
    # "demo" and "demo-analogies" name one set.
    analogies = description.analogies and description.analogies.removesuffix("-analogies")
    facts = {"name": description.name, "analogies": analogies}
    if description.kind != "training":
        return facts
    settings = Settings(**description.settings)
    return facts | {
        name: value
        for name, value in description.settings.items()
        if settings.applies(name) and name not in _NOT_A_DIFFERENCE
    }


def _phrase(name: str, value: Any) -> str:
    if isinstance(value, str):
        return value if name in ("name", "analogies") else value.replace("_", " ")
    if value is None or isinstance(value, bool):
        return f"{'' if value else 'no '}{name.replace('_', ' ')}"
    symbol = SYMBOLS.get(name, name.replace("_", " "))
    return f"{symbol}={value:.3g}" if isinstance(value, float) else f"{symbol}={value}"
