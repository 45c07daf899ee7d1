"""A training run from checkpoint to checkpoint: what it starts with, and what each epoch adds."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from w2vlab.embedding import Vectors
from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies, Score, evaluate
from w2vlab.evaluation.trail import Trail, parse_pins
from w2vlab.storage import Checkpoint, CorpusRecord, Description, Row
from w2vlab.storage.run import trail_of
from w2vlab.text import Corpus
from w2vlab.training import Settings, check_workload, learning_rate
from w2vlab.training.trainer import Trainer, starting_weights
from w2vlab.training.weights import Weights

Pins = str | Iterable[str | Sequence[str]]


@dataclass(frozen=True)
class Origin:
    """Weights to begin with, in place of random ones."""

    vectors: Vectors
    outputs: np.ndarray | None = None  # Z, if it has a row for each of the words.
    tree_of: str | None = None  # If Z is a Huffman tree's instead, its corpus's fingerprint.
    folder: str | None = None


def begin(
    corpus: Corpus,
    settings: Settings,
    analogies: Analogies | None,
    name: str | None,
    follow: Pins,
    origin: Origin | None,
) -> tuple[Description, Checkpoint]:
    """Check that a run can work, and describe it. The checkpoint is its epoch 0."""
    words = corpus.words[: check_workload(corpus, settings).vocabulary]
    details = {}
    if follow:
        details["pins"] = parse_pins(
            follow, Vectors(words, np.ones((len(words), 1)), corpus.tokenizer)
        )
    description = Description(
        name=name or corpus.name,
        kind="training",
        settings=settings.to_dict(),
        corpus=CorpusRecord.of(corpus),
        tokenizer=corpus.tokenizer.to_dict(),
        analogies=analogies.name if analogies else None,
        parent=origin.folder if origin else None,
        details=details | ({"continued": True} if origin else {}),
    )
    return description, _carried_over(origin, corpus, settings, words) if origin else Checkpoint()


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
    start = starting_weights(corpus, settings)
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
    description: Description,
    settings: Settings,
    analogies: Analogies | None,
    checkpoint: Checkpoint,
    on_progress: Callable[[float], None],
) -> Iterator[tuple[Checkpoint, Score | None]]:
    """Train the epochs after `checkpoint`. `on_progress` gets the epochs done, as a fraction."""
    vectors, history = checkpoint.vectors, list(checkpoint.history)
    weights = None if vectors is None else Weights(vectors.matrix, checkpoint.arrays["outputs"])
    trainer = Trainer(corpus, settings, weights)
    words = tuple(corpus.words[: corpus.vocabulary_size(settings.min_count)])
    trail = trail_of(description, checkpoint) or Trail(description.details.get("pins", ()), words)
    del checkpoint  # So that its weights can go once there are newer ones.
    trainer.compile()

    for epoch in range(len(history) + 1, settings.epochs + 1):
        on_progress(epoch - 1)
        began = time.perf_counter()
        loss, weights = trainer.train_epoch(epoch, on_progress)
        row: Row = {
            "epoch": epoch,
            "alpha": learning_rate(settings, epoch / settings.epochs),
            "loss": loss,
        }
        seconds = time.perf_counter() - began
        if settings.validation:
            row["held_out_loss"] = trainer.held_out_loss(partial(on_progress, epoch))

        vectors = Vectors(words, weights.inputs, corpus.tokenizer)
        score = evaluate(vectors, analogies, workers=settings.workers) if analogies else None
        for name in "accuracy", "semantic", "syntactic":
            row[name] = getattr(score, name, math.nan)
        history = [*history, row | {"seconds": seconds}]
        trail = trail.extended(vectors) if trail.pins else trail
        arrays = {f"trail.{name}": array for name, array in trail.arrays.items()}
        yield (
            Checkpoint(
                vectors,
                arrays | {"outputs": weights.outputs},
                history,
                score.by_category.to_dict("records") if score else [],
                finished=epoch == settings.epochs,
            ),
            score,
        )
