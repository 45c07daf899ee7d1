"""The folder of an encoded corpus.

    corpus.json       the format's version, sizes, and where the text came from
    ids.bin           little-endian int32 word ids, with SENTENCE_END after each sentence
    words.json        the words, by id
    frequencies.npy   their counts
    checksums.txt     the XXH3 hash of each of those. Releases up to 0.2.0 did not write it.

A folder is named after what it holds and appears by one rename. A repair renames whole files over
damaged ones. So a whole file never changes, equal corpora share a folder, and no one needs a lock.
"""

import hashlib
import io
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import numpy as np

from w2vlab import disk
from w2vlab.datasets.checksums import checksum
from w2vlab.errors import InputError

SENTENCE_END = -1
FORMAT = 1
MANIFEST, IDS, WORDS, FREQUENCIES = "corpus.json", "ids.bin", "words.json", "frequencies.npy"
CHECKSUMS = "checksums.txt"
_CONTENTS = IDS, WORDS, FREQUENCIES, MANIFEST
_DIGEST = re.compile(r"[0-9a-f]{24}")
_BYTES_AT_ONCE = 1 << 22


def digest_of(value: Any) -> str:
    """A short name for a JSON value."""
    return hashlib.sha256(json.dumps([FORMAT, value], sort_keys=True).encode()).hexdigest()[:24]


def is_encoded(folder: Path) -> bool:
    """Whether this is meant as an encoded corpus, whole or not, rather than as text."""
    return (folder / MANIFEST).is_file() and (folder / IDS).is_file()


def read_manifest(folder: Path) -> dict[str, Any]:
    """What a folder says about itself, once every byte of it is known to be whole."""
    version, whole = FORMAT, False
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        version = manifest["format"]
        if (folder / CHECKSUMS).exists():
            whole = (folder / CHECKSUMS).read_bytes() == _checksums(folder)
        else:
            whole = _agrees_with_itself(folder, manifest)
    except PermissionError:
        raise InputError(f"The corpus in {folder} cannot be read. Check its permissions.") from None
    except (OSError, ValueError, KeyError, TypeError):
        if not any((folder / name).exists() for name in _CONTENTS):
            raise InputError(
                f"There is no encoded corpus in {folder}. Load its text again."
            ) from None
    if version != FORMAT:
        raise InputError(
            f"The corpus in {folder} has format {version}, and this w2vlab reads format {FORMAT}. "
            "Load its text again."
        )
    if not whole:
        raise InputError(f"The encoded corpus in {folder} is damaged. Load its text again.")
    return manifest


def is_whole(folder: Path) -> bool:
    """Whether a folder holds an encoded corpus with no damaged byte."""
    try:
        read_manifest(folder)
    except InputError:
        return False
    return True


def map_ids(path: Path, mode: Literal["r", "r+"] = "r") -> np.ndarray:
    """A file of ids as an array."""
    try:
        return np.memmap(path, np.int32, mode)
    except OSError as error:
        raise InputError(
            f"Could not map {path} into memory: {error.strerror}. "
            "Raise this process's limits (ulimit), or use a smaller corpus."
        ) from error


def publish(
    draft: Path,
    words: list[str],
    frequencies: np.ndarray,
    ids_digest: bytes,
    facts: dict[str, Any],
) -> Path:
    """Complete a draft that holds the ids, and move it to its lasting place."""
    spelled = json.dumps(words).encode()
    (draft / WORDS).write_bytes(spelled)
    (draft / FREQUENCIES).write_bytes(_as_npy(frequencies))
    sizes = {name: (draft / name).stat().st_size for name in (IDS, WORDS, FREQUENCIES)}
    n_tokens = int(frequencies.sum())
    manifest = facts | {
        "format": FORMAT,
        "fingerprint": _fingerprint(ids_digest, spelled),
        "n_tokens": n_tokens,
        "n_sentences": sizes[IDS] // 4 - n_tokens,
        "sizes": sizes,
    }
    (draft / MANIFEST).write_bytes(_as_json(manifest))
    (draft / CHECKSUMS).write_bytes(_checksums(draft))
    return _install(draft, digest_of(manifest))


def pack(folder: Path) -> dict[str, bytes]:
    """A whole corpus as file names and contents, for `unpack` on another machine."""
    read_manifest(folder)
    checksums = {CHECKSUMS: _checksums(folder)}
    return checksums | {name: (folder / name).read_bytes() for name in _CONTENTS}


def unpack(name: str, files: Mapping[str, bytes]) -> Path:
    """Keep what `pack` gave as corpora/`name`, in place of a damaged copy. Returns the folder."""
    if Path(name).name != name or name[:1] in ("", ".") or set(files) != {*_CONTENTS, CHECKSUMS}:
        raise InputError(f"{name!r} is not a packed corpus. Use one w2vlab on every machine.")
    corpora = disk.home("corpora")
    with disk.writing(corpora / name), disk.draft(corpora) as draft:
        for file, content in files.items():
            (draft / file).write_bytes(content)
        if not is_whole(draft):
            raise InputError(f"The corpus {name} was damaged on its way here. Send it again.")
        return _install(draft, name)


def remember(key: str, folder: Path) -> None:
    """Note which folder holds the corpus for some files and options."""
    with disk.replacing(disk.home("corpora", ".index") / key) as note:
        note.write_text(folder.name)


def recall(key: str) -> Path | None:
    """The folder that `remember` noted. Opening it tells whether it is still there, and whole."""
    with suppress(OSError):
        name = (disk.home("corpora", ".index") / key).read_text("latin-1")
        if _DIGEST.fullmatch(name):
            return disk.home("corpora") / name
    return None


def _install(draft: Path, name: str) -> Path:
    """Give a whole draft its name, or mend the folder that has that name."""
    final = draft.with_name(name)
    for path in draft.iterdir():
        disk.flush(path)
    with suppress(OSError):  # The name is taken.
        return draft.rename(final)
    if is_whole(final) and read_manifest(final) != read_manifest(draft):
        raise InputError(f"{final} already holds another corpus. Rename one of the two folders.")
    final.mkdir(exist_ok=True)
    for file in *_CONTENTS, CHECKSUMS:
        # Windows cannot replace a file that is mapped, so whole ones stay.
        if not (final / file).exists() or checksum(final / file) != checksum(draft / file):
            (draft / file).replace(final / file)
    return final


def _checksums(folder: Path) -> bytes:
    return "".join(f"{checksum(folder / name)}  {name}\n" for name in _CONTENTS).encode()


def _agrees_with_itself(folder: Path, manifest: dict[str, Any]) -> bool:
    """The slower check of a folder with no checksums: by its fingerprint, counts and name."""
    spelled, digest = (folder / WORDS).read_bytes(), hashlib.sha256()
    counts = np.zeros(1 + len(json.loads(spelled)), np.int64)  # sentence ends, then each word
    with (folder / IDS).open("rb") as file:
        while chunk := file.read(_BYTES_AT_ONCE):
            digest.update(chunk)
            ids = np.frombuffer(chunk, np.int32)
            if ids.min() < SENTENCE_END or ids.max() >= len(counts) - 1:
                return False
            counts += np.bincount(ids - SENTENCE_END, minlength=len(counts))
    return bool(
        manifest["fingerprint"] == _fingerprint(digest.digest(), spelled)
        and (folder / FREQUENCIES).read_bytes() == _as_npy(counts[1:])
        and (manifest["n_sentences"], manifest["n_tokens"]) == (counts[0], counts[1:].sum())
        and (folder / MANIFEST).read_bytes().replace(b"\r\n", b"\n") == _as_json(manifest)
        and (folder.name == digest_of(manifest) or not _DIGEST.fullmatch(folder.name))
    )


def _fingerprint(ids_digest: bytes, spelled: bytes) -> str:
    return hashlib.sha256(ids_digest + spelled).hexdigest()


def _as_json(manifest: dict[str, Any]) -> bytes:
    return json.dumps(manifest, indent=1).encode()


def _as_npy(array: np.ndarray) -> bytes:
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()
