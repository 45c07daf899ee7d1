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
    wording = _wording(stage, step, settings)
    for sign in "=−+/":  # A line never ends within a formula.
        wording = wording.replace(f" {sign} ", f"\N{NO-BREAK SPACE}{sign}\N{NO-BREAK SPACE}")
    return Markup(wording).format(
        center=_bold(place.words[place.center]),
        target=_bold(place.words[place.target]),
        inputs=Markup(", ").join(_bold(place.words[at]) for at in place.inputs),
        kept=len(place.kept),
        length=len(place.words),
        step=step,
        settings=settings,
    )


def _bold(word: str) -> Markup:
    return Markup("<b>{}</b>").format(word)


def _wording(stage: Stage, step: Step, settings: Settings) -> str:
    cbow, sampled = settings.architecture == "cbow", settings.applies("negative")
    place, is_untrained = step.place, not step.before.outputs[step.rows].any()
    match stage:
        case Stage.SUBSAMPLE if not settings.sample:
            return "Subsampling is off (ζ = 0), so every word of the sentence is kept."
        case Stage.SUBSAMPLE:
            kept = "kept" if settings.subsampling == "corpus" else "kept as a centre"
            return (
                f"Frequent words say little about their neighbours, so each word is {kept} only "
                "with the chance under it. This draw kept {kept} of {length}."
            )
        case Stage.WINDOW:
            size = "1 word" if settings.window == 1 else "1 to {settings.window} words, at random,"
            dropped = "passed over" if settings.subsampling == "corpus" else "still in it"
            return (
                f"{{center}} is the centre. Its window takes {size} on each side, and stops where "
                "the sentence does."
            ) + f" Struck-out words are {dropped}." * (len(place.kept) < len(place.words))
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
        case Stage.TERMS if sampled and len(step.rows) == 1:
            return (
                "{target} was really there, so its label t is 1. The text has no other word to "
                "draw as a negative."
            )
        case Stage.TERMS if sampled:
            return (
                "{target} was really there, so its label t is 1. The negatives, with t = 0, are "
                "N = {settings.negative} random draws from the other words. Each has a row z in Z."
            ) + " A word can be drawn more than once." * (len(set(step.rows)) < len(step.rows))
        case Stage.TERMS:
            return (
                "{target} is a leaf of a tree in which frequent words lie near the root, node 0. "
                "Each node on the way has a row z in Z, and the branch taken is its label t. The "
                "other branch leads to the words under the node."
            )
        case Stage.SCORES:
            meaning = "the pair is real" if sampled else "the way takes the branch t = 1"
            return (
                "The dot product h·z = h₁z₁ + h₂z₂ is high when the two point the same way. The "
                "sigmoid σ(x) = 1 / (1 + e<sup>−x</sup>) makes it the model's chance that "
                f"{meaning}."
            ) + " Z starts at zero, so the model has no idea yet." * is_untrained
        case Stage.LOSS:
            return (
                "A term costs −ln σ where t = 1, and −ln(1 − σ) where t = 0. A coin toss costs "
                "0.693. The loss of this prediction is their sum, <b>{step.loss:.3f}</b>."
            )
    moved = "Each input's row of H moves by all of" if cbow else "The input's row of H moves by"
    return (
        "With η = {settings.alpha:g}, each z moves by η(t − σ)·h: along h if t = 1, and against it "
        f"if t = 0. {moved} Δh, the sum of η(t − σ)·z. Both use h and z from before the move."
    ) + " Each z was still zero, so H stays as it is." * is_untrained
