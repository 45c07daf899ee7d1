"""Noticing damage in the files that w2vlab makes."""

import hashlib
from pathlib import Path

import xxhash


def checksum(path: Path) -> str:
    """A file's XXH3 hash, which takes about as long as reading it."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()  # type: ignore[arg-type]
