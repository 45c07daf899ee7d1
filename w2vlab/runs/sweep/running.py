"""Working through a sweep: handing out its runs, and keeping each result as it comes."""

from __future__ import annotations

import functools
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent import futures
from contextlib import closing, contextmanager
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from w2vlab import disk
from w2vlab.errors import InputError
from w2vlab.evaluation import AnalogySource
from w2vlab.model import Word2Vec
from w2vlab.progress import Progress, ProgressChoice, Row, State, StoppedError
from w2vlab.runs.kinds import Kind, Limits, carry_on
from w2vlab.runs.sweep.grids import Grid
from w2vlab.runs.sweep.planning import AUTOMATIC, Cost, Plan, plan_sweep
from w2vlab.runs.sweep.tables import TABLE, sweep_table
from w2vlab.runs.sweep.trials import Afterwards, Outcome, Task, packed, run_task
from w2vlab.runs.trainings import input_rows
from w2vlab.runs.workspace import is_listed, list_runs
from w2vlab.storage import Checkpoint, Contents, Description, Run, RunWriter, create_run
from w2vlab.storage.creating import new_folder
from w2vlab.storage.descriptions import NOT_IN_FORMAT_1
from w2vlab.storage.layout import final_folder
from w2vlab.text import store
from w2vlab.training.open_settings import SHAPE_SETTINGS
from w2vlab.wording import counted

if TYPE_CHECKING:
    import pandas as pd

Submit = Callable[[Task], futures.Future[Outcome]]
_POLL_SECONDS = 0.25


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
    progress: ProgressChoice = True,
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
    progress: ProgressChoice,
) -> Run:
    """Create or find a plan's folder, and do the runs that it lacks. See `sweep`."""
    if not (executor is None or isinstance(executor, str) or hasattr(executor, "submit")):
        raise InputError(
            "The executor must be a concurrent.futures.Executor, a Dask client or the address of "
            "a Dask scheduler."
        )
    if folder is not None and Path(folder).suffix.lower() in (".csv", ".html"):
        raise InputError(f"{folder} names a file. Give a folder, and the results go inside it.")
    run = plan.as_run(name, folder)
    for old in list_runs([Path(folder)] if folder and overwrite else []):
        if old.description.files.get(TABLE) == [TABLE, None]:  # Format 1: is it still ours?
            _write_table(old, old.state().history)
    run = run if isinstance(run, Run) else create_run(run, folder, overwrite)
    if progress is True:
        cost = plan.cost(plan.finished(run.state().history))
        scored = f" Scored on {plan.analogies.name}." if plan.analogies else ""
        print(cost.describe(locally=executor is None) + scored, file=sys.stderr)
    return carry_on(run, progress, plan=plan, executor=executor)


class Sweep(Kind):
    title = "sweep"
    afterwards: Afterwards | None = None

    def work(self, writer: RunWriter, progress: Progress, **options: Any) -> None:
        """`executor` is as for `sweep`, and `plan` saves reading it from the folder."""
        plan, executor = options.get("plan") or Plan.of(writer.run), options.get("executor")
        _write_table(writer.run, progress.state.history)
        results = _Results(writer, plan, progress)
        cost = plan.cost(results.rows)
        try:
            if cost.reused < cost.runs:
                tasks = self._tasks(plan, results.rows, 1 if executor else cost.threads)
                with _submitter(executor, plan, cost) as submit:
                    _hand_out(tasks, submit, results, cost, progress, options.get("gives_way"))
        finally:
            _write_table(writer.run, results.history)
        if not results.finished and final_folder(writer.run.folder) != writer.run.folder:
            raise InputError(
                f"Every run of the sweep failed, so {final_folder(writer.run.folder)} keeps what "
                f"it held. {results.history[0]['error']}"
            )

    def check_size(self, new: Contents, limits: Limits) -> None:
        about = new.description
        assert about.corpus is not None
        if about.planned > limits.sweep_runs:
            raise InputError(
                f"That makes {about.planned:,} runs, and the dashboard takes at most "
                f"{limits.sweep_runs}. Use fewer values or seeds, or `w2vlab sweep`."
            )
        corpus = about.corpus.open()
        trials = (about.settings | trial["changes"] for trial in about.details["trials"])
        shapes = {tuple(each[x] for x in ("min_count", *SHAPE_SETTINGS)): each for each in trials}
        for settings in shapes.values():
            limits.check_vectors(input_rows(corpus, settings), settings["vector_size"])

    def has_work_left(self, run: Run, state: State) -> bool:
        """Failed runs are tried again, and so are kept ones that have been lost."""
        done = [row for row in state.history if "error" not in row]
        if run.description.details["keep_weights"] and state.status == "finished":
            done = list(Plan.of(run).finished(done).values())
        return state.status != "finished" or len(done) < run.description.planned

    def has_vectors(self, state: State) -> bool:
        return False

    def figures(self, state: State) -> Row:
        return {}

    def describe(self, state: State) -> str:
        return f"{counted(len(state.history), 'run')} done"

    def _tasks(self, plan: Plan, done: Iterable[int], threads: int) -> dict[int, Task]:
        """Seed by seed, so that a whole curve shows early, and in each the longest runs first."""
        questions = packed(plan.analogies) if plan.analogies else None
        shared = str(plan.corpus.folder), questions, plan.keep_weights, version("w2vlab")
        order = sorted(
            set(range(len(plan.trials))).difference(done),
            key=lambda at: (plan.trials[at].changes["seed"], -plan.workloads[at].seconds, at),
        )
        settings = {at: plan.settings_of(plan.trials[at]) | {"workers": threads} for at in order}
        return {at: Task(plan.trials[at], settings[at], *shared, self.afterwards) for at in order}


def _write_table(run: Run, history: Sequence[Row]) -> None:
    table = sweep_table(run, history)
    if run.description.files.get(TABLE) == [TABLE, None]:
        # Format 1 has no checksum, so its table is known as ours by the text that it had then.
        run.attach(TABLE, table.drop(columns=[*NOT_IN_FORMAT_1]).to_csv(index=False))
    run.attach(TABLE, table.to_csv(index=False))


class _Results:
    """A sweep's rows. Each is kept as it comes: in its folder, and for later sweeps."""

    def __init__(self, writer: RunWriter, plan: Plan, progress: Progress) -> None:
        self._writer, self.plan, self._progress = writer, plan, progress
        self.rows = plan.finished(progress.state.history)
        self._save()

    def add(self, index: int, outcome: Outcome) -> None:
        figures = {"error": outcome.error} if outcome.error else outcome.figures
        if outcome.weights:
            figures = figures | {"folder": str(self._keep(index, outcome.weights).folder)}
        if not outcome.error:
            self.plan.remember(index, figures)
        self.rows[index] = figures | {"trial": index}
        self._save()

    def _save(self) -> None:
        self.history, folder = list(self.rows.values()), self._writer.run.folder
        # Failures alone are a result, but none to put in place of another.
        useful = folder == final_folder(folder) or any("error" not in x for x in self.history)
        self.finished = useful and len(self.history) == len(self.plan.trials)
        self._writer.offer(Checkpoint(history=self.history, finished=self.finished))
        self._progress.say(history=self.history)

    def _keep(self, index: int, weights: Checkpoint) -> Run:
        """Beside the sweep in the workspace, where the dashboard lists it, or else inside it."""
        trial, about = self.plan.trials[index], self._writer.run.description
        changes = ", ".join(f"{name}={value}" for name, value in trial.changes.items())
        name, settings = f"{self.plan.corpus.name}: {changes}", self.plan.settings_of(trial)
        kept = Description(
            name,
            "training",
            settings,
            about.corpus,
            about.tokenizer,
            about.analogies,
            owner=about.owner,
        )
        own = final_folder(self._writer.run.folder)
        folder = None if is_listed(own) else new_folder(own / "runs")
        return create_run(Contents(kept, self.plan.analogies, weights), folder)


def _hand_out(
    tasks: dict[int, Task],
    submit: Submit,
    results: _Results,
    cost: Cost,
    progress: Progress,
    gives_way: Callable[[], bool] | None,
) -> None:
    plan, began, spent, waiting = results.plan, time.monotonic(), 0.0, {}
    files = functools.cache(lambda: store.pack(plan.corpus.folder))
    total, seconds_left = sum(load.seconds for load in plan.workloads), cost.seconds
    has_gained = is_cut_short = False
    try:
        for index, task in tasks.items():
            waiting[submit(task)] = index
        while waiting:
            progress(1 - max(cost.core_seconds - spent, 0) / total, seconds_left=seconds_left)
            for future in futures.wait(waiting, _POLL_SECONDS, futures.FIRST_COMPLETED).done:
                index, outcome = waiting.pop(future), _outcome_of(future)
                if outcome.needs_corpus:
                    waiting[submit(replace(tasks[index], files=files()))] = index
                    continue
                results.add(index, outcome)
                has_gained |= not outcome.error
                if spent := spent + plan.workloads[index].seconds:
                    seconds_left = (time.monotonic() - began) * (cost.core_seconds / spent - 1)
            # Each turn tries failed runs again, so one without a gain could repeat for ever.
            if has_gained and gives_way and gives_way():
                for future in [each for each in waiting if each.cancel()]:
                    del waiting[future]
                    is_cut_short = True
        if is_cut_short:
            raise StoppedError
        progress.say(progress=1.0, seconds_left=0)
    except (futures.BrokenExecutor, futures.CancelledError) as error:
        raise InputError(
            f"The executor stopped working after {len(results.rows)} of {cost.runs} runs. Those "
            "are kept: start the same sweep again to carry on."
        ) from error
    finally:
        for future in waiting:
            future.cancel()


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
        from w2vlab.runs.sweep.processes import Processes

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
        yield functools.partial(executor.submit, run_task)
