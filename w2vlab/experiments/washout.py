"""The wash-out experiment (Fig. 7): does ordinary training undo what fine-tuning gained?"""

import dataclasses
from typing import Any

from w2vlab.errors import InputError
from w2vlab.evaluation import Tuning
from w2vlab.model import Word2Vec
from w2vlab.runs.tunings import load_tuning
from w2vlab.storage import Run, is_run

LOCKED_EPOCHS, FREE_EPOCHS, ALPHA = 3, 10, 0.005


def washout(
    model: Word2Vec,
    tuning: Tuning,
    corpus: Any = None,
    *,
    locked_epochs: int = LOCKED_EPOCHS,
    free_epochs: int = FREE_EPOCHS,
    alpha: float = ALPHA,
    progress: bool = True,
    **options: Any,
) -> Word2Vec:
    """From the tuned H and the model's Z, train Z alone and then both, at a constant rate.

    Returns a new model, whose history follows the accuracy. `corpus` defaults to the model's own,
    and the other options are those of `Word2Vec.prepare`.
    """
    washed = _prepared(model, tuning, corpus, locked_epochs, free_epochs, alpha, **options)
    return washed.resume(corpus, progress=progress)


def create_washout(
    tuned: Run,
    locked_epochs: int = LOCKED_EPOCHS,
    free_epochs: int = FREE_EPOCHS,
    alpha: float = ALPHA,
) -> Run:
    """The wash-out of a fine-tuning run, as a run to queue."""
    parent = tuned.description.parent
    if parent is None or not is_run(parent):
        raise InputError(
            "The wash-out needs the run that these vectors were tuned from, which is gone."
        )
    options: dict[str, Any] = {"save": True, "name": f"{tuned.name}, washed out", "parent": tuned}
    model, tuning = Word2Vec.load(parent), load_tuning(tuned)
    run = _prepared(model, tuning, None, locked_epochs, free_epochs, alpha, **options).run
    assert run is not None
    return run


def _prepared(
    model: Word2Vec,
    tuning: Tuning,
    corpus: Any,
    locked_epochs: int,
    free_epochs: int,
    alpha: float,
    parent: Run | None = None,
    **options: Any,
) -> Word2Vec:
    description = model.description
    if description.kind != "training" or description.corpus is None:
        raise InputError(
            "The wash-out needs a corpus and output weights, so only vectors that were trained "
            "here can have one."
        )
    if model.vectors is None or model.vectors.words != tuning.vectors.words:
        raise InputError("These vectors were tuned from another model. Give that one.")
    stages = {"epochs": locked_epochs + free_epochs, "locked_epochs": locked_epochs}
    washed = Word2Vec(**description.settings | stages | {"alpha": alpha, "schedule": "constant"})
    origin = dataclasses.replace(
        model.as_origin(), vectors=tuning.vectors, folder=str(parent.folder) if parent else None
    )
    washed.prepare(description.corpus.reload(corpus), tuning.analogies, initial=origin, **options)
    return washed
