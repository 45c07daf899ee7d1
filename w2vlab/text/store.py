"""The folder of an encoded corpus.

    corpus.json       the format's version, sizes, and where the text came from
    ids.bin           little-endian int32 word ids, with SENTENCE_END after each sentence
    words.json        the words, by id
    frequencies.npy   their counts

A folder is named after what it holds and appears by one rename. So it never changes, equal
corpora share one, and processes that encode the same text at once need no lock.
"""

import hashlib
import json
import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from w2vlab import disk
from w2vlab.errors import InputError

SENTENCE_END = -1
FORMAT = 1
MANIFEST, IDS, WORDS, FREQUENCIES = "corpus.json", "ids.bin", "words.json", "frequencies.npy"
_ABANDONED_AFTER = 7 * 24 * 3600


def digest_of(value: Any) -> str:
    """A short name for a JSON value."""
    return hashlib.sha256(json.dumps([FORMAT, value], sort_keys=True).encode()).hexdigest()[:24]


def is_encoded(folder: Path) -> bool:
    """Whether this is meant as an encoded corpus, whole or not, rather than as text."""
    return (folder / MANIFEST).is_file() and (folder / IDS).is_file()


def read_manifest(folder: Path) -> dict[str, Any]:
    """What a folder says about itself, once it is known to be whole."""
    if not (folder / MANIFEST).is_file():
        raise InputError(f"There is no encoded corpus in {folder}. Load its text again.")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        version = manifest["format"]
        whole = version == FORMAT and all(
            (folder / name).stat().st_size == manifest["sizes"][name]
            for name in (IDS, WORDS, FREQUENCIES)
        )
    except (OSError, ValueError, KeyError, TypeError):
        version, whole = FORMAT, False
    if version != FORMAT:
        raise InputError(
            f"The corpus in {folder} has format {version}, and this w2vlab reads format {FORMAT}. "
            "Load its text again."
        )
    if not whole:
        raise InputError(f"The encoded corpus in {folder} is damaged. Load its text again.")
    return manifest


def _is_whole(folder: Path) -> bool:
    try:
        read_manifest(folder)
    except InputError:
        return False
    return True


@contextmanager
def draft() -> Iterator[Path]:
    """A scratch folder that is removed unless it was published."""
    drafts = disk.home("corpora", ".drafts")
    for left in drafts.glob(f"*/{IDS}"):  # by a process that was killed
        with suppress(OSError):
            if time.time() - left.stat().st_mtime > _ABANDONED_AFTER:
                shutil.rmtree(left.parent)
    folder = drafts / uuid.uuid4().hex
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def publish(
    folder: Path,
    words: list[str],
    frequencies: np.ndarray,
    ids_digest: bytes,
    facts: dict[str, Any],
) -> Path:
    """Complete a draft that holds the ids, and move it to its lasting place."""
    spelled = json.dumps(words).encode()
    (folder / WORDS).write_bytes(spelled)
    np.save(folder / FREQUENCIES, frequencies)
    sizes = {name: (folder / name).stat().st_size for name in (IDS, WORDS, FREQUENCIES)}
    n_tokens = int(frequencies.sum())
    manifest = facts | {
        "format": FORMAT,
        "fingerprint": hashlib.sha256(ids_digest + spelled).hexdigest(),
        "n_tokens": n_tokens,
        "n_sentences": sizes[IDS] // 4 - n_tokens,
        "sizes": sizes,
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1))
    final = disk.home("corpora") / digest_of(manifest)
    if final.exists():
        if _is_whole(final):
            return final
        shutil.rmtree(final, ignore_errors=True)
    for path in folder.iterdir():
        with path.open("r+b") as written:
            os.fsync(written.fileno())
    try:
        folder.rename(final)
    except OSError:
        if not _is_whole(final):  # else another process got there first
            raise
    return final


def remember(key: str, folder: Path) -> None:
    """Note which folder holds the corpus for some files and options."""
    with disk.replacing(disk.home("corpora", ".index") / key) as note:
        note.write_text(folder.name)


def recall(key: str) -> Path | None:
    """The folder that `remember` noted, if it is still whole."""
    note = disk.home("corpora", ".index") / key
    if not note.exists():
        return None
    folder = disk.home("corpora") / note.read_text()
    return folder if _is_whole(folder) else None
