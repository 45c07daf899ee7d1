"""The rows of a vector file as they are read, and their words as text."""

import codecs
import io
import warnings
from contextlib import suppress

import numpy as np

from w2vlab.embedding.files import VectorFileWarning
from w2vlab.embedding.subwords import Subwords
from w2vlab.errors import InputError
from w2vlab.machine import free_memory
from w2vlab.text.decoding import TextStream

LARGEST_SIZE = 1_000_000
_SPARE_NUMBERS = 1 << 22

Loaded = tuple[list[str], np.ndarray, np.ndarray | None, Subwords | None]


class RowBuffer:
    """Rows that grow in place, so that a large file is never held twice."""

    def __init__(self, name: str, size: int, expected: int, limit: int | None) -> None:
        self.name, self.size, self.limit = name, size, limit
        self.words: list[bytes] = []
        self.counts: np.ndarray | None = None  # Only fastText's own files have these two.
        self.subwords: Subwords | None = None
        self._require_memory(expected, 0)
        # Spare rows cost nothing until they are written, and save a move at the file's end.
        self._matrix = np.empty((expected + _SPARE_NUMBERS // size, size), np.float32)

    @property
    def is_full(self) -> bool:
        return len(self.words) == self.limit

    def room(self, count: int) -> np.ndarray:
        """The next `count` rows, or those up to the limit. Stale after the next call."""
        start, held = len(self.words), len(self._matrix)
        stop = min(start + count, self.limit or start + count)
        if stop > held:
            rows = max(stop, held + held // 8)
            self._require_memory(rows, held)
            self._matrix.resize((rows, self.size), refcheck=False)
        return self._matrix[start:stop]

    def finish(self, encoding: str | None) -> Loaded:
        """The words, their frozen matrix, and any counts and n-grams."""
        self._matrix.resize((len(self.words), self.size), refcheck=False)
        matrix, counts = self._matrix, self.counts
        try:
            words = [word.decode(encoding or "utf-8") for word in self.words]
        except UnicodeDecodeError:
            words, report = _salvage(self.words, self.name, encoding)
            _warn(report)
        if len(set(words)) < len(words):
            first: dict[str, int] = {}
            repeats = [word for row, word in enumerate(words) if first.setdefault(word, row) < row]
            _warn(
                f"{self.name} repeats words in {len(repeats):,} of its rows, such as "
                f"{repeats[0]!r:.60}. Each word keeps its first vector."
            )
            words, rows = list(first), list(first.values())
            matrix, counts = matrix[rows], None if counts is None else counts[rows]
        matrix.flags.writeable = False
        return words, matrix, counts, self.subwords

    def _require_memory(self, rows: int, held: int) -> None:
        row_bytes, free = 4 * self.size, free_memory()
        if (rows - held) * row_bytes > free:
            raise InputError(
                f"{self.name} is too large for the free memory: {rows:,} vectors of {self.size:,} "
                f"numbers take {rows * row_bytes / 1e9:,.1f} GB. Set `limit` to read only the "
                "most frequent words."
            )


def _salvage(raw: list[bytes], name: str, encoding: str | None) -> tuple[list[str], str]:
    """The words and a report. Stray bytes become \\xNN, so that two damaged words stay two."""
    accented = [word for word in raw if not word.isascii()]
    # word2vec.c cuts long words at a byte count, so a cut-off end is no sign of another encoding.
    if not encoding and 2 * sum(map(_starts_as_utf8, accented)) < len(accented):
        text = TextStream(io.BytesIO(b"\n".join(accented)), name)
        with suppress(InputError):
            next(iter(text))
            encoding = text.encoding
    words = [
        word.decode() if word.isascii() else word.decode(encoding or "utf-8", "backslashreplace")
        for word in raw
    ]
    odd = [word for word, stored in zip(words, raw, strict=True) if word.encode() != stored]
    return words, (
        f"{name} is not valid UTF-8 in {len(odd):,} of its words, such as {odd[0]!r:.60}. They "
        f"were read as {encoding or 'UTF-8'}, with any stray byte as \\xNN. If they look wrong, "
        "name the file's `encoding`."
    )


def _starts_as_utf8(word: bytes) -> bool:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(word)
    except UnicodeDecodeError:
        return False
    return True


def _warn(message: str) -> None:
    warnings.warn(message, VectorFileWarning, stacklevel=6)  # the caller of Vectors.load
