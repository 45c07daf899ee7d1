"""Finds the documents of a file, folder or archive, and reads each as text or as a table."""

import hashlib
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from w2vlab import disk
from w2vlab.errors import InputError
from w2vlab.text import decoding, tables

_COMPRESSED = {".gz", ".bz2", ".xz", ".zst", ".zstd", ".zip"}
_HASHED_BYTES = 1 << 16

AddText = Callable[[Iterator[str]], None]


def list_files(path: Path) -> list[Path]:
    """A file itself, or the user's files anywhere below a folder, in a fixed order."""
    if not path.is_dir():
        if not path.is_file():
            raise InputError(f"{path.name} is not an ordinary file. Save its text to one first.")
        return [path]

    def refuse(error: OSError) -> None:
        raise InputError(f"The folder {error.filename} cannot be read. Check its permissions.")

    files = []
    seen = {disk.home().resolve(), disk.home("corpora").resolve()} - {path.resolve()}
    for parent, folders, names in os.walk(path, onerror=refuse, followlinks=True):
        if (real := Path(parent).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not decoding.is_clutter(name))
        files += [Path(parent, name) for name in names if not decoding.is_clutter(name)]
    files = sorted((file for file in files if file.is_file()), key=Path.as_posix)
    if not files:
        raise InputError(f"The folder {path.name} is empty. Put text files in it.")
    return files


def signature(files: list[Path]) -> list[Any]:
    """What changes whenever one of the files does."""
    marks: list[Any] = []
    for file in files:
        status = file.stat()
        marks.append([str(file), status.st_size, status.st_mtime_ns, status.st_ctime_ns])
    # A small file can be rewritten within one tick of its disk's clock.
    with decoding.open_stored(files[0]) as first:
        return [marks, hashlib.sha256(first.read(_HASHED_BYTES)).hexdigest()]


class FileReader:
    """Reads documents in turn, and notes what it found out about them."""

    def __init__(
        self,
        root: Path,
        files: list[Path],
        column: str | int | None,
        encoding: str | None,
        max_bytes: int | None,
    ) -> None:
        self._root, self._files = root, files
        self._column, self._encoding, self._max_bytes = column, encoding, max_bytes
        self._encodings: set[str] = set()
        self._columns: set[str] = set()
        self._skipped: list[str] = []
        self._text_bytes = 0

    def read(self, add_text: AddText, progress: Callable[[float], None]) -> dict[str, Any]:
        """Hand each document to `add_text` in blocks. Returns the facts that a corpus keeps."""
        sizes = [file.stat().st_size for file in self._files]
        total, done = sum(sizes) or 1, 0

        def report(stored: IO[bytes], before: int) -> None:
            progress((before + stored.tell()) / total)

        for path, size in zip(self._files, sizes, strict=True):
            name = path.name if path == self._root else path.relative_to(self._root).as_posix()
            with decoding.open_stored(path) as stored:
                tick = partial(report, stored, done)
                if zipped := decoding.zip_members(stored, name):
                    archive, members = zipped
                    alone = path == self._root and len(members) == 1
                    for member in members:
                        label = f"{name}/{member}"
                        with decoding.open_member(archive, member, label) as file:
                            self._read_document(file, label, alone, add_text, tick)
                else:
                    self._read_document(stored, name, path == self._root, add_text, tick)
            done += size
        if not self._encodings:
            raise InputError(
                f"{self._root.name} holds no text, only empty files or media such as "
                f"{self._skipped[0]}. Put text files in it."
            )
        if self._column is not None and not self._columns:
            raise InputError(f"{self._root.name} holds no table, so leave out `column`.")
        return {
            "encoding": ", ".join(sorted(self._encodings - {"ascii"})) or "utf-8",
            "column": ", ".join(sorted(self._columns)) or None,
            "skipped": self._skipped,
            "text_bytes": self._text_bytes,
        }

    def _read_document(
        self, file: IO[bytes], name: str, alone: bool, add_text: AddText, tick: Callable[[], None]
    ) -> None:
        allowed = None if self._max_bytes is None else self._max_bytes - self._text_bytes
        try:
            with decoding.unpacked(file, name, allowed) as stream:
                text = decoding.TextStream(stream, name, self._encoding)
                blocks = _ticking(text, tick)
                suffix = _format_suffix(name)
                if suffix in tables.SUFFIXES or (alone and self._column is not None):
                    column, cells = tables.read_column(blocks, name, suffix, self._column)
                    self._columns.update([column] if column else [])
                    blocks = (f"{cell}\n\n" for cell in cells)
                add_text(blocks)
                self._encodings.add(text.encoding)
                self._text_bytes += stream.tell()
        except decoding.TooLargeError:
            raise decoding.TooLargeError(self._root.name, self._max_bytes or 0) from None
        except decoding.NoTextError:
            if alone:
                raise
            self._skipped.append(name)


def _ticking(text: decoding.TextStream, tick: Callable[[], None]) -> Iterator[str]:
    for block in text:
        tick()
        yield block


def _format_suffix(name: str) -> str:
    """The ".csv" of "reviews.CSV.gz"."""
    suffixes = [s for s in PurePosixPath(name.lower()).suffixes if s not in _COMPRESSED]
    return suffixes[-1] if suffixes else ""
