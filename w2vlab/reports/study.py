"""The paper's study from start to end: its runs, then one page and one table."""

from typing import Any

import pandas as pd

from w2vlab.disk import PathLike
from w2vlab.evaluation import AnalogySource
from w2vlab.experiments.study import Scale, Study, claims, plan_study
from w2vlab.plots.study import study_figures
from w2vlab.progress import ProgressChoice
from w2vlab.reports.document import Document
from w2vlab.runs.sweep.running import work_through
from w2vlab.training.workload import duration

PAGE, POINTS = "study.html", "study.csv"
_PER_RUN = "epochs", "seed", "workers"
_TONES = {claims.HOLDS: "good", claims.FAILS: "bad"} | dict.fromkeys(
    [claims.CLOSE, claims.UNMEASURED], "unsure"
)


def reproduce(
    corpus: Any = "text8",
    scale: str | Scale = "standard",
    executor: Any = None,
    *,
    analogies: AnalogySource | None = None,
    seeds: int | None = None,
    workers: int | None = None,
    save: PathLike | None = None,
    overwrite: bool = False,
    progress: ProgressChoice = True,
) -> Study:
    """Run the paper's study, and write study.html and study.csv into its folder.

    `scale` is "quick", "standard" or "full", and `workers` is how many local cores to use. The
    other arguments are those of `sweep`, and as there, the same call carries on after a stop.
    """
    plan = plan_study(corpus, scale, analogies=analogies, seeds=seeds, workers=workers)
    name = f"{plan.corpus.name}: the paper's study, {plan.details['study']['name']}"
    return write_study(work_through(plan, executor, save, name, overwrite, progress))


def write_study(folder: PathLike) -> Study:
    """Draw a study from the runs that have finished so far."""
    study = Study(folder)
    study.run.attach(PAGE, study_page(study).html())
    study.run.attach(POINTS, study.points.to_csv(index=False))
    return study


def study_page(study: Study) -> Document:
    """A study's verdicts, departures from the paper and figures, as one page."""
    about = study.run.description
    spent = duration(sum(row["seconds"] for row in study.finished))
    page = Document(study.run.name).text(
        f"{len(study.finished)} of {study.planned} runs finished, with {study.scale.seeds} seeds "
        f"and {spent} of training in all, by w2vlab {about.library}. A line is the mean over the "
        "seeds, and its band is one standard deviation."
    )
    page.heading("Verdicts").table(
        study.verdicts.drop(columns="numbers").rename(columns=str.capitalize), tones=_TONES
    )
    page.note(claims.RULE).note(claims.ACCURACY)
    page.heading("Where this departs from the paper").items(study.departures)
    for figure in study_figures(study):
        page.heading(f"Fig. {figure.number}. {figure.title}")
        for plots in figure.rows:
            page.plots(*plots)
        for finding in study.findings:
            if finding.figure == figure.number:
                checks = [(c.what, c.measured, c.needs, c.verdict) for c in finding.checks]
                page.heading(f"{finding.claim.rstrip('.')}: {finding.verdict}", 3).table(
                    pd.DataFrame(checks, columns=["Quantity", "Ours", "Needs", "Verdict"]),
                    tones=_TONES,
                )
    if study.failed:
        page.heading("Failed runs").items(
            f"{about.details['trials'][row['trial']]['changes']}: {row['error']}"
            for row in study.failed
        )
    settings = (f"{name}={x}" for name, x in study.settings.items() if name not in _PER_RUN)
    return page.heading("Base settings").note(", ".join(settings))
