"""What may replace a stored run, and what stays the user's."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from w2vlab import DivergenceError, InputError, Run, Word2Vec, cli, runs_table, save_tuning, sweep
from w2vlab.runs.workspace import delete_run
from w2vlab.storage.layout import REPLACEMENT

TEXT = ["the man is a king", "the woman is a queen"] * 20
QUESTIONS = [("man", "woman", "king", "queen")]


def fit(stop_after=None, settings=(), **options):
    model = Word2Vec(**{"vector_size": 4, "epochs": 4, "min_count": 1} | dict(settings))
    model.param.watch(lambda event: len(event.new) == stop_after and model.stop(), "history")
    return model.fit(TEXT, progress=False, **options)


def sweep_into(folder, alphas, **options):
    model, executor = Word2Vec(vector_size=4, epochs=1, min_count=1), ThreadPoolExecutor(1)
    return sweep(TEXT, model, {"alpha": alphas}, 1, executor, save=folder, **options)


@pytest.fixture
def folder(tmp_path):
    return fit(save=tmp_path / "m").run.folder


def test_a_run_that_fails_replaces_nothing_and_leaves_nothing(folder):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(DivergenceError):
        fit(settings={"alpha": 1000}, save=folder, overwrite=True)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_stopped_replacement_takes_the_folder_only_once_it_is_finished(folder, capsys):
    new = fit(2, {"seed": 7}, save=folder, overwrite=True)
    assert (new.status, Word2Vec.load(folder).seed) == ("stopped", 0)
    assert cli.main(["resume", str(folder)]) == 0
    assert f"resume {folder / REPLACEMENT}" in capsys.readouterr().err
    with pytest.raises(DivergenceError):
        fit(settings={"alpha": 1000}, save=folder, overwrite=True)
    assert Word2Vec.load(folder).seed == 0
    assert new.resume(progress=False).run == Run(folder)
    assert (Word2Vec.load(folder).seed, Run(folder).state().status) == (7, "finished")


def test_a_sweep_replaces_a_model_only_if_some_run_works(folder):
    with pytest.raises(InputError, match="Every run of the sweep failed"):
        sweep_into(folder, [1000], overwrite=True)
    assert Word2Vec.load(folder).status == "finished"
    sweep_into(folder, [1000, 0.01], overwrite=True)
    assert Run(folder).description.kind == "sweep"
    assert len((folder / "results.csv").read_text().splitlines()) == 3


def test_the_users_files_keep_their_names(folder):
    for name in "analogies.txt", "results.csv":
        (folder / name).write_text("mine")
    fit(analogies=QUESTIONS, save=folder, overwrite=True)
    assert list(Run(folder).analogies) == QUESTIONS
    sweep_into(folder, [0.01], overwrite=True, analogies=None)
    assert {path.name for path in folder.glob("*-2.*")} == {"results-2.csv"}
    assert [(folder / name).read_text() for name in ("analogies.txt", "results.csv")] == [
        "mine"
    ] * 2


def test_a_table_that_the_user_edited_is_theirs(tmp_path):
    sweep_into(tmp_path / "s", [0.01])
    (tmp_path / "s/results.csv").write_text("with my notes")
    fit(save=tmp_path / "s", overwrite=True)
    assert (tmp_path / "s/results.csv").read_text() == "with my notes"


@pytest.mark.parametrize("content", ['{"tool": "other"}', '{"format": 1}', "[]", "{"])
def test_another_tools_folder_is_left_alone(tmp_path, content):
    (tmp_path / "run.json").write_text(content)
    with pytest.raises(InputError, match="left alone"):
        fit(save=tmp_path, overwrite=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == [content]


def test_the_working_directory_can_be_overwritten(folder, monkeypatch):
    monkeypatch.chdir(folder)
    fit(settings={"seed": 3}, save=".", overwrite=True)
    assert (Path.cwd(), Word2Vec.load(".").seed) == (folder, 3)


def test_a_stale_model_never_takes_its_folder_backwards(tmp_path):
    stale = fit(2, save=tmp_path / "q")
    Word2Vec.load(tmp_path / "q").resume(progress=False)
    with pytest.raises(InputError, match="this copy has only 2"):
        stale.save(tmp_path / "q", overwrite=True)
    stale.param.watch(lambda _: stale.stop(), "history")
    stale.resume(progress=False)
    assert (stale.run.state().status, len(stale.history)) == ("finished", 4)


def test_a_stale_run_neither_renames_nor_misreads_its_successor(folder):
    renamer, reader = Run(folder), Run(folder)
    fit(settings={"vector_size": 6}, save=folder, overwrite=True)
    with pytest.raises(InputError, match="another run"):
        renamer.rename("old")
    assert reader.vectors().vector_size == reader.description.settings["vector_size"] == 6


def test_a_kept_run_that_was_overwritten_is_trained_again(tmp_path):
    [first] = sweep_into(tmp_path / "s", [0.01], keep_weights=True)["folder"]
    fit(settings={"seed": 9}, save=first, overwrite=True)
    [second] = sweep_into(tmp_path / "s", [0.01], keep_weights=True)["folder"]
    assert (Word2Vec.load(first).seed, Word2Vec.load(second).alpha) == (9, 0.01)


def test_a_tuning_takes_nothing_from_a_run_that_replaced_its_parent(folder):
    tuning = Word2Vec.load(folder).finetune(QUESTIONS, fraction=1.0, epochs=1)
    tuned = Word2Vec.load(save_tuning(tuning, folder.parent / "tuned", parent=Run(folder)))
    assert tuned.as_origin().outputs is not None
    fit(settings={"seed": 5}, save=folder, overwrite=True)
    assert tuned.as_origin().outputs is None


def test_deleting_a_run_leaves_the_users_files(tmp_path, monkeypatch):
    monkeypatch.setenv("W2VLAB_HOME", str(tmp_path))
    plain, noted = (fit(analogies=QUESTIONS, save=True).run.folder for _ in range(2))
    (noted / "notes.txt").write_text("mine")
    delete_run(plain), delete_run(noted)
    assert not plain.exists() and list(noted.iterdir()) == [noted / "notes.txt"]
    assert runs_table().empty


def test_a_listed_file_is_never_outside_its_folder(folder):
    (outside := folder.parent / "mine.txt").write_text("mine")
    fields = json.loads((folder / "run.json").read_text()) | {"files": {"x": ["../mine.txt", None]}}
    (folder / "run.json").write_text(json.dumps(fields))
    with pytest.raises(InputError):
        fit(save=folder, overwrite=True)
    assert outside.exists()
