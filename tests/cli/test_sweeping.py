import json

import pandas as pd
import pytest

from w2vlab.cli import main
from w2vlab.experiments.study import plan_study
from w2vlab.storage import create_run


def test_sweep_prints_means_and_writes_its_table(tmp_path, capsys):
    command = ["sweep", "demo", "alpha=0.05,50", "window=2", "--seeds", "2", "--epochs", "1"]
    command += ["--vector-size", "16", "--out", str(tmp_path / "s")]
    assert main([*command, "--estimate"]) == 0
    assert "4 runs: about" in capsys.readouterr().out and not (tmp_path / "s").exists()
    assert main(command) == 0
    printed, table = capsys.readouterr().out, pd.read_csv(tmp_path / "s" / "results.csv")
    assert f"{table['loss'].mean():.4f} ± {table['loss'].std():.4f}" in printed
    assert "failed: Training diverged" in printed
    assert main([*command, "--json"]) == 0
    output = capsys.readouterr()
    assert "of which 2 finished before" in output.err
    assert [run["loss"] is None for run in json.loads(output.out)["runs"]] == [False, True] * 2


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        (["window"], "Write it as window=2,5,10"),
        (["window=two"], "window cannot be 'two'"),
        (["window=2", "window=3"], "twice"),
        (["--grid", "windw=2"], "Did you mean 'window'"),
    ],
)
def test_a_bad_grid_is_explained(grid, message, capsys):
    assert main(["sweep", "demo", *grid]) == 2
    assert message in capsys.readouterr().err


def test_reproduce_estimates_and_redraws(tmp_path, capsys):
    assert main(["reproduce", "demo", "--scale", "full", "--estimate", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["runs"] == 660
    run = create_run(plan_study("demo", "quick").as_run(), tmp_path / "study")
    assert main(["reproduce", str(run.folder)]) == 0
    assert "0 of 58 runs finished" in capsys.readouterr().out
    assert (run.folder / "study.html").exists() and (run.folder / "study.csv").exists()
