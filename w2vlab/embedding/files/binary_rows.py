"""Rows in word2vec's binary format: a word, a space, then its numbers as little-endian float32."""

from collections.abc import Iterable

import numpy as np

from w2vlab.embedding.files.buffer import RowBuffer
from w2vlab.errors import InputError

_LONGEST_WORD = 1 << 20


def read_binary_rows(blocks: Iterable[bytes], buffer: RowBuffer) -> None:
    """Add the rows to `buffer`."""
    row_bytes, rest = 4 * buffer.size, b""
    for block in blocks:
        rest += block
        words, starts, offset = [], [], 0
        last_start = len(rest) - row_bytes
        while 0 < (start := rest.find(b" ", offset) + 1) <= last_start:
            # Some writers end each row with a line break, and some do not.
            words.append(rest[offset : start - 1].lstrip(b"\n"))
            starts.append(start)
            offset = start + row_bytes
        if words:
            _add(buffer, words, starts, rest)
        rest = rest[offset:]
        if buffer.is_full:
            return
        if len(rest) > row_bytes + _LONGEST_WORD:
            break
    if rest.strip():
        raise _out_of_step(buffer, len(buffer.words) + 1, "is incomplete")


def _add(buffer: RowBuffer, words: list[bytes], starts: list[int], block: bytes) -> None:
    rows = buffer.room(len(words))
    del words[len(rows) :], starts[len(rows) :]
    if _is_garbled(b"".join(words)):
        place = next(place for place, word in enumerate(words, 1) if _is_garbled(word))
        raise _out_of_step(buffer, len(buffer.words) + place, "does not start with a word")
    # A view with a row at every byte offset gathers them all in one copy.
    shape = (len(block) - 4 * buffer.size + 1, buffer.size)
    rows[:] = np.ndarray(shape, "<f4", block, strides=(1, 4))[starts]
    if not np.isfinite(rows).all():
        place = int(np.argmin(np.isfinite(rows).all(axis=1)))
        raise InputError(
            f"{buffer.name}, row {len(buffer.words) + place + 1}: the vector of "
            f"{words[place].decode(errors='replace')!r:.60} holds NaN or infinity. "
            "The training that wrote it may have diverged: train or export it again."
        )
    buffer.words += words


def _is_garbled(word: bytes) -> bool:
    return b"\n" in word or b"\0" in word


def _out_of_step(buffer: RowBuffer, row: int, symptom: str) -> InputError:
    return InputError(
        f"{buffer.name}, row {row} {symptom}. The file is cut off or damaged, or its vectors do "
        f"not have the {buffer.size} numbers that its header says. Download or export it again."
    )
