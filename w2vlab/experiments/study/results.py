"""A study's folder, read as the points of the paper's figures."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import pandas as pd

from w2vlab.disk import PathLike
from w2vlab.errors import InputError
from w2vlab.experiments.study import claims
from w2vlab.experiments.study.design import SCALES, VARIED, Scale
from w2vlab.fitting import SCORES
from w2vlab.progress import Row
from w2vlab.runs.labels import SYMBOLS
from w2vlab.runs.sweep.tables import sweep_rows
from w2vlab.storage import Run
from w2vlab.training.presets import preset_settings

FIGURE_OF = {"negative": "4a", "vector_size": "4b", "window": "5"}
_COLUMNS = ["figure", "series", "epochs", "seed", "loss", *SCORES, "average", "moved", "seconds"]


class Study:
    """The results so far of a study, finished or not."""

    def __init__(self, folder: PathLike) -> None:
        self.run = Run(folder)
        description = self.run.description
        if "study" not in description.details:
            raise InputError(
                f"{self.run.name} is not a study. Give a folder that `w2vlab reproduce` wrote."
            )
        self.scale = Scale(**description.details["study"])
        self.settings: dict[str, Any] = description.settings
        self.vocabulary: int = description.details["vocabulary"]
        self.planned = description.planned
        rows = sweep_rows(self.run)
        self.finished = [row for row in rows if not row["error"]]
        self.failed = [row for row in rows if row["error"]]

    @cached_property
    def points(self) -> pd.DataFrame:
        """A row for each seed at each point of each figure.

        In Figs. 2 and 7 `epochs` counts along one run. In the others it is the length of a separate
        run. `accuracy` pools all questions, and `average` is the mean of the two groups.
        """
        rows = [point | {"seed": row["seed"]} for row in self.finished for point in self._of(row)]
        table = pd.DataFrame(rows, columns=_COLUMNS).astype(dict.fromkeys(_COLUMNS[4:], float))
        table["average"] = (table["semantic"] + table["syntactic"]) / 2
        return table.sort_values(["figure", "seed", "epochs"], kind="stable", ignore_index=True)

    @cached_property
    def findings(self) -> list[claims.Finding]:
        """Each claim, with the checks behind its verdict."""
        return claims.judge(self.points, self.scale, self.vocabulary)

    @property
    def verdicts(self) -> pd.DataFrame:
        """A row for each claim: figure, claim, verdict, and our numbers."""
        return pd.DataFrame(
            {
                "figure": finding.figure,
                "claim": finding.claim,
                "verdict": finding.verdict,
                "numbers": "; ".join(f"{check.what}: {check.measured}" for check in finding.checks),
            }
            for finding in self.findings
        )

    @property
    def departures(self) -> list[str]:
        """Where this study differs from the paper's."""
        scale, full, about = self.scale, SCALES["full"], self.run.description
        assert about.corpus is not None
        found = []
        if about.corpus.name != "text8":
            kind = "generated text" if about.corpus.generated else "corpus"
            found.append(
                f"The {kind} {about.corpus.name} stands in for text8. It has "
                f"{about.corpus.tokens:,} tokens and a vocabulary of {self.vocabulary:,} words, "
                "against 17,005,207 and 71,290."
            )
        if about.analogies != "google":
            found.append(f"The analogies are {about.analogies}, in place of the Google set.")
        found += [
            f"{name} is {self.settings[name]}, where the paper has {value}."
            for name, value in preset_settings("paper").items()
            if name != "epochs" and self.settings[name] != value
        ]
        if min(max(scale.epochs), max(scale.varied_epochs)) <= 300:
            found.append(
                f"Runs last at most {max(scale.epochs)} epochs in Fig. 3 and "
                f"{max(scale.varied_epochs)} in Figs. 4 and 5. The paper goes beyond 300, so a "
                "verdict here describes shorter training."
            )
        if scale.schedule_alpha != full.schedule_alpha:
            found.append(
                f"Fig. 2 starts at η={scale.schedule_alpha:g} in place of {full.schedule_alpha:g}, "
                f"to get further in its {scale.schedule_epochs} epochs."
            )
        if scale.tuned_epochs != full.tuned_epochs:
            found.append(
                f"Fine-tuning starts from {scale.tuned_epochs} epochs of training, in place of "
                f"{full.tuned_epochs}."
            )
        if scale.washout_alpha != full.washout_alpha:
            found.append(
                f"The wash-out trains at η={scale.washout_alpha:g} in place of "
                f"{full.washout_alpha:g}, so that {scale.free_epochs} epochs suffice."
            )
        return [
            *found,
            f"The seeds ({scale.seeds}), the length of Fig. 2 ({scale.schedule_epochs} epochs) and "
            f"the epochs of the wash-out ({scale.locked_epochs} with H locked, then "
            f"{scale.free_epochs} free) are our choices.",
            "A sentence has no maximum length here, and the terms of an epoch are trained in "
            "another order than that of the text.",
        ]

    def _of(self, row: Row) -> Iterator[Row]:
        """The points that one run gives. A run at the base settings serves several figures."""
        base = self.settings
        changed = [name for name in (*VARIED, "alpha", "schedule") if row[name] != base[name]]
        if not changed and row["epochs"] in self.scale.epochs:
            yield _point("3", "base", row["epochs"], row)
        for name, figure in FIGURE_OF.items():
            listed = row[name] in VARIED[name] and row["epochs"] in self.scale.varied_epochs
            if listed and changed in ([], [name]):
                yield _point(figure, f"{SYMBOLS[name]}={row[name]}", row["epochs"], row)
        for step in row.get("curve", ()):
            series = "constant" if row["schedule"] == "constant" else "decaying"
            yield _point("2", series, step["epoch"], step)
        if "tuning" in row:
            tuned = row["tuning"][-1]["epoch"]
            for step in row["tuning"]:
                moved = {"moved": row["moved"]} if step["epoch"] == tuned else {}
                yield _point("7", claims.TUNING, step["epoch"], step) | moved
            for step in row["washout"]:
                locked = step["epoch"] <= self.scale.locked_epochs
                series = claims.LOCKED if locked else claims.FREE
                yield _point("7", series, tuned + step["epoch"], step)

    def __repr__(self) -> str:
        lines = [f"{self.run.name}: {len(self.finished)} of {self.planned} runs finished"]
        for finding in self.findings:
            lines.append(f"\nFig. {finding.figure}. {finding.claim} [{finding.verdict}]")
            lines += [
                f"  {check.what}: {check.measured}; needs {check.needs} [{check.verdict}]"
                for check in finding.checks
            ]
        return "\n".join(lines)


def _point(figure: str, series: str, epochs: int, figures: Row) -> Row:
    measured = {name: figures.get(name) for name in ("loss", *SCORES, "seconds")}
    return {"figure": figure, "series": series, "epochs": int(epochs)} | measured
