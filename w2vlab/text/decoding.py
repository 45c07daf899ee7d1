"""The one place where files, compressed or not, become bytes and text."""

import codecs
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any, BinaryIO

from w2vlab.disk import PathLike
from w2vlab.errors import InputError

_BLOCK_BYTES = 1 << 19
_USUAL = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_OTHER_LATIN = ("cp1250", "cp1254")
_OTHER_SCRIPTS = (
    *("gb18030", "big5", "cp932", "euc-jp", "cp949"),
    *("cp1251", "koi8-r", "cp1253", "cp1255", "cp1256"),
)
_LONG_ASCII = re.compile(rb"(?<![\t-\r -~])([\t-\r -~]{128})[\t-\r -~]+([\t-\r -~]{128})")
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


class TextStream:
    """The text of a byte stream in blocks, with no BOM and with every line ending as a newline."""

    def __init__(self, stream: BinaryIO, name: str, encoding: str | None = None) -> None:
        self._stream, self._name = stream, name
        self._given = encoding is not None
        self.encoding = "ascii" if encoding is None else _codec_name(encoding)

    def __iter__(self) -> Iterator[str]:
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        decoder = None
        block = self._stream.read(_BLOCK_BYTES)
        if not block:
            raise NoTextError(f"{self._name} is empty. Choose a file that holds text.")
        while block:
            # ASCII settles nothing: the first accent may come a gigabyte later.
            if decoder is None or (self.encoding == "ascii" and not block.isascii()):
                block += self._stream.read(1 << 16)
                self._detect(block)
                decoder = codecs.getincrementaldecoder(self.encoding)()
            following = self._stream.read(_BLOCK_BYTES)
            try:
                text = decoder.decode(block, final=not following)
            except UnicodeError as error:
                raise self._undecodable(error) from None
            yield newlines.decode(text, final=not following).replace("\ufeff", "")
            block = following

    def _detect(self, block: bytes) -> None:
        import chardet

        sample = _LONG_ASCII.sub(rb"\1\2", block)  # long stretches of it drown the evidence
        candidates = _candidates(sample)
        found = chardet.detect(sample, max_bytes=len(sample), include_encodings=candidates)
        kind = found["mime_type"] or "application/octet-stream"
        if found["encoding"] is None and not (self._given and kind == "application/octet-stream"):
            raise self._not_text(kind)
        if not self._given:
            self.encoding = _codec_name(str(found["encoding"]))
            # Binary files have enough zero bytes to pass for UTF-16 without a BOM.
            if self.encoding.startswith("utf-16-") and "\0" in sample.decode("utf-16-le", "ignore"):
                raise self._not_text("application/octet-stream")
            if not self.encoding.startswith("utf") and _is_damaged_utf8(sample):
                self.encoding = "utf-8"  # so that it is refused, rather than garbled throughout

    def _not_text(self, kind: str) -> InputError:
        if kind == "application/pdf":
            return InputError(f"{self._name} is a PDF, not plain text. Export its text as .txt.")
        if kind == "application/x-tar":
            return InputError(f"{self._name} is a tar archive. Unpack it and open the folder.")
        medium = kind.partition("/")[0]
        if medium in ("image", "audio", "video", "font"):
            return NoTextError(f"{self._name} is not text: it is {medium} data ({kind}).")
        return InputError(
            f"{self._name} is not text: it holds binary data ({kind}). Save it as .txt or .csv."
        )

    def _undecodable(self, error: UnicodeError) -> InputError:
        near = ""
        if isinstance(error, UnicodeDecodeError):
            before = error.object[max(0, error.start - 40) : error.start]
            near = f" after {before.decode(self.encoding, 'ignore')!r}"
        return InputError(
            f"{self._name} is not valid {self.encoding}{near}. It may be cut off, or mix "
            "encodings. Save it again as UTF-8, or name its encoding with the `encoding` option."
        )


def _candidates(sample: bytes) -> tuple[str, ...]:
    """The encodings worth weighing. A few Western accents would fit any of them."""
    has_foreign_word = re.search(rb"[\x80-\xff]{4}", sample) is not None
    has_many_letters = sum(byte in sample for byte in range(128, 256)) >= 8
    return _USUAL + _OTHER_SCRIPTS * has_foreign_word + _OTHER_LATIN * has_many_letters


def _is_damaged_utf8(sample: bytes) -> bool:
    """Whether far more of the accented characters are valid UTF-8 than chance would make."""
    text = sample.decode(errors="replace")
    invalid = text.count("\ufffd")
    valid = len(text) - len(text.encode("ascii", "ignore")) - invalid
    return valid > 2 * invalid + 2


def _codec_name(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, TypeError):
        raise InputError(
            f"{encoding!r} is not a text encoding. Try 'utf-8', 'cp1252' or 'gb18030'."
        ) from None
    return codecs.lookup(encoding).name.removesuffix("-sig")


def read_text(path: PathLike, encoding: str | None = None, max_bytes: int | None = None) -> str:
    """All the text of a small file."""
    with open_binary(path, max_bytes) as stream:
        return "".join(TextStream(stream, Path(path).name, encoding))
