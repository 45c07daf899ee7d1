"""Vectors to a file, whose ending chooses the format."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
from xopen import xopen

from w2vlab.disk import flush, replacing
from w2vlab.embedding.files.decimals import LONGEST_NUMBER, format_rows
from w2vlab.errors import InputError

_COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
_NUMBERS_A_BLOCK = 1 << 17
_METADATA_HEADER = "word\tcount"


def write_vectors(
    path: Path, words: Sequence[str], matrix: np.ndarray, counts: np.ndarray | None = None
) -> list[Path]:
    """Write the file whole or not at all. Returns the files written."""
    compressed = path.suffix in _COMPRESSIONS
    ending = (path.with_suffix("") if compressed else path).suffix.lower()
    if ending not in (".vec", ".txt", ".bin", ".tsv") or (compressed and ending == ".tsv"):
        raise InputError(
            f"The name {path.name!r} does not say which format to write. End it in .vec or .txt "
            "for word2vec text or .bin for word2vec binary, each with an optional .gz, "
            "or in .tsv for the Embedding Projector."
        )
    if ending == ".tsv":
        return _write_projector(path, words, matrix, counts)
    _write_word2vec(path, words, matrix, binary=ending == ".bin")
    return [path]


def _write_word2vec(path: Path, words: Sequence[str], matrix: np.ndarray, binary: bool) -> None:
    _refuse_unwritable(words, r" \t\n\r\x00", "word2vec format")
    # word2vec.c ends each binary row with a line break. Here the next word carries it.
    before = "\n" if binary else ""
    labels = (f"{before}{word} ".encode() for word in words)
    with replacing(path) as scratch, xopen(scratch, "wb") as file:
        file.write(b"%d %d" % matrix.shape + (b"" if binary else b"\n"))
        for block in _blocks(matrix):
            rows = block.astype("<f4", copy=False) if binary else _lines(block, " ")
            pairs = zip(rows, labels, strict=False)
            file.write(b"".join(chain.from_iterable((label, row) for row, label in pairs)))
        file.write(before.encode())


def _write_projector(
    path: Path, words: Sequence[str], matrix: np.ndarray, counts: np.ndarray | None
) -> list[Path]:
    """The numbers go in one file and the words in another, with their counts if known."""
    _refuse_unwritable(words, r"\t\n\r", "the Embedding Projector's format")
    lines = words
    if counts is not None:  # The Projector wants a header over two columns, and none over one.
        lines = [_METADATA_HEADER, *map("{}\t{}".format, words, counts.tolist())]
    metadata, labels = path.with_suffix(".metadata.tsv"), "\n".join([*lines, ""]).encode()
    with replacing(path, flushed=False) as numbers_scratch:
        if path.is_dir():  # Found only at the last rename, it would leave new words behind.
            raise InputError(f"{path} is a folder. Choose another name.")
        if metadata.exists() and metadata.read_bytes() != labels and not _is_export(path, metadata):
            raise InputError(
                f"{metadata} already exists, and is not part of an earlier export to {path.name}. "
                "The words would replace it, so move it or choose another name."
            )
        with numbers_scratch.open("wb") as file:
            for block in _blocks(matrix):
                file.write(b"".join(_lines(block, "\t")))
        flush(numbers_scratch)  # Both are on the disk before either replaces an old file.
        with replacing(metadata) as words_scratch:
            words_scratch.write_bytes(labels)
    return [path, metadata]


def _is_export(numbers: Path, metadata: Path) -> bool:
    """Whether two files are a pair as we write them: for each row a word, and at most a count."""
    if not numbers.exists():
        return False
    labels, header = metadata.read_bytes(), f"{_METADATA_HEADER}\n".encode()
    if labels.startswith(header):
        labels = re.sub(rb"\t\d+\n", b"\n", labels.removeprefix(header))
    with numbers.open("rb") as rows:
        return b"\t" not in labels and labels.count(b"\n") == sum(1 for _ in rows)


def _refuse_unwritable(words: Sequence[str], separators: str, format_name: str) -> None:
    unwritable = re.compile(rf"[{separators}\ud800-\udfff]")
    if all(words) and not unwritable.search("".join(words)):
        return
    word = next(word for word in words if not word or unwritable.search(word))
    raise InputError(
        f"The word {word!r:.60} cannot be written in {format_name}, where a word is valid "
        "Unicode, never empty, and ends at white space. Respell it, with _ for a space: "
        "Vectors(new_words, vectors.matrix)."
    )


def _blocks(matrix: np.ndarray) -> Iterator[np.ndarray]:
    step = max(1, _NUMBERS_A_BLOCK // matrix.shape[1])
    return (matrix[start : start + step] for start in range(0, len(matrix), step))


def _lines(rows: np.ndarray, separator: str) -> list[memoryview]:
    text, ends = np.empty(rows.size * LONGEST_NUMBER, np.uint8), np.empty(len(rows), np.int64)
    format_rows(rows.view(np.uint32), ord(separator), text, ends)
    view = text.data
    return [view[start:end] for start, end in pairwise([0, *ends.tolist()])]
