"""A checkpoint as one safetensors file, so that its weights and its history always agree."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import safetensors
import safetensors.numpy
import xxhash

from w2vlab.disk import replacing
from w2vlab.embedding import Vectors
from w2vlab.embedding.subwords import Subwords
from w2vlab.storage.records import Checkpoint, Description
from w2vlab.text import Tokenizer

_SUMMARY, _CHECKSUMS = "w2vlab", "checksums"


def write_checkpoint(path: Path, checkpoint: Checkpoint, run_id: str) -> None:
    # safetensors stores a strided array wrongly, and says nothing.
    tensors = {name: np.ascontiguousarray(array) for name, array in checkpoint.arrays.items()}
    if checkpoint.vectors is not None:
        tensors["inputs"] = checkpoint.vectors.matrix
        tensors["words"] = np.frombuffer(json.dumps(checkpoint.vectors.words).encode(), np.uint8)
        if checkpoint.vectors.counts is not None:
            tensors["counts"] = checkpoint.vectors.counts
        if grams := checkpoint.vectors.subwords:
            tensors["ngrams"], tensors["ngram_buckets"] = grams.matrix, grams.buckets
            tensors["ngram_sizes"] = np.array([grams.min_n, grams.max_n, grams.bucket])
    fields = "history", "categories", "details", "finished"
    summary = json.dumps({name: getattr(checkpoint, name) for name in fields})
    checksums = {name: _checksum(array) for name, array in tensors.items()}
    checksums[_SUMMARY] = _summary_checksum(summary, run_id)
    with replacing(path) as scratch:
        scratch.touch()
        usual_mode = scratch.stat().st_mode  # safetensors makes its file private.
        try:
            metadata = {_SUMMARY: summary, _CHECKSUMS: json.dumps(checksums)}
            safetensors.numpy.save_file(tensors, scratch, metadata)
        except safetensors.SafetensorError as error:
            raise OSError(str(error)) from error
        scratch.chmod(usual_mode)


def read_checkpoint(path: Path, about: Description, wanted: Callable[[str], bool]) -> Checkpoint:
    """The summary and the tensors that are `wanted`, each checked as it is read."""
    with safetensors.safe_open(path, "numpy") as file:
        metadata, names = dict(file.metadata()), set(file.keys())
        tensors = {name: file.get_tensor(name) for name in filter(wanted, names)}
    summary = metadata.pop(_SUMMARY)
    if metadata:
        stored = json.loads(metadata[_CHECKSUMS])
        if stored.pop(_SUMMARY) != _summary_checksum(summary, about.id) or set(stored) != names:
            raise ValueError("its header has changed, or belongs to another run")
        changed = [name for name, array in tensors.items() if stored[name] != _checksum(array)]
    else:  # Format 1 has no checksums. A trail's ranks may be NaN.
        weights = {"inputs", "outputs", "original"}.intersection(tensors)
        changed = [name for name in weights if not np.isfinite(tensors[name]).all()]
    if changed:
        raise ValueError(f"its {' and '.join(sorted(changed))} are not those that were saved")
    vectors = None
    if "inputs" in tensors:
        words = json.loads(tensors.pop("words").tobytes())
        tokenizer = Tokenizer.from_dict(about.tokenizer) if about.tokenizer else None
        tensors["inputs"].flags.writeable = False  # So that Vectors need not copy it.
        subwords, counts = None, tensors.pop("counts", None)
        if "ngrams" in tensors:
            sizes = tensors.pop("ngram_sizes").tolist()
            subwords = Subwords(*sizes, tensors.pop("ngram_buckets"), tensors.pop("ngrams"))
        vectors = Vectors(words, tensors.pop("inputs"), tokenizer, counts=counts, subwords=subwords)
    return Checkpoint(vectors, tensors, **json.loads(summary))


def _checksum(array: np.ndarray) -> str:
    digest = xxhash.xxh3_64(f"{array.dtype} {array.shape}".encode())
    digest.update(array.reshape(-1).view(np.uint8).data)
    return digest.hexdigest()


def _summary_checksum(summary: str, run_id: str) -> str:
    return xxhash.xxh3_64_hexdigest(f"{run_id} {summary}".encode())
