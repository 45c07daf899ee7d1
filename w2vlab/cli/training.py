"""Commands that look at a corpus, train on it, and list the runs."""

import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from w2vlab import inspection
from w2vlab.cli.flags import CorpusFlags, Preset, SettingFlags, build_model, load_corpus
from w2vlab.cli.output import Json, escaped, show, table, warn
from w2vlab.cli.sweeping import show_sweep
from w2vlab.fitting import SCORES
from w2vlab.runs import workspace
from w2vlab.runs.kinds import carry_on
from w2vlab.runs.labels import title
from w2vlab.storage import Run, history_table
from w2vlab.storage.layout import final_folder, replacements
from w2vlab.training import Settings

_ROWS_SHOWN = 20
_FORMATS = {"alpha": ".4g", "loss": ".4f", "held_out_loss": ".4f", "seconds": ".2f"}
_SCORES = dict.fromkeys(SCORES, ".1%")


def inspect(
    corpus: str,
    /,
    *,
    analogies: str | None = None,
    preset: Preset = "default",
    as_json: Json = False,
    settings: SettingFlags | None = None,  # type: ignore[valid-type]
    reading: CorpusFlags | None = None,
) -> None:
    """Report on a corpus before training: tokens, vocabulary, coverage, time and memory.

    Args:
        corpus: A file, a folder, "demo" or "text8".
        analogies: The set whose coverage to count. By default the built-in English one.
    """
    model = build_model(preset, settings)
    report = inspection.inspect(load_corpus(corpus, reading), model, analogies or "demo")
    show(as_json, report.to_dict(), repr(report))


def train(
    corpus: str,
    /,
    *,
    out: Path | None = None,
    analogies: str | None = None,
    preset: Preset = "default",
    initial: Path | None = None,
    follow: list[str] | None = None,
    name: str | None = None,
    overwrite: bool = False,
    as_json: Json = False,
    settings: SettingFlags | None = None,  # type: ignore[valid-type]
    reading: CorpusFlags | None = None,
) -> None:
    """Train word vectors into a run folder.

    Args:
        corpus: A file, a folder, "demo" or "text8".
        out: The folder to write. By default a new one that the dashboard lists.
        analogies: A file or a name such as "google", to score after each epoch.
        initial: A run folder or a vector file to grow. Its words stay, and new ones are added.
        follow: A word, or the four of an analogy, to record at each epoch. May be repeated.
        name: The run's name in the dashboard.
        overwrite: Replace the run that is in the folder, once the new one has finished.
    """
    model, text = build_model(preset, settings), load_corpus(corpus, reading)
    questions = analogies or ("demo" if text.generated else None)
    model.prepare(
        text,
        questions,
        initial=initial,
        follow=follow or (),
        save=out or True,
        overwrite=overwrite,
        name=name,
    )
    assert model.run is not None
    with _resumable(model.run):
        model.resume(text)
    _show_run(model.run, as_json)


def resume(
    folder: Path, /, *, corpus: str | None = None, workers: int | None = None, as_json: Json = False
) -> None:
    """Finish a run that was stopped or killed. The result is as if it never had been.

    Args:
        folder: The run folder.
        corpus: Where its corpus is now, if that has moved.
        workers: Threads to train with.
    """
    run = Run(folder)
    if workers is not None:
        Settings(workers=workers)
    for replacement in replacements(run.folder):
        warn(f"A run that was to replace this one is unfinished. {_to_carry_on(replacement)}")
    with _resumable(run):
        run = carry_on(run, True, corpus=corpus, workers=workers)
    (show_sweep if "trials" in run.description.details else _show_run)(run, as_json)


def runs(*, as_json: Json = False) -> None:
    """List the runs that the dashboard shows."""
    found = workspace.runs_table()
    shown = found[["name", "status", "epoch", "accuracy", "folder"]]
    text = table(shown, epoch=".0f", accuracy=".1%") if len(found) else "There are no runs yet."
    show(as_json, json.loads(found.to_json(orient="records", date_format="iso")), text)


@contextmanager
def _resumable(run: Run) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        kept = f"{run.folder.parent} still holds its old run. " * (
            run.folder != final_folder(run.folder)
        )
        warn(f"Stopped. {kept}{_to_carry_on(run.folder)}")
        raise


def _to_carry_on(folder: Path) -> str:
    return f"To carry on: w2vlab resume {shlex.quote(str(folder))}"


def _show_run(run: Run, as_json: bool) -> None:
    state, description = run.state(), run.description
    latest = state.history[-1] if state.history else {}
    history = history_table(state.history).dropna(axis="columns", how="all")
    show(
        as_json,
        {"folder": str(run.folder), "status": state.status, **latest}
        | {"settings": description.settings, "history": list(state.history)},
        (table(history.tail(_ROWS_SHOWN), **_FORMATS, **_SCORES) + "\n" if latest else "")
        + escaped(f"{title(description)}: {state.status}, in {run.folder}"),
    )
