"""What a sweep will do: its runs, which of them are done already, and what the rest will cost."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from w2vlab import datasets, disk
from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies, AnalogySource
from w2vlab.machine import free_memory, usable_cores
from w2vlab.model import Word2Vec
from w2vlab.progress import Row
from w2vlab.runs.sweep.grids import Grid, expand
from w2vlab.runs.sweep.trials import Trial, figures_of
from w2vlab.runs.workspace import list_runs, run_folders
from w2vlab.storage import Contents, CorpusRecord, Description, Run
from w2vlab.storage.layout import replacements
from w2vlab.text import Corpus
from w2vlab.text.store import digest_of
from w2vlab.training import SETTING_NAMES, Settings, Workload, check_workload, estimate_workload
from w2vlab.training.settings import DECIDED_BY, applies
from w2vlab.training.workload import duration
from w2vlab.wording import counted

AUTOMATIC = "auto"
_PROCESS_BYTES = 300_000_000  # A worker, before it holds any weights.


@dataclass(frozen=True)
class Cost:
    """A rough guide to the work that is left."""

    runs: int
    reused: int
    core_seconds: float
    seconds: float  # On this machine.
    processes: int
    threads: int  # In each process.

    def __str__(self) -> str:
        return self.describe()

    def describe(self, locally: bool = True) -> str:
        """The cost as a sentence: on this machine's cores, or else on a single core."""
        runs = counted(self.runs, "run")
        if self.reused == self.runs:
            return f"{runs}, all finished before."
        reused = f", of which {self.reused:,} finished before" if self.reused else ""
        cores = self.processes * self.threads if locally else 1
        return (
            f"{runs}{reused}: about {duration(self.seconds if locally else self.core_seconds)} "
            f"of training on {counted(cores, 'core')}."
        )


@dataclass(frozen=True, eq=False)
class Plan:
    """The runs of a sweep. `settings["workers"]` is how many local cores they may share."""

    corpus: Corpus
    settings: dict[str, Any]
    trials: list[Trial]
    analogies: Analogies | None
    keep_weights: bool = False
    details: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, run: Run) -> Plan:
        """The plan that a sweep's folder holds."""
        details = dict(run.description.details)
        trials = [Trial(**trial) for trial in details.pop("trials")]
        keep = details.pop("keep_weights")
        return cls(run.corpus(), run.description.settings, trials, run.analogies, keep, details)

    def settings_of(self, trial: Trial) -> dict[str, Any]:
        """All the settings of one trial."""
        return self.settings | trial.changes

    @cached_property
    def keys(self) -> list[str]:
        """A name for each trial, made of everything on which its result depends."""
        questions = self.analogies and digest_of(self.analogies.to_text())
        shared = [self.corpus.fingerprint, questions, version("w2vlab")]
        return [
            digest_of([shared, _decisive(self.settings_of(each)), each.score_every, each.washout])
            for each in self.trials
        ]

    @cached_property
    def workloads(self) -> list[Workload]:
        """Each trial's, on one thread. Seeds cost the same, so they share an estimate."""
        loads: dict[str, Workload] = {}
        each = []
        for trial in self.trials:
            settings = self.settings_of(trial) | {"workers": 1, "seed": 0}
            settings["epochs"] += trial.washout["epochs"] if trial.washout else 0
            if (name := str(settings)) not in loads:
                loads[name] = estimate_workload(self.corpus, Settings(**settings))
            each.append(loads[name])
        return each

    def finished(self, own_rows: Iterable[Row] = ()) -> dict[int, Row]:
        """The figures of the trials that are done, by this sweep, another, or a run like them."""
        found = {row["trial"]: row for row in own_rows if "error" not in row}
        for index, key in enumerate(self.keys):
            with suppress(OSError, ValueError, TypeError):  # Missing or damaged, so done again.
                figures, checksum = json.loads((disk.home("results") / f"{key}.json").read_bytes())
                if checksum == digest_of(figures):
                    found.setdefault(index, figures)
        kept = [Path(row["folder"]) for row in found.values() if "folder" in row]
        trained = self._trained_alike([*kept, *run_folders()])
        for index, trial in enumerate(self.trials):
            if self.keep_weights:  # Only a folder that still holds the very run will do.
                found.pop(index, None)
            if index not in found and trial == Trial(trial.changes):
                alike = trained.get(digest_of(_decisive(self.settings_of(trial))), ())
                if figures := next(filter(None, map(self._figures_in, alike)), None):
                    found[index] = figures
        dropped = () if self.keep_weights else ("folder",)
        return {
            index: {name: x for name, x in row.items() if name not in dropped} | {"trial": index}
            for index, row in found.items()
        }

    def remember(self, index: int, figures: Row) -> None:
        """Keep a trial's figures in the workspace, for any later sweep to reuse."""
        with disk.replacing(disk.home("results") / f"{self.keys[index]}.json") as scratch:
            scratch.write_text(json.dumps([figures, digest_of(figures)]))

    def cost(self, finished: Iterable[int] | None = None) -> Cost:
        """Processes scale better than threads, so threads only fill the cores that are over."""
        done = set(self.finished() if finished is None else finished)
        loads = [load for index, load in enumerate(self.workloads) if index not in done]
        cores, free = min(self.settings["workers"], usable_cores()), free_memory()
        sizes = [load.memory_bytes for load in loads if load.memory_bytes < free]
        fit = free // (max(sizes, default=0) + _PROCESS_BYTES)
        processes = max(min(cores, len(loads), fit), 1)
        threads = cores // processes
        total = sum(load.seconds for load in loads)
        longest = max((load.seconds for load in loads), default=0.0)
        seconds = max(total / processes, longest) / threads**0.85
        return Cost(len(self.trials), len(done), total, seconds, processes, threads)

    def check(self) -> None:
        """Refuse a plan in which no run can work. A few such runs are only recorded as failed."""
        for name, values in self.details.get("grid", {}).items():
            if len(values) > 1 and not any(applies(name, self.settings_of(x)) for x in self.trials):
                decider = Settings.param[DECIDED_BY[name]].label
                raise InputError(
                    f"{Settings.param[name].label} has no effect with this choice of {decider}, so "
                    f"its values would all give one result. Vary another, or change {decider}."
                )
        errors = []
        for trial in self.trials:
            try:
                check_workload(self.corpus, Settings(**self.settings_of(trial)))
                return
            except InputError as error:
                errors.append(error)
        raise errors[0]

    def as_run(
        self, name: str | None = None, folder: disk.PathLike | None = None
    ) -> Contents | Run:
        """The stored run that is this very sweep, in `folder` or the workspace, or a new one."""
        details = self.details | {
            "trials": [asdict(trial) for trial in self.trials],
            "keep_weights": self.keep_weights,
            "identity": digest_of([self.keys, self.keep_weights, list(self.details.items())]),
        }
        for run in list_runs(
            None if folder is None else [Path(folder), *replacements(Path(folder))]
        ):
            if run.description.details.get("identity") == details["identity"]:
                if name:
                    run.rename(name)
                return run
        varied = ", ".join(self.details.get("grid", ())) or "seeds"
        description = Description(
            name=name or f"{self.corpus.name}: sweep of {varied}",
            kind="sweep",
            settings=self.settings,
            corpus=CorpusRecord.of(self.corpus),
            tokenizer=self.corpus.tokenizer.to_dict(),
            analogies=self.analogies.name if self.analogies else None,
            details=details,
        )
        return Contents(description, self.analogies, keeps_name=bool(name))

    def _trained_alike(self, folders: Iterable[Path]) -> dict[str, list[Run]]:
        alike: dict[str, list[Run]] = {}
        for run in list_runs(dict.fromkeys(folders)):
            about = run.description
            same = about.corpus and about.corpus.fingerprint == self.corpus.fingerprint
            if about.is_from_scratch and same and about.library == version("w2vlab"):
                alike.setdefault(digest_of(_decisive(about.settings)), []).append(run)
        return alike

    def _figures_in(self, run: Run) -> Row:
        with suppress(InputError):
            saved = run.summary()
            texts = [each and each.to_text() for each in (run.analogies, self.analogies)]
            if saved and saved.finished and texts[0] == texts[1]:
                return figures_of(saved) | {"folder": str(run.folder)}
        return {}


def plan_sweep(
    corpus: Any,
    model: Word2Vec,
    grid: Grid,
    seeds: int | Iterable[int] = 3,
    *,
    analogies: AnalogySource | None = AUTOMATIC,
    keep_weights: bool = False,
) -> Plan:
    """Check the arguments of `sweep` and list its runs. `.cost()` says what they would take."""
    if not isinstance(model, Word2Vec):
        raise InputError("The model must be a Word2Vec, such as Word2Vec(vector_size=100).")
    axes, trials = expand(grid, seeds, model.seed)
    corpus = Corpus.of(corpus)
    if isinstance(analogies, str) and analogies == AUTOMATIC:
        analogies = (model.run and model.run.analogies) or usual_analogies(corpus)
    questions = None if analogies is None else Analogies.load(analogies)
    plan = Plan(corpus, model.settings_for(corpus), trials, questions, keep_weights, {"grid": axes})
    plan.check()
    return plan


def usual_analogies(corpus: Corpus) -> str:
    """The Google set, unless the text is generated or the set would be the only download."""
    listed = corpus.source and corpus.source["source"] in datasets.CATALOGUE
    at_hand = listed or datasets.is_available("google")
    return "google" if at_hand and not corpus.generated else "demo"


def _decisive(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {name: settings.get(name) for name in SETTING_NAMES if name != "workers"}
