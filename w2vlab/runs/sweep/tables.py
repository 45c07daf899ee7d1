"""A sweep's results as tables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from w2vlab.disk import PathLike
from w2vlab.errors import InputError
from w2vlab.fitting import SCORES
from w2vlab.progress import Row
from w2vlab.storage import Run

if TYPE_CHECKING:
    import pandas as pd

MEASURES = ("loss", *SCORES, "seconds")
TABLE = "results.csv"


def sweep_rows(run: Run, history: Sequence[Row] | None = None) -> list[Row]:
    """Each run that has ended, with its settings and all its figures, in the order of the plan."""
    description = run.description
    if "trials" not in description.details:
        raise InputError(f"{run.name} is not a sweep. Give a folder that `w2vlab sweep` wrote.")
    settings = {name: value for name, value in description.settings.items() if name != "workers"}
    trials = description.details["trials"]
    ended = run.state().history if history is None else history
    return [
        settings
        | trials[row["trial"]]["changes"]
        | {"status": "failed" if "error" in row else "finished", "error": ""}
        | row
        for row in sorted(ended, key=lambda row: row["trial"])
    ]


def varied_settings(run: Run) -> list[str]:
    """The settings that a sweep sets for each run, other than the seed."""
    trials = run.description.details["trials"]
    names = dict.fromkeys(name for trial in trials for name in trial["changes"])
    return [name for name in names if name != "seed"]


def sweep_table(folder: PathLike, history: Sequence[Row] | None = None) -> pd.DataFrame:
    """A row for each run that has ended so far: what was varied, the results, then the rest."""
    import pandas as pd

    run = Run(folder)
    table = pd.DataFrame(sweep_rows(run, history))
    first = [*varied_settings(run), "seed", *MEASURES]
    first += ["held_out_loss"] * ("held_out_loss" in table) + ["status", "error"]
    first += ["folder"] * run.description.details["keep_weights"]
    rest = [name for name in run.description.settings if name not in (*first, "workers")]
    return table.reindex(columns=first + rest)


def mean_and_spread(table: pd.DataFrame, by: Sequence[str], measure: str) -> pd.DataFrame:
    """Over the seeds of each combination: mean, spread (standard deviation) and runs."""
    figures = table.dropna(subset=measure).astype({measure: float})
    groups = figures.groupby(list(by) or (lambda _: 0))[measure]
    return groups.agg(mean="mean", spread="std", runs="count").reset_index(drop=not by)
