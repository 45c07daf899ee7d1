"""The files that commands read and write."""

from pathlib import Path

from w2vlab.embedding import Vectors
from w2vlab.errors import InputError


def open_vectors(path: Path, limit: int | None = None) -> Vectors:
    """The first `limit` vectors of a run folder or a vector file."""
    if not path.expanduser().is_dir():
        return Vectors.load(path, limit)
    from w2vlab.storage import Run  # Slower to import than a small file is to read.

    vectors = Run(path).vectors()
    if not limit:
        return vectors
    words, rows = vectors.words[:limit], vectors.matrix[:limit]
    counts = None if vectors.counts is None else vectors.counts[:limit]
    return Vectors(words, rows, vectors.tokenizer, counts=counts, subwords=vectors.subwords)


def require_new(out: Path, overwrite: bool) -> None:
    """Refuse to replace a file unless that was asked for."""
    if out.expanduser().exists() and not overwrite:
        raise InputError(f"{out} already exists. Choose another name, or add --overwrite.")
