"""Commands that train many runs: a sweep, and the paper's study."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from w2vlab.cli.flags import CorpusFlags, Preset, SettingFlags, build_model, load_corpus
from w2vlab.cli.output import Json, escaped, show, table, warn
from w2vlab.errors import InputError
from w2vlab.runs.labels import title
from w2vlab.runs.sweep import Plan, mean_and_spread, plan_sweep, sweep_table
from w2vlab.runs.sweep.grids import parse_grid
from w2vlab.runs.sweep.planning import AUTOMATIC
from w2vlab.runs.sweep.running import work_through
from w2vlab.runs.sweep.tables import MEASURES, TABLE, varied_settings
from w2vlab.storage import Run, is_run

Scheduler = Annotated[
    str | None, Parameter(help="A Dask scheduler's address. By default, local processes.")
]
Estimate = Annotated[bool, Parameter(help="Only say what it would cost.")]
Overwrite = Annotated[bool, Parameter(help="Replace a different run that is in the folder.")]
Out = Annotated[
    Path | None, Parameter(help="The folder to write. By default one that the dashboard lists.")
]
_FORMATS = {"loss": ".4f", "seconds": ".1f"}


def sweep(
    corpus: str,
    /,
    grid: list[str],
    *,
    seeds: int = 3,
    analogies: str | None = None,
    out: Out = None,
    scheduler: Scheduler = None,
    keep_weights: bool = False,
    estimate: Estimate = False,
    preset: Preset = "default",
    name: str | None = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
    settings: SettingFlags | None = None,  # type: ignore[valid-type]
    reading: CorpusFlags | None = None,
) -> None:
    """Train each combination of some settings, with several seeds. Repeat it to carry on.

    Args:
        corpus: A file, a folder, "demo" or "text8".
        grid: Settings and their values, as in: window=2,5,10 alpha=0.025,0.05
        seeds: How many seeds to run each combination with.
        analogies: A file or a name. By default "google", or the built-in set for generated text.
        keep_weights: Save each run as a run folder.
        name: The sweep's name in the dashboard.
    """
    if stray := [axis for axis in grid if "=" not in axis]:
        raise InputError(f"{stray[0]!r} is not a setting with values. Write it as window=2,5,10.")
    axes = parse_grid(axis.partition("=")[::2] for axis in grid)
    model, text = build_model(preset, settings), load_corpus(corpus, reading)
    plan = plan_sweep(
        text, model, axes, seeds, analogies=analogies or AUTOMATIC, keep_weights=keep_weights
    )
    if estimate:
        _show_cost(plan, scheduler, as_json)
        return
    with _resumable():
        run = work_through(plan, scheduler, out, name, overwrite, progress=True)
    show_sweep(run, as_json)


def reproduce(
    corpus: str = "text8",
    /,
    *,
    scale: Literal["quick", "standard", "full"] = "standard",
    seeds: int | None = None,
    analogies: str | None = None,
    out: Out = None,
    scheduler: Scheduler = None,
    workers: int | None = None,
    estimate: Estimate = False,
    overwrite: Overwrite = False,
    as_json: Json = False,
    reading: CorpusFlags | None = None,
) -> None:
    """Run the paper's study, and judge its claims in study.html. Repeat it to carry on.

    Args:
        corpus: A file, a folder or "text8". Or a study's own folder, to draw its runs so far.
        scale: quick takes minutes, standard about an hour on two cores, and full needs a cluster.
        seeds: How many seeds. By default 2, or 5 at full scale.
        analogies: A file or a name. By default "google", or the built-in set for generated text.
        workers: How many local cores to use.
    """
    from w2vlab.experiments.study import plan_study
    from w2vlab.reports import study as study_report

    if is_run(corpus):
        study = study_report.write_study(corpus)
    else:
        text = load_corpus(corpus, reading)
        if estimate:
            plan = plan_study(text, scale, analogies=analogies, seeds=seeds, workers=workers)
            _show_cost(plan, scheduler, as_json)
            return
        with _resumable():
            study = study_report.reproduce(
                *(text, scale, scheduler),
                analogies=analogies,
                seeds=seeds,
                workers=workers,
                save=out,
                overwrite=overwrite,
            )
    page, points = map(study.run.path_of, (study_report.PAGE, study_report.POINTS))
    show(
        as_json,
        {"folder": str(study.run.folder), "html": str(page), "csv": str(points)}
        | {"verdicts": study.verdicts.to_dict("records"), "departures": study.departures},
        f"{study!r}\n\nFigures, rules and departures from the paper: {escaped(page)}\n"
        f"Numbers: {escaped(points)}",
    )


@contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        warn("Stopped. Finished runs are kept: repeat the command to carry on.")
        raise


def _show_cost(plan: Plan, scheduler: str | None, as_json: bool) -> None:
    cost = plan.cost()
    show(as_json, asdict(cost), cost.describe(locally=scheduler is None))


def show_sweep(run: Run, as_json: bool) -> None:
    """Print a sweep's means and spreads over the seeds, and its failures."""
    runs, status, varied = sweep_table(run), run.state().status, varied_settings(run) or ["seed"]
    summary = runs[varied].drop_duplicates()
    for measure in MEASURES:
        if len(means := mean_and_spread(runs, varied, measure)):
            spec = _FORMATS.get(measure, ".1%")
            means[measure] = [
                f"{mean:{spec}}" + (f" ± {spread:{spec}}" if count > 1 else "")
                for mean, spread, count in means[["mean", "spread", "runs"]].to_numpy()
            ]
            summary = summary.merge(means[[*varied, measure]], how="left")
    failures = runs["error"][runs["status"] == "failed"].value_counts()
    lines = [f"{count} failed: {error}" for error, count in failures.items()]
    lines.append(f"{title(run.description)}: {status}. A row for each run: {run.path_of(TABLE)}")
    result = {"folder": str(run.folder), "status": status, "runs": runs.to_dict("records")}
    show(as_json, result, "\n".join([table(summary)] * bool(len(summary)) + [*map(escaped, lines)]))
