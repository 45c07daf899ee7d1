"""Fine-tuning as a run of its own, linked to its parent."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from w2vlab import disk
from w2vlab.compiled.jit import on_compile
from w2vlab.embedding import Vectors
from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies, AnalogySource, Tuning, TuningSettings, finetune
from w2vlab.evaluation.finetuning.loop import match_and_split
from w2vlab.progress import COMPILING, Progress, Row, State
from w2vlab.runs import script
from w2vlab.runs.kinds import Kind
from w2vlab.runs.workspace import import_vectors, same_questions
from w2vlab.storage import Checkpoint, Contents, Description, Run, RunWriter, create_run, is_run
from w2vlab.text import Tokenizer
from w2vlab.text.store import digest_of


class Finetuning(Kind):
    title = "fine-tuning"

    def work(self, writer: RunWriter, progress: Progress, **options: Any) -> None:
        """It takes seconds, so a run that was stopped starts again."""
        run = writer.run.contents()
        if not run.checkpoint.finished and run.checkpoint.vectors and run.analogies:
            tuning = tune(run.checkpoint.vectors, run.analogies, progress, run.description.settings)
            writer.offer(_as_checkpoint(tuning))

    def has_vectors(self, state: State) -> bool:
        return state.status == "finished"  # Until then, it holds its parent's.

    def script(self, run: Run) -> str:
        arguments = ["original", script.analogies(run)]
        return (
            "from w2vlab import Analogies, Word2Vec, finetune\n\n"
            f"original = Word2Vec.load({str(_holder_of_original(run))!r}).vectors\n"
            + script.call("tuning = finetune", arguments, run.description.settings)
        )


def _holder_of_original(run: Run) -> Path:
    """The parent's folder, unless that is gone or has trained on. Then a copy outside the run."""
    original = load_tuning(run).original if run.checkpoint().finished else run.vectors()
    with suppress(InputError):
        if (parent := run.parent()) and np.array_equal(parent.vectors().matrix, original.matrix):
            return parent.folder
    copy = disk.home("kept") / f"vectors-{digest_of(run.description.id)}"
    return copy if is_run(copy) else import_vectors(original, run.name, copy).folder


def tune(
    vectors: Vectors, questions: Analogies, progress: Progress, options: dict[str, Any]
) -> Tuning:
    """`finetune`, reporting each epoch to `progress`."""
    history: list[Row] = []

    def report(row: Row) -> None:
        history.append(row)
        progress(row["epoch"] / options["epochs"], history=history[:])

    with on_compile(lambda: progress.say(message=COMPILING)):
        return finetune(vectors, questions, on_epoch=report, **options)


def begin_tuning(parent: Run, analogies: AnalogySource, **settings: Any) -> Contents:
    """A fine-tuning to submit. It keeps the parent's vectors as they are at this moment."""
    original, questions = parent.vectors(), Analogies.load(analogies)
    checked = TuningSettings(**settings)
    match_and_split(original, questions, checked)  # Refuses too few questions.
    description = _describe(parent.name, parent, original.tokenizer, questions, checked)
    return Contents(description, questions, Checkpoint(original))


def begin_both_splits(
    parent: Run, analogies: AnalogySource, **settings: Any
) -> tuple[list[Contents], str]:
    """A fine-tuning for each split, and why the second is impossible, if it is."""
    if parent.state().active:
        raise InputError(f"{parent.name} is still training. Wait for it, or stop it.")
    first = begin_tuning(parent, analogies, **settings | {"split": "random"})
    try:
        return [first, begin_tuning(parent, analogies, **settings | {"split": "unseen_pairs"})], ""
    except InputError as error:
        return [first], f"Only the random split was run. {error}"


def both_splits(run: Run, among: Iterable[Run]) -> dict[str, Run]:
    """By split: a fine-tuning run, and the nearest in time that differs only in its split."""

    def apart_from_split(each: Run) -> tuple[Any, ...]:
        about = each.description
        settings = about.settings | {"split": None}
        return about.kind, about.owner, about.parent, about.analogies, settings

    split = run.description.settings["split"]
    twins = sorted(
        (each for each in among if apart_from_split(each) == apart_from_split(run)),
        key=lambda each: abs(each.description.created - run.description.created),
    )
    for twin in twins if run.description.parent else ():
        other = twin.description.settings["split"]
        if other != split and same_questions(run, twin):
            return {split: run, other: twin}
    return {split: run}


def save_tuning(
    tuning: Tuning,
    folder: disk.PathLike | None = None,
    *,
    parent: Run | None = None,
    name: str = "vectors",
    overwrite: bool = False,
) -> Run:
    """Keep a result of `finetune`. With no `folder`, it goes where the dashboard lists it."""
    tokenizer, name = tuning.vectors.tokenizer, parent.name if parent else name
    description = _describe(name, parent, tokenizer, tuning.analogies, tuning.settings)
    return create_run(
        Contents(description, tuning.analogies, _as_checkpoint(tuning)), folder, overwrite
    )


def load_tuning(folder: disk.PathLike) -> Tuning:
    """A finished fine-tuning run. It needs nothing of its parent."""
    run = Run(folder).contents()
    saved, questions = run.checkpoint, run.analogies
    if "original" not in saved.arrays or saved.vectors is None or questions is None:
        raise InputError(f"{run.description.name} is not a finished fine-tuning run.")
    tuned = saved.vectors
    original = Vectors(tuned.words, saved.arrays["original"], tuned.tokenizer, counts=tuned.counts)
    settings, similarity = run.description.settings, saved.details["similarity"]
    return Tuning(original, tuned, questions, settings, saved.history, similarity)


def _describe(
    name: str,
    parent: Run | None,
    tokenizer: Tokenizer | None,
    questions: Analogies,
    settings: TuningSettings,
) -> Description:
    return Description(
        name=f"{name}, tuned ({settings.split.replace('_', ' ')})",
        kind="finetune",
        settings=settings.to_dict(),
        corpus=parent.description.corpus if parent else None,
        tokenizer=tokenizer.to_dict() if tokenizer else None,
        analogies=questions.name,
        parent=str(parent.folder) if parent else None,
        details={"parent_id": parent.description.id} if parent else {},
    )


def _as_checkpoint(tuning: Tuning) -> Checkpoint:
    return Checkpoint(
        tuning.vectors,
        {"original": tuning.original.matrix},
        tuning.history.to_dict("records"),
        tuning.after.by_category.to_dict("records"),
        {"similarity": tuning.similarity.to_dict("records")},
        finished=True,
    )
