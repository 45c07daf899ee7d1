"""A training run from checkpoint to checkpoint: what it starts with, and what each epoch adds."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from w2vlab.compiled.jit import on_compile
from w2vlab.embedding import Vectors
from w2vlab.embedding.subwords import Subwords
from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies, Score, evaluate
from w2vlab.evaluation.trail import Trail, parse_pins
from w2vlab.growing import GrowingArrays
from w2vlab.origins import Origin, grow, with_absent_words_kept
from w2vlab.progress import COMPILING, Progress, Row, State
from w2vlab.storage import Checkpoint, Contents, CorpusRecord, Description
from w2vlab.text import Corpus
from w2vlab.training import Settings, check_workload, learning_rate
from w2vlab.training.task import Task
from w2vlab.training.trainer import Trainer
from w2vlab.training.vocabulary import Vocabulary
from w2vlab.training.weights import Weights

SCORES = "accuracy", "semantic", "syntactic"
Pins = str | Iterable[str | Sequence[str]]


def begin(
    corpus: Corpus,
    settings: Settings,
    analogies: Analogies | None = None,
    name: str | None = None,
    follow: Pins = (),
    origin: Origin | None = None,
) -> Contents:
    """Check that a run can work, and describe it. The checkpoint is its epoch 0."""
    if not isinstance(name, str | None):
        raise InputError(f"name must be text, such as 'first try', not {name!r:.60}.")
    start = _checkpoint(*grow(origin, corpus, settings)) if origin else Checkpoint()
    words = start.vectors or corpus.words[: check_workload(corpus, settings).vocabulary]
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
    return Contents(description, analogies, start, keeps_name=bool(name))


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
    task = Task(corpus, settings, _vocabulary_to_resume(start, corpus))
    weights = _weights_to_resume(start, task)
    trainer = Trainer(task, weights, continued=not about.is_from_scratch)
    trail = start.trail or Trail(about.details.get("pins", ()), task.vocabulary.words)
    followed = GrowingArrays(trail.arrays)
    del start  # So that its weights can go once there are newer ones.

    def report(done: float) -> None:
        progress(done / settings.epochs, words=settings.epochs * corpus.n_tokens)

    def train(epoch: int) -> tuple[Checkpoint, Score | None]:
        nonlocal weights
        began = time.perf_counter()
        loss, new = trainer.train_epoch(epoch, report)
        weights = with_absent_words_kept(new, weights, task.vocabulary) if weights else new
        seconds, finished = time.perf_counter() - began, epoch == settings.epochs
        alpha = learning_rate(settings, epoch / settings.epochs)
        row: Row = {"epoch": epoch, "alpha": alpha, "loss": loss}
        if settings.validation:
            row["held_out_loss"] = trainer.held_out_loss(lambda: report(epoch))
        saved, score = _checkpoint(task, weights), None
        vectors, arrays = saved.vectors, dict(saved.arrays)
        assert vectors is not None
        if analogies and (finished or (score_every and epoch % score_every == 0)):
            score = evaluate(vectors, analogies, workers=settings.workers)
        row |= {name: getattr(score, name, math.nan) for name in SCORES}
        history.append(row | {"seconds": seconds})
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


def _checkpoint(task: Task, weights: Weights) -> Checkpoint:
    """Each row is held once: the n-grams' with the vectors, and the words' own beside Z."""
    words, counts, settings = task.vocabulary.words, task.vocabulary.counts, task.settings
    arrays, subwords = {"outputs": weights.outputs}, None
    if weights.offset is not None:
        arrays["offset"] = weights.offset
    if task.parts and weights.parts is not None:
        arrays["own_rows"], ngrams = np.split(weights.parts, [len(words)])
        sizes = settings.min_n, settings.max_n, settings.bucket
        subwords = Subwords(*sizes, task.parts.buckets, ngrams)
    tokenizer = task.corpus.tokenizer
    vectors = Vectors(words, weights.inputs, tokenizer, counts=counts, subwords=subwords)
    return Checkpoint(vectors, arrays)


def _vocabulary_to_resume(start: Contents, corpus: Corpus) -> Vocabulary | None:
    """A continued run has its own. In format 1 it has no counts, and they are the corpus's."""
    vectors = start.checkpoint.vectors
    if start.description.is_from_scratch or vectors is None:
        return None
    return Vocabulary.given(corpus, vectors.words, vectors.counts)


def _weights_to_resume(start: Contents, task: Task) -> Weights | None:
    vectors, arrays = start.checkpoint.vectors, start.checkpoint.arrays
    if vectors is None:
        return None
    words, size, parts = len(task.vocabulary.words), task.settings.vector_size, None
    if vectors.subwords and "own_rows" in arrays:
        parts = np.concatenate([arrays["own_rows"], vectors.subwords.matrix])
    found = [np.shape(rows) for rows in (vectors.matrix, arrays.get("outputs", 0))]
    same_ngrams = parts is None
    if task.parts:
        grams = vectors.subwords if parts is not None else None
        same_ngrams = grams is not None and np.array_equal(grams.buckets, task.parts.buckets)
    if found != [(words, size), (len(task.as_output), size)] or not same_ngrams:
        name = start.description.name
        raise InputError(f"{name} is damaged: its weights do not fit its settings.")
    return Weights(vectors.matrix, arrays["outputs"], arrays.get("offset"), parts)
