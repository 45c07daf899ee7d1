"""The stages that one step is told in, and the words for each."""

from enum import IntEnum

from markupsafe import Markup

from w2vlab.training import Settings
from w2vlab.training.slow_motion import Step


class Stage(IntEnum):
    """The parts of one step, in the order in which they are shown."""

    SUBSAMPLE = 0
    WINDOW = 1
    PAIR = 2
    TERMS = 3
    SCORES = 4
    LOSS = 5
    UPDATE = 6

    def label(self, settings: Settings) -> str:
        """The stage's name under this objective."""
        if self is Stage.TERMS:
            return "Negatives" if settings.applies("negative") else "Path"
        return self.name.capitalize()


def first_stage(step: Step, previous: Step) -> Stage:
    """A step that keeps the last one's sentence or centre skips what is already drawn."""
    if (step.epoch, step.place.sentence) != (previous.epoch, previous.place.sentence):
        return Stage.SUBSAMPLE
    return Stage.PAIR if step.place.center == previous.place.center else Stage.WINDOW


def caption(stage: Stage, step: Step, settings: Settings) -> Markup:
    """What happens at this stage, with the step's own words and numbers."""
    place = step.place
    return Markup(_wording(stage, step, settings)).format(
        center=_bold(place.words[place.center]),
        target=_bold(place.words[place.target]),
        inputs=Markup(", ").join(_bold(place.words[at]) for at in place.inputs),
        dropped=len(place.words) - len(place.kept),
        length=len(place.words),
        step=step,
        settings=settings,
    )


def _bold(word: str) -> Markup:
    return Markup("<b>{}</b>").format(word)


def _wording(stage: Stage, step: Step, settings: Settings) -> str:
    cbow, sampled = settings.architecture == "cbow", settings.applies("negative")
    match stage:
        case Stage.SUBSAMPLE if not settings.sample:
            return "Subsampling is off (ζ = 0), so every word of the sentence is kept."
        case Stage.SUBSAMPLE:
            fate = "are dropped" if settings.subsampling == "corpus" else "cannot be a centre"
            return (
                "Frequent words say little about their neighbours, so each word is kept only with "
                f"the chance under it. This time {{dropped}} of {{length}} {fate}."
            )
        case Stage.WINDOW:
            return (
                "{center} is the centre. Its window reaches 1 to W = {settings.window} words each "
                "way, drawn at random, and stops where the sentence does."
            )
        case Stage.PAIR if cbow:
            return (
                "CBOW predicts the centre, {target}, from its whole window. The input h is the "
                "mean of the rows of H for {inputs}."
            )
        case Stage.PAIR:
            return (
                "Skip-gram predicts each word of the window in turn, now {target}. The input h is "
                "the row of H for the centre, {center}."
            )
        case Stage.TERMS if sampled:
            return (
                "{target} was really there, so its label t is 1. N = {settings.negative} other "
                "words are drawn by count<sup>¾</sup> as negatives, with t = 0. Each has a row z "
                "in Z."
            )
        case Stage.TERMS:
            return (
                "{target} is a leaf of a tree in which frequent words lie near the root. Each node "
                "on the way has a row z in Z, and the branch taken is its label t."
            )
        case Stage.SCORES:
            meaning = "the pair is real" if sampled else "the way goes down branch 1"
            start = " Z starts at zero, so it has no idea yet." * (not step.scores.any())
            return (
                "The dot product h·z is high when the two point the same way. The sigmoid σ makes "
                f"it the model's chance that {meaning}.{start}"
            )
        case Stage.LOSS:
            return (
                "A term costs −ln σ where t = 1, and −ln(1 − σ) where t = 0. A coin toss costs "
                "0.693. The loss of this prediction is their sum, <b>{step.loss:.3f}</b>."
            )
    moved = "Each row of the window" if cbow else "h"
    return (
        "With η = {settings.alpha:g}, each z moves by η(t − σ)·h: towards h if t = 1, and away if "
        f"t = 0. {moved} moves by the sum of η(t − σ)·z."
    )
