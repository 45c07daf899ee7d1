import itertools

import numpy as np
import pytest

from w2vlab import Corpus, InputError, Vectors, Word2Vec, import_vectors, train_seeds
from w2vlab.experiments import stability
from w2vlab.experiments.stability import Seeds
from w2vlab.runs import queue, workspace
from w2vlab.runs.kinds import carry_on
from w2vlab.storage import create_run


@pytest.fixture(scope="module")
def corpus():
    return Corpus.from_sentences(itertools.islice(Corpus.load("demo").sentences(), 3000))


@pytest.fixture(autouse=True)
def own_workspace(corpus, tmp_path, monkeypatch):
    monkeypatch.setenv("W2VLAB_HOME", str(tmp_path))
    monkeypatch.setattr(queue, "ensure_worker", lambda: None)


def fit(corpus, analogies="demo", initial=None, **settings):
    model = Word2Vec(**{"epochs": 2, "seed": 1} | settings)
    return model.fit(corpus, analogies, initial=initial, save=True, progress=False)


def test_neighbours_are_counted_and_spread_over_the_seeds():
    def at(*degrees):
        angles = np.radians([0, *degrees])
        return Vectors(list("wabc"), np.column_stack([np.cos(angles), np.sin(angles)]))

    seeds = Seeds([4, 5, 6], [at(10, 20, 90), at(10, 80, 30), at(20, 10, 60)], [])
    table = seeds.neighbours("w", topn=2)
    assert table["neighbour"].tolist() == ["a", "b", "c"] and table["kept"].tolist() == [3, 2, 1]
    assert table["rank"].fillna(0).tolist() == [1, 2, 0]
    cosines = np.cos(np.radians([20, 80, 10]))
    assert table.loc[1, ["cosine", "mean", "spread"]].tolist() == pytest.approx(
        [cosines[0], cosines.mean(), cosines.std(ddof=1)]
    )


def test_queued_seeds_are_those_trained_in_place(corpus):
    model, shares = fit(corpus), []
    in_place = train_seeds(model, 3, progress=shares.append)
    assert list(in_place.seeds) == [1, 0, 2] and shares[-1] == 1
    for _ in range(2):  # A second click adds nothing.
        queue.submit(*stability.missing_seeds(model.run, workspace.list_runs(), corpus, 3))
    assert len(queue.waiting()) == 2
    runs = stability.seed_runs(model.run, workspace.list_runs())
    with pytest.raises(InputError, match="has not finished"):
        stability.load_seeds(runs)
    for run in runs:
        carry_on(run)
    queued = stability.load_seeds(runs)
    assert queued.scores.equals(in_place.scores) and queued.scores["loss"].nunique() == 3
    assert queued.neighbours("the").equals(in_place.neighbours("the"))


def test_only_a_different_seed_makes_another_seed(corpus):
    model, other = fit(corpus), fit(corpus, seed=2, workers=1)
    fit(corpus)
    wider = fit(corpus, seed=3, window=2)
    fit(corpus, None, seed=4)
    fit(corpus, seed=7, word_classes=1)
    fit(corpus, seed=5, initial=model)
    fit(Corpus.from_sentences(corpus.sentences(2000)), seed=6, sample=model.sample)
    among = workspace.list_runs()
    assert stability.seed_runs(model.run, among) == [model.run, other.run]

    def yardsticks(*runs):
        return [len(list(seeds)) for seeds in stability.other_seeds(*runs, among=among)]

    assert yardsticks(model.run, wider.run) == [1, 0]
    assert yardsticks(model.run, other.run) == [0, 0]


def test_a_repeat_that_follows_words_is_the_same_run(corpus):
    model = fit(corpus)
    again = create_run(stability.repeat(model.contents, corpus, "the, of"))
    carry_on(again)
    assert np.array_equal(again.vectors().matrix, model.vectors.matrix)
    assert again.trail().words == ["the", "of"]


def test_what_cannot_be_repeated_says_why(corpus):
    model = fit(corpus)
    with pytest.raises(InputError, match="from 2 to 20"):
        train_seeds(model, 1)
    with pytest.raises(InputError, match="began from"):
        train_seeds(fit(corpus, initial=model))
    with pytest.raises(InputError, match="was imported"):
        stability.missing_seeds(import_vectors(model.vectors, "theirs"), [], corpus)
    model.prepare(corpus)
    with pytest.raises(InputError, match="finish first"):
        train_seeds(model)
