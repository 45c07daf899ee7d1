"""Train vectors directly on analogies (§4), and follow what that gains and what it costs."""

import math
import os
from collections.abc import Callable, Iterable

import numpy as np

from w2vlab import datasets
from w2vlab.disk import PathLike
from w2vlab.embedding import Vectors
from w2vlab.embedding.cosines import unit_rows
from w2vlab.errors import InputError
from w2vlab.evaluation.analogies import Analogies, AnalogySource
from w2vlab.evaluation.finetuning.descent import Descent
from w2vlab.evaluation.finetuning.settings import TuningSettings
from w2vlab.evaluation.finetuning.splits import Split, epoch_orders, split_questions
from w2vlab.evaluation.finetuning.tuning import Figures, Tuning
from w2vlab.evaluation.matching import Match, match, unknown_words
from w2vlab.evaluation.ranking import Ranks, rank_answers
from w2vlab.evaluation.scoring import Score, share
from w2vlab.evaluation.similarity import PairSource, WordPairs, evaluate_similarity

RatedSets = PathLike | WordPairs | Iterable[PairSource] | None
_MOST_NAMED = 8


def finetune(
    vectors: Vectors,
    analogies: AnalogySource = "google",
    *,
    epochs: int = TuningSettings.epochs,
    alpha: float = TuningSettings.alpha,
    fraction: float = TuningSettings.fraction,
    split: str = TuningSettings.split,
    seed: int = TuningSettings.seed,
    similarity: RatedSets = None,
    on_epoch: Callable[[Figures], object] | None = None,
    workers: int | None = None,
) -> Tuning:
    """Tune a unit-length copy of `vectors` by Eq. 13. `TuningSettings` explains the settings.

    `similarity` is one or several sets of rated pairs to score before and after: by default, those
    in the catalogue that need no download. `on_epoch` gets each row of the history, from epoch 0,
    and may raise to stop. The result does not depend on `workers`.
    """
    settings = TuningSettings(epochs=epochs, alpha=alpha, fraction=fraction, split=split, seed=seed)
    analogies, rated = Analogies.load(analogies), _rated_sets(similarity)
    matched, parts = match_and_split(vectors, analogies, settings)
    unit = unit_rows(vectors.matrix)
    history: list[Figures] = []

    def measure() -> Score:
        found = rank_answers(unit, matched.questions, matched.spellings, workers, with_losses=True)
        score = Score.from_ranks(vectors, analogies, matched, found)
        history.append(_history_row(len(history), found, score, parts))
        if on_epoch:
            on_epoch(dict(history[-1]))
        return score

    before = after = measure()
    rng = np.random.default_rng([settings.seed, 2])
    descent = Descent(unit, matched.questions[parts.trained], settings.alpha, rng, workers)
    for epoch, order in enumerate(epoch_orders(len(parts.trained), settings), start=1):
        descent.step_through(order)
        if epoch == settings.epochs:
            descent.apply_deferred()
        after = measure()

    unit.flags.writeable = False  # so that Vectors need not copy it
    # N-grams were not tuned, so words built from them would no longer fit the rest.
    tuned = Vectors(vectors.words, unit, vectors.tokenizer, counts=vectors.counts)
    similarities = [_similarity_row(vectors, tuned, pairs) for pairs in rated]
    tuning = Tuning(vectors, tuned, analogies, settings.to_dict(), history, similarities)
    tuning.before, tuning.after = before, after
    return tuning


def _rated_sets(similarity: RatedSets) -> list[WordPairs]:
    if similarity is None:
        names = [name for name, entry in datasets.CATALOGUE.items() if entry.kind == "similarity"]
        return [WordPairs.load(name) for name in names if datasets.is_available(name)]
    if isinstance(similarity, str | os.PathLike | WordPairs):
        return [WordPairs.load(similarity)]
    return [WordPairs.load(source) for source in similarity]


def match_and_split(
    vectors: Vectors, analogies: Analogies, settings: TuningSettings
) -> tuple[Match, Split]:
    """The answerable questions and their split. A refusal names the words that are unknown."""
    matched = match(vectors, analogies)
    try:
        if not len(matched.questions):
            raise InputError(
                f"No question in {analogies.name} is answerable, so there is nothing to tune on. "
                "Each needs all four of its words in the vocabulary."
            )
        return matched, split_questions(matched.questions, settings)
    except InputError as error:
        if not (unknown := unknown_words(vectors, analogies)):
            raise
        listed = ", ".join(map(repr, unknown[:_MOST_NAMED]))
        more = f" and {len(unknown) - _MOST_NAMED:,} more" * (len(unknown) > _MOST_NAMED)
        raise InputError(f"{error} The vocabulary lacks {listed}{more}.") from None


def _history_row(epoch: int, found: Ranks, score: Score, parts: Split) -> Figures:
    assert found.losses is not None
    row: Figures = {"epoch": epoch}
    everything = np.arange(len(found.ranks))
    subsets = {"": everything, "trained_": parts.trained, "held_out_": parts.held_out}
    for prefix, chosen in subsets.items():
        losses = found.losses[chosen]
        losses = losses[~np.isnan(losses)]
        row[f"{prefix}loss"] = float(losses.mean()) if len(losses) else math.nan
        row[f"{prefix}accuracy"] = share((found.ranks[chosen] == 1).sum(), len(chosen))
    return row | {"semantic": score.semantic, "syntactic": score.syntactic}


def _similarity_row(original: Vectors, tuned: Vectors, pairs: WordPairs) -> Figures:
    before, after = evaluate_similarity(original, pairs), evaluate_similarity(tuned, pairs)
    return {
        "name": pairs.name,
        "before": before.spearman,
        "after": after.spearman,
        "answerable": after.answerable,
        "total": after.total,
        "coverage": after.coverage,
    }
