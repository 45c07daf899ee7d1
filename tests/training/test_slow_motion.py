import hashlib
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2vlab import DivergenceError, InputError, SlowMotion, Vectors
from w2vlab.training import keep_probability, noise_distribution, reference
from w2vlab.training.huffman import huffman_paths

ARCHITECTURES = ["skipgram", "cbow"]
OBJECTIVES = ["negative_sampling", "hierarchical_softmax"]


def assert_follows_the_equations(run, step):
    """Eq. 5, one term at a time, each from the weights before the step."""
    inputs, outputs = step.before.inputs.astype(float), step.before.outputs.astype(float)
    rows = [run.words.index(step.place.words[at]) for at in step.place.inputs]
    hidden, change, scores = inputs[rows].mean(axis=0), 0.0, []
    np.testing.assert_allclose(step.hidden, hidden, atol=1e-5)
    for row, label in zip(step.rows, step.labels, strict=True):
        scores.append(step.before.outputs[row] @ hidden)
        rate = run.settings.alpha * (label - 1 / (1 + np.exp(-scores[-1])))
        change += rate * step.before.outputs[row]
        outputs[row] += rate * hidden
    np.add.at(inputs, rows, change)

    sigmoids = 1 / (1 + np.exp(-np.array(scores)))
    losses = -np.log(np.where(step.labels, sigmoids, 1 - sigmoids))
    shown = (
        step.scores,
        step.sigmoids,
        step.losses,
        step.loss,
        step.after.inputs,
        step.after.outputs,
    )
    expected = scores, sigmoids, losses, losses.sum(), inputs, outputs
    for actual, wanted in zip(shown, expected, strict=True):
        np.testing.assert_allclose(actual, wanted, atol=2e-5, rtol=1e-5)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("objective", OBJECTIVES)
def test_every_number_follows_the_equations(architecture, objective):
    run = SlowMotion(architecture=architecture, objective=objective)
    for _ in range(15):
        run.finish_epoch()
    assert np.abs(run.weights.outputs).max() > 0.5
    for _ in range(60):
        before, step = run.weights, run.step()
        assert step.before is before
        assert_follows_the_equations(run, step)


@given(
    sentences=st.lists(
        st.lists(st.sampled_from("abcdefg"), min_size=2, max_size=9), min_size=1, max_size=4
    ),
    architecture=st.sampled_from(ARCHITECTURES),
    negative=st.integers(1, 12),
    window=st.integers(1, 4),
    size=st.sampled_from([1, 2, 20]),
)
def test_so_they_do_on_any_text(sentences, architecture, negative, window, size):
    settings = {"negative": negative, "window": window, "vector_size": size, "sample": 0}
    run = SlowMotion(sentences, architecture=architecture, **settings)
    for _ in range(12):
        step = run.step()
        assert list(step.place.words) == sentences[step.place.sentence]
        assert_follows_the_equations(run, step)


def test_it_is_the_reference_that_moves_the_vectors(monkeypatch):
    monkeypatch.setattr(reference, "update", lambda *_: None)
    assert not SlowMotion().finish_epoch().after.outputs.any()


def test_it_needs_none_of_the_trainers_kernels():
    code = """
import sys, w2vlab
w2vlab.SlowMotion(objective="hierarchical_softmax").finish_epoch()
print(*sys.modules)"""
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "w2vlab.training.reference" in loaded
    assert not {"w2vlab.training.cpu", "w2vlab.training.huffman"} & set(loaded)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("subsampling", ["corpus", "centers"])
def test_a_window_is_the_nearest_words_that_are_left(architecture, subsampling):
    run = SlowMotion(architecture=architecture, subsampling=subsampling)
    places = [run.step().place for _ in range(300)]
    reaches = set()
    for place in places:
        left = list(place.kept if subsampling == "corpus" else range(len(place.words)))
        at = left.index(place.center)
        windows = [(*left[max(at - n, 0) : at], *left[at + 1 : at + 1 + n]) for n in (1, 2)]
        reaches.add(windows.index(place.window))
        assert place.center in place.kept
        if architecture == "cbow":
            assert (place.inputs, place.target) == (place.window, place.center)
        else:
            assert place.inputs == (place.center,) and place.target in place.window
    assert reaches == {0, 1}
    assert any(len(place.kept) < len(place.words) for place in places)


def test_the_draws_have_the_chances_that_are_shown():
    run = SlowMotion(alpha=0.01)
    steps = [run.step() for _ in range(8000)]
    readings = {(step.epoch, step.place.sentence): step.place for step in steps}.values()
    the = [at in p.kept for p in readings for at, word in enumerate(p.words) if word == "the"]
    chance = keep_probability(run.corpus.frequencies, run.settings.sample)[0]
    assert np.mean(the) == pytest.approx(chance, abs=0.04)

    noise, expected = noise_distribution(run.corpus.frequencies), 0
    for step in steps:
        assert step.names[0] == step.place.words[step.place.target]
        assert list(step.labels) == [1, 0, 0, 0] and step.rows[0] not in step.rows[1:]
        others = noise * (np.arange(len(noise)) != step.rows[0])
        expected += 3 * others / others.sum()
    drawn = Counter(row for step in steps for row in step.rows[1:])
    np.testing.assert_allclose([drawn[row] for row in range(len(noise))], expected, rtol=0.1)


def test_a_path_is_the_targets_in_the_trainers_tree():
    run = SlowMotion(objective="hierarchical_softmax")
    paths = huffman_paths(run.corpus.frequencies)
    for _ in range(50):
        step = run.step()
        word = run.words.index(step.place.words[step.place.target])
        path = slice(*paths.starts[word : word + 2])
        assert list(step.rows) == list(paths.nodes[path])
        assert list(step.labels) == list(paths.turns[path] > 0)


def test_it_learns_and_records_each_epochs_mean_loss():
    run, losses = SlowMotion(), []
    while not run.history:
        losses.append(run.step().loss)
    assert losses[0] == pytest.approx(4 * np.log(2))
    assert run.history == [{"epoch": 1, "loss": pytest.approx(np.mean(losses))}]
    assert [run.finish_epoch().epoch for _ in range(40)] == list(range(2, 42))
    vectors = Vectors(run.words, run.weights.inputs)
    assert vectors.similarity("king", "queen") > 0.9 > vectors.similarity("king", "cat")


@pytest.mark.parametrize("text", ["good morning", "a b " * 10, "a " * 150 + "b c d"])
def test_the_default_subsampling_suits_any_short_text(text):
    assert SlowMotion(text).finish_epoch().after.outputs.any()


def test_the_seed_settles_everything():
    first, again, other = (SlowMotion(seed=seed).finish_epoch().after for seed in (1, 1, 2))
    assert np.array_equal(first.inputs, again.inputs)
    assert not np.array_equal(first.inputs, other.inputs)


def digest_of_every_variant():
    digest = hashlib.sha256()
    for architecture in ARCHITECTURES:
        for objective in OBJECTIVES:
            run = SlowMotion(architecture=architecture, objective=objective)
            for _ in range(20):
                run.finish_epoch()
            digest.update(np.vstack([run.weights.inputs, run.weights.outputs]).astype("<f4").data)
    return digest.hexdigest()[:16]


def test_a_seed_gives_the_same_bits_wherever_this_test_runs():
    assert digest_of_every_variant() == "3be88f7e5d44e478"


def test_a_machine_whose_exp_differs_in_the_last_bit_gives_the_same_vectors(monkeypatch):
    ours, exp = digest_of_every_variant(), np.exp
    monkeypatch.setattr(np, "exp", lambda x: np.nextafter(exp(x), 2))
    assert digest_of_every_variant() == ours


def test_a_text_of_one_word_has_no_negatives():
    assert SlowMotion("a a a").step().names == ("a",)


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("?!", {}, "no words"),
        ("one\nword\neach", {"sample": 0}, "one word long"),
        ("word " * 201, {}, "has 201"),
        ("x" * 5000, {}, "5,000 characters"),
        ("a b c d", {"sample": 1e-9}, "Raise sample"),
        ("a b", {"window": 0}, "window cannot be 0"),
        ("a b", {"epochs": 3}, "has no epochs"),
        ("a b", {"objective": "softmax"}, "negative_sampling or"),
        ("a a", {"objective": "hierarchical_softmax"}, "one word has no branch. Add other"),
    ],
    ids=range(9),
)
def test_what_cannot_be_shown_is_refused(text, settings, message):
    with pytest.raises(InputError, match=message):
        SlowMotion(text, **settings)


def test_divergence_is_named_and_the_last_good_weights_stay():
    run = SlowMotion(alpha=50)
    with pytest.raises(DivergenceError, match="alpha=50"):
        for _ in range(50):
            run.finish_epoch()
    assert np.abs(run.weights.inputs).max() < 1e4
    for _ in range(20):
        with pytest.raises(DivergenceError):
            run.step()
