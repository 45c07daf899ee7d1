"""Fine-tuning as a run of its own, linked to its parent."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from w2vlab import disk
from w2vlab.compiled.jit import on_compile
from w2vlab.embedding import Vectors
from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies, AnalogySource, Tuning, TuningSettings, finetune
from w2vlab.evaluation.finetuning.splits import split_questions
from w2vlab.evaluation.matching import match
from w2vlab.reporter import COMPILING
from w2vlab.runs import queue
from w2vlab.runs.workspace import same_questions
from w2vlab.storage import Checkpoint, Description, Row, Run, RunWriter, StoppedError, create_run
from w2vlab.text import Tokenizer


def create_tuning(parent: Run, analogies: AnalogySource, **settings: Any) -> Run:
    """A fine-tuning run to queue. It keeps the parent's vectors as they are at this moment."""
    original, questions = parent.vectors(), Analogies.load(analogies)
    checked = TuningSettings(**settings)
    split_questions(match(original, questions).questions, checked)  # Refuses too few questions.
    description = _describe(parent.name, parent, original.tokenizer, questions, checked)
    return create_run(None, description, questions, Checkpoint(original))


def queue_both_splits(parent: Run, analogies: AnalogySource, **settings: Any) -> str:
    """Queue a fine-tuning for each split. Returns why the second is impossible, if it is."""
    if parent.state().active:
        raise InputError(f"{parent.name} is still training. Wait for it, or stop it.")
    queue.require_room(2)
    queue.submit(create_tuning(parent, analogies, **settings | {"split": "random"}))
    try:
        queue.submit(create_tuning(parent, analogies, **settings | {"split": "unseen_pairs"}))
    except InputError as error:
        return f"Only the random split was run. {error}"
    return ""


def both_splits(run: Run, among: Iterable[Run]) -> dict[str, Run]:
    """By split: a fine-tuning run, and the nearest in time that differs only in its split."""

    def apart_from_split(each: Run) -> tuple[Any, ...]:
        about = each.description
        return about.kind, about.parent, about.analogies, about.settings | {"split": None}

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
    return create_run(folder, description, tuning.analogies, _as_checkpoint(tuning), overwrite)


def load_tuning(folder: disk.PathLike) -> Tuning:
    """A finished fine-tuning run. It needs nothing of its parent."""
    run = Run(folder)
    saved, questions = run.checkpoint(), run.analogies
    if "original" not in saved.arrays or saved.vectors is None or questions is None:
        raise InputError(f"{run.name} is not a finished fine-tuning run.")
    tuned = saved.vectors
    original = Vectors(tuned.words, saved.arrays["original"], tuned.tokenizer)
    settings, similarity = run.description.settings, saved.details["similarity"]
    return Tuning(original, tuned, questions, settings, saved.history, similarity)


def carry_on(run: Run) -> None:
    """Fine-tuning takes seconds, so a run that was stopped starts again."""
    if run.state().status == "finished":
        return
    settings = run.description.settings
    history: list[Row] = []
    with suppress(StoppedError), RunWriter(run) as writer:

        def report(row: Row) -> None:
            history.append(row)
            done = row["epoch"] / settings["epochs"]
            writer.report(history=list(history), progress=done, message="")

        def compiling() -> None:
            with suppress(StoppedError):  # Not from inside the compiler: the next report will.
                writer.report(message=COMPILING)

        with on_compile(compiling):
            tuning = finetune(run.vectors(), run.analogies or "google", on_epoch=report, **settings)
        writer.offer(_as_checkpoint(tuning))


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
