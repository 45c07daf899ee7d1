"""A run as one page that opens offline. It holds words and figures, but no text and no paths."""

import math
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from w2vlab.disk import PathLike
from w2vlab.embedding.maps import word_map
from w2vlab.errors import InputError
from w2vlab.evaluation import Tuning, TuningSettings, verdict
from w2vlab.evaluation.finetuning.tuning import MOVED_DEGREES
from w2vlab.experiments.study import Study
from w2vlab.model import Word2Vec
from w2vlab.plots.curves import TUNING_LINES, Line, epoch_curves
from w2vlab.plots.explore import map_plot, rank_curves, trail_map
from w2vlab.plots.movement import angle_histogram, arrow_map
from w2vlab.plots.style import BLUE, GREEN, ORANGE
from w2vlab.plots.sweeps import sweep_plot
from w2vlab.progress import Row
from w2vlab.reports.document import Document
from w2vlab.reports.study import study_page
from w2vlab.runs import tunings, workspace
from w2vlab.runs.kinds import kind_of
from w2vlab.runs.labels import provenance
from w2vlab.runs.sweep.tables import MEASURES, sweep_table, varied_settings
from w2vlab.storage import Contents, Description, Run
from w2vlab.training import Settings

_MOST_MOVED, _MOST_ARROWS, _MOST_CATEGORIES = 25, 300, 200
_SHARES = dict.fromkeys(["accuracy", "semantic", "syntactic", "before", "after"], ".1%")
_COLORS = {BLUE: "blue", GREEN: "green", ORANGE: "orange"}
# By title: each line's label, column and colour.
Curves = Mapping[str, Sequence[tuple[str, str, str]]]
_TRAINING_CURVES: Curves = {
    "Loss": [("training", "loss", BLUE), ("held out", "held_out_loss", ORANGE)],
    "Accuracy": [
        ("all", "accuracy", BLUE),
        ("semantic", "semantic", GREEN),
        ("syntactic", "syntactic", ORANGE),
    ],
}
_TUNING_CURVES: Curves = {
    name.capitalize(): [(label.lower(), part + name, hue) for part, label, hue in TUNING_LINES]
    for name in ("loss", "accuracy")
}


def report(subject: Word2Vec | Tuning | PathLike, path: PathLike = "report.html") -> Path:
    """Write a model, a tuning or a run folder as one HTML file.

    A saved run's report takes in its latest fine-tuning from the workspace.
    """
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is a web page. Give a name that ends in .html, not {path}.")
    return report_page(subject, workspace.list_runs()).save(path)


def report_page(subject: Word2Vec | Tuning | PathLike, among: Iterable[Run] = ()) -> Document:
    """`among` are the runs in which to look for a fine-tuning of this one, newest first."""
    if isinstance(subject, Tuning):
        return _add_tunings(Document("Fine-tuned vectors"), {subject.settings.split: subject})
    if isinstance(subject, Word2Vec) and subject.run is None:
        held = subject.contents
        page = _opening(held.description, subject.status, held.checkpoint.categories)
        return _add_contents(page, held)
    run = Run(subject.run if isinstance(subject, Word2Vec) else subject)  # type: ignore[arg-type]
    about, state = run.description, run.state()
    if "study" in about.details:
        return study_page(Study(run))
    page = _opening(about, state.status, state.categories)
    if about.kind == "sweep":
        return _add_sweep(page, run)
    tuned = [
        x for x in among if x.description.kind == "finetune" and x.state().status == "finished"
    ]
    if about.kind == "finetune" and state.status == "finished":
        return _add_tunings(page, _with_other_split(run, tuned))
    if about.kind == "finetune":
        return page.text("This fine-tuning has not finished, so it has no results.")
    _add_contents(page, run.contents(with_arrays=False))
    for child in tuned:
        if (parent := child.parent()) and parent.folder.resolve() == run.folder.resolve():
            return _add_tunings(page, _with_other_split(child, tuned))
    return page.note("No fine-tuning of these vectors was found, so none are listed as moved.")


def _with_other_split(run: Run, among: Sequence[Run]) -> dict[str, Tuning]:
    return {split: tunings.load_tuning(x) for split, x in tunings.both_splits(run, among).items()}


def _opening(about: Description, status: str, categories: Sequence[Row]) -> Document:
    kind = kind_of(about).title.capitalize()
    day = time.strftime("%Y-%m-%d", time.localtime(about.created))
    page = Document(about.name).text(
        f"{kind}, {status}. Created on {day} by w2vlab {about.library}."
    )
    page.text(provenance(about, categories))
    if about.corpus and about.corpus.generated:
        page.text("It is generated text, so its scores say nothing about real language.")
    if about.details.get("continued"):
        page.text("It began from earlier vectors, not from random ones.")
    return page


def _add_training(
    page: Document, about: Description, history: Sequence[Row], categories: Sequence[Row]
) -> None:
    epochs = about.settings["epochs"]
    page.heading("Curves")
    if history:
        _add_curves(page, history, _TRAINING_CURVES, epochs)
        page.note(
            f"{len(history)} of {epochs} epochs of one run, scored as its learning rate fell."
        )
        table = pd.DataFrame(list(history)).dropna(axis=1, how="all")
        step = math.ceil(len(table) / 20)
        _add_table(page, table[::-step][::-1], _SHARES | {"loss": ".4f", "seconds": ".2f"})
    else:
        page.text("No epoch has finished.")
    if categories:
        table = pd.DataFrame(list(categories))
        correct, answerable, total = table[["correct", "answerable", "total"]].sum()
        accuracy = f"{correct / answerable:.1%} right: " if answerable else ""
        page.heading(f"Scores on {about.analogies}").text(
            f"{accuracy}{correct:,} of the {answerable:,} questions whose words are all known. The "
            f"set has {total:,}, so the coverage is {answerable / total:.1%}."
        )
        _add_table(page, table[:_MOST_CATEGORIES], _SHARES)
    settings = Settings(**about.settings)
    used = {name: value for name, value in about.settings.items() if settings.applies(name)}
    _add_settings(page.heading("Settings"), used, Settings)


def _add_contents(page: Document, run: Contents) -> Document:
    vectors, trail = run.checkpoint.vectors, run.trail
    if run.description.is_training:
        _add_training(page, run.description, run.checkpoint.history, run.checkpoint.categories)
    if vectors:
        layout = word_map(vectors)
        page.heading("Vectors").text(f"{len(vectors):,} words of {vectors.vector_size} numbers.")
        caption = f"The {len(layout.rows):,} most frequent words, by PCA. Zoom in for more labels."
        page.plots(map_plot(layout).opts(active_tools=["box_zoom"]), caption=caption)
    if trail:
        ranks = [] if trail.ranks.dropna().empty else [rank_curves(trail, legend=True)]
        caption = "Their paths from the first epoch to the last, in one projection."
        page.heading("Followed words").plots(trail_map(trail), *ranks, caption=caption)
    return page


def _add_tunings(page: Document, by_split: Mapping[str, Tuning]) -> Document:
    if "random" in by_split:
        page.heading("What fine-tuning did")
        page.text(verdict(by_split["random"], by_split.get("unseen_pairs")))
    for split in sorted(by_split):
        _add_tuning(page, by_split[split])
    return page


def _add_tuning(page: Document, tuning: Tuning) -> None:
    split, moved = tuning.settings.split.replace("_", " "), tuning.moved
    page.heading(f"Fine-tuning on {tuning.analogies.name}, with the {split} split")
    _add_curves(page, tuning.history.to_dict("records"), _TUNING_CURVES, tuning.settings.epochs)
    scores = tuning.before.by_category[["category", "answerable", "total"]].assign(
        before=tuning.before.by_category["accuracy"], after=tuning.after.by_category["accuracy"]
    )
    _add_table(page.heading("Scores", 3), scores[:_MOST_CATEGORIES], _SHARES)
    if len(tuning.similarity):
        page.note("Spearman correlation with people's ratings of word similarity:")
        _add_table(page, tuning.similarity, {"before": ".3f", "after": ".3f", "coverage": ".1%"})
    page.heading("Moved vectors", 3).text(
        f"{len(moved):,} of {len(tuning.vectors):,} vectors were trained as answers or turned by "
        f"{MOVED_DEGREES:g}° or more. Those that turned most are listed."
    )
    arrows = arrow_map(tuning.arrows(moved["word"][:_MOST_ARROWS]))
    page.plots(angle_histogram(tuning.angles, MOVED_DEGREES, 400), arrows)
    ranks = dict.fromkeys(["rank_before", "rank_after"], ",.0f")
    _add_table(page, moved[:_MOST_MOVED], {"angle": ".1f"} | ranks)
    _add_settings(page.heading("Settings", 3), tuning.settings.to_dict(), TuningSettings)


def _add_sweep(page: Document, run: Run) -> Document:
    table, varied = sweep_table(run), varied_settings(run)
    measures = [name for name in MEASURES if name in table and table[name].notna().any()]
    if varied and measures:
        scores = [name for name in measures if name in ("loss", "accuracy")]
        page.plots(*(sweep_plot(table, varied[0], name, varied[1:]) for name in scores))
    _add_table(page.heading("Runs"), table.reindex(columns=[*varied, "seed", *measures]), _SHARES)
    fixed = run.description.settings.keys() - {*varied, "seed"}
    settings = {name: value for name, value in run.description.settings.items() if name in fixed}
    _add_settings(page.heading("Settings"), settings, Settings)
    return page


def _add_curves(page: Document, history: Sequence[Row], curves: Curves, epochs: int) -> None:
    plots, keys = [], []
    for title, parts in curves.items():
        lines = [Line(label, history, column, hue) for label, column, hue in parts]
        if lines := [line for line in lines if line.points]:
            plots.append(epoch_curves(lines, title.lower(), title, epochs, 280))
            key = ", ".join(f"{line.label} in {_COLORS[line.color]}" for line in lines)
            keys.append(f"{title}: {key}.")
    page.plots(*plots, caption=" ".join(keys))


def _add_settings(page: Document, settings: Mapping[str, Any], declared: Any) -> None:
    rows = [(name, str(value), declared.param[name].doc) for name, value in settings.items()]
    page.table(pd.DataFrame(rows, columns=["Setting", "Value", "Meaning"]))


def _add_table(page: Document, table: pd.DataFrame, formats: Mapping[str, str]) -> None:
    titles = {name: name.replace("_", " ").capitalize() for name in table}
    specs = {titles[name]: spec for name, spec in formats.items() if name in titles}
    page.table(table.rename(columns=titles), specs)
