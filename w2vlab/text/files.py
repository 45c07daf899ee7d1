"""Finds the documents of a file, folder or archive, and reads each as text or as a table."""

import hashlib
import itertools
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO, NamedTuple

from w2vlab import disk
from w2vlab.errors import InputError
from w2vlab.progress import OnProgress
from w2vlab.text import columns, decoding, records, tables, unpacking

_COMPRESSED = {".gz", ".bz2", ".xz", ".zst", ".zstd", ".zip"}
_MARKUP = {".rtf", ".html", ".htm", ".xml"}
_HASHED_BYTES = 1 << 16

AddText = Callable[[Iterator[str]], None]


class _Document(NamedTuple):
    stream: BinaryIO  # unpacked
    name: str
    alone: bool  # whether it is the only one
    stored_bytes_read: Callable[[], int]  # of its file and all those before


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
        folders[:] = sorted(name for name in folders if not unpacking.is_clutter(name))
        files += [Path(parent, name) for name in names if not unpacking.is_clutter(name)]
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
    with unpacking.open_stored(files[0]) as first:
        return [marks, hashlib.sha256(first.read(_HASHED_BYTES)).hexdigest()]


class FileReader:
    """Reads documents in turn, and notes what it found out about them."""

    def __init__(
        self, root: Path, files: list[Path], column: columns.Column, encoding: str | None
    ) -> None:
        self._root, self._files, self._column, self._encoding = root, files, column, encoding
        self._columns: set[str] = set()

    def check_size(self, max_bytes: int) -> None:
        """Refuse more than so many bytes. Only unpacking is far quicker than encoding."""
        size = 0
        for document in self._documents():
            while block := document.stream.read(1 << 20):
                size += len(block)
                if size > max_bytes:
                    raise unpacking.TooLargeError(self._root.name, max_bytes)

    def read(self, add_text: AddText, progress: OnProgress) -> dict[str, Any]:
        """Hand each document to `add_text` in blocks. Returns the facts that a corpus keeps."""
        stored_bytes = sum(file.stat().st_size for file in self._files) or 1

        def reporting(text: decoding.TextStream, bytes_read: Callable[[], int]) -> Iterator[str]:
            for block in text:
                progress(bytes_read() / stored_bytes)
                yield block

        encodings, skipped, text_bytes = set(), [], 0
        for stream, name, alone, bytes_read in self._documents():
            text = decoding.TextStream(stream, name, self._encoding)
            try:
                parts, are_cells = self._parts(reporting(text, bytes_read), name, alone)
                add_text(map(as_paragraph, parts) if are_cells else parts)
            except unpacking.NoTextError:
                if alone:
                    raise
                skipped.append(name)
            else:
                encodings.add(text.encoding)
                text_bytes += stream.tell()
        if not encodings:
            raise InputError(
                f"{self._root.name} holds no text, only empty files or media such as "
                f"{skipped[0]}. Put text files in it."
            )
        self._check_column()
        return {
            "encoding": ", ".join(sorted(encodings - {"ascii"})) or "utf-8",
            "column": ", ".join(sorted(self._columns)) or None,
            "skipped": skipped,
            "text_bytes": text_bytes,
        }

    def texts(self) -> Iterator[str]:
        """Each text cell of the tables, and each line of the other documents."""
        for stream, name, alone, _ in self._documents():
            blocks = iter(decoding.TextStream(stream, name, self._encoding))
            try:
                parts, are_cells = self._parts(blocks, name, alone)
                yield from parts if are_cells else filter(None, tables.split_lines(parts, name))
            except unpacking.NoTextError:
                if alone:
                    raise
        self._check_column()

    def _check_column(self) -> None:
        if self._column is not None and not self._columns:
            raise InputError(f"{self._root.name} holds no table, so leave out `column`.")

    def _documents(self) -> Iterator[_Document]:
        before = 0
        for path in self._files:
            alone = path == self._root
            name = path.name if alone else path.relative_to(self._root).as_posix()
            with unpacking.open_stored(path) as stored:
                bytes_read = partial(_position, stored, before)
                if zipped := unpacking.zip_members(stored, name):
                    archive, members = zipped
                    for member in members:
                        label = f"{name}/{member}"
                        with (
                            unpacking.open_member(archive, member, label) as file,
                            unpacking.unpacked(file, label) as stream,
                        ):
                            yield _Document(stream, label, alone and len(members) == 1, bytes_read)
                else:
                    with unpacking.unpacked(stored, name) as stream:
                        yield _Document(stream, name, alone, bytes_read)
            before += path.stat().st_size

    def _parts(self, blocks: Iterator[str], name: str, alone: bool) -> tuple[Iterator[str], bool]:
        """The blocks of plain text or the text cells of a table, and whether they are cells."""
        suffix = _format_suffix(name)
        if suffix in _MARKUP:
            raise InputError(
                f"{name} is markup, not plain text. Export its text as .txt, "
                "or rename it to .txt to read the markup too."
            )
        if suffix not in records.SUFFIXES | tables.SUFFIXES:
            if not alone or self._column is None:
                return blocks, False
            first = next(blocks)
            blocks = itertools.chain([first], blocks)
            suffix = ".jsonl" if first.lstrip().startswith("{") else ".csv"
        read = records.read_field if suffix in records.SUFFIXES else tables.read_column
        column, cells = read(blocks, name, self._column)
        if column is not None:
            self._columns.add(column)
        return cells, True


def as_paragraph(text: str) -> str:
    """A string or a cell, ended so that its last sentence never runs into the next one's first."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "") + "\n\n"


def _position(file: BinaryIO, before: int) -> int:
    return before + file.tell()


def _format_suffix(name: str) -> str:
    """The ".csv" of "reviews.CSV.gz"."""
    suffixes = [s for s in PurePosixPath(name.lower()).suffixes if s not in _COMPRESSED]
    return suffixes[-1] if suffixes else ""
