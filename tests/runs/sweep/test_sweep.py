import multiprocessing
import shutil
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2vlab import Corpus, InputError, Run, Word2Vec, disk, sweep
from w2vlab.runs import kinds, workspace
from w2vlab.runs.sweep import mean_and_spread, plan_sweep, planning, sweep_table
from w2vlab.runs.sweep.grids import expand, parse_grid


class Inline:
    """An executor that works at once, counts, and may alter a job or break after a few."""

    def __init__(self, breaks_after=None, alter=lambda job: job):
        self.jobs, self.breaks_after, self.alter = [], breaks_after, alter

    def submit(self, function, job):
        future = Future()
        if len(self.jobs) == self.breaks_after:
            raise BrokenExecutor
        self.jobs.append(job)
        future.set_result(function(self.alter(job)))
        return future


def test_each_row_is_what_fit_gives(corpus, model, questions):
    table = sweep(corpus, model, {"window": [2, 5]}, seeds=2, analogies=questions)
    assert table[["window", "seed"]].to_numpy().tolist() == [[2, 0], [5, 0], [2, 1], [5, 1]]
    for row in table.itertuples():
        alone = Word2Vec(**model.to_dict() | {"window": row.window, "seed": row.seed})
        last = alone.fit(corpus, questions, progress=False).history.iloc[-1]
        assert (row.loss, row.accuracy, row.vector_size) == (last.loss, last.accuracy, 16)
        assert row.seconds > 0
    assert model.status == "untrained"
    (run,) = workspace.list_runs()
    assert run.state().status == "finished" and run.checkpoint().vectors is None
    assert pd.read_csv(run.folder / "results.csv")["loss"].tolist() == pytest.approx(table["loss"])


@pytest.mark.parametrize("kind", ["threads", "processes"])
def test_standard_executors_agree(corpus, model, kind):
    spawn = multiprocessing.get_context("spawn")
    with ThreadPoolExecutor(2) if kind == "threads" else ProcessPoolExecutor(1, spawn) as pool:
        table = sweep(corpus, model, {"negative": [5]}, [7], pool, analogies=None)
    model.seed = 7
    assert table["loss"].item() == model.fit(corpus, progress=False).history["loss"].iloc[-1]


def test_only_new_runs_are_trained(corpus, model, questions):
    def trained(text=corpus, grid=(2, 3), analogies=questions, **settings):
        executor, changed = Inline(), Word2Vec(**model.to_dict() | settings)
        sweep(text, changed, {"window": grid}, 1, executor, analogies=analogies)
        return [job.settings["window"] for job in executor.jobs]

    assert trained() == [3, 2]  # The longest first.
    assert trained() == trained(workers=1) == []
    assert len(workspace.list_runs()) == 1
    assert trained(grid=[2, 3, 4]) == [4]
    assert trained(negative=3) == trained(analogies=questions[1:]) == [3, 2]
    assert trained(Corpus.from_sentences(list(corpus.sentences())[1:])) == [3, 2]


def test_a_finished_training_run_is_reused(corpus, model, questions):
    model.fit(corpus, questions, save=True, progress=False)
    executor = Inline()
    table = sweep(corpus, model, {"window": [2, 5]}, 1, executor)  # With the model's analogies.
    assert [job.settings["window"] for job in executor.jobs] == [2]
    assert table["loss"][1] == model.history["loss"].iloc[-1]


def test_a_damaged_result_is_trained_again(corpus, model):
    first = sweep(corpus, model, {"window": [2]}, 1, Inline())
    next(disk.home("results").iterdir()).write_text("{")
    second = sweep(corpus, model, {"window": [2, 3]}, 1, Inline())
    assert second["loss"][0] == first["loss"][0]


def test_failures_are_recorded_and_tried_again(corpus, model):
    grid = {"alpha": [50, 0.02], "min_count": [1, 10**6]}
    table = sweep(corpus, model, grid, 1, Inline())
    assert table["status"].tolist() == ["failed", "failed", "finished", "failed"]
    assert "alpha=50" in table["error"][0] and "min_count" in table["error"][3]
    assert table["loss"].notna().tolist() == [False, False, True, False]
    sweep(corpus, model, grid, 1, again := Inline())
    assert len(again.jobs) == 3


def test_weights_are_kept_only_if_asked(corpus, model, tmp_path):
    assert "folder" not in sweep(corpus, model, {"window": [5]}, 1, Inline())
    table = sweep(
        corpus, model, {"window": [5]}, 1, Inline(), keep_weights=True, save=tmp_path / "s"
    )
    kept = Word2Vec.load(table["folder"][0])
    assert kept.run.folder.is_relative_to(tmp_path / "s") and kept.status == "finished"
    assert np.array_equal(kept.vectors.matrix, model.fit(corpus, progress=False).vectors.matrix)
    shutil.rmtree(kept.run.folder)
    table = sweep(corpus, model, {"window": [5]}, 1, Inline(), keep_weights=True)
    assert Run(table["folder"][0]) in workspace.list_runs()


def test_a_folder_is_never_overwritten_unasked(corpus, model, tmp_path):
    options = {"seeds": 1, "executor": Inline(), "save": tmp_path / "s"}
    sweep(corpus, model, {"window": [2]}, **options)
    sweep(corpus, model, {"window": [2]}, **options)
    with pytest.raises(InputError, match="already holds a run"):
        sweep(corpus, model, {"window": [3]}, **options)
    assert sweep(corpus, model, {"window": [3]}, overwrite=True, **options)["window"][0] == 3


def test_a_broken_executor_leaves_a_sweep_that_resumes(corpus, model):
    sweep(corpus, model, {"window": [2]}, 1, Inline())
    with pytest.raises(InputError, match="after 1 of 3 runs"):
        sweep(corpus, model, {"window": [2, 3, 4]}, 1, Inline(breaks_after=1))
    run = workspace.list_runs()[0]
    assert run.state().status == "failed" and len(sweep_table(run)) == 1
    kinds.carry_on(run)
    assert run.state().status == "finished" and sweep_table(run)["loss"].count() == 3


def test_a_worker_that_lacks_the_corpus_is_sent_it(corpus, model):
    executor = Inline(alter=lambda job: replace(job, corpus="/nowhere/elsewhere"))
    table = sweep(corpus, model, {"window": [2]}, 1, executor)
    assert [job.files is not None for job in executor.jobs] == [False, True]
    assert table["status"][0] == "finished"
    assert Corpus.open(disk.home("corpora", "elsewhere")).fingerprint == corpus.fingerprint


def test_a_worker_with_another_version_refuses(corpus, model):
    executor = Inline(alter=lambda job: replace(job, library="0.0.0"))
    assert "Install 0.0.0" in sweep(corpus, model, {}, 1, executor)["error"][0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"grid": {"windw": [2]}}, "Did you mean 'window'"),
        ({"grid": {"window": [2, 0]}}, "window cannot be 0"),
        ({"grid": {"window": []}}, "no values for window"),
        ({"grid": {"workers": [1, 2]}}, "only the speed"),
        ({"grid": {"name": ["a"]}}, "no setting"),
        ({"grid": [2, 5]}, "must map settings"),
        ({"grid": {"min_count": [10**6]}}, "nothing to train on"),
        ({"grid": {"window": range(1, 101), "negative": range(1, 101)}}, "at most 5,000"),
        ({"grid": {"seed": range(10**12)}}, "at most 5,000"),
        ({"seeds": 10**12}, "at most 5,000"),
        ({"seeds": 0}, "seeds cannot be 0"),
        ({"seeds": 1.5}, "seeds cannot be"),
        ({"executor": 4}, "must be a concurrent"),
        ({"save": "table.csv"}, "Give a folder"),
    ],
)
def test_bad_arguments_leave_nothing_behind(corpus, model, arguments, message):
    with pytest.raises(InputError, match=message):
        sweep(corpus, model, **{"grid": {}} | arguments)
    assert workspace.run_folders() == []


@pytest.mark.parametrize(
    ("cores", "workers", "runs", "expected"),
    [(8, 8, 20, (8, 1)), (8, 8, 2, (2, 4)), (8, 3, 20, (3, 1)), (2, 64, 3, (2, 1))],
)
def test_the_cores_are_never_oversubscribed(
    corpus, model, monkeypatch, cores, workers, runs, expected
):
    monkeypatch.setattr(planning, "usable_cores", lambda: cores)
    monkeypatch.setattr(planning, "_PROCESS_BYTES", 1)
    model.workers = workers
    cost = plan_sweep(corpus, model, {}, runs, analogies=None).cost()
    assert (cost.processes, cost.threads) == expected


def test_few_processes_run_where_memory_is_short(corpus, model, monkeypatch):
    monkeypatch.setattr(planning, "_PROCESS_BYTES", 10**15)
    assert plan_sweep(corpus, model, {}, 4, analogies=None).cost().processes == 1


@given(st.lists(st.integers(1, 9), min_size=1), st.lists(st.booleans(), min_size=1))
def test_every_combination_comes_once(windows, flags):
    grid = parse_grid([("window", str(windows)[1:-1]), ("shared-negatives", str(flags)[1:-1])])
    found = [tuple(trial.changes.values()) for trial in expand(grid, 2, 5)[1]]
    assert sorted(found) == sorted({(w, f, s) for w in windows for f in flags for s in (5, 6)})


def test_numpy_values_and_single_values_are_taken():
    axes, _ = expand({"window": np.arange(2, 4), "schedule": "cosine"}, np.int64(1), 0)
    assert axes == {"window": [2, 3], "schedule": ["cosine"]} and type(axes["window"][0]) is int


def test_mean_and_spread_leave_out_failed_runs():
    table = pd.DataFrame({"window": [2, 2, 2, 5], "loss": [1, 3, np.nan, 4]})
    means = mean_and_spread(table, ["window"], "loss")
    np.testing.assert_allclose(means, [[2, 2, 2**0.5, 2], [5, 4, np.nan, 1]])


def test_a_setting_without_effect_is_not_swept(corpus, model):
    model.objective, grid = "hierarchical_softmax", {"negative": [1, 2]}
    with pytest.raises(InputError, match=r"Negatives N has no effect.*Objective"):
        plan_sweep(corpus, model, grid, 1, analogies=None)
    grid["objective"] = ["hierarchical_softmax", "negative_sampling"]
    assert len(plan_sweep(corpus, model, grid, 1, analogies=None).trials) == 4
