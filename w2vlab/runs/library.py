"""All that a browser can reach: the catalogue, the uploads, and the paths named at launch."""

import hashlib
import os
import re
import shutil
import threading
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from w2vlab import datasets, disk
from w2vlab.embedding import Vectors
from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies, WordPairs
from w2vlab.progress import Progress, State
from w2vlab.runs import workspace
from w2vlab.runs.kinds import Limits
from w2vlab.storage import Run, is_run
from w2vlab.text import ColumnError, Corpus
from w2vlab.text.decoding import read_text

Source = str | Path  # A catalogue name, or a file.

LARGEST_UPLOAD = 200_000_000
LARGEST_UNPACKED = 1_000_000_000
LARGEST_BENCHMARK = 20_000_000
LARGEST_MODEL_MB = Limits.model_mb
_LONGEST_WORD, _LONGEST_NAME_BYTES = 40, 150


class Library:
    """One for a server, shared by its visitors. A `kind` is one of the catalogue's."""

    def __init__(
        self, paths: Iterable[disk.PathLike] = (), max_model_mb: float = LARGEST_MODEL_MB
    ) -> None:
        self.limits = Limits(max_model_mb)
        self.named: dict[str, list[Path]] = defaultdict(list)
        self._listing = workspace.Listing()
        self._reading: dict[Source, threading.Lock] = defaultdict(threading.Lock)
        for given in paths:
            path = Path(given).expanduser().absolute()
            kind = _kind_of(path)
            if kind == "vectors":
                kind, path = "run", _imported_once(path)
            self.named[kind].append(path)

    def choices(self, kind: str) -> dict[str, Source]:
        """Every source of one kind, under a distinct label."""
        listed = [entry for entry in datasets.CATALOGUE.values() if entry.kind == kind]
        choices: dict[str, Source] = {entry.title: entry.name for entry in listed}
        uploads = sorted(disk.home("uploads", kind).glob("[!.]*/*"), key=os.path.getmtime)
        for path in dict.fromkeys([*self.named[kind], *uploads]):
            label, copy = path.name, 1
            while label in choices:
                copy += 1
                label = f"{path.name} ({copy})"
            choices[label] = path
        return choices

    def states(self, fresh: bool = False) -> dict[Run, State]:
        """Every run that can be read, newest first."""
        return self._listing.states(self.run_folders(), fresh)

    def run_folders(self) -> list[Path]:
        """The workspace's run folders, and then those named at launch."""
        return list(dict.fromkeys([*workspace.run_folders(), *self.named["run"]]))

    def corpus(self, source: Source, options: Mapping[str, Any], progress: Progress) -> Corpus:
        """Download and encode a corpus if need be. `options` are those of `Corpus.load`."""
        self._require_offered(source, "corpus")
        name = Path(source).name
        is_upload = isinstance(source, Path) and source not in self.named["corpus"]
        progress.stage(f"Reading {name}")
        with self._reading[source]:  # A class that picks one corpus reads it once.
            datasets.locate(source, "corpus", _downloading(name, progress))
            return Corpus.load(
                source,
                max_bytes=LARGEST_UNPACKED if is_upload else None,
                progress=progress.stage(f"Reading {name}"),
                **options,
            )

    def analogies(self, source: Source, progress: Progress) -> Analogies:
        """Read one of the offered sets, downloading it if need be."""
        self._require_offered(source, "analogies")
        datasets.locate(source, "analogies", _downloading(str(source), progress))
        return Analogies.load(source)

    def upload(self, kind: str, filename: str, content: bytes, progress: Progress) -> Path | Run:
        """Keep a corpus or benchmark, or import "vectors" as a run. A bad file leaves nothing."""
        name = _safe_name(filename)
        require_uploadable(name, len(content))
        folder = (
            disk.home("uploads", kind) / hashlib.sha256(name.encode() + content).hexdigest()[:16]
        )
        if (folder / name).exists():
            return folder / name
        with disk.writing(folder), disk.draft(folder.parent) as draft:
            (draft / name).write_bytes(content)
            if kind == "vectors":
                vectors = Vectors.load(draft / name, max_bytes=LARGEST_UNPACKED)
                self.limits.check_vectors(len(vectors), vectors.vector_size)
                return workspace.import_vectors(vectors, name)
            if kind != "corpus":
                _read_benchmark(draft / name, kind)
            draft.rename(folder)
        if kind == "corpus":
            try:
                with suppress(ColumnError):  # The visitor is asked which column it is.
                    self.corpus(folder / name, {}, progress)
            except InputError:
                shutil.rmtree(folder)
                raise
        return folder / name

    def _require_offered(self, source: Source, kind: str) -> None:
        if source not in self.choices(kind).values():
            raise InputError("This dashboard does not offer that file. Choose one, or upload it.")


def require_uploadable(name: str, size: int) -> None:
    """Refuse a file of more than `LARGEST_UPLOAD` bytes."""
    if size > LARGEST_UPLOAD:
        raise InputError(
            f"{name} is over the upload limit of {LARGEST_UPLOAD / 1e6:,g} MB. Compress it, or "
            "name it when you start the dashboard: w2vlab serve FILE."
        )


def _safe_name(filename: str) -> str:
    """The last part of a name, without what a file system would act on or refuse."""
    name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", re.split(r"[/\\]", filename)[-1])
    ending = name.encode(errors="replace")[-_LONGEST_NAME_BYTES:].decode(errors="ignore")
    return ending.strip(". ") or "upload"


def _downloading(name: str, progress: Progress) -> Callable[[int, int], None]:
    return lambda done, total: progress(done / total, message=f"Downloading {name}")


def _read_benchmark(path: Path, kind: str) -> Iterable[str]:
    """The words of a benchmark, or the error that says why it is none."""
    text = read_text(path, max_bytes=LARGEST_BENCHMARK)
    if kind == "analogies":
        return Analogies.from_text(text, name=path.name).words
    return [word for pair in WordPairs.from_text(text, name=path.name).pairs for word in pair[:2]]


def _kind_of(path: Path) -> str:
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.")
    if path.is_dir():
        return "run" if is_run(path) else "corpus"
    if {".vec", ".bin"} & set(path.suffixes):
        return "vectors"
    with suppress(InputError), warnings.catch_warnings(action="ignore"):
        if Vectors.load(path, limit=20, max_bytes=LARGEST_BENCHMARK).vector_size > 1:
            return "vectors"
    for kind in "similarity", "analogies":
        with suppress(InputError):  # A table of texts can have a benchmark's shape.
            if max(map(len, _read_benchmark(path, kind))) <= _LONGEST_WORD:
                return kind
    return "corpus"


def _imported_once(path: Path) -> Path:
    """The run that holds a vector file. The next launch finds it again."""
    status = path.stat()
    mark = hashlib.sha256(f"{path} {status.st_size} {status.st_mtime_ns}".encode()).hexdigest()
    folder = disk.home("runs") / f"imported-{mark[:12]}"
    if not is_run(folder):
        workspace.import_vectors(Vectors.load(path), path.name, folder)
    return folder
