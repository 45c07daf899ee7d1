"""fastText's own model file: settings, a dictionary, and an input and an output matrix.

The input matrix has each word's own row, and then a row for every bucket of n-grams. Files from
before 2017 lack the signature, the version and everything to do with quantising.
"""

import re
import struct
from typing import BinaryIO, NamedTuple

import numpy as np

from w2vlab.embedding.files.buffer import LARGEST_SIZE, RowBuffer
from w2vlab.embedding.subwords import LONGEST_NGRAM, Subwords
from w2vlab.errors import InputError
from w2vlab.machine import free_memory

_SIGNATURE = b"\xba\x16\x4f\x2f"
# An old file begins with six small numbers, and then the codes of its loss and its model.
is_fasttext = re.compile(_SIGNATURE + rb"|(?s:...\0){6}[\1-\4]\0{3}[\1-\3]\0{3}").match

_NEWEST_VERSION, _SUPERVISED = 12, 3
_END_OF_LINE = b"</s>"  # The one word that fastText gives no n-grams.
_ENTRY = re.compile(rb"([^\0]*+)\0(.{8})(.)", re.DOTALL)  # A word, its count and its type.
_LONGEST_WORD, _LONGEST_MEAN_ENTRY = 1 << 16, 128
_BLOCK_BYTES = 1 << 19
_WORDS_A_BLOCK = 1 << 12


class _Header(NamedTuple):
    is_new: bool
    size: int
    words: int
    bucket: int
    min_n: int
    max_n: int


class _File:
    """A forward-only stream, which has to hold all that is asked of it."""

    def __init__(self, stream: BinaryIO, name: str) -> None:
        self.name, self._stream, self._ahead = name, stream, b""

    def some(self, most: int) -> bytes:
        """Up to `most` bytes, and none only at the end."""
        block, self._ahead = self._ahead[:most], self._ahead[most:]
        return block or self._stream.read(most)

    def put_back(self, block: bytes) -> None:
        self._ahead = block + self._ahead

    def take(self, size: int, part: str, into: np.ndarray | None = None) -> None:
        """Read `size` bytes into an array, or else pass over them."""
        done = 0
        while done < size:
            if not (block := self.some(min(size - done, _BLOCK_BYTES))):
                raise self.damaged(f"it ends within its {part}")
            if into is not None:
                into.reshape(-1).view(np.uint8)[done : done + len(block)] = memoryview(block)
            done += len(block)

    def unpack(self, layout: str, part: str) -> tuple[int, ...]:
        packed = np.empty(struct.calcsize(layout), np.uint8)
        self.take(len(packed), part, packed)
        return struct.unpack(layout, packed.data)

    def damaged(self, symptom: str) -> InputError:
        return InputError(
            f"{self.name} is a fastText model that is cut off or damaged: {symptom}. "
            "Download or save it again."
        )

    def unsupported(self, kind: str) -> InputError:
        return InputError(
            f"{self.name} is a {kind}, which w2vlab does not read. Open a model that was trained "
            "with skipgram or cbow, or the .vec file that fastText wrote beside this one."
        )


def read_fasttext(stream: BinaryIO, name: str, limit: int | None) -> RowBuffer:
    """The first `limit` words with their counts, and all the n-grams."""
    file = _File(stream, name)
    header = _read_header(file)
    kept, row_bytes = min(header.words, limit or header.words), 4 * header.size
    words, counts = _read_dictionary(file, header.words, kept)
    if _read_shape(file, header) != header.words + header.bucket:
        raise file.damaged("it does not have a row for each word and each bucket")
    buffer = RowBuffer(name, header.size, kept, kept)
    rows = buffer.room(kept)
    file.take(rows.nbytes, "words' vectors", rows)
    file.take((header.words - kept) * row_bytes, "words' vectors")
    if subwords := _read_ngrams(file, header):
        _add_ngrams(rows, words, subwords)
    if not np.isfinite([rows.min(), rows.max()]).all():
        raise file.damaged("the vector of a word holds NaN or infinity")
    if kept == header.words:  # Unless a limit bites, read to the end, so that damage is noticed.
        file.take(_read_shape(file, header) * row_bytes, "output vectors")
        if file.some(1):
            raise file.damaged("it goes on after its last vector")
    buffer.words, buffer.counts, buffer.subwords = words, counts, subwords
    return buffer


def _read_header(file: _File) -> _Header:
    start = file.some(len(_SIGNATURE))
    if not (is_new := start == _SIGNATURE):
        file.put_back(start)
    elif (version := file.unpack("<i", "settings")[0]) > _NEWEST_VERSION:
        raise file.unsupported(f"fastText model in version {version} of the format")
    size, model, bucket, min_n, max_n = file.unpack("<i24x4i12x", "settings")
    entries, words, labels = file.unpack("<3i8x", "dictionary")
    if model == _SUPERVISED:  # Only these can be quantised.
        raise file.unsupported("fastText classifier (a supervised or quantised model)")
    pruned = file.unpack("<q", "dictionary")[0] if is_new else 0
    if not 0 < words == entries or labels or pruned > 0:
        raise file.damaged(f"its dictionary says {words:,} words in {entries:,} entries")
    if not 0 < size <= LARGEST_SIZE or bucket < 0:
        raise file.damaged(f"its settings say {size:,} numbers a word and {bucket:,} buckets")
    if max_n > LONGEST_NGRAM:
        raise file.unsupported(f"fastText model with n-grams of over {LONGEST_NGRAM} characters")
    return _Header(is_new, size, words, bucket, max(min_n, 1), max_n)


def _read_dictionary(file: _File, entries: int, kept: int) -> tuple[list[bytes], np.ndarray]:
    """The first `kept` words, and their counts."""
    words: list[bytes] = []
    counts, rest, seen, used = bytearray(), b"", 0, 0
    while seen < entries:
        if not (block := file.some(_LONGEST_WORD)):
            raise file.damaged("it ends within its dictionary")
        rest, offset = rest + block, 0
        while seen < entries and (entry := _ENTRY.match(rest, offset)):
            word, count, kind = entry.groups()
            if kind != b"\0" or count[-1] >> 7:  # A label, or a count below zero.
                raise file.damaged(f"entry {seen + 1:,} of its dictionary is not a word")
            if seen < kept:
                words.append(word)
                counts += count
            seen, offset = seen + 1, entry.end()
        rest, used = rest[offset:], used + offset
        # Each letter costs several rows to add, so a small file could otherwise take hours.
        unfinished = len(rest) * (seen < entries)
        if unfinished > _LONGEST_WORD or used > _LONGEST_WORD + _LONGEST_MEAN_ENTRY * seen:
            raise file.damaged("the entries of its dictionary are too long to be words")
    file.put_back(rest)
    return words, np.frombuffer(counts, "<i8")


def _read_shape(file: _File, header: _Header) -> int:
    """The number of rows in the matrix that follows."""
    rows, size = file.unpack("<x2q" if header.is_new else "<2q", "vectors")
    if rows < 0 or size != header.size:
        raise file.damaged(f"a matrix does not have the {header.size:,} columns of its settings")
    return rows


def _read_ngrams(file: _File, header: _Header) -> Subwords | None:
    size = 4 * header.bucket * header.size
    if not size or header.max_n < header.min_n:
        file.take(size, "n-grams")
        return None
    if size + 24 * header.bucket > free_memory():  # With the buckets' numbers and their copies.
        raise InputError(
            f"{file.name} is too large for the free memory: its {header.bucket:,} n-gram vectors "
            f"take {size / 1e9:,.1f} GB, whatever the `limit`. Open the .vec file that fastText "
            "wrote beside it, which has the words alone."
        )
    matrix = np.empty((header.bucket, header.size), "<f4")
    file.take(size, "n-grams", matrix)
    matrix.flags.writeable = False
    try:
        return Subwords(header.min_n, header.max_n, header.bucket, np.arange(header.bucket), matrix)
    except InputError as error:  # All else has been checked.
        raise file.damaged("the vector of an n-gram holds NaN or infinity") from error


def _add_ngrams(rows: np.ndarray, words: list[bytes], subwords: Subwords) -> None:
    """Turn each word's own row into the mean of that row and its n-grams' rows."""
    for first in range(0, len(words), _WORDS_A_BLOCK):
        block = slice(first, first + _WORDS_A_BLOCK)
        with np.errstate(all="ignore"):  # The caller refuses what is not finite.
            sums, counts = subwords.sums(words[block])
            is_bare = [word == _END_OF_LINE for word in words[block]]
            sums[is_bare], counts[is_bare] = 0, 0
            rows[block] = (rows[block] + sums) / (1 + counts[:, None])
