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
from w2vlab.training.newcomers import guessed_rows, missing_mean
from w2vlab.training.presets import settings_for_size
from w2vlab.training.task import Task, WordParts
from w2vlab.training.trainer import starting_weights
from w2vlab.training.vocabulary import Vocabulary
from w2vlab.training.weights import Weights, frozen_copy

_FEWEST_EPOCHS = 2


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
        about, saved = contents.description, contents.checkpoint
        folder = str(run.folder) if run else None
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

    def settings_for(self, corpus: Corpus) -> dict[str, Any]:
        """What open settings become: the vectors' own shape, and defaults for all the text.

        A model forgets its old text while it reads a new one, so the epochs shrink with the square
        of the new text's share. An old text of unknown length is taken to be far the longer.
        """
        grams, new = self.vectors.subwords, corpus.n_tokens
        shape = {"vector_size": self.vectors.vector_size, "subwords": grams is not None}
        shape |= {x: getattr(grams, x) for x in ("min_n", "max_n", "bucket")} if grams else {}
        old = int((counts := self.counts(corpus)).sum())
        total = max(old, new) if self.has_read(corpus) else old + new
        sized, share = settings_for_size(total), new / total if counts.all() else 0
        return shape | sized | {"epochs": max(round(sized["epochs"] * share**2), _FEWEST_EPOCHS)}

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
    outputs, offset = _outputs(origin, counts, task), origin.offset
    if outputs is None and offset is None:
        offset = missing_mean(old.matrix)
    # The random start tells apart new words that have the same contexts.
    inputs = np.concatenate([old.matrix, fresh.inputs[len(old) :] + guessed_rows(old, task)])
    parts = _parts(old, inputs, task.parts, settings.bucket) if task.parts else None
    return task, Weights(inputs, fresh.outputs if outputs is None else outputs, offset, parts)


def with_absent_words_kept(weights: Weights, before: Weights, vocabulary: Vocabulary) -> Weights:
    """Words that the text lacks stay as they were, whatever rounding or their n-grams did."""
    is_absent = (vocabulary.in_corpus == 0)[:, None]
    if not is_absent.any():
        return weights
    old, new = before.inputs, weights.inputs
    count, size = new.shape
    kept = frozen_copy(count, size, lambda at: np.where(is_absent[at], old[at], new[at]), threads=1)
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


def _outputs(origin: Origin, counts: np.ndarray, task: Task) -> np.ndarray | None:
    """Z, if the origin's rows still stand for the same words or inner nodes. New rows are zero."""
    if origin.outputs is None or origin.is_tree != (task.tree is not None):
        return None
    if task.tree and not all(map(np.array_equal, task.tree, huffman_paths(counts))):
        return None
    return np.pad(origin.outputs, [(0, len(task.as_output) - len(origin.outputs)), (0, 0)])


def _parts(old: Vectors, inputs: np.ndarray, of_words: WordParts, bucket: int) -> np.ndarray:
    """The n-grams' rows, and for each word the own row that makes the mean its row of `inputs`.

    An n-gram that the origin lacks starts as the mean of the words that have it.
    """
    words, sizes = len(inputs), np.diff(of_words.starts)
    having = np.repeat(np.arange(words), sizes)[np.argsort(of_words.parts, kind="stable")]
    parts = mean_rows(inputs, np.append(0, np.bincount(of_words.parts).cumsum()), having)
    if old.subwords and old.subwords.bucket == bucket:
        _copy_ngrams(old.subwords, of_words.buckets, parts[words:])
    parts[:words] = 0
    parts[:words] = (inputs - of_words.compose(parts)) * sizes.astype(np.float32)[:, None]
    return parts


def _copy_ngrams(old: Subwords, buckets: np.ndarray, rows: np.ndarray) -> None:
    _, here, there = np.intersect1d(buckets, old.buckets, assume_unique=True, return_indices=True)
    rows[here] = old.matrix[there]
