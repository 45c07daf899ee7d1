"""Working through a sweep: handing out its runs, and keeping each result as it comes."""

from __future__ import annotations

import functools
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from w2vlab import disk
from w2vlab.errors import InputError
from w2vlab.evaluation import AnalogySource
from w2vlab.model import Word2Vec
from w2vlab.runs.sweep.grids import Grid
from w2vlab.runs.sweep.planning import AUTOMATIC, Cost, Plan, create_sweep, plan_sweep
from w2vlab.runs.sweep.processes import Processes
from w2vlab.runs.sweep.tables import TABLE, sweep_table, write_csv
from w2vlab.runs.sweep.trials import Job, Outcome, corpus_files, packed, run_job
from w2vlab.storage import Checkpoint, Run, RunWriter, StoppedError, create_run

if TYPE_CHECKING:
    import pandas as pd

Submit = Callable[[Job], futures.Future[Outcome]]
_POLL_SECONDS = 0.25
_BAR = "{percentage:3.0f}%|{bar:20}| {desc} [{elapsed}<{remaining}]"


def sweep(
    corpus: Any,
    model: Word2Vec,
    grid: Grid,
    seeds: int | Iterable[int] = 3,
    executor: Any = None,
    *,
    analogies: AnalogySource | None = AUTOMATIC,
    keep_weights: bool = False,
    save: disk.PathLike | None = None,
    overwrite: bool = False,
    name: str | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Train each combination of the grid's values with each seed. Returns a row for each run.

    Finished runs are reused, so the same call carries on after an interruption.

    model: gives the settings that the grid leaves alone. It is not trained itself.
    seeds: how many, counted from the model's own, or a list of them.
    executor: any `concurrent.futures.Executor`, a Dask client or a Dask scheduler's address.
        By default, local processes share `model.workers` cores.
    analogies: what to score each run on, or None. By default the Google set, or the built-in
        one for generated text.
    keep_weights: save each run as a run folder, which the column `folder` names.
    save: the sweep's own folder. By default one that the dashboard lists.
    """
    plan = plan_sweep(corpus, model, grid, seeds, analogies=analogies, keep_weights=keep_weights)
    return sweep_table(work_through(plan, executor, save, name, overwrite, progress))


def work_through(
    plan: Plan,
    executor: Any,
    folder: disk.PathLike | None,
    name: str | None,
    overwrite: bool,
    progress: bool,
) -> Run:
    """Create or find a plan's folder, and do the runs that it lacks. See `sweep`."""
    if not (executor is None or isinstance(executor, str) or hasattr(executor, "submit")):
        raise InputError(
            "The executor must be a concurrent.futures.Executor, a Dask client or the address of "
            "a Dask scheduler."
        )
    if folder is not None and Path(folder).suffix.lower() in (".csv", ".html"):
        raise InputError(f"{folder} names a file. Give a folder, and the results go inside it.")
    run = create_sweep(plan, folder, name, overwrite)
    _Sweeper(run, plan).work(executor, progress)
    return run


def carry_on(run: Run, progress: bool = False) -> None:
    """Do the runs that a sweep's folder still lacks, on local processes."""
    _Sweeper(run, Plan.of(run)).work(None, progress)


class _Sweeper:
    def __init__(self, run: Run, plan: Plan) -> None:
        self._run, self._plan = run, plan
        # The folder's own rows count too: it may have come from another machine.
        saved = run.summary() or Checkpoint()
        kept = {row["trial"]: row for row in saved.history if "error" not in row}
        self._rows = {index: row for index, row in kept.items() if not plan.keep_weights}
        self._rows |= {index: row | {"trial": index} for index, row in plan.finished().items()}
        self._history = list(self._rows.values())

    def work(self, executor: Any, progress: bool) -> None:
        plan = self._plan
        cost = plan.cost(self._rows)
        if progress:
            scored = f" Scored on {plan.analogies.name}." if plan.analogies else ""
            print(cost.describe(locally=executor is None) + scored, file=sys.stderr)
        with suppress(StoppedError), RunWriter(self._run) as writer:
            self._save(writer)
            if cost.reused < cost.runs:
                bar = tqdm(
                    total=cost.core_seconds,
                    bar_format=_BAR,
                    mininterval=1,
                    smoothing=0,
                    disable=not progress,
                )
                with _submitter(executor, plan, cost) as submit, bar:
                    self._hand_out(submit, 1 if executor else cost.threads, cost, writer, bar)
        write_csv(sweep_table(self._run), self._run.folder / TABLE)

    def _hand_out(
        self, submit: Submit, threads: int, cost: Cost, writer: RunWriter, bar: tqdm
    ) -> None:
        jobs, began, spent = self._jobs(threads), time.monotonic(), 0.0
        files = functools.cache(lambda: corpus_files(self._plan.corpus))
        total, pace = sum(load.seconds for load in self._plan.workloads), None
        waiting = {}
        try:
            for index, job in jobs.items():
                waiting[submit(job)] = index
            while waiting:
                left = max(cost.core_seconds - spent, 0.0)
                writer.report(
                    history=self._history,
                    progress=1 - left / total,
                    seconds_left=left * pace if pace else cost.seconds,
                )
                bar.n = min(spent, cost.core_seconds)
                bar.set_description_str(f"{len(self._rows)}/{cost.runs} runs", refresh=False)
                bar.update(0)
                for future in futures.wait(waiting, _POLL_SECONDS, futures.FIRST_COMPLETED).done:
                    index, outcome = waiting.pop(future), _outcome_of(future)
                    if outcome.needs_corpus:
                        waiting[submit(replace(jobs[index], files=files()))] = index
                        continue
                    self._record(index, outcome)
                    self._save(writer)
                    spent += self._plan.workloads[index].seconds
                    pace = (time.monotonic() - began) / spent if spent else None
            bar.n = cost.core_seconds
            bar.set_description_str(f"{cost.runs}/{cost.runs} runs")
        except (futures.BrokenExecutor, futures.CancelledError) as error:
            raise InputError(
                f"The executor stopped working after {len(self._rows)} of {cost.runs} runs. Those "
                "are kept: start the same sweep again to carry on."
            ) from error
        finally:
            for future in waiting:
                future.cancel()

    def _jobs(self, threads: int) -> dict[int, Job]:
        """Seed by seed, so that a whole curve shows early, and in each the longest runs first."""
        plan, library = self._plan, version("w2vlab")
        questions = packed(plan.analogies) if plan.analogies else None
        order = sorted(
            (index for index in range(len(plan.trials)) if index not in self._rows),
            key=lambda index: (plan.trials[index].changes["seed"], -plan.workloads[index].seconds),
        )
        shared = str(plan.corpus.folder), questions, plan.keep_weights, library
        return {
            index: Job(
                plan.trials[index],
                plan.settings_of(plan.trials[index]) | {"workers": threads},
                *shared,
            )
            for index in order
        }

    def _record(self, index: int, outcome: Outcome) -> None:
        figures = {"error": outcome.error} if outcome.error else outcome.figures
        if outcome.weights:
            figures = figures | {"folder": str(self._keep(index, outcome.weights).folder)}
        if not outcome.error:
            self._plan.remember(index, figures)
        self._rows[index] = figures | {"trial": index}
        self._history = list(self._rows.values())

    def _keep(self, index: int, weights: Checkpoint) -> Run:
        """Beside the sweep in the workspace, where the dashboard lists it, or else inside it."""
        trial, about = self._plan.trials[index], self._run.description
        changes = ", ".join(f"{name}={value}" for name, value in trial.changes.items())
        description = replace(
            about,
            name=f"{self._plan.corpus.name}: {changes}",
            kind="training",
            settings=self._plan.settings_of(trial),
            details={},
            created=time.time(),
            library=version("w2vlab"),
        )
        listed = self._run.folder.parent.resolve() == disk.home("runs").resolve()
        folder = None if listed else self._run.folder / "runs" / self._plan.keys[index]
        return create_run(folder, description, self._plan.analogies, weights, overwrite=True)

    def _save(self, writer: RunWriter) -> None:
        finished = len(self._rows) == len(self._plan.trials)
        writer.offer(Checkpoint(history=self._history, finished=finished))


def _outcome_of(future: futures.Future[Outcome]) -> Outcome:
    try:
        return future.result()
    except (futures.BrokenExecutor, futures.CancelledError):
        raise
    except Exception as error:  # Such as a run that killed one worker after another.
        return Outcome(error=f"{type(error).__name__}: {error}")


@contextmanager
def _submitter(executor: Any, plan: Plan, cost: Cost) -> Iterator[Submit]:
    if executor is None:
        with closing(Processes(cost.processes, cost.threads)) as processes:
            yield processes.submit
    elif isinstance(executor, str) or type(executor).__module__.startswith("distributed."):
        try:
            from w2vlab.runs.sweep.cluster import on_cluster
        except ImportError as error:
            raise InputError("A cluster needs Dask: pip install distributed.") from error
        with on_cluster(executor, plan.corpus) as submit:
            yield submit
    else:
        yield functools.partial(executor.submit, run_job)
