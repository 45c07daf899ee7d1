from collections import Counter

import pytest

from w2vlab import Corpus, Word2Vec
from w2vlab.datasets import locate
from w2vlab.datasets.demo.generator import corpus_lines


@pytest.fixture(scope="module")
def lines():
    return locate("demo", "corpus").read_text().splitlines()


def train(**changes):
    model = Word2Vec.preset("demo", **changes)
    return model.fit("demo", analogies="demo", progress=False).history


@pytest.fixture(scope="module")
def history():
    return train()


def test_the_seed_decides_the_text(lines):
    assert corpus_lines() == lines
    assert corpus_lines(seed=1)[:10] != lines[:10]


def test_the_reader_keeps_its_lines_and_words(lines):
    assert dict(Corpus.load("demo").counts) == Counter(" ".join(lines).split())


def test_the_questions_are_distinct_fair_and_true():
    lines = locate("demo", "analogies").read_text().splitlines()
    categories = [line[2:] for line in lines if line.startswith(": ")]
    questions = [line.split() for line in lines if not line.startswith(":")]
    assert [name.startswith("gram") for name in categories] == [False] * 6 + [True] * 9
    assert len(set(lines)) == len(lines)
    assert {len(set(question)) for question in questions} == {4}
    pairs = {(a, b) for a, b, _, _ in questions}
    assert {("paris", "france"), ("king", "queen"), ("good", "best"), ("mouse", "mice")} <= pairs


def test_the_curves_climb_for_ten_epochs_and_stay_clear_of_the_top(history):
    for group in ("semantic", "syntactic"):
        assert (history[group].diff(2).iloc[2:11] > 0).all()
        assert history[group].iloc[0] < 0.25
        assert 0.45 < history[group].iloc[-1] < 0.9


def test_the_plain_defaults_learn_it_too():
    model = Word2Vec().fit("demo", analogies="demo", progress=False)
    assert model.history.accuracy.iloc[-1] > 0.45


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("alpha", 0.01),
        ("negative", 2),
        ("vector_size", 16),
        ("window", 1),
        ("epochs", 5),
    ],
)
def test_each_slider_visibly_changes_the_result(history, setting, value):
    change = train(**{setting: value}).accuracy.iloc[-1] - history.accuracy.iloc[-1]
    assert change < -0.02


def test_a_rate_that_does_not_fall_ends_at_a_visibly_higher_loss(history):
    assert train(min_alpha=0.03).loss.iloc[-1] > history.loss.iloc[-1] + 0.05


@pytest.mark.parametrize("suffix", [".txt", ".checksum"])
def test_a_damaged_file_is_generated_again(suffix):
    path = locate("demo", "analogies").with_suffix(suffix)
    whole = path.read_bytes()
    path.write_bytes(b"\xff" + whole[1:])
    locate("demo", "analogies")
    assert path.read_bytes() == whole
