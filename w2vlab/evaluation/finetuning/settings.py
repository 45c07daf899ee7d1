"""The settings of fine-tuning, from which flags and widgets are made."""

import param

from w2vlab.training.settings import CheckedSettings


class TuningSettings(CheckedSettings):
    """The defaults are the paper's."""

    epochs = param.Integer(
        15,
        bounds=(1, 10_000),
        softbounds=(1, 50),
        label="Epochs",
        doc="How many times to step through the trained questions.",
    )
    alpha = param.Number(
        0.01,
        bounds=(0, 1),
        inclusive_bounds=(False, True),
        softbounds=(0.001, 0.1),
        step=0.001,
        label="Learning rate η",
        doc="How far one step moves an answer towards its query. It stays constant.",
    )
    fraction = param.Number(
        0.2,
        bounds=(0, 1),
        inclusive_bounds=(False, True),
        softbounds=(0.05, 1),
        step=0.05,
        label="Share to train on",
        doc="The share of the answerable questions to train on, as far as the split allows.",
    )
    split = param.Selector(
        default="random",
        objects=["random", "unseen_pairs"],
        label="Split",
        doc="random holds out questions, whose words are still trained through other questions. "
        "unseen_pairs keeps 30% of the word pairs out of training altogether.",
    )
    seed = param.Integer(
        0, bounds=(0, None), label="Seed", doc="Fixes the split and the order of the steps."
    )
