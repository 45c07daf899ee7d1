"""The wash-out experiment (Fig. 7): does ordinary training undo what fine-tuning gained?"""

from typing import Any

from w2vlab import disk, fitting
from w2vlab.errors import InputError
from w2vlab.evaluation import Tuning
from w2vlab.model import Word2Vec
from w2vlab.origins import Origin
from w2vlab.progress import ProgressChoice
from w2vlab.runs.tunings import load_tuning
from w2vlab.storage import Contents, Run
from w2vlab.training import Settings
from w2vlab.training.presets import PLAIN

LOCKED_EPOCHS, FREE_EPOCHS, ALPHA = 3, 10, 0.005


def washout(
    model: Word2Vec,
    tuning: Tuning,
    corpus: Any = None,
    *,
    locked_epochs: int = LOCKED_EPOCHS,
    free_epochs: int = FREE_EPOCHS,
    alpha: float = ALPHA,
    progress: ProgressChoice = True,
    save: bool | disk.PathLike = False,
    overwrite: bool = False,
    **options: Any,
) -> Word2Vec:
    """From the tuned H and the model's Z, train Z alone and then both, at a constant rate.

    Returns a new model, whose history follows the accuracy. `corpus` defaults to the model's own,
    and the other options are those of `Word2Vec.prepare`.
    """
    changes = stages(locked_epochs, free_epochs, alpha)
    start = begin_washout(model.contents, tuning, changes, corpus, **options)
    return Word2Vec.of(start, save, overwrite).resume(corpus, progress=progress)


def stages(
    locked_epochs: int = LOCKED_EPOCHS, free_epochs: int = FREE_EPOCHS, alpha: float = ALPHA
) -> dict[str, Any]:
    """A wash-out's lengths and rate, as settings."""
    lengths = {"locked_epochs": locked_epochs, "epochs": locked_epochs + free_epochs}
    return {"alpha": alpha, "schedule": "constant"} | lengths


def begin_washout(
    trained: Contents,
    tuning: Tuning,
    changes: dict[str, Any],
    corpus: Any = None,
    parent: str | None = None,
    **options: Any,
) -> Contents:
    """A wash-out at its epoch 0. `changes` are its `stages`. It is plain word2vec, as in Fig. 7."""
    about, vectors = trained.description, trained.checkpoint.vectors
    if not about.is_training or about.corpus is None:
        raise InputError(
            "The wash-out needs a corpus and output weights, so only vectors that were trained "
            "here can have one."
        )
    if vectors is None or vectors.words != tuning.vectors.words:
        raise InputError("These vectors were tuned from another model. Give that one.")
    origin = Origin.of(trained).tuned(tuning.vectors, parent)
    text, settings = about.corpus.reload(corpus), Settings(**about.settings | PLAIN | changes)
    return fitting.begin(text, settings, tuning.analogies, origin=origin, **options)


def washout_of(tuned: Run, **choices: Any) -> Contents:
    """The wash-out of a stored fine-tuning, to submit. The `choices` are those of `stages`."""
    if (parent := tuned.parent()) is None:
        raise InputError(
            "The wash-out needs the run that these vectors were tuned from, which is gone."
        )
    tuning, changes = load_tuning(tuned), stages(**choices)
    new = begin_washout(parent.contents(), tuning, changes, parent=str(tuned.folder))
    return new.described(name=f"{tuned.name}, washed out")
