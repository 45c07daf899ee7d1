"""The one place where files, compressed or not, become bytes."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any, BinaryIO

from w2vlab.disk import PathLike
from w2vlab.errors import InputError

_SYSTEM_FILES = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}
# Word, Excel, OpenDocument and EPUB files are zip archives that hold one of these.
_OFFICE_MEMBERS = {"[Content_Types].xml", "mimetype"}


class NoTextError(InputError):
    """A file with no words to lose, such as an image: a folder's reader may pass over it."""


class TooLargeError(InputError):
    """More bytes, once decompressed, than the caller allows."""

    def __init__(self, name: str, max_bytes: int) -> None:
        size = f"{max_bytes / 1e6:,.0f} MB" if max_bytes >= 1e6 else f"{max_bytes:,} bytes"
        super().__init__(
            f"{name} is too large: once unpacked, it passes the limit of {size}. "
            "Use a part of it, or open it from Python or the command line."
        )
        self.name, self.max_bytes = name, max_bytes

    def __reduce__(self) -> tuple[type, tuple[str, int]]:
        return type(self), (self.name, self.max_bytes)


def is_clutter(relative_path: str) -> bool:
    """Whether a file is hidden, or was left beside the user's own by their system."""
    return any(
        part.startswith((".", "~$")) or part in _SYSTEM_FILES
        for part in PurePosixPath(relative_path).parts
        if part != ".."
    )


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    """Turn whatever a read raises into a message about the file."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except FileNotFoundError:
        raise InputError(f"There is no file {name}. Check the path.") from None
    except IsADirectoryError:
        raise InputError(f"{name} is a folder. Name a file inside it.") from None
    except PermissionError:
        raise InputError(f"{name} cannot be read. Check its permissions.") from None
    except Exception as error:  # each decompressor has its own unrelated exception class
        raise InputError(
            f"{name} is cut off or damaged ({error}). Download or compress it again."
        ) from error


class _Guarded(io.RawIOBase):
    """A stream whose failures name the file, and that refuses to pass a size."""

    def __init__(self, stream: Any, name: str, max_bytes: int | None) -> None:
        self._stream, self._name, self._max_bytes = stream, name, max_bytes
        self._position = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        with _blaming(self._name):
            size = self._stream.readinto(buffer)
        self._position += size
        if self._max_bytes is not None and self._position > self._max_bytes:
            raise TooLargeError(self._name, self._max_bytes)
        return size


@contextmanager
def unpacked(file: IO[bytes], name: str, max_bytes: int | None = None) -> Iterator[BinaryIO]:
    """The content of an open file, decompressed if its first bytes say gz, bz2, xz or zst."""
    from xopen import xopen

    with _blaming(name):
        # The wrapper has no name, so xopen goes by content: browsers unpack but keep the ".gz".
        stream = xopen(io.BufferedReader(_Guarded(file, name, None)), "rb", threads=0)
    with stream:
        yield io.BufferedReader(_Guarded(stream, name, max_bytes), 1 << 16)


def open_stored(path: Path) -> io.BufferedReader:
    """A file's bytes as they are on disk."""
    with _blaming(path.name):
        return path.open("rb")


def zip_members(file: io.BufferedReader, name: str) -> tuple[zipfile.ZipFile, list[str]] | None:
    """The archive and the user's files in it, by name, or None if this is no zip file."""
    if not file.peek(4).startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return None
    with _blaming(name):
        archive = zipfile.ZipFile(file)
    if _OFFICE_MEMBERS & set(archive.namelist()):
        raise InputError(
            f"{name} is an office document or an e-book, not plain text. Save it as .txt or .csv."
        )
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise InputError(f"{name} is locked with a password. Unpack it first.")
    members = sorted(m for m in archive.namelist() if not (m.endswith("/") or is_clutter(m)))
    if not members:
        raise NoTextError(f"{name} is an empty archive. Choose one that holds a file.")
    return archive, members


def open_member(archive: zipfile.ZipFile, member: str, name: str) -> IO[bytes]:
    """One file of a zip archive. Messages call it `name`."""
    with _blaming(name):
        return archive.open(member)


@contextmanager
def open_binary(path: PathLike, max_bytes: int | None = None) -> Iterator[BinaryIO]:
    """A buffered, forward-only stream of a plain, gz, bz2, xz, zst or one-member zip file."""
    path = Path(path).expanduser()
    with ExitStack() as stack:
        stored = stack.enter_context(open_stored(path))
        file: IO[bytes] = stored
        if zipped := zip_members(stored, path.name):
            archive, members = zipped
            if len(members) > 1:
                raise InputError(
                    f"{path.name} holds {len(members)} files ({', '.join(members[:5])}). "
                    "Unpack it and choose one."
                )
            file = stack.enter_context(open_member(archive, members[0], path.name))
        yield stack.enter_context(unpacked(file, path.name, max_bytes))
