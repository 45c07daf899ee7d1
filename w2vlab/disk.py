"""Where w2vlab keeps things, and writes that a crash cannot leave half done."""

import os
import shutil
import socket
import time
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs
import psutil

from w2vlab.errors import InputError

PathLike = str | os.PathLike[str]

PRIVATE = ".w2vlab-"  # Begins the name of whatever we put beside users' files without their asking.
_DRAFT = f"{PRIVATE}draft-"
_HOST = f"{zlib.crc32(socket.gethostname().encode()):08x}"
_ABANDONED_SECONDS = 7 * 24 * 3600


def home(*parts: str) -> Path:
    """A folder under W2VLAB_HOME, which holds runs, downloads and encoded corpora."""
    root = os.environ.get("W2VLAB_HOME") or platformdirs.user_data_path("w2vlab")
    folder = Path(root, *parts).expanduser().absolute()
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's refusal to write into a message."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Could not write {path}: {error.strerror or error}. Check that its folder exists, "
            "may be written to, and has room."
        ) from error


@contextmanager
def draft(beside: Path) -> Iterator[Path]:
    """A hidden scratch folder inside `beside`. Those that killed processes left there go first."""
    for other in beside.glob(f"{_DRAFT}*"):
        with suppress(OSError, ValueError):
            if _is_abandoned(other):
                shutil.rmtree(other)
    folder = beside / f"{_DRAFT}{_HOST}-{os.getpid()}-{uuid.uuid4().hex[:8]}"
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def replacing(path: Path, flushed: bool = True) -> Iterator[Path]:
    """Yield a scratch path of the same name. It becomes `path` if the block ends well."""
    with writing(path), draft(path.parent) as folder:
        scratch = folder / path.name
        yield scratch
        if flushed:
            flush(scratch)
        scratch.replace(path)


def flush(path: Path) -> None:
    """Wait until a file would survive a power cut."""
    with path.open("r+b") as written:
        os.fsync(written.fileno())


def _is_abandoned(folder: Path) -> bool:
    host, process, _ = folder.name.removeprefix(_DRAFT).split("-")
    if host == _HOST and not psutil.pid_exists(int(process)):
        return True
    # Of another machine's process, only the draft's age tells anything.
    latest = max(path.stat().st_mtime for path in (folder, *folder.iterdir()))
    return time.time() - latest > _ABANDONED_SECONDS
