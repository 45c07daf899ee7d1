"""Runs' names, labels and provenance."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tests.training_rig import topical_corpus
from w2vlab import Corpus, InputError, Run, Word2Vec, fitting, runs_table
from w2vlab.experiments.stability import repeat
from w2vlab.runs import labels, queue
from w2vlab.runs.kinds import Limits, kind_of
from w2vlab.runs.sweep.planning import plan_sweep
from w2vlab.storage import create_run
from w2vlab.training import Settings


@pytest.fixture(autouse=True)
def own_workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("W2VLAB_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(queue, "ensure_worker", lambda: None)


def begun(name=None, **settings):
    return fitting.begin(topical_corpus(), Settings(**settings), name=name)


def test_a_run_keeps_its_owner():
    [run] = queue.submit(begun(), owner="ada")
    assert Run(run.folder).description.owner == runs_table()["owner"][0] == "ada"
    path = run.folder / "run.json"
    path.write_text(path.read_text().replace('"ada"', "7"))
    with pytest.raises(InputError, match="owner field"):
        Run(run.folder)


def test_provenance_states_what_applies(tmp_path):
    (tmp_path / "pets.txt").write_text("The cat sat on the mat.\n" * 50)
    corpus = Corpus.load(tmp_path / "pets.txt", keep_case=True, stop_words=["on"])
    settings = Settings(objective="hierarchical_softmax", window_shape="fixed", sample=0)
    about = replace(fitting.begin(corpus, settings).description, analogies="mine")
    line = labels.provenance(about, [{"answerable": 3, "total": 5}])
    assert "(250 tokens) · case kept, 1 stop word (on) · benchmark mine (coverage 60.0%" in line
    assert "Objective = Hierarchical softmax" in line
    assert "Window shape = Fixed" in line
    assert "Negatives" not in line
    assert "Held-out" not in line


def test_provenance_of_a_sweep_says_what_varies():
    plan = plan_sweep("demo", Word2Vec(), {"window": [2, 3]}, 2, analogies=None)
    fixed, varied = labels.provenance(plan.as_run().description).split(" · varying ")
    assert varied == "Window W = 2 / 3; Seed = 0 / 1"
    assert "usual text options" in fixed
    assert "Window W" not in fixed


@pytest.mark.parametrize(
    ("name", "stem"),
    [("demo #2", "demo-2"), ('../"हिन्दी" 北京\n', "हिन्दी-北京"), ("?", "run"), ("NUL", "NUL-run")],
)
def test_file_stems(name, stem):
    assert labels.file_stem(name) == stem


def test_labels_give_the_name_and_then_what_differs():
    runs = [create_run(begun(name, window=w)) for name, w in [("a", 2), ("b", 8), ("b", 8)]]
    assert labels.legend_labels(runs) == ["a · W=2", "b · W=8", "b · W=8 (2)"]
    menu = labels.menu_labels(runs[::-1])
    assert list(menu.values()) == runs[::-1]
    assert menu["a · W=2"] == runs[0]
    assert menu == labels.menu_labels(runs)


def test_default_names_are_numbered_even_when_created_at_once():
    with ThreadPoolExecutor(6) as threads:
        names = {run.name for run in threads.map(create_run, [begun() for _ in range(6)])}
    assert names == {"sentences", *(f"sentences #{number}" for number in range(2, 7))}
    assert create_run(begun("sentences")).name == "sentences"


def test_a_model_has_the_name_that_is_stored():
    first, second, third = (Word2Vec(vector_size=4, epochs=1) for _ in range(3))
    for model in first, second, third:
        model.fit(topical_corpus(), save=model is not third, progress=False)
    third.save()
    assert second.description.name == second.run.name == "sentences #2"
    assert third.description.name == third.run.name == "sentences #3"
    again = repeat(second.contents, topical_corpus(), seed=1)
    assert create_run(repeat(again, topical_corpus(), seed=2)).name == "sentences #2, seed 2"


def test_the_settings_that_shape_a_result_tell_runs_apart():
    changes = {"word_classes": 4, "center": True, "subwords": True, "max_n": 4}
    runs = [create_run(fitting.begin(topical_corpus(), Settings(**x))) for x in ({}, changes)]
    assert labels.differences(runs) == [
        "not centred, no subwords, word classes=16",
        "centred, subwords, word classes=4",
    ]
    plain, other = (labels.provenance(run.description) for run in runs)
    assert "Weight decay λ = 0; Rate exponent = 0; Centre the vectors = off" in plain
    assert "n-gram" not in plain and "Subwords = on; Longest n-gram = 4" in other


def test_a_dashboards_limit_counts_the_rows_of_ngrams():
    corpus, limits = topical_corpus(), Limits(model_mb=0.5)
    plain, large = (fitting.begin(corpus, Settings(subwords=x)) for x in (False, True))
    kind_of(plain.description).check_size(plain, limits)
    swept = plan_sweep(corpus, Word2Vec(), {"subwords": [True, False]}, analogies=None).as_run()
    for new in large, swept:
        with pytest.raises(InputError, match="this dashboard allows"):
            kind_of(new.description).check_size(new, limits)
