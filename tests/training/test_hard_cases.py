"""Settings and texts that break other trainers."""

import math
import tracemalloc

import numpy as np
import pytest

from tests.training_rig import Rig, topical_corpus, topical_sentences
from w2vlab import Corpus, DivergenceError, InputError, Word2Vec
from w2vlab.training import Settings, estimate_workload, learning_rate, trainer
from w2vlab.training.costs import rows_touched
from w2vlab.training.cpu import backend
from w2vlab.training.cpu.rounds import train_skipgram
from w2vlab.training.task import Task


def fit(corpus, **settings):
    small = {"vector_size": 16, "min_count": 1, "sample": 0, "epochs": 2}
    return Word2Vec(**small | settings).fit(corpus, progress=False)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("window", 0), ("negative", -1), ("workers", -1), ("epochs", 0), ("epochs", True),
        ("epochs", 2.5), ("alpha", math.nan), ("alpha", math.inf), ("alpha", 0), ("alpha", "0.1"),
        ("sample", -1), ("schedule", "sqrt"), ("shared_negatives", "no"), ("seed", None),
    ],
)  # fmt: skip
def test_a_bad_value_is_refused_by_name(name, value):
    with pytest.raises(InputError, match=f"{name} cannot be .* Use "):
        Word2Vec(**{name: value})
    with pytest.raises(InputError, match=name):
        setattr(Word2Vec(), name, value)


def test_a_mistyped_setting_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'window'"):
        Word2Vec().windw = 3


def test_a_rate_that_would_rise_is_refused_unless_constant():
    with pytest.raises(InputError, match=r"min_alpha .* above alpha"):
        fit(topical_corpus(), alpha=0.01, min_alpha=0.1)
    history = fit(topical_corpus(), alpha=0.01, min_alpha=0.1, schedule="constant").history
    assert list(history["alpha"]) == [0.01, 0.01]


@pytest.mark.parametrize(
    ("schedule", "rates"),
    [
        ("linear", [1, 0.75, 0.5, 0]),
        ("cosine", [1, (1 + 0.5**0.5) / 2, 0.5, 0]),
        ("stepwise", [1, 1, 0.5, 0]),
        ("constant", [1, 1, 1, 1]),
    ],
)
def test_schedules(schedule, rates):
    settings = Settings(schedule=schedule, alpha=1, min_alpha=0, epochs=3)
    assert [learning_rate(settings, done) for done in (0, 0.25, 0.5, 1)] == pytest.approx(rates)


def test_the_kernels_get_a_rate_that_falls_smoothly_to_zero(monkeypatch):
    rates = []

    def train(thread, text, objective, network, *others):
        rates.extend([network.alpha] if thread == 0 and len(text.starts) else [])
        train_skipgram(thread, text, objective, network, *others)

    monkeypatch.setattr(backend, "train_skipgram", train)
    model = fit(topical_corpus(), alpha=0.1, min_alpha=0, word_classes=2)
    assert model.history["alpha"].iloc[-1] == 0
    np.testing.assert_allclose(rates, np.linspace(0.1, 0, len(rates)), atol=0.001)


def test_the_end_of_a_very_long_sentence_is_trained():
    corpus = Corpus.from_sentences([["a", "b"] * 5000 + ["x", "y"] * 50])
    trained, start = fit(corpus).vectors, fit(corpus, locked_epochs=2).vectors
    for word in "xy":
        assert np.linalg.norm(trained[word] - start[word]) > 0.5
    assert np.abs(start.matrix).max() <= 1 / 16


def test_a_long_run_keeps_the_precision_of_its_loss():
    corpus = Corpus.from_sentences([[str(word) for word in range(1000)] * 20])
    widest = {"window": 30, "window_shape": "fixed", "negative": 200}  # A total past 2**27.
    loss = fit(corpus, alpha=1e-12, min_alpha=0, epochs=1, **widest).history["loss"][0]
    assert loss == pytest.approx(201 * math.log(2), rel=1e-6)


@pytest.mark.parametrize(
    ("sentences", "settings", "advice"),
    [
        ([list("abcde") * 10], {"sample": 1e-5}, "Raise sample"),
        ([["a"], ["b"]] * 50, {}, "one word long"),
        ([list("abcde")], {"min_count": 5}, "Lower min_count"),
        ([["a", f"rare{n}"] for n in range(50)], {"min_count": 2}, "no sentence has two"),
        ([["a"] * 50], {"objective": "hierarchical_softmax"}, "one word"),
    ],
)
def test_nothing_to_train_on_says_why(sentences, settings, advice):
    with pytest.raises(InputError, match=f"nothing to train on.*{advice}"):
        fit(sentences, **settings)


@pytest.mark.parametrize("shared", [True, False])
def test_a_vocabulary_of_one_word_ends(shared):
    assert fit([["a"] * 100], shared_negatives=shared).history["loss"][0] <= math.log(2)


def test_a_model_too_large_is_refused_with_its_cost():
    corpus = Corpus.from_sentences([[str(word) for word in range(70_000)]])
    with pytest.raises(InputError, match=r"70,000 words .* about \d+ (minutes|hours)"):
        fit(corpus, objective="softmax", vector_size=300)
    with pytest.raises(InputError, match=r"vector_size=100,000 need [\d.]+ GB"):
        fit(corpus, vector_size=100_000)


def test_divergence_keeps_the_last_good_epoch(monkeypatch, tmp_path):
    monkeypatch.setattr(trainer, "learning_rate", lambda _, done: 0.05 if done < 0.5 else 50.0)
    model = Word2Vec(vector_size=16, epochs=4)
    with pytest.raises(DivergenceError, match=r"in epoch 3.*Epoch 2 is kept"):
        model.fit(topical_corpus(), save=tmp_path / "run", progress=False)
    saved = Word2Vec.load(tmp_path / "run")
    assert len(model.history) == len(saved.history) == 2
    assert np.array_equal(saved.vectors.matrix, model.vectors.matrix)
    assert saved.run.state().status == "failed"


@pytest.mark.parametrize("alpha", [0.025, 0.05, 0.1, 0.18, 0.25])
def test_shared_negatives_are_stable_where_per_pair_training_is(alpha):
    demo = Corpus.load("demo")
    corpus = Corpus.from_sentences([[word for line in demo.sentences(8000) for word in line]])
    harsh = {"vector_size": 64, "window": 20, "sample": 1e-3, "alpha": alpha, "epochs": 1}
    shared, per_pair = (
        fit(corpus, shared_negatives=choice, **harsh).history["loss"][0] for choice in (True, False)
    )
    assert shared == pytest.approx(per_pair, rel=0.08)


def test_held_out_loss_has_fixed_draws_and_shows_overfitting():
    corpus = topical_corpus(count=100, words=1000)
    still = fit(corpus, validation=0.2, alpha=1e-30, min_alpha=0).history["held_out_loss"]
    assert still[0] == still[1] == pytest.approx(6 * math.log(2))
    history = fit(corpus, validation=0.2, vector_size=64, alpha=0.2, epochs=60).history
    assert history["held_out_loss"].iloc[-1] > history["held_out_loss"].min() + 0.1
    assert history["loss"].iloc[-1] < history["loss"].iloc[10]


def test_the_estimate_of_pairs_is_close():
    corpus = topical_corpus()
    rig = Rig(corpus, sample=1e-3)
    assert estimate_workload(corpus, rig.settings).pairs == pytest.approx(
        rig.pairs().total(), rel=0.15
    )


@pytest.mark.parametrize(
    "settings",
    [
        {"word_classes": 64, "negative": 200, "window": 500, "vector_size": 1},
        {"word_classes": 64, "window": 500, "architecture": "cbow"},
        {"window": 50, "objective": "hierarchical_softmax"},
        {"subwords": True},
    ],
)
def test_the_estimate_of_memory_covers_what_the_trainer_sets_aside(settings):
    corpus = Corpus.from_sentences([[str(word) for word in range(3000)]] * 5)
    task = Task(corpus, Settings(**settings, workers=2))
    backend.CpuBackend(task)  # Loading its small kernels takes memory too.
    tracemalloc.start()
    backend.CpuBackend(task)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 1e6 < peak < task.load.memory_bytes < 200e6


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
def test_subwords_are_stable_where_all_words_share_their_ngrams(architecture):
    sentences = [[f"commonbeginning{word}" for word in x] for x in topical_sentences(count=3000)]
    losses = fit(sentences, subwords=True, architecture=architecture, epochs=4).history["loss"]
    assert losses.is_monotonic_decreasing and losses.iloc[-1] < 6 * math.log(2)


@pytest.mark.parametrize(
    ("sentences", "settings"),
    [
        ([["x" * 1000, "b", "c"]] * 20, {"subwords": True}),
        ([["ab" * 300, "b", "c"]] * 20, {"subwords": True, "architecture": "cbow"}),
        ([[f"w{number}"] * 200 for number in range(300)], {"architecture": "cbow"}),
    ],
    ids=["repeated n-grams", "the same in CBOW", "runs of one word"],
)
def test_repeats_do_not_make_the_defaults_overshoot(sentences, settings):
    model = Word2Vec(**settings).fit(sentences, progress=False)
    assert np.abs(model.vectors.matrix).max() < 5
    assert model.history["loss"].iloc[-1] < model.history["loss"].iloc[0]


def test_only_hierarchical_softmax_costs_more_for_rare_words():
    table = rows_touched(topical_corpus(), Settings(negative=3, min_count=1))
    assert table["hierarchical_softmax"].is_monotonic_increasing
    assert table["hierarchical_softmax"].iloc[-1] > table["hierarchical_softmax"].iloc[0]
    assert set(table["negative_sampling"]) == {4}
