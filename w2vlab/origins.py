"""Growing a model: what a run takes over from earlier vectors, and what it adds to them."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from w2vlab.embedding import Vectors
from w2vlab.embedding.subwords import Subwords, mean_rows
from w2vlab.errors import InputError
from w2vlab.storage import Contents, CorpusRecord, Run
from w2vlab.text import Corpus
from w2vlab.training import Settings
from w2vlab.training.huffman import huffman_paths
from w2vlab.training.task import Task, WordParts
from w2vlab.training.trainer import starting_weights
from w2vlab.training.vocabulary import Vocabulary
from w2vlab.training.weights import Weights, frozen_copy


@dataclass(frozen=True)
class Origin:
    """Weights to begin with, in place of random ones."""

    vectors: Vectors
    outputs: np.ndarray | None = None  # Z.
    is_tree: bool = False  # Whether Z has a row for each inner node, and not for each word.
    offset: np.ndarray | None = None  # What centring took from the vectors.
    corpus: CorpusRecord | None = None  # The text that it was last trained on.
    folder: str | None = None

    @classmethod
    def load(cls, initial: Any) -> "Origin":
        """From Vectors, a run folder, a vector file, or gensim's vectors or model."""
        if isinstance(initial, Origin):
            return initial
        if isinstance(initial, Vectors):
            return cls(initial)
        if isinstance(initial, str | os.PathLike):
            if not isinstance(initial, Run) and not Path(initial).expanduser().is_dir():
                return cls(Vectors.load(initial))
            run = Run(initial)
            return cls.of(run.contents(), run)
        if hasattr(getattr(initial, "wv", initial), "index_to_key"):
            return cls(Vectors.from_gensim(initial), getattr(initial, "syn1neg", None))
        raise InputError(
            f"initial cannot be of type {type(initial).__name__}. Give a Word2Vec, Vectors, a Run, "
            "the path of a run folder or a vector file, or gensim's KeyedVectors or model."
        )

    @classmethod
    def of(cls, contents: Contents, run: Run | None = None) -> "Origin":
        """From a run's latest checkpoint. A stored fine-tuning gets the rest from its parent."""
        about, saved, folder = contents.description, contents.checkpoint, run and str(run.folder)
        if saved.vectors is None:
            raise InputError(f"{about.name} has no vectors to continue from. Train it first.")
        if "outputs" not in saved.arrays and run and (parent := run.parent()):
            inherited = cls.of(parent.contents(), parent)
            if inherited.vectors.words == saved.vectors.words:
                return inherited.tuned(saved.vectors, folder)
        is_tree = about.settings.get("objective") == "hierarchical_softmax"
        outputs, offset = map(saved.arrays.get, ("outputs", "offset"))
        return cls(saved.vectors, outputs, is_tree, offset, about.corpus, folder)

    def tuned(self, vectors: Vectors, folder: str | None) -> Self:
        """The same model, with its words moved to these vectors."""
        old = self.vectors
        moved = Vectors(
            old.words, vectors.matrix, old.tokenizer, counts=old.counts, subwords=old.subwords
        )
        return replace(self, vectors=moved, folder=folder)

    @property
    def shape(self) -> dict[str, Any]:
        """The settings that the vectors themselves show."""
        grams = self.vectors.subwords
        sizes = {x: getattr(grams, x) for x in ("min_n", "max_n", "bucket")} if grams else {}
        return {"vector_size": self.vectors.vector_size, "subwords": grams is not None} | sizes

    def has_read(self, corpus: Corpus) -> bool:
        """Whether this is the text that it was last trained on."""
        return self.corpus is not None and self.corpus.fingerprint == corpus.fingerprint

    def counts(self, corpus: Corpus) -> np.ndarray:
        """As stored, else from its own text, which may be `corpus`, and else zeros."""
        if self.vectors.counts is not None:
            return self.vectors.counts
        if self.corpus:
            with suppress(InputError):
                text = corpus if self.has_read(corpus) else self.corpus.open()
                return Vocabulary.given(text, self.vectors.words).counts
        return np.zeros(len(self.vectors), np.int64)


def grow(origin: Origin, corpus: Corpus, settings: Settings) -> tuple[Task, Weights]:
    """The old words in their order and then the new ones, and the weights that they start with."""
    old = origin.vectors
    if old.vector_size != settings.vector_size:
        raise InputError(
            f"The initial vectors have {old.vector_size} numbers each, but vector_size is "
            f"{settings.vector_size}. Set vector_size={old.vector_size}, or leave it unset."
        )
    counts = origin.counts(corpus)
    task = Task(corpus, settings, _grown_vocabulary(origin, counts, corpus, settings.min_count))
    fresh = starting_weights(task)
    outputs = _outputs(origin, counts, task, fresh.outputs)
    if task.parts and fresh.parts is not None:
        parts = _parts(old, task.parts, settings.bucket, fresh.parts)
        inputs = task.parts.compose(parts)
    else:
        parts, inputs = None, fresh.inputs
        for row, word in enumerate(task.vocabulary.words[len(old) :], len(old)):
            if (alike := old.caseless_index.get(word.casefold())) is not None:
                inputs[row] = old.matrix[alike]
    inputs[: len(old)] = old.matrix
    return task, Weights(inputs, outputs, origin.offset, parts)


def with_absent_words_kept(weights: Weights, before: Weights, vocabulary: Vocabulary) -> Weights:
    """Words that the text lacks stay as they were, whatever rounding or their n-grams did."""
    is_absent = (vocabulary.in_corpus == 0)[:, None]
    if not is_absent.any():
        return weights
    old, new = before.inputs, weights.inputs
    kept = frozen_copy(new.shape, lambda rows: np.where(is_absent[rows], old[rows], new[rows]))
    return replace(weights, inputs=kept)


def _grown_vocabulary(
    origin: Origin, counts: np.ndarray, corpus: Corpus, min_count: int
) -> Vocabulary:
    known = Vocabulary.given(corpus, origin.vectors.words)
    if not known.in_corpus.any():
        raise InputError(
            f"The initial vectors have none of the words of {corpus.name}, so nothing would tie "
            "the new words to the old. Check that both spell words alike, or train without them."
        )
    new = np.flatnonzero(known.of_ids[: corpus.vocabulary_size(min_count)] < 0)
    words = (*known.words, *(corpus.words[number] for number in new))
    counts = counts if origin.has_read(corpus) else counts + known.in_corpus
    return Vocabulary.given(corpus, words, np.concatenate([counts, corpus.frequencies[new]]))


def _outputs(origin: Origin, counts: np.ndarray, task: Task, zeros: np.ndarray) -> np.ndarray:
    """Z, with the origin's rows if they still stand for the same words or inner nodes."""
    if origin.outputs is None or origin.is_tree != (task.tree is not None):
        return zeros
    if task.tree and not all(map(np.array_equal, task.tree, huffman_paths(counts))):
        return zeros
    outputs = zeros.copy()
    outputs[: len(origin.outputs)] = origin.outputs
    return outputs


def _parts(old: Vectors, of_words: WordParts, bucket: int, parts: np.ndarray) -> np.ndarray:
    """Fill in random parts, so that each old word is the mean of its own."""
    starts, words = of_words.starts[: len(old) + 1], len(of_words.starts) - 1
    rows, sizes = of_words.parts[: starts[-1]], np.diff(starts)
    if old.subwords and old.subwords.bucket == bucket:
        _copy_ngrams(old.subwords, of_words.buckets, parts[words:])
    else:  # An n-gram starts as the mean of the old words that have it.
        having = np.repeat(np.arange(len(old)), sizes)[np.argsort(rows, kind="stable")]
        used, uses = np.unique(rows, return_counts=True)
        parts[used] = mean_rows(old.matrix, np.append(0, uses.cumsum()), having)
    parts[: len(old)] = 0
    parts[: len(old)] = (old.matrix - mean_rows(parts, starts, rows)) * sizes[:, None]
    return parts


def _copy_ngrams(old: Subwords, buckets: np.ndarray, rows: np.ndarray) -> None:
    _, here, there = np.intersect1d(buckets, old.buckets, assume_unique=True, return_indices=True)
    rows[here] = old.matrix[there]
