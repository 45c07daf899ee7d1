"""All that a browser can reach: the catalogue, the uploads, and the paths named at launch."""

import hashlib
import os
import re
import shutil
import threading
import time
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from w2vlab import datasets, disk
from w2vlab.embedding import VectorFileWarning, Vectors
from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies, WordPairs
from w2vlab.progress import Progress, State
from w2vlab.runs import queue, workspace
from w2vlab.runs.kinds import Limits
from w2vlab.storage import CorpusRecord, Run, is_run
from w2vlab.text import ColumnError, Corpus
from w2vlab.text.decoding import read_text

Source = str | Path  # A catalogue name, or a file.

LARGEST_UPLOAD = 200_000_000
LARGEST_UNPACKED = 1_000_000_000
LARGEST_BENCHMARK = 20_000_000
_KINDS = "corpus", "analogies", "similarity"
_LONGEST_WORD, _LONGEST_NAME_BYTES = 40, 150
_UNREAD = ".unread"  # Marks an uploaded corpus that has never been read, and so is not listed.
_UNREAD_SECONDS = 24 * 3600
_catching_warnings = threading.Lock()


class Library:
    """One for a server, shared by its visitors. A page knows each file only by an id."""

    def __init__(
        self, paths: Iterable[disk.PathLike] = (), max_model_mb: float = Limits.model_mb
    ) -> None:
        self.limits = Limits(max_model_mb)
        self.named: dict[str, list[Path]] = defaultdict(list)
        self._listing = workspace.Listing()
        self._fetching: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._texts: set[str] = set()  # The fingerprints of those that have been read here.
        self._offers: dict[str, dict[str, tuple[str, Source]]] = {}
        self._states: dict[Run, State] = {}
        self._queued: list[Path] = []
        self._has_google = False
        self._offered_at = self._listed_at = -1.0
        for given in paths:
            path = Path(given).expanduser().absolute()
            kind = _kind_of(path)
            if kind == "vectors":
                kind, path = "run", _imported_once(path)
            self.named[kind].append(path)

    def offers(self) -> dict[str, dict[str, tuple[str, Source]]]:
        """By kind and id, each file's label and source. The same object until they change."""
        if time.monotonic() - self._offered_at > 1:
            self._offered_at, found = time.monotonic(), {kind: self._find(kind) for kind in _KINDS}
            self._offers = self._offers if found == self._offers else found
            self._has_google = self._has_google or datasets.is_available("google")
        return self._offers

    def choices(self, kind: str, chosen: str = "") -> dict[str, str]:
        """Labels by id, for a menu. Of the uploads that could not be read, only the `chosen`."""
        return {
            name: label
            for name, (label, source) in self.offers()[kind].items()
            if name == chosen or isinstance(source, str) or not source.with_name(_UNREAD).exists()
        }

    def first_named(self, kind: str) -> str:
        return self.id_of(kind, self.named[kind][0]) if self.named[kind] else ""

    def real_analogies(self, may_download: bool = False) -> str:
        """The set that suits real text: one named at launch, or else Google's if it is at hand."""
        return self.first_named("analogies") or "google" * (may_download or self._has_google)

    def id_of(self, kind: str, source: Source | None) -> str:
        """Or an empty string, for a source that is not offered."""
        offered = self.offers()[kind].items()
        return next((name for name, (_, x) in offered if os.path.normpath(x) == str(source)), "")

    def id_of_analogies(self, run: Run) -> str | None:
        """The offered set that a run was scored on. An empty string if it has none."""
        if (own := run.analogies) is None:
            return ""
        for name, (_, source) in self.offers()["analogies"].items():
            if Path(source).name in (own.name, f"{own.name}-analogies"):
                with suppress(InputError):
                    if isinstance(source, str) or Analogies.load(source).to_text() == own.to_text():
                        return name
        return None

    def offers_text(self, record: CorpusRecord) -> bool:
        source = (record.source or {}).get("source")
        return record.fingerprint in self._texts or bool(self.id_of("corpus", source))

    def states(self, fresh: bool = False) -> dict[Run, State]:
        """Every run that can be read, newest first. The same object until one changes."""
        if fresh or time.monotonic() - self._listed_at > 0.14:
            self._listed_at, found = time.monotonic(), self._listing.states(self.run_folders())
            old, new = (
                [(run, run.description, state) for run, state in states.items()]
                for states in (self._states, found)
            )
            self._states = self._states if old == new else found
            self._queued = queue.waiting()
        return self._states

    def queued(self) -> list[Path]:
        return self._queued

    def run_folders(self) -> list[Path]:
        """The workspace's run folders, and then those named at launch."""
        return list(dict.fromkeys([*workspace.run_folders(), *self.named["run"]]))

    def corpus(self, name: str, options: Mapping[str, Any], progress: Progress) -> Corpus:
        """Download and encode a corpus if need be. `options` are those of `Corpus.load`."""
        source = self.source("corpus", name)
        is_upload = isinstance(source, Path) and source not in self.named["corpus"]
        with self._turn(name, "corpus", progress):  # A class that picks one corpus reads it once.
            corpus = Corpus.load(
                source,
                max_bytes=LARGEST_UNPACKED if is_upload else None,
                progress=progress.stage(f"Reading {Path(source).name}"),
                **options,
            )
        if is_upload:
            Path(source).with_name(_UNREAD).unlink(missing_ok=True)
        self._texts.add(corpus.fingerprint)
        return corpus

    def columns(self, name: str, encoding: str | None) -> list[str]:
        """Those of a corpus that is a table."""
        try:
            Corpus.load(self.source("corpus", name), column="\0" * 99, encoding=encoding)
        except InputError as error:
            return error.columns if isinstance(error, ColumnError) else []
        return []

    def analogies(self, name: str, progress: Progress) -> Analogies:
        """Read one of the offered sets, downloading it if need be."""
        with self._turn(name, "analogies", progress):
            return Analogies.load(self.source("analogies", name))

    def source(self, kind: str, name: str) -> Source:
        if name not in (offered := self.offers()[kind]):
            raise InputError(
                "This dashboard no longer has that file. Choose another, or upload it."
            )
        return offered[name][1]

    def upload(
        self,
        kind: str,
        filename: str,
        content: bytes | bytearray,
        owner: str | None,
        encoding: str | None,
    ) -> tuple[str | Run, list[str]]:
        """Keep a corpus or benchmark, or import "vectors" as a run. Returns it, with warnings."""
        name, parent = _safe_name(filename), disk.home("uploads", kind)
        require_uploadable(name, len(content))
        for mark in parent.glob(f"*/{_UNREAD}"):
            with suppress(OSError):
                if time.time() - mark.stat().st_mtime > _UNREAD_SECONDS:
                    shutil.rmtree(mark.parent)
        with disk.writing(parent), disk.draft(parent) as draft:
            (path := draft / name).write_bytes(content)
            if kind == "vectors":
                with _catching_warnings, warnings.catch_warnings(record=True) as caught:
                    warnings.simplefilter("always", VectorFileWarning)
                    vectors = Vectors.load(path, max_bytes=LARGEST_UNPACKED, encoding=encoding)
                ngrams = len(vectors.subwords.buckets) if vectors.subwords else 0
                self.limits.check_vectors(len(vectors) + ngrams, vectors.vector_size)
                said = [str(x.message) for x in caught if x.category is VectorFileWarning]
                return workspace.import_as(owner, vectors, name), said
            if kind == "corpus":  # It is read once it is chosen, with the visitor's text options.
                (draft / _UNREAD).touch()
            else:
                _read_benchmark(path, kind, encoding)
                if encoding:
                    path.write_bytes(content := read_text(path, encoding).encode())
            folder = parent / hashlib.sha256(name.encode() + content).hexdigest()[:16]
            if not (folder / name).exists():
                shutil.rmtree(folder, ignore_errors=True)
                draft.rename(folder)
        self._offered_at = -1.0
        return _id(folder / name), []

    def _find(self, kind: str) -> dict[str, tuple[str, Source]]:
        listed = [entry for entry in datasets.CATALOGUE.values() if entry.kind == kind]
        found: dict[str, tuple[str, Source]] = {x.name: (x.title, x.name) for x in listed}
        uploads = disk.home("uploads", kind).glob("[!.]*/[!.]*")
        copies: Counter[str] = Counter()
        for path in [*self.named[kind], *sorted(uploads, key=_changed)]:
            copies[path.name] += 1
            found[_id(path)] = path.name + f" ({copies[path.name]})" * (copies[path.name] > 1), path
        return found

    @contextmanager
    def _turn(self, name: str, kind: Any, progress: Progress) -> Iterator[None]:
        """Have a source to oneself, downloaded. A visitor who is waiting for it can still stop."""
        source, lock = self.source(kind, name), self._fetching[name]
        while not lock.acquire(timeout=0.1):
            progress(0, message=f"Waiting for {Path(source).name}")
        try:
            progress.stage(f"Getting {Path(source).name}")
            datasets.locate(source, kind, progress)
            yield
        finally:
            lock.release()


def _id(path: Path) -> str:
    return "f" + hashlib.sha256(bytes(path)).hexdigest()[:8]


def _changed(path: Path) -> float:
    with suppress(OSError):
        return path.stat().st_mtime
    return 0


def require_uploadable(name: str, size: int) -> None:
    if not size:
        raise InputError(f"{name} is empty. Choose another file.")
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


def _read_benchmark(path: Path, kind: str, encoding: str | None = None) -> Iterable[str]:
    """The words of a benchmark, or the error that says why it is none."""
    text = read_text(path, encoding, LARGEST_BENCHMARK)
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
