"""A training run from checkpoint to checkpoint: what it starts with, and what each epoch adds."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from w2vlab.compiled.jit import on_compile
from w2vlab.embedding import Vectors
from w2vlab.embedding.subwords import Subwords
from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies, Score, evaluate
from w2vlab.evaluation.trail import Trail, parse_pins
from w2vlab.growing import GrowingArrays
from w2vlab.progress import COMPILING, Progress, Row, State
from w2vlab.storage import Checkpoint, Contents, CorpusRecord, Description
from w2vlab.text import Corpus
from w2vlab.training import Settings, check_workload, learning_rate
from w2vlab.training.task import Task
from w2vlab.training.trainer import Trainer, starting_weights
from w2vlab.training.weights import Weights

SCORES = "accuracy", "semantic", "syntactic"
Pins = str | Iterable[str | Sequence[str]]


@dataclass(frozen=True)
class Origin:
    """Weights to begin with, in place of random ones."""

    vectors: Vectors
    outputs: np.ndarray | None = None  # Z, if it has a row for each of the words.
    tree_of: str | None = None  # If Z is a Huffman tree's instead, its corpus's fingerprint.
    folder: str | None = None

    @classmethod
    def of(cls, run: Contents, folder: str | None = None) -> "Origin":
        about, saved = run.description, run.checkpoint
        if saved.vectors is None:
            raise InputError(f"{about.name} has not finished an epoch yet. Train it first.")
        tree = about.settings.get("objective") == "hierarchical_softmax"
        tree_of = about.corpus.fingerprint if tree and about.corpus else None
        return cls(saved.vectors, saved.arrays.get("outputs"), tree_of, folder)


def begin(
    corpus: Corpus,
    settings: Settings,
    analogies: Analogies | None = None,
    name: str | None = None,
    follow: Pins = (),
    origin: Origin | None = None,
) -> Contents:
    """Check that a run can work, and describe it. The checkpoint is its epoch 0."""
    words = corpus.words[: check_workload(corpus, settings).vocabulary]
    details = {}
    if follow:
        details["pins"] = parse_pins(
            follow, Vectors(words, np.ones((len(words), 1)), corpus.tokenizer)
        )
    description = Description(
        name=" ".join((name or corpus.name).split()),
        kind="training",
        settings=settings.to_dict(),
        corpus=CorpusRecord.of(corpus),
        tokenizer=corpus.tokenizer.to_dict(),
        analogies=analogies.name if analogies else None,
        parent=origin.folder if origin else None,
        details=details | ({"continued": True} if origin else {}),
    )
    start = _carried_over(origin, corpus, settings, words) if origin else Checkpoint()
    return Contents(description, analogies, start, keeps_name=bool(name))


def _carried_over(
    origin: Origin, corpus: Corpus, settings: Settings, words: list[str]
) -> Checkpoint:
    """The origin's rows for the words that it has, and a usual start for the rest."""
    if origin.vectors.vector_size != settings.vector_size:
        raise InputError(
            f"The initial vectors have {origin.vectors.vector_size} numbers each, but vector_size "
            f"is {settings.vector_size}. Set vector_size={origin.vectors.vector_size}."
        )
    known = {word: row for row, word in enumerate(origin.vectors.words)}
    shared = [(row, known[word]) for row, word in enumerate(words) if word in known]
    if not shared:
        raise InputError(f"The initial vectors have none of the words of {corpus.name}.")
    here, there = np.array(shared).T
    start = starting_weights(Task(corpus, settings))
    weights = Weights(start.inputs.copy(), start.outputs.copy())
    weights.inputs[here] = origin.vectors.matrix[there]
    if origin.outputs is not None:
        if settings.objective == "hierarchical_softmax":
            # The same text and the same number of words make the same tree.
            if (origin.tree_of, len(origin.vectors)) == (corpus.fingerprint, len(words)):
                weights.outputs[:] = origin.outputs
        elif origin.tree_of is None:
            weights.outputs[here] = origin.outputs[there]
    return Checkpoint(
        Vectors(words, weights.inputs, corpus.tokenizer), {"outputs": weights.outputs}
    )


def epochs(
    corpus: Corpus,
    start: Contents,
    progress: Progress,
    workers: int | None = None,
    score_every: int = 1,
) -> Iterator[tuple[Checkpoint, Score | None]]:
    """Train the epochs that are left. With a `score_every` of 0, only the last one is scored."""
    about, analogies, history = start.description, start.analogies, list(start.checkpoint.history)
    settings = Settings(**about.settings | ({"workers": workers} if workers else {}))
    task = Task(corpus, settings)
    words = task.vocabulary.words
    trainer = Trainer(task, _weights_to_resume(start, len(words)), not about.is_from_scratch)
    trail = start.trail or Trail(about.details.get("pins", ()), words)
    followed = GrowingArrays(trail.arrays)
    del start  # So that its weights can go once there are newer ones.

    def report(done: float) -> None:
        progress(done / settings.epochs, words=settings.epochs * corpus.n_tokens)

    def train(epoch: int) -> tuple[Checkpoint, Score | None]:
        began = time.perf_counter()
        loss, weights = trainer.train_epoch(epoch, report)
        seconds, finished = time.perf_counter() - began, epoch == settings.epochs
        alpha = learning_rate(settings, epoch / settings.epochs)
        row: Row = {"epoch": epoch, "alpha": alpha, "loss": loss}
        if settings.validation:
            row["held_out_loss"] = trainer.held_out_loss(lambda: report(epoch))
        subwords, score = None, None
        if task.parts and weights.parts is not None:
            sizes = settings.min_n, settings.max_n, settings.bucket
            subwords = Subwords(*sizes, task.parts.buckets, weights.parts[len(words) :])
        counts = task.vocabulary.counts
        vectors = Vectors(words, weights.inputs, corpus.tokenizer, counts=counts, subwords=subwords)
        if analogies and (finished or (score_every and epoch % score_every == 0)):
            score = evaluate(vectors, analogies, workers=settings.workers)
        row |= {name: getattr(score, name, math.nan) for name in SCORES}
        history.append(row | {"seconds": seconds})
        arrays = {"outputs": weights.outputs, "offset": weights.offset, "parts": weights.parts}
        arrays = {name: array for name, array in arrays.items() if array is not None}
        if trail.pins:
            arrays |= {f"trail.{x}": a for x, a in followed.add(trail.observe(vectors)).items()}
        categories = score.by_category.to_dict("records") if score else []
        return Checkpoint(vectors, arrays, history[:], categories, finished=finished), score

    for epoch in range(first := len(history) + 1, settings.epochs + 1):
        with on_compile(lambda: progress.say(message=COMPILING)):
            if epoch == first:
                trainer.compile()
            report(epoch - 1)
            checkpoint, score = train(epoch)
        yield checkpoint, score
        progress.say(history=checkpoint.history, categories=checkpoint.categories)


def to_the_end(corpus: Corpus, start: Contents, progress: Progress, score_every: int) -> Contents:
    """All the `epochs`, for a run that is neither watched nor stored on the way."""
    for checkpoint, _ in epochs(corpus, start, progress, score_every=score_every):
        start = replace(start, checkpoint=checkpoint)
    return start


def figures(state: State) -> str:
    """The speed, loss and accuracy, as a progress bar shows them."""
    latest = state.history[-1] if state.history else {}
    parts = [f"{state.words_per_second / 1e6:.3g}M words/s"] * bool(state.words_per_second)
    if "loss" in latest:
        parts.append(f"epoch {latest['epoch']}, loss {latest['loss']:.3f}")
    if not math.isnan(latest.get("accuracy", math.nan)):
        parts.append(f"accuracy {latest['accuracy']:.1%}")
    return ", ".join(parts)


def _weights_to_resume(start: Contents, words: int) -> Weights | None:
    about, saved = start.description, start.checkpoint
    if saved.vectors is None:
        return None
    if saved.vectors.matrix.shape != (words, about.settings["vector_size"]):
        raise InputError(f"{about.name} is damaged: its weights do not fit its settings.")
    return Weights(saved.vectors.matrix, *map(saved.arrays.get, ("outputs", "offset", "parts")))
