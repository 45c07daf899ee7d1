"""The one place where bytes become text."""

import codecs
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from w2vlab.disk import PathLike
from w2vlab.errors import InputError
from w2vlab.text.unpacking import NoTextError, open_binary

_BLOCK_BYTES = 1 << 19
_USUAL = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_OTHER_LATIN = ("cp1250", "cp1254")
_OTHER_SCRIPTS = (
    *("gb18030", "big5", "cp932", "euc-jp", "cp949"),
    *("cp1251", "koi8-r", "cp1253", "cp1255", "cp1256"),
)
_UNKNOWN_DATA = "application/octet-stream"
_TERMINAL_CODE = r"\x1b(?:\(B\x1b)?\[[0-?]*[@-~]"
_LONG_ASCII = re.compile(rb"(?<![\t-\r -~])([\t-\r -~]{128})[\t-\r -~]+([\t-\r -~]{128})")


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
            # ASCII decides nothing: the first accent may come a gigabyte later.
            if decoder is None or (self.encoding == "ascii" and not block.isascii()):
                block += self._stream.read(1 << 16)
                self._detect(block)
                decoder = codecs.getincrementaldecoder(self.encoding)()
            following = self._stream.read(_BLOCK_BYTES)
            try:
                text = decoder.decode(block, final=not following)
            except UnicodeError as error:
                raise self._undecodable(error) from None
            text = newlines.decode(text, final=not following)
            yield text.replace("\ufeff", "") if "\ufeff" in text else text  # `in` is far quicker
            block = following

    def _detect(self, block: bytes) -> None:
        """Take chardet's word for the encoding, and refuse what is no text."""
        import chardet

        # Colour codes would pass for binary data, and long stretches of ASCII drown the evidence.
        sample = _LONG_ASCII.sub(rb"\1\2", re.sub(_TERMINAL_CODE.encode(), _as_spaces, block))
        found = chardet.detect(sample, max_bytes=len(sample), include_encodings=_candidates(sample))
        kind = found["mime_type"] or _UNKNOWN_DATA
        if found["encoding"] is None and not (self._given and kind == _UNKNOWN_DATA):
            raise self._not_text(kind)
        if not self._given:
            self.encoding = _codec_name(str(found["encoding"]))
            # Binary files have enough zero bytes to pass for UTF-16 without a BOM.
            if self.encoding.startswith("utf-16-") and "\0" in sample.decode("utf-16-le", "ignore"):
                raise self._not_text(_UNKNOWN_DATA)
            if not self.encoding.startswith("utf") and _is_mostly_utf8(sample):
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


def without_terminal_codes(text: str) -> str:
    """Drop the codes for colours, which text keeps when it is captured from a terminal."""
    return re.sub(_TERMINAL_CODE, "", text) if "\x1b" in text else text


def _as_spaces(found: re.Match[bytes]) -> bytes:
    return b" " * len(found[0])  # as many, to keep UTF-16 in step


def _candidates(sample: bytes) -> tuple[str, ...]:
    """The encodings worth weighing. A few Western accents would fit any of them."""
    has_foreign_word = re.search(rb"[\x80-\xff]{4}", sample) is not None
    has_many_letters = sum(byte in sample for byte in range(128, 256)) >= 8
    return _USUAL + _OTHER_SCRIPTS * has_foreign_word + _OTHER_LATIN * has_many_letters


def _is_mostly_utf8(sample: bytes) -> bool:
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
