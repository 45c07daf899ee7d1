"""Every training setting, declared once. Sliders, flags, saved runs and the docs read this."""

import math
import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np
import param

from w2vlab.errors import InputError, did_you_mean
from w2vlab.machine import usable_cores

MOST_WORD_CLASSES = 64
# Settings that can be without effect, and the setting that decides it.
DECIDED_BY = {
    "negative": "objective",
    "shared_negatives": "objective",
    "ns_exponent": "objective",
    "min_alpha": "schedule",
    "subsampling": "sample",
    "rate_exponent": "architecture",
    "min_n": "subwords",
    "max_n": "subwords",
    "bucket": "subwords",
}


class CheckedSettings(param.Parameterized):
    """Parameters that refuse what param lets through: unknown names, NaN, and True as a number."""

    def __init__(self, **values: Any) -> None:
        super().__init__()
        for name, value in values.items():
            setattr(self, name, value)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_") or isinstance(getattr(type(self), name, None), property):
            super().__setattr__(name, value)
            return
        declared = type(self).param.objects(instance=False)
        if name not in declared:
            raise InputError(f"There is no setting {name!r}.{did_you_mean(name, declared)}")
        value = value.item() if isinstance(value, np.generic) else value
        if not allows(declared[name], value):
            raise InputError(f"{name} cannot be {value!r}. Use {allowed_values(declared[name])}.")
        super().__setattr__(name, value)

    def to_dict(self) -> dict[str, Any]:
        """The settings alone, without the parameters that a model adds to them."""
        lineage: Any = type(self).__mro__
        declaring = next(kind for kind in lineage if CheckedSettings in kind.__bases__)
        return {name: getattr(self, name) for name in declaring.param if name != "name"}


def allowed_values(parameter: param.Parameter) -> str:
    """What a setting takes, in words."""
    if isinstance(parameter, param.Selector):
        return " or ".join(map(repr, parameter.objects))
    if isinstance(parameter, param.Boolean):
        return "True or False"
    (low, high), (with_low, with_high) = parameter.bounds, parameter.inclusive_bounds
    kind = "a whole number" if isinstance(parameter, param.Integer) else "a number"
    start = f"{kind} from {low}" if with_low else f"{kind} above {low}"
    return start if high is None else f"{start} {'up to' if with_high else 'and below'} {high}"


def allows(parameter: param.Parameter, value: Any) -> bool:
    if isinstance(parameter, param.Selector):
        return value in list(parameter.objects)
    if isinstance(parameter, param.Boolean):
        return isinstance(value, bool)
    if not isinstance(parameter, param.Number):
        return True
    kind = int if isinstance(parameter, param.Integer) else numbers.Real
    if isinstance(value, bool) or not isinstance(value, kind) or not math.isfinite(value):
        return False
    (low, high), (with_low, with_high) = parameter.bounds, parameter.inclusive_bounds
    above = value >= low if with_low else value > low
    return above and (high is None or (value <= high if with_high else value < high))


def applies(name: str, settings: Mapping[str, Any]) -> bool:
    """Whether a setting has any effect, given the values of the others."""
    decider = DECIDED_BY.get(name)
    if decider == "objective":
        return bool(settings[decider] == "negative_sampling")
    return decider is None or settings[decider] not in ("constant", "cbow", 0)


class Settings(CheckedSettings):
    """What to train and how. `softbounds` are the range that a slider offers."""

    architecture = param.Selector(
        default="skipgram",
        objects=["skipgram", "cbow"],
        label="Architecture",
        doc="Skip-gram predicts each context word from the centre. CBOW predicts the centre from "
        "the mean of its context.",
    )
    objective = param.Selector(
        default="negative_sampling",
        objects=["negative_sampling", "hierarchical_softmax", "softmax"],
        label="Objective",
        doc="A prediction is scored against a few random words, along a Huffman tree, or against "
        "the whole vocabulary.",
    )
    alpha = param.Number(
        default=0.05,
        bounds=(0, None),
        inclusive_bounds=(False, True),
        softbounds=(0.001, 0.5),
        label="Learning rate η, start",
        doc="How far each step moves the vectors when training begins.",
    )
    min_alpha = param.Number(
        default=0.0001,
        bounds=(0, None),
        softbounds=(0.00001, 0.5),
        label="Learning rate η, end",
        doc="The rate at the last word of the last epoch.",
    )
    schedule = param.Selector(
        default="linear",
        objects=["linear", "stepwise", "cosine", "constant"],
        label="Schedule",
        doc="How η falls. Stepwise falls once an epoch. Constant stays at the start value.",
    )
    negative = param.Integer(
        default=5,
        bounds=(1, 200),
        softbounds=(1, 20),
        label="Negatives N",
        doc="Random words that each real pair is contrasted with.",
    )
    vector_size = param.Integer(
        default=128,
        bounds=(1, None),
        softbounds=(2, 500),
        label="Vector size M",
        doc="Numbers in each word's vector.",
    )
    window = param.Integer(
        default=5,
        bounds=(1, 500),
        softbounds=(1, 20),
        label="Window W",
        doc="The furthest that a context word can be from its centre.",
    )
    epochs = param.Integer(
        default=5,
        bounds=(1, 100_000),
        softbounds=(1, 100),
        label="Epochs",
        doc="Passes over the corpus.",
    )
    window_shape = param.Selector(
        default="uniform",
        objects=["uniform", "fixed", "gaussian"],
        label="Window shape",
        doc="How the chance of pairing falls with distance: linearly, not at all, or as a bell.",
    )
    min_count = param.Integer(
        default=5,
        bounds=(1, None),
        softbounds=(1, 100),
        label="Minimum count T",
        doc="Words seen fewer times than this are left out.",
    )
    sample = param.Number(
        default=1e-4,
        bounds=(0, 1),
        softbounds=(1e-6, 0.1),
        label="Subsampling ζ",
        doc="Words more frequent than this share of the text are thinned. 0 keeps them all.",
    )
    subsampling = param.Selector(
        default="corpus",
        objects=["corpus", "centers"],
        label="What subsampling thins",
        doc="A thinned word vanishes from the corpus, or only stops being a centre.",
    )
    shared_negatives = param.Boolean(
        default=True,
        label="Shared negatives",
        doc="One draw of negatives serves a few neighbouring pairs, which is faster.",
    )
    ns_exponent = param.Number(
        default=0.75,
        bounds=(-2, 2),
        softbounds=(-1, 1),
        label="Noise exponent",
        doc="Negatives are drawn in proportion to their count to this power.",
    )
    weight_decay = param.Number(
        default=0.0,
        bounds=(0, 10),
        softbounds=(0, 0.6),
        label="Weight decay λ",
        doc="How fast the vectors shrink while they train, which keeps them from memorising a "
        "small text. 0 is plain word2vec.",
    )
    rate_exponent = param.Number(
        default=0.0,
        bounds=(0, 0.5),
        label="Rate exponent",
        doc="In skip-gram, rare words learn faster and frequent words slower, by their count to "
        "this power. 0 is plain word2vec.",
    )
    center = param.Boolean(
        default=False,
        label="Centre the vectors",
        doc="Subtract the mean of all vectors from each. Plain word2vec does not.",
    )
    subwords = param.Boolean(
        default=False,
        label="Subwords",
        doc="Build each word's vector from its character n-grams too, as fastText does. Unseen and "
        "misspelt words then get vectors.",
    )
    min_n = param.Integer(
        default=3,
        bounds=(1, 20),
        softbounds=(1, 8),
        label="Shortest n-gram",
        doc="In characters, counting the marks for a word's start and end.",
    )
    max_n = param.Integer(
        default=6,
        bounds=(1, 20),
        softbounds=(1, 8),
        label="Longest n-gram",
        doc="In characters. Longer ones take more time and memory.",
    )
    bucket = param.Integer(
        default=2_000_000,
        bounds=(1, 2**31 - 1),
        softbounds=(10_000, 4_000_000),
        label="N-gram buckets",
        doc="N-grams are hashed into this many rows. Only the rows in use take memory.",
    )
    validation = param.Number(
        default=0.0,
        bounds=(0, 0.5),
        label="Held-out share",
        doc="The share of the text that is kept out of training and scored after each epoch.",
    )
    locked_epochs = param.Integer(
        default=0,
        bounds=(0, None),
        softbounds=(0, 20),
        label="Epochs with H locked",
        doc="For this many epochs at the start, only the output weights Z are trained.",
    )
    seed = param.Integer(
        default=0,
        bounds=(0, 2**63 - 1),
        softbounds=(0, 100),
        label="Seed",
        doc="The same seed gives the same vectors, bit for bit.",
    )
    workers = param.Integer(
        default=usable_cores(),
        bounds=(1, None),
        softbounds=(1, usable_cores()),
        label="Workers",
        doc="Threads to train with. They change the speed, never the result.",
    )
    word_classes = param.Integer(
        default=16,
        bounds=(1, MOST_WORD_CLASSES),
        label="Word classes",
        doc="The most partitions that the words are split into. Each can keep one worker busy.",
    )

    def applies(self, name: str) -> bool:
        """Whether a setting has any effect, given the others."""
        return applies(name, self.to_dict())

    def check(self) -> None:
        """Refuse settings that are each allowed but do not fit together."""
        if self.applies("min_alpha") and self.min_alpha > self.alpha:
            raise InputError(
                f"min_alpha ({self.min_alpha:g}) is above alpha ({self.alpha:g}), so the learning "
                "rate would rise. Lower min_alpha, or use schedule='constant'."
            )
        if self.subwords and self.min_n > self.max_n:
            raise InputError(f"min_n ({self.min_n}) is above max_n ({self.max_n}). Lower min_n.")


SETTING_NAMES = tuple(name for name in Settings.param if name != "name")
