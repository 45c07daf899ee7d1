"""The paper's claims, each as a few quantities that must lie above or below a threshold."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from w2vlab.experiments.study.design import VARIED, Scale

HOLDS, FAILS, CLOSE, UNMEASURED = "holds", "does not hold", "too close to call", "not measured"
TUNING, LOCKED, FREE = "fine-tuning", "H locked", "H free"

RULE = (
    "Each quantity is computed for each seed, and shown as the mean ± the standard deviation. Its "
    "margin is two standard errors, and at least 0.5 points of accuracy or 0.001 of loss. A check "
    "holds if the mean passes its threshold by more than the margin, does not hold if it misses by "
    "more than the margin, and is otherwise too close to call. A check about where training ends "
    "up is also too close to call while it misses but is still moving the right way. A claim holds "
    "if all its checks hold, and does not hold if any does not."
)
ACCURACY = (
    "In Figs. 2 to 5, accuracy is the average of the semantic and the syntactic group. In Fig. 7 "
    "it pools all questions."
)
# For each unit: what to multiply by, how to write it, and the least margin.
_UNITS = {
    "points": (100, "{:.1f}", " points", 0.005),
    "percent": (100, "{:.1f}", "%", 0.005),
    "loss": (1, "{:.3f}", "", 0.001),
    "count": (1, "{:.0f}", "", 0.0),
}
_ALIKE = 0.02  # Accuracies this near one another have converged.
_WARMED_UP = 10  # Epochs. Before this, every score is still climbing from zero.


@dataclass(frozen=True, eq=False)
class Check:
    """One quantity, measured with each seed, and the threshold that it must pass."""

    what: str
    values: pd.Series  # One for each seed, and NaN where a run is missing.
    side: Literal["above", "below"]
    threshold: float
    unit: str = "points"
    excuse: str = ""  # Why a miss settles nothing.

    @property
    def verdict(self) -> str:
        """The outcome under `RULE`. It takes two seeds to have one."""
        if self.values.count() < 2:
            return UNMEASURED
        lead = (self.values.mean() - self.threshold) * (1 if self.side == "above" else -1)
        margin = max(2 * self.values.sem(), _UNITS[self.unit][3])
        if lead > margin:
            return HOLDS
        return FAILS if lead < -margin and not self.excuse else CLOSE

    @property
    def measured(self) -> str:
        """The mean and the standard deviation, in words."""
        if self.values.count() < 2:
            return "–"
        excuse = f" ({self.excuse})" if self.excuse and self.verdict == CLOSE else ""
        return self._written(self.values.mean(), self.values.std()) + excuse

    @property
    def needs(self) -> str:
        """The threshold and its side, in words."""
        return f"{self.side} {self._written(self.threshold)}"

    def _written(self, *numbers: float) -> str:
        factor, layout, suffix, _ = _UNITS[self.unit]
        return " ± ".join(layout.format(number * factor) for number in numbers) + suffix


@dataclass(frozen=True)
class Finding:
    """One of the paper's claims, with the checks that decide it."""

    figure: str
    claim: str
    checks: list[Check]

    @property
    def verdict(self) -> str:
        """The least favourable of its checks' verdicts."""
        verdicts = {check.verdict for check in self.checks}
        return next(each for each in (FAILS, UNMEASURED, CLOSE, HOLDS) if each in verdicts)


def judge(points: pd.DataFrame, scale: Scale, vocabulary: int) -> list[Finding]:
    """`points` is `Study.points`."""
    judged = _Claims(points, scale)
    return [
        Finding("2", "A constant η gives lower loss but worse accuracy.", judged.schedule()),
        Finding("3", "Syntactic accuracy hardly depends on epochs.", judged.syntax()),
        Finding("3", "Accuracy levels off and does not fall.", judged.plateau()),
        Finding("4a", "Different N converge.", [judged.convergence("4a", "N", VARIED["negative"])]),
        Finding(
            "4b",
            "Semantic accuracy is best near M=√V, while syntactic accuracy prefers small M.",
            judged.size(vocabulary),
        ),
        Finding("5", "Small windows converge, and large ones help.", judged.windows()),
        Finding("7", "Fine-tuning reaches about 97% by moving about 450 vectors.", judged.tuning()),
        Finding("7", "Further training undoes the fine-tuning.", judged.washout()),
    ]


class _Claims:
    def __init__(self, points: pd.DataFrame, scale: Scale) -> None:
        self._points, self._scale = points, scale
        self._most = max(scale.varied_epochs)

    def schedule(self) -> list[Check]:
        epochs = self._scale.schedule_epochs

        def lead(measure: str) -> pd.Series:
            table = self._by_series("2", measure, ["decaying", "constant"], epochs)
            return table["decaying"] - table["constant"]

        at = f"at epoch {epochs}, decaying minus constant"
        return [
            Check(f"Loss {at}", lead("loss"), "above", 0, "loss"),
            Check(f"Accuracy {at}", lead("average"), "above", 0),
        ]

    def syntax(self) -> list[Check]:
        epochs = sorted(self._scale.epochs)
        later = [count for count in epochs if count >= min(_WARMED_UP, epochs[-2])]
        what = f"Range of syntactic accuracy from {later[0]} to {later[-1]} epochs"
        return [Check(what, _gap(self._by_epochs("3", "syntactic")[later]), "below", 0.03)]

    def plateau(self) -> list[Check]:
        table = self._by_epochs("3", "average")
        gains = table.diff(axis=1) / table.columns.to_series().map(math.log2).diff()
        *_, before, last = table.columns
        slowing = gains[last].mean() < gains[before].mean()
        fall = table.drop(columns=last).max(axis=1, skipna=False) - table[last]
        return [
            Check(
                f"Gain for a doubling of epochs, from {before} to {last}",
                *(gains[last], "below", 0.01),
                excuse="still slowing" * bool(slowing),
            ),
            Check(f"Fall from the best shorter run to {last} epochs", fall, "below", 0.01),
        ]

    def convergence(self, figure: str, symbol: str, values: Sequence[int]) -> Check:
        *_, earlier, final = (
            _gap(self._varied(figure, "average", symbol, values, epochs))
            for epochs in sorted(self._scale.varied_epochs)
        )
        return Check(
            f"Gap between best and worst of {symbol}={_listed(values)} at {self._most} epochs",
            *(final, "below", _ALIKE),
            excuse="still narrowing" * bool(final.mean() < earlier.mean()),
        )

    def size(self, vocabulary: int) -> list[Check]:
        sizes, root = VARIED["vector_size"], math.sqrt(vocabulary)
        near = sorted(sorted(sizes, key=lambda size: abs(size - root))[:2])
        far = [size for size in sizes if size not in near]

        def scores(measure: str, chosen: Sequence[int]) -> pd.DataFrame:
            return self._varied("4b", measure, "M", chosen, self._most)

        best = [scores("semantic", part).max(axis=1, skipna=False) for part in (near, far)]
        if not min(sizes) <= root <= max(sizes):  # No size tried is near √V.
            best[0] = best[0] * math.nan
        small, large = (
            scores("syntactic", part).mean(axis=1, skipna=False) for part in (sizes[:2], sizes[2:])
        )
        return [
            Check(
                f"Best semantic accuracy at M={_listed(near)} (√V={root:.0f}) minus best at "
                f"M={_listed(far)}",
                *(best[0] - best[1], "above", 0),
            ),
            Check(
                f"Mean syntactic accuracy at M={_listed(sizes[:2])} minus that at "
                f"M={_listed(sizes[2:])}",
                *(small - large, "above", 0),
            ),
        ]

    def windows(self) -> list[Check]:
        table = self._varied("5", "average", "W", (5, 20), self._most)
        what = f"Accuracy at W=20 minus that at W=5, at {self._most} epochs"
        return [
            self.convergence("5", "W", (3, 4, 5)),  # The paper too leaves W=2 out of this claim.
            Check(what, table["W=20"] - table["W=5"], "above", 0),
        ]

    def tuning(self) -> list[Check]:
        moved = self._stage(TUNING, "moved").last()
        reached = self._stage(TUNING, "accuracy").last()
        return [
            Check("Accuracy on the whole set after fine-tuning", reached, "above", 0.94, "percent"),
            Check("Vectors moved, at least", moved, "above", 360, "count"),
            Check("Vectors moved, at most", moved, "below", 540, "count"),
        ]

    def washout(self) -> list[Check]:
        tuning, free = self._stage(TUNING, "accuracy"), self._stage(FREE, "accuracy")
        gain = tuning.last() - tuning.first()
        lost = (tuning.last() - free.last()) / gain.where(gain > 0)
        falling = free.nth(-2).mean() - free.last().mean() > _UNITS["points"][3]
        return [
            Check(
                f"Share of the gain lost after {self._scale.free_epochs} free epochs",
                *(lost, "above", 0.5, "percent"),
                excuse="still falling" * bool(falling),
            )
        ]

    def _figure(self, figure: str) -> pd.DataFrame:
        return self._points[self._points["figure"] == figure]

    def _by_epochs(self, figure: str, measure: str) -> pd.DataFrame:
        table = self._figure(figure).pivot(index="seed", columns="epochs", values=measure)
        return table.reindex(columns=sorted(self._scale.epochs)).astype(float)

    def _by_series(self, figure: str, measure: str, series: list[str], epochs: int) -> pd.DataFrame:
        points = self._figure(figure)
        at = points[points["epochs"] == epochs]
        table = at.pivot(index="seed", columns="series", values=measure)
        return table.reindex(columns=series).astype(float)

    def _varied(
        self, figure: str, measure: str, symbol: str, values: Sequence[int], epochs: int
    ) -> pd.DataFrame:
        return self._by_series(figure, measure, [f"{symbol}={value}" for value in values], epochs)

    def _stage(self, series: str, measure: str) -> pd.api.typing.SeriesGroupBy:
        points = self._figure("7").dropna(subset=measure)
        return points[points["series"] == series].groupby("seed")[measure]


def _gap(table: pd.DataFrame) -> pd.Series:
    return table.max(axis=1, skipna=False) - table.min(axis=1, skipna=False)


def _listed(values: Sequence[int]) -> str:
    return ", ".join(map(str, values))
