"""The command that turns a file of texts into a file of rows."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import numpy as np

from w2vlab import disk
from w2vlab.cli.files import open_vectors, require_new
from w2vlab.cli.output import escaped, say
from w2vlab.embedding.texts import embed_batches
from w2vlab.errors import InputError
from w2vlab.text.files import FileReader, list_files
from w2vlab.wording import counted


def embed(
    vectors: Path,
    texts: Path,
    /,
    out: Path,
    *,
    weighting: Literal["mean", "sif"] = "mean",
    column: str | None = None,
    encoding: str | None = None,
    limit: int | None = None,
    overwrite: bool = False,
) -> None:
    """Write a vector for each line of a text file, or for each row of a table.

    Args:
        vectors: A run folder or a vector file.
        texts: A text file, a table, or a folder of them.
        out: The NumPy file to write, ending in .npy.
        weighting: sif gives frequent words less weight.
        column: A table's text column.
        encoding: Overrides the detected encoding.
        limit: Read only this many vectors.
        overwrite: Replace the file if it exists.
    """
    texts, out = texts.expanduser(), out.expanduser()
    if out.suffix.lower() != ".npy":
        raise InputError(f"The rows are written as a NumPy file, so end {out.name} with .npy.")
    require_new(out, overwrite)
    if not texts.exists():
        raise InputError(f"There is no file or folder {texts}. Check its name.")
    opened = open_vectors(vectors, limit)
    reader = FileReader(texts, list_files(texts), column, encoding)
    with disk.replacing(out) as scratch:
        batches = embed_batches(opened, reader.texts(), weighting)
        rows = _write_npy(scratch, batches, opened.vector_size)
    say(
        f"Wrote {counted(rows, 'row')} of {counted(opened.vector_size, 'number')} to {escaped(out)}"
    )


def _write_npy(path: Path, batches: Iterable[np.ndarray], size: int) -> int:
    """Write rows as they come, and count them. NumPy pads a header so that its count can grow."""
    rows = 0
    with path.open("wb") as file:

        def write_header() -> None:
            header = {"descr": np.dtype(np.float32).str, "fortran_order": False}
            file.seek(0)
            np.lib.format.write_array_header_1_0(file, header | {"shape": (rows, size)})

        write_header()
        for batch in batches:
            file.write(batch.data)
            rows += len(batch)
        write_header()
    return rows
