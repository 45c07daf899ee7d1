"""A checkpoint as one safetensors file, so that its weights and its history always agree."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import safetensors
import safetensors.numpy
import xxhash

from w2vlab.disk import replacing
from w2vlab.embedding import Subwords, Vectors
from w2vlab.storage.records import Checkpoint, Description
from w2vlab.text import Tokenizer

_SUMMARY, _CHECKSUMS = "w2vlab", "checksums"


def write_checkpoint(path: Path, checkpoint: Checkpoint, run_id: str) -> None:
    # safetensors stores a strided array wrongly, and says nothing.
    tensors = {name: np.ascontiguousarray(array) for name, array in checkpoint.arrays.items()}
    if checkpoint.vectors is not None:
        tensors |= _as_tensors(checkpoint.vectors)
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
    vectors = _take_vectors(tensors, about) if "inputs" in tensors else None
    return Checkpoint(vectors, tensors, **json.loads(summary))


def _as_tensors(vectors: Vectors) -> dict[str, np.ndarray]:
    tensors = {"inputs": vectors.matrix, "words": _as_json(vectors.words)}
    if vectors.tokenizer and any(findings := vectors.tokenizer.findings):
        tensors["findings"] = _as_json(findings._asdict())
    if vectors.counts is not None:
        tensors["counts"] = vectors.counts
    if grams := vectors.subwords:
        sizes = np.array([grams.min_n, grams.max_n, grams.bucket], np.int64)
        tensors |= {"ngrams": grams.matrix, "ngram_buckets": grams.buckets, "ngram_sizes": sizes}
    return tensors


def _as_json(value: object) -> np.ndarray:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def _take_vectors(tensors: dict[str, np.ndarray], about: Description) -> Vectors:
    """The reverse of `_as_tensors`. It removes what it uses."""
    take = tensors.pop
    words, subwords = json.loads(take("words").tobytes()), None
    findings = json.loads(take("findings").tobytes()) if "findings" in tensors else None
    tokenizer = Tokenizer.from_dict(about.tokenizer, findings) if about.tokenizer else None
    if "ngrams" in tensors:
        min_n, max_n, bucket = take("ngram_sizes").tolist()
        subwords = Subwords(min_n, max_n, bucket, take("ngram_buckets"), take("ngrams"))
    counts = take("counts", None)
    vectors = Vectors(words, take("inputs"), tokenizer, counts=counts, subwords=subwords)
    vectors.rare_words = about.rare_words
    return vectors


def _checksum(array: np.ndarray) -> str:
    digest = xxhash.xxh3_64(f"{array.dtype} {array.shape}".encode())
    digest.update(array.reshape(-1).view(np.uint8).data)
    return digest.hexdigest()


def _summary_checksum(summary: str, run_id: str) -> str:
    return xxhash.xxh3_64_hexdigest(f"{run_id} {summary}".encode())
