"""A vector file to words and rows. Its content tells the format, so there is no flag for it."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from w2vlab.embedding.files.binary_rows import read_binary_rows
from w2vlab.embedding.files.buffer import LARGEST_SIZE, Loaded, RowBuffer
from w2vlab.embedding.files.fasttext import is_fasttext, read_fasttext
from w2vlab.embedding.files.text_rows import is_numeric, read_text_rows, size_without_header
from w2vlab.errors import InputError
from w2vlab.text.decoding import TextStream
from w2vlab.text.unpacking import open_binary

_BLOCK_BYTES = 1 << 19
_SAMPLE_BYTES = 1 << 22
_SAMPLE_LINES = 25

# UTF-16 and UTF-32, where even digits are not their ASCII bytes.
_WIDE = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
_HEADER = re.compile(rb"\s*+(\d{1,15})[ \t]++(\d{1,15})[ \t]*+(?:\r\n?|\n|\Z)")
_OTHER_FORMATS = {
    rb"\x80[\x02-\x05]": "is a Python pickle, such as a model saved by gensim. Opening one can run "
    "code, so w2vlab never does. If you trust it, load it in gensim and export it with "
    "model.wv.save_word2vec_format('out.vec').",
    rb"\x93NUMPY": "is a NumPy array, which has no words. Use Vectors(words, numpy.load(path)).",
}


def read_vectors(
    path: Path, limit: int | None, max_bytes: int | None, encoding: str | None
) -> Loaded:
    """The first `limit` words of a file, and their rows."""
    with open_binary(path, max_bytes) as stream:
        text = TextStream(stream, path.name, encoding)  # which checks the encoding's name
        start = stream.peek(64)  # type: ignore[attr-defined]
        if is_fasttext(start):
            return read_fasttext(stream, path.name, limit).finish(encoding)
        if start.startswith(_WIDE):
            return _read((block.encode() for block in text), path.name, limit).finish(None)
        blocks = iter(lambda: stream.read(_BLOCK_BYTES), b"")
        return _read(blocks, path.name, limit).finish(encoding)


def _read(blocks: Iterator[bytes], name: str, limit: int | None) -> RowBuffer:
    sample = b"".join(islice(blocks, _SAMPLE_BYTES // _BLOCK_BYTES)).removeprefix(codecs.BOM_UTF8)
    for signature, explanation in _OTHER_FORMATS.items():
        if re.match(signature, sample, re.DOTALL):
            raise InputError(f"{name} {explanation}")
    header = _HEADER.match(sample)
    body = sample[header.end() :] if header else sample
    lines = _first_lines(body)
    if not lines:
        claim = f", though its header says {int(header[1])}" if header else ""
        raise InputError(f"{name} holds no vectors{claim}. Download or export it again.")
    blocks = chain([body], blocks)
    if not header:
        buffer = RowBuffer(name, size_without_header(name, lines), 0, limit)
        read_text_rows(blocks, buffer, line=1)
        return buffer

    count, size = int(header[1]), int(header[2])
    line = len(header[0].splitlines())
    if not 0 < size <= LARGEST_SIZE:
        raise InputError(
            f"{name}, line {line}: the header says {size} numbers a word, but a vector has from 1 "
            f"to {LARGEST_SIZE:,}. The header should be the number of words, then of dimensions."
        )
    # Without a limit that bites, read to the end, so that a wrong count is noticed.
    buffer = RowBuffer(
        name, size, min(count, limit or count), limit if limit and limit < count else None
    )
    if _is_binary(lines, name):
        read_binary_rows(blocks, buffer)
    else:
        read_text_rows(blocks, buffer, line + 1)
    if len(buffer.words) != (buffer.limit or count):
        raise InputError(
            f"{name}, line {line}: the header says {count} words, but the file holds "
            f"{len(buffer.words)}. Mend the header, or download the file again if it is cut off."
        )
    return buffer


def _first_lines(body: bytes) -> list[bytes]:
    lines = (match[0].rstrip(b" \t") for match in re.finditer(rb"[^\r\n]+", body))
    return list(islice(filter(None, lines), _SAMPLE_LINES))


def _is_binary(lines: list[bytes], name: str) -> bool:
    """Lines of text end with a number. Faulty ones may not, but they still hold no raw bytes."""
    endings = [line.replace(b"\t", b" ").rpartition(b" ") for line in lines]
    if 2 * sum(bool(gap and is_numeric(last)) for _, gap, last in endings) > len(lines):
        return False
    after_first_word = b"".join(lines).partition(b" ")[2]
    return bool(re.search(rb"[^\t -~]", after_first_word)) or ".bin" in Path(name).suffixes
