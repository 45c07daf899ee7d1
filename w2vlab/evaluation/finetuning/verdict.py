"""What the results of fine-tuning mean, in one plain sentence."""

from w2vlab.errors import InputError
from w2vlab.evaluation.finetuning.tuning import Tuning
from w2vlab.wording import counted

_ENOUGH_HELD_OUT = 30  # with fewer questions, one lucky word decides the comparison
_NOTICEABLE = 0.01  # of accuracy, and of a similarity correlation
_HARMFUL = 0.03  # a smaller fall in held-out accuracy can be a handful of words


def verdict(random: Tuning, unseen_pairs: Tuning | None = None) -> str:
    """Set the gain under the paper's split beside the gain on pairs that were never trained."""
    if random.settings.split != "random" or (
        unseen_pairs and unseen_pairs.settings.split != "unseen_pairs"
    ):
        raise InputError(
            'Give the tuning with split="random" first, then that with "unseen_pairs".'
        )
    gain = _gain(random, "accuracy")
    score, scope = random.before, "the whole set"
    if score.coverage < 1:
        scope = (
            f"the {score.answerable:,} of {score.total:,} questions that can be answered "
            f"({score.coverage:.1%} coverage)"
        )
    opening = (
        f"Fine-tuning {_movement(random)} and took accuracy on {scope} "
        f"{_from_to(random, 'accuracy')}"
    )
    if unseen_pairs is None:
        meaning = "no word pairs were kept out, so this does not show that it helps with new ones"
    else:
        meaning = (
            f"on word pairs that it never saw, accuracy went "
            f"{_from_to(unseen_pairs, 'held_out_accuracy')}, {_meaning(gain, unseen_pairs)}"
        )
    return f"{opening}; {meaning}{_damage(random)}."


def _movement(tuning: Tuning) -> str:
    trained = tuning.moved["times_trained"] > 0
    phrase = f"moved {trained.sum():,} of {len(tuning.vectors):,} vectors"
    # In a small vocabulary, the softmax term alone turns most words a little.
    drifted = tuning.moved["angle"][~trained]
    if len(drifted):
        phrase += f" directly ({len(drifted):,} more drifted by about {drifted.median():.0f}°)"
    return phrase


def _meaning(gain: float, unseen_pairs: Tuning) -> str:
    carried, count = _gain(unseen_pairs, "held_out_accuracy"), len(unseen_pairs.held_out)
    if count < _ENOUGH_HELD_OUT:
        return f"but that rests on {counted(count, 'question')}, too few to judge by"
    if gain < _NOTICEABLE:
        return "so it gained little or nothing overall"
    if carried <= -_HARMFUL:
        return "so the gain is memorised answers, at a cost to other words"
    if carried < _NOTICEABLE:
        return "so the gain is memorised answers and does not carry over to new words"
    if carried < gain / 2:
        return "so most of the gain is memorised answers rather than better vectors"
    return "so much of the gain carries over to new words"


def _damage(tuning: Tuning) -> str:
    table = tuning.similarity
    harmed = table[table["before"] - table["after"] >= _NOTICEABLE]
    falls = [f"{row.name} ({row.before:.2f} to {row.after:.2f})" for row in harmed.itertuples()]
    return f"; word similarity fell on {' and '.join(falls)}" if falls else ""


def _gain(tuning: Tuning, column: str) -> float:
    return float(tuning.history[column].iloc[-1] - tuning.history[column].iloc[0])


def _from_to(tuning: Tuning, column: str) -> str:
    return "from {:.1%} to {:.1%}".format(*tuning.history[column].iloc[[0, -1]])
