"""The demo: a corpus and an analogy set, generated from tables of facts and inflections."""

import hashlib
from pathlib import Path
from typing import Any

from w2vlab.datasets.catalogue import Dataset
from w2vlab.datasets.checksums import checksum
from w2vlab.disk import home, replacing

# Gentler than the defaults, so that the curves keep climbing and every setting has room to help.
DEMO_SETTINGS: dict[str, Any] = {
    "vector_size": 128,
    "window": 5,
    "negative": 5,
    "sample": 5e-5,
    "alpha": 0.03,
    "min_alpha": 0.0001,
    "epochs": 15,
}


def generated_file(dataset: Dataset) -> Path:
    """The demo's corpus or analogy file, written on first use and again after damage."""
    # The folder is named after the generator's source, so an upgrade never serves a stale file.
    source = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    path = home("generated", hashlib.sha256(source).hexdigest()[:12]) / dataset.filename
    note = path.with_suffix(".checksum")
    if not (path.exists() and note.exists() and note.read_text("latin-1") == checksum(path)):
        from w2vlab.datasets.demo.generator import analogy_lines, corpus_lines

        lines = corpus_lines() if dataset.kind == "corpus" else analogy_lines()
        with replacing(path) as scratch:
            scratch.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")
            with replacing(note) as scratch_note:
                scratch_note.write_text(checksum(scratch))
    return path
