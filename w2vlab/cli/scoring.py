"""Commands that score vectors on benchmarks, and fine-tune them on analogies."""

import dataclasses
from pathlib import Path
from typing import Any

from w2vlab import evaluation
from w2vlab.cli.files import open_vectors
from w2vlab.cli.flags import flags_for, given
from w2vlab.cli.output import Json, escaped, show, table
from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies, Score, TuningSettings, evaluate_similarity
from w2vlab.experiments import washout
from w2vlab.progress import reporting
from w2vlab.runs import tunings
from w2vlab.runs.kinds import carry_on
from w2vlab.storage import Run, create_run, history_table, is_run
from w2vlab.storage.creating import require_free

TuningFlags = flags_for(TuningSettings, "Settings")
_MOVED_SHOWN = 10


def evaluate(
    vectors: Path,
    /,
    analogies: str | None = None,
    *,
    similarity: list[str] | None = None,
    restrict_vocab: int | None = None,
    limit: int | None = None,
    as_json: Json = False,
) -> None:
    """Score vectors on analogies and on word similarity.

    Args:
        vectors: A run folder or a vector file.
        analogies: A file or a name such as "google". By default the run's own set, or else google.
        similarity: A file of rated pairs, "wordsim353" or "simlex999". May be repeated.
        restrict_vocab: Use only this many of the most frequent words.
        limit: Read only this many vectors.
    """
    opened = open_vectors(vectors, limit)
    result: dict[str, Any] = {}
    lines = []
    if analogies or not similarity:
        score = evaluation.evaluate(opened, _questions(vectors, analogies), restrict_vocab)
        result = _as_dict(score)
        lines = [table(score.by_category, accuracy=".1%"), "", _summary(score)]
    rated = [evaluate_similarity(opened, pairs, restrict_vocab) for pairs in similarity or ()]
    result["similarity"] = [dataclasses.asdict(one) | {"coverage": one.coverage} for one in rated]
    show(as_json, result, "\n".join(lines + [_summary(one) for one in rated]))


def finetune(
    vectors: Path,
    /,
    analogies: str | None = None,
    *,
    out: Path | None = None,
    overwrite: bool = False,
    similarity: list[str] | None = None,
    wash_out: bool = False,
    wash_out_alpha: float = washout.ALPHA,
    as_json: Json = False,
    settings: TuningFlags | None = None,  # type: ignore[valid-type]
) -> None:
    """Fine-tune vectors on analogies, as a run of its own, and say what the gain is worth.

    Args:
        vectors: A run folder or a vector file. It does not change.
        analogies: A file or a name such as "google". By default the run's own set, or else google.
        out: The folder to write. By default a new one that the dashboard lists.
        overwrite: Replace the run that is in the folder.
        similarity: Rated pairs to score before and after. May be repeated.
        wash_out: Then train as usual again, as a third run, to see how much of the gain stays.
        wash_out_alpha: The constant learning rate of the wash-out.
    """
    chosen = TuningSettings(**given(settings)).to_dict()
    parent = Run(vectors) if is_run(vectors) else None
    if out:
        require_free(out.expanduser(), overwrite)
    if out and parent and out.resolve() == parent.folder.resolve():
        raise InputError("Fine-tuning leaves its vectors as they are. Choose another --out.")
    if wash_out and not (parent and parent.description.is_training):
        raise InputError("--wash-out needs a run that was trained here, with its corpus.")
    original, questions = open_vectors(vectors), _questions(vectors, analogies)

    def tune(**changes: Any) -> evaluation.Tuning:
        options = chosen | changes | {"similarity": similarity}
        with reporting(True, lambda _: f"{options['split']} split") as progress:
            return tunings.tune(original, questions, progress, options)

    tuning = tune()
    run = tunings.save_tuning(tuning, out, parent=parent, name=vectors.name, overwrite=overwrite)
    columns = ["epoch", "loss", "trained_accuracy", "held_out_accuracy", "accuracy"]
    lines = [
        table(tuning.history[columns], loss=".4f", **dict.fromkeys(columns[2:], ".1%")),
        f"{len(tuning.moved):,} vectors moved. The furthest:\n"
        + table(tuning.moved.head(_MOVED_SHOWN), angle=".1f", rank_before=".0f", rank_after=".0f"),
    ]
    if len(tuning.similarity):
        lines.append(table(tuning.similarity, before=".3f", after=".3f", coverage=".0%"))
    result = {
        "folder": str(run.folder),
        **tuning.record(),
        "moved": tuning.moved.to_dict("records"),
    }
    if chosen["split"] == "random":  # Alone, that split flatters: it holds out no word.
        try:
            unseen = tune(split="unseen_pairs")
        except InputError:  # Too few pairs to set any aside, which the verdict then says.
            unseen = None
        result["verdict"] = evaluation.verdict(tuning, unseen)
        lines.append(result["verdict"])
    if wash_out:
        trained_on = carry_on(create_run(washout.washout_of(run, alpha=wash_out_alpha)), True)
        washed = history_table(trained_on.state().history)
        result["wash_out"] = washed.to_dict("records")
        lines.append(
            "Wash-out:\n" + table(washed[["epoch", "loss", "accuracy"]], loss=".4f", accuracy=".1%")
        )
    show(as_json, result, "\n\n".join([*lines, f"Saved in {escaped(run.folder)}"]))


def _questions(vectors: Path, given: str | None) -> Analogies:
    own = Run(vectors).analogies if is_run(vectors) else None
    return Analogies.load(given or own or "google")


def _as_dict(score: Score) -> dict[str, Any]:
    figures = "accuracy", "semantic", "syntactic", "correct", "answerable", "total", "coverage"
    return (
        {"analogies": score.analogies.name}
        | {name: getattr(score, name) for name in figures}
        | {"by_group": score.by_group, "by_category": score.by_category.to_dict("records")}
    )


def _summary(score: object) -> str:
    return escaped(repr(score).removeprefix("<").removesuffix(">"))
