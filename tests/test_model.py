import copy
import pickle
import re
import subprocess
import sys
import threading

import numpy as np
import pytest

import w2vlab
from tests.training_rig import topical_corpus
from w2vlab import Corpus, DivergenceError, InputError, Vectors, Word2Vec, inspect
from w2vlab.runs.sweep import plan_sweep
from w2vlab.training.presets import PLAIN, SIZED_SETTINGS


@pytest.fixture(scope="module")
def trained():
    return Word2Vec(vector_size=32, epochs=3).fit("demo", analogies="demo", progress=False)


def test_history_has_a_row_for_each_epoch(trained):
    history = trained.history
    columns = ["epoch", "alpha", "loss", "accuracy", "semantic", "syntactic", "seconds"]
    assert (list(history), list(history["epoch"])) == (columns, [1, 2, 3])
    assert history["accuracy"].iloc[-1] == trained.evaluate().accuracy == trained.score.accuracy
    assert (trained.status, trained.progress) == ("finished", 1)


def test_queries_are_spelled_as_the_corpus_was(trained, tmp_path):
    loaded = Word2Vec.load(trained.save(tmp_path / "model"))
    assert loaded.vectors.most_similar("King") == trained.vectors.most_similar("king")
    assert loaded.vectors.tokenizer == Corpus.load("demo").tokenizer
    assert loaded.evaluate().correct == trained.score.correct


def test_presets():
    paper = Word2Vec.preset("paper", epochs=40)
    assert (paper.vector_size, paper.sample, paper.subsampling) == (300, 1e-5, "centers")
    assert (paper.epochs, paper.alpha, paper.shared_negatives) == (40, 0.025, False)
    with pytest.raises(InputError, match="'paper'"):
        Word2Vec.preset("papre")


def test_the_gensim_preset_has_gensims_defaults():
    peer, ours = pytest.importorskip("gensim").models.Word2Vec(), Word2Vec.preset("gensim")
    for name in "vector_size window negative min_count sample alpha min_alpha epochs".split():  # noqa: SIM905
        assert getattr(ours, name) == getattr(peer, name)
    assert (ours.architecture, peer.sg) == ("cbow", 0)


def test_unset_defaults_follow_the_corpus_and_are_saved(tmp_path):
    small, demo = topical_corpus(), Corpus.load("demo")
    model = Word2Vec(vector_size=8).fit(small, progress=False)
    assert (model.epochs, model.sample) == (30, 0) == (len(model.history), 0)
    assert model.settings_for(demo)["sample"] > 0
    assert Word2Vec.load(model.save(tmp_path / "run")).settings_for(demo)["epochs"] == 30
    model.epochs = 30
    assert model.settings_for(demo)["epochs"] == 30


@pytest.mark.parametrize("name", ["paper", "gensim"])
def test_the_classic_presets_are_plain_word2vec(name):
    settings = Word2Vec.preset(name).settings_for(topical_corpus())
    assert settings.items() >= (PLAIN | {"subwords": False}).items()


def test_a_printed_model_says_what_follows_the_corpus():
    model = Word2Vec(vector_size=8, center=False)
    assert "center=False; epochs, sample, weight_decay, rate_exponent follow the c" in str(model)
    assert model.epochs is model.param.values()["epochs"] is None
    model.fit(topical_corpus(), progress=False)
    assert re.search(r"; epochs=30, sample=0.0, .* follow the corpus", str(model))
    assert "follow" not in str(Word2Vec.preset("paper"))


@pytest.mark.parametrize("is_fitted", [False, True])
@pytest.mark.parametrize(
    "copied",
    [
        copy.copy,
        copy.deepcopy,
        lambda model: pickle.loads(pickle.dumps(model)),
        lambda model: Word2Vec(**model.to_dict()),
    ],
)
def test_a_copy_follows_the_corpus_as_its_model_does(copied, is_fitted):
    model, demo = Word2Vec(vector_size=8, weight_decay=0.5), Corpus.load("demo")
    expected = model.settings_for(demo)
    if is_fitted:
        model.fit(topical_corpus(), progress=False)
    twin = copied(model)
    assert twin.settings_for(demo) == expected
    assert plan_sweep(demo, twin, {"window": [2]}, analogies=None).settings == expected
    twin.param.update(epochs=7, window=9)
    assert model.settings_for(demo) == expected


def test_a_copy_holds_the_same_run(trained):
    for twin in copy.copy(trained), copy.deepcopy(trained):
        assert (twin.status, twin.description) == ("finished", trained.description)
        assert np.array_equal(twin.vectors.matrix, trained.vectors.matrix)


@pytest.mark.parametrize("name", SIZED_SETTINGS)
def test_none_sets_a_setting_back_to_following_the_corpus(name):
    model, corpus = Word2Vec.preset("paper"), topical_corpus()
    setattr(model, name, None)
    assert model.settings_for(corpus)[name] == Word2Vec().settings_for(corpus)[name]
    assert list(inspect(corpus, model).following) == [name]
    with pytest.raises(InputError, match="window cannot be None"):
        model.window = None


@pytest.mark.parametrize("option", [{"name": 5}, {"save": 1}, {"save": b"folder"}])
def test_an_option_of_the_wrong_type_is_refused(option):
    with pytest.raises(InputError, match=f"{next(iter(option))} must be"):
        Word2Vec().fit(topical_corpus(), **option)


def test_what_is_saved_is_the_runs_settings_not_later_changes(tmp_path):
    model = Word2Vec(vector_size=8, epochs=1).fit(topical_corpus(), progress=False)
    model.window = 9
    assert Word2Vec.load(model.save(tmp_path / "run")).window == 5


def test_watching_params_follows_a_background_run():
    model, epochs, shares = Word2Vec(vector_size=8, epochs=4), [], []
    model.param.watch(lambda event: epochs.append((len(event.new), model.vectors)), "history")
    model.param.watch(lambda event: shares.append(event.new), "progress")
    assert model.start(topical_corpus()).wait().status == "finished"
    assert [count for count, _ in epochs] == [1, 2, 3, 4]
    assert not np.array_equal(epochs[0][1].matrix, epochs[3][1].matrix)
    assert shares == sorted(shares)


def test_stop_ends_a_run_inside_an_epoch():
    model, under_way = Word2Vec(epochs=1000, window=50, negative=50, sample=0), threading.Event()
    model.param.watch(lambda event: event.new and under_way.set(), "progress")
    model.start("demo")
    assert under_way.wait(60)
    with pytest.raises(InputError, match="still training"):
        model.fit("demo")
    assert (model.stop().status, len(model.history)) == ("stopped", 0)


def test_a_background_failure_is_shown_and_raised():
    model = Word2Vec(alpha=50).start(topical_corpus())
    with pytest.raises(DivergenceError):
        model.wait()
    assert model.status == "failed"
    assert "alpha=50" in model.message


@pytest.mark.parametrize("change", [{"min_count": 10**6}, {"alpha": 50}])
def test_a_refit_that_comes_to_nothing_leaves_the_model_whole(change, tmp_path):
    model = Word2Vec(vector_size=8, epochs=2).fit(topical_corpus(), progress=False)
    vectors = model.vectors
    model.param.update(change)
    with pytest.raises(InputError):
        model.fit(topical_corpus(), progress=False)
    assert (model.vectors, len(model.history)) == (vectors, 2)
    assert Word2Vec.load(model.save(tmp_path / "run")).alpha == 0.05


def test_continuing_takes_the_rows_of_known_words():
    given = Vectors(["unrelated", "t0w0"], np.arange(16).reshape(2, 8) / 10)
    model = Word2Vec(vector_size=8, epochs=1, locked_epochs=1)
    model.fit(topical_corpus(), initial=given, progress=False)
    assert np.array_equal(model.vectors["t0w0"], given["t0w0"])
    with pytest.raises(InputError, match="Set vector_size=8"):
        Word2Vec(vector_size=9).fit(topical_corpus(), initial=given)


def test_an_untrained_model_says_what_to_do():
    for action in Word2Vec().save, Word2Vec().evaluate, Word2Vec().resume:
        with pytest.raises(InputError, match="Call fit first"):
            action()


def test_the_corpus_report_counts_and_warns():
    sentences = [["man", "woman", "king", "queen", f"rare{n}"] for n in range(20)]
    questions = [("man", "woman", "king", "queen"), ("man", "woman", "boy", "girl")]
    report = inspect(sentences, Word2Vec(window=1), questions)
    assert report.to_dict().items() >= {"tokens": 100, "vocabulary": 4, "answerable": 1}.items()
    assert "too small for analogies" in repr(report)
    assert list(report.zipf["kept"][:5]) == [20, 20, 20, 20, 0]
    assert "Lower min_count" in inspect(sentences, Word2Vec(min_count=99), questions).warnings[0]
    assert "(generated)" in repr(inspect("demo"))


def test_every_public_name_exists():
    assert all(getattr(w2vlab, name) for name in w2vlab.__all__)


def test_the_library_loads_neither_panel_nor_bokeh():
    names = "Analogies, Corpus, Vectors, Word2Vec, evaluate, finetune, sweep"
    code = f"import sys; from w2vlab import {names}; print({{'panel', 'bokeh'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
