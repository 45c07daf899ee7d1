"""From a catalogue name or a path to a file on this machine."""

import hashlib
import importlib.util
import os
from collections.abc import Callable
from pathlib import Path

from w2vlab.datasets import demo
from w2vlab.datasets.catalogue import CATALOGUE, Dataset, Kind
from w2vlab.disk import PathLike, home, replacing
from w2vlab.errors import InputError, did_you_mean
from w2vlab.progress import Progress

# True for a bar, a Progress, or a function of the bytes done and their total.
DownloadProgress = bool | Progress | Callable[[int, int], object] | None

_KIND_NAMES = {"corpus": "corpus", "analogies": "analogy set", "similarity": "similarity set"}
_TIMEOUT_SECONDS = 20


def locate(source: PathLike, kind: Kind, progress: DownloadProgress = True) -> Path:
    """The file for a catalogue name, downloaded or generated on first use, or an existing path.

    A catalogue name wins over a file of that name: write "./text8", or pass a Path, for the file.
    `progress` is True for a bar, or a function that takes the bytes done and their total.
    """
    if not isinstance(source, str | os.PathLike) or not source:
        raise InputError(f"Name the {_KIND_NAMES[kind]} or give its path, not {source!r:.60}.")
    offered = {name: entry for name, entry in CATALOGUE.items() if entry.kind == kind}
    if isinstance(source, str):
        # "demo" also stands for "demo-analogies".
        dataset = offered.get(source) or offered.get(f"{source}-{kind}")
        if dataset and dataset.generated:
            return demo.generated_file(dataset)
        if dataset:
            return _local_copy(dataset) or _download(dataset, progress)
    # Unlike Path's, these two never raise on a name that is too long or an unknown "~user".
    path = os.path.expanduser(source)  # noqa: PTH111
    if os.path.exists(path):  # noqa: PTH110
        return Path(path)
    raise InputError(
        f"There is no file or {_KIND_NAMES[kind]} called {path!r:.300}."
        f"{did_you_mean(path.lower(), offered)} Give a path, or one of: {', '.join(offered)}."
    )


def is_available(name: str) -> bool:
    """Whether a catalogue entry can be used without a download."""
    if name not in CATALOGUE:
        raise InputError(f"The catalogue has no {name!r}.{did_you_mean(name, CATALOGUE)}")
    dataset = CATALOGUE[name]
    return dataset.generated or _local_copy(dataset) is not None


def _local_copy(dataset: Dataset) -> Path | None:
    """An intact copy, among the downloads or the data that gensim ships."""
    folders = [home("downloads")]
    gensim = importlib.util.find_spec("gensim")  # importing it would take a second
    if gensim and gensim.origin:
        folders.append(Path(gensim.origin).parent / "test" / "test_data")
    copies = (folder / dataset.filename for folder in folders)
    return next((copy for copy in copies if _is_intact(copy, dataset)), None)


def _is_intact(path: Path, dataset: Dataset) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == dataset.sha256


def _download(dataset: Dataset, progress: DownloadProgress) -> Path:
    target = home("downloads") / dataset.filename
    remedy = f"Try again, or download {dataset.url} yourself and save it as {target}"
    if target.exists():
        remedy += " (the file that is there now has the wrong checksum)"
    with replacing(target) as scratch:
        _retrieve(dataset, scratch, progress, remedy)
    return target


def _retrieve(dataset: Dataset, target: Path, progress: DownloadProgress, remedy: str) -> None:
    import pooch

    bar = _Reporter(progress) if callable(progress) else bool(progress)
    downloader = pooch.HTTPDownloader(bar, chunk_size=1 << 17, timeout=_TIMEOUT_SECONDS)
    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(dataset.url, dataset.sha256, target.name, target.parent, None, downloader)
    except OSError as error:  # which the errors of requests all are
        response = getattr(error, "response", None)
        cause = error.strerror or "there is no connection to its server"
        if response is not None:
            cause = f"the server answered {response.status_code}"
        raise InputError(f"Could not download {dataset.name}: {cause}. {remedy}.") from error
    except ValueError as error:
        raise InputError(
            f"The download of {dataset.name} had the wrong checksum and was discarded. {remedy}."
        ) from error


class _Reporter:
    """A progress function in the shape of the bar that pooch drives."""

    def __init__(self, report: Progress | Callable[[int, int], object]) -> None:
        self._report = report
        self.done = self.total = 0

    def update(self, size: int) -> None:
        self.done += size
        if self.total and isinstance(self._report, Progress):
            self._report(self.done / self.total, message="Downloading")
        elif self.total:
            self._report(min(self.done, self.total), self.total)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        """There is nothing to clear away."""
