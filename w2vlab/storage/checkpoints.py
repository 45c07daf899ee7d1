"""A checkpoint as one safetensors file, so that its weights and its history always agree."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from w2vlab.disk import replacing
from w2vlab.embedding import Vectors
from w2vlab.storage.records import Checkpoint
from w2vlab.text import Tokenizer


def write_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    # safetensors stores a strided array wrongly, and says nothing.
    tensors = {name: np.ascontiguousarray(array) for name, array in checkpoint.arrays.items()}
    if checkpoint.vectors is not None:
        tensors["inputs"] = checkpoint.vectors.matrix
        tensors["words"] = np.frombuffer(json.dumps(checkpoint.vectors.words).encode(), np.uint8)
    summary = {
        "history": checkpoint.history,
        "categories": checkpoint.categories,
        "details": checkpoint.details,
        "finished": checkpoint.finished,
    }
    with replacing(path) as scratch:
        scratch.touch()
        usual_mode = scratch.stat().st_mode  # safetensors makes its file private.
        try:
            safetensors.numpy.save_file(tensors, scratch, {"w2vlab": json.dumps(summary)})
        except safetensors.SafetensorError as error:
            raise OSError(str(error)) from error
        scratch.chmod(usual_mode)


def read_summary(path: Path) -> Checkpoint:
    """The checkpoint without its weights, which costs next to nothing."""
    with safetensors.safe_open(path, "numpy") as file:
        return Checkpoint(**_summary(file))


def read_checkpoint(path: Path, tokenizer: Tokenizer | None, with_arrays: bool) -> Checkpoint:
    with safetensors.safe_open(path, "numpy") as file:
        names, vectors = set(file.keys()), None
        if "inputs" in names:
            words = json.loads(file.get_tensor("words").tobytes())
            vectors = Vectors(words, file.get_tensor("inputs"), tokenizer)
        others = names - {"inputs", "words"}
        wanted = others if with_arrays else {name for name in others if name.startswith("trail.")}
        return Checkpoint(
            vectors, {name: file.get_tensor(name) for name in wanted}, **_summary(file)
        )


def _summary(file: Any) -> dict[str, Any]:
    return json.loads(file.metadata()["w2vlab"])
