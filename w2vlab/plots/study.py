"""The paper's Figs. 2 to 5 and 7, drawn from a study's points."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import holoviews as hv
import pandas as pd

from w2vlab.experiments.study import Study, claims
from w2vlab.experiments.study.design import LARGE_WINDOWS, SMALL_WINDOWS, VARIED
from w2vlab.plots.sweeps import SEPARATE_RUNS, mean_curves

_ONE_RUN = "Epoch (along one run)"
_HEIGHT = 330
_GROUPS = "semantic", "syntactic", "average"


@dataclass(frozen=True)
class Figure:
    """One of the paper's figures, as rows of plots."""

    number: str  # As in `Study.points`.
    title: str
    rows: list[list[hv.Overlay]]


def study_figures(study: Study) -> list[Figure]:
    """Each of the figures, from the runs that have finished so far."""
    points, scale = study.points, study.scale

    def lines(figure: str, series: Sequence[str]) -> dict[str, pd.DataFrame]:
        rows = points[points["figure"] == figure]
        return {name: rows[rows["series"] == name] for name in series}

    def separate(drawn: dict[str, pd.DataFrame], measure: str, **options: str) -> hv.Overlay:
        return mean_curves(
            drawn, "epochs", measure, _HEIGHT, False, xlabel=SEPARATE_RUNS, **options
        )

    def along(drawn: dict[str, pd.DataFrame], measure: str) -> hv.Overlay:
        return mean_curves(drawn, "epochs", measure, _HEIGHT, True, xlabel=_ONE_RUN)

    def varied(figure: str, symbol: str, values: Sequence[int]) -> list[hv.Overlay]:
        drawn = lines(figure, [f"{symbol}={value}" for value in values])
        return [separate(drawn, measure) for measure in _GROUPS]

    schedules, base = lines("2", ["decaying", "constant"]), lines("3", ["base"])["base"]
    groups = {name: base.assign(accuracy=base[name]) for name in _GROUPS} | {"all questions": base}
    stages = lines("7", [claims.TUNING, claims.LOCKED, claims.FREE])
    for before, stage in pairwise(stages):  # Each stage begins where the last one ended.
        stages[stage] = pd.concat([stages[before].groupby("seed").tail(1), stages[stage]])
    return [
        Figure(
            "2",
            f"A constant η={scale.schedule_alpha:g} against one that decays from it",
            [[along(schedules, "loss"), along(schedules, "average")]],
        ),
        Figure(
            "3",
            "Accuracy against epochs",
            [[separate(groups, "accuracy", title="Accuracy"), separate({"": base}, "loss")]],
        ),
        Figure("4a", "Negatives N", [varied("4a", "N", VARIED["negative"])]),
        Figure("4b", "Vector size M", [varied("4b", "M", VARIED["vector_size"])]),
        Figure("5", "Window W", [varied("5", "W", SMALL_WINDOWS), varied("5", "W", LARGE_WINDOWS)]),
        Figure(
            "7",
            f"Fine-tuning, then ordinary training at η={scale.washout_alpha:g}",
            [[along(stages, measure) for measure in ("accuracy", "semantic", "syntactic")]],
        ),
    ]
