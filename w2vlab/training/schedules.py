"""The learning rate η over a run."""

import math

from w2vlab.training.settings import Settings


def learning_rate(settings: Settings, done: float) -> float:
    """η once the share `done` of all the run's tokens is trained.

    η = min_alpha + (alpha − min_alpha) · height, where the height is 1 − done (linear),
    (1 + cos(π·done)) / 2 (cosine) or 1 (constant). Stepwise holds one rate through each epoch,
    in even steps from alpha in the first to min_alpha in the last.
    """
    if settings.schedule == "constant":
        height = 1.0
    elif settings.schedule == "cosine":
        height = (1 + math.cos(math.pi * done)) / 2
    elif settings.schedule == "stepwise":
        # An epoch's very end still belongs to it.
        epochs_before = max(math.ceil(done * settings.epochs - 1e-9) - 1, 0)
        height = 1 - epochs_before / max(settings.epochs - 1, 1)
    else:
        height = 1 - done
    return float(settings.alpha * height + settings.min_alpha * (1 - height))
