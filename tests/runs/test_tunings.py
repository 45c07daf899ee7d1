"""Fine-tuning as a run, its wash-out, and the scripts that repeat runs."""

import shutil

import numpy as np
import pytest

from tests.training_rig import topical_corpus
from w2vlab import InputError, Word2Vec, import_vectors, load_tuning, save_tuning, washout
from w2vlab.evaluation import Analogies, unknown_words, verdict
from w2vlab.experiments.washout import washout_of
from w2vlab.runs.kinds import carry_on, kind_of
from w2vlab.runs.tunings import begin_tuning, both_splits
from w2vlab.runs.workspace import delete_run
from w2vlab.storage import create_run


def as_python(run):
    return kind_of(run.description).script(run)


@pytest.fixture(scope="module")
def model():
    return Word2Vec(vector_size=32, epochs=3).fit("demo", "demo", save=True, progress=False)


@pytest.fixture(scope="module")
def tuned(model):
    return carry_on(create_run(begin_tuning(model.run, "demo", epochs=4, alpha=0.03)))


def executed(script):
    names = {}
    exec(script, names)
    return names


def test_a_tuning_opens_whole_without_its_parent(model, tmp_path):
    tuning, parent = model.finetune(epochs=2), model.save(tmp_path / "parent")
    run = save_tuning(tuning, tmp_path / "tuned", parent=parent)
    shutil.rmtree(parent.folder)
    loaded = load_tuning(run)
    assert loaded.history.equals(tuning.history)
    assert loaded.moved.equals(tuning.moved)
    assert np.array_equal(Word2Vec.load(run).vectors.matrix, tuning.vectors.matrix)
    with pytest.raises(InputError, match="which is gone"):
        washout_of(run)


def test_the_washout_holds_while_h_is_locked_and_then_undoes_the_gain(model, tuned):
    tuning = load_tuning(tuned)
    before, after = tuning.history["accuracy"].iloc[[0, -1]]
    stages = {"locked_epochs": 2, "free_epochs": 3, "alpha": 0.01}
    washed = washout(model, tuning, progress=False, **stages)
    accuracy = washed.history["accuracy"]
    assert accuracy[0] == accuracy[1] == pytest.approx(after, abs=0.001)
    assert accuracy[4] < (before + after) / 2

    run = carry_on(create_run(washout_of(tuned, **stages)))
    assert np.array_equal(run.vectors().matrix, washed.vectors.matrix)
    assert np.array_equal(executed(as_python(run))["model"].vectors.matrix, washed.vectors.matrix)


def test_scripts_repeat_runs_exactly(model, tuned):
    assert np.array_equal(
        executed(as_python(model.run))["model"].vectors.matrix, model.vectors.matrix
    )
    assert np.array_equal(
        executed(as_python(tuned))["tuning"].vectors.matrix, tuned.vectors().matrix
    )


def test_a_script_repeats_a_run_on_sentences_with_its_own_analogies():
    questions = [("t0w0", "t0w1", "t1w0", "t1w1")]
    first = Word2Vec(vector_size=8, epochs=2)
    first.fit(topical_corpus(), questions, save=True, name="'); exit() #", progress=False)
    again = executed(as_python(first.run))["model"]
    assert again.history.drop(columns="seconds").equals(first.history.drop(columns="seconds"))


def test_imported_vectors_can_be_tuned_but_not_repeated(model):
    run = import_vectors(model.vectors, "elsewhere.vec")
    assert begin_tuning(run, "demo").description.parent == str(run.folder)
    with pytest.raises(InputError, match="not trained here"):
        as_python(run)


@pytest.mark.parametrize("count", [10, 200])
@pytest.mark.parametrize("parent_stays", [True, False])
def test_a_script_outlasts_its_run(model, count, parent_stays):
    parent, questions = model.save(), model.run.analogies.questions[:count]
    run = carry_on(create_run(begin_tuning(parent, questions, epochs=1)))
    if not parent_stays:
        delete_run(parent.folder)
    script, expected = as_python(run), run.vectors().matrix
    delete_run(run.folder)
    assert (parent.folder.name in script) == parent_stays
    assert np.array_equal(executed(script)["tuning"].vectors.matrix, expected)


def test_two_owners_tunings_are_never_paired(model):
    random, own, others = (
        create_run(begin_tuning(model.run, "demo", split=split).described(owner=owner))
        for split, owner in [("random", "a"), ("unseen_pairs", "a"), ("unseen_pairs", "b")]
    )
    assert both_splits(random, [others]) == {"random": random}
    assert both_splits(random, [others, own])["unseen_pairs"] == own


def test_unknown_words_are_named_and_coverage_is_stated(model):
    known, misspelt = model.run.analogies.questions[:3], ("man", "womn", "king", "qeen")
    assert unknown_words(model.vectors, Analogies([*known, misspelt])) == ["womn", "qeen"]
    with pytest.raises(InputError, match=r"No question.*'womn', 'qeen'"):
        begin_tuning(model.run, [misspelt])
    with pytest.raises(InputError, match=r"Too few.*'womn', 'qeen'"):
        begin_tuning(model.run, [known[0], misspelt])
    said = verdict(model.finetune([*known, misspelt], fraction=1.0, epochs=1))
    assert "3 of 4 questions that can be answered (75.0% coverage)" in said
    assert "whole set" not in said
