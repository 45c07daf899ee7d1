"""The draws follow their equations, and the plan holds exactly the terms that it should."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import naive_training as naive
from tests.training_rig import VARIANTS, Rig, topical_corpus
from w2vlab import Corpus
from w2vlab.training.classes import deal
from w2vlab.training.huffman import huffman_paths
from w2vlab.training.sampling import CERTAIN, alias_table

falling_counts = st.lists(st.integers(1, 10**9), min_size=2, max_size=60).map(
    lambda c: sorted(c)[::-1]
)


def assert_drawn_as(observed, expected, spread=1.0):
    """Within five standard deviations each. `spread` is how many times one draw is counted."""
    assert np.all(np.abs(observed - expected) < 5 * np.sqrt(spread * (expected + 1)))


@given(
    sentences=st.lists(
        st.lists(st.sampled_from("abcdefgh"), min_size=1, max_size=60), min_size=1, max_size=12
    ),
    window=st.integers(1, 9),
    length=st.sampled_from([1, 7, 64, 5000]),
    min_count=st.integers(1, 2),
    architecture=st.sampled_from(["skipgram", "cbow"]),
)
def test_a_fixed_window_gives_every_pair_once(sentences, window, length, min_count, architecture):
    corpus = Corpus.from_sentences([*sentences, ["a", "a", "rare"]])
    ids = {word: row for row, word in enumerate(corpus.words) if corpus.counts[word] >= min_count}
    kept = [[ids[word] for word in sentence if word in ids] for sentence in corpus.sentences()]
    rig = Rig(
        corpus,
        length,
        window=window,
        window_shape="fixed",
        min_count=min_count,
        architecture=architecture,
    )
    assert Counter(rig.pairs()) == naive.window_pairs(kept, window)


@pytest.mark.parametrize(
    ("shape", "chance"),
    [
        ("uniform", lambda d: (6 - d + 1) / 6),
        ("fixed", lambda d: np.ones(6)),
        ("gaussian", lambda d: np.exp(-2 * (d - 1) ** 2 / 36)),
    ],
)
def test_pairs_fall_with_distance_as_the_shape_says(shape, chance):
    corpus = Corpus.from_sentences([[str(place % 20) for place in range(20_000)]])
    place = np.array(corpus.words, int)
    centers, contexts = np.array(Rig(corpus, window=6, window_shape=shape).pairs()).T
    distances = np.abs((place[centers] - place[contexts] + 10) % 20 - 10)
    assert_drawn_as(np.bincount(distances)[1:], 40_000 * chance(np.arange(1, 7)), spread=2)


@pytest.mark.parametrize("reading", ["corpus", "centers"])
def test_subsampling_keeps_words_by_equation_7(reading):
    words = np.random.default_rng(0).choice(list("abcde"), 60_000, p=[0.7, 0.2, 0.07, 0.025, 0.005])
    corpus = Corpus.from_sentences([words.tolist()])
    counts, share = corpus.frequencies, corpus.frequencies / 60_000
    kept = counts * np.minimum((np.sqrt(share / 0.01) + 1) * 0.01 / share, 1)
    centers, contexts = np.array(Rig(corpus, window=1, sample=0.01, subsampling=reading).pairs()).T
    assert_drawn_as(np.bincount(centers) / 2, kept)
    in_windows = kept if reading == "corpus" else share * kept.sum()
    assert_drawn_as(np.bincount(contexts) / 2, in_windows)


@pytest.mark.parametrize("exponent", [0.75, 0])
@pytest.mark.parametrize("shared", [True, False])
def test_negatives_follow_equation_6(shared, exponent):
    corpus = topical_corpus()
    rig = Rig(corpus, shared_negatives=shared, ns_exponent=exponent, alpha=0.025)
    drawn, pairs = np.zeros(len(rig.counts)), 0
    for batch in (batch for seed in range(30) for batch in rig.batches(seed)):
        for lane in range(len(batch.pairs)):
            terms = batch.terms(lane)
            drawn += np.bincount(terms["target"], np.maximum(-terms["weight"], 0), len(drawn))
            pairs += len(batch.pairs[lane])
    assert drawn.sum() == 5 * pairs
    weights = rig.counts.astype(float) ** exponent
    assert_drawn_as(drawn, 5 * pairs * weights / weights.sum(), spread=15 if shared else 1)


@pytest.mark.parametrize("shared", [True, False])
def test_a_positive_is_never_its_own_negative(shared):
    # Each word has one partner, so any negative term with that partner would be a clash.
    corpus = Corpus.from_sentences([["a", "b"], ["c", "d"]] * 500)
    partner = np.array(
        [corpus.words.index({"a": "b", "b": "a", "c": "d", "d": "c"}[w]) for w in corpus.words]
    )
    rig = Rig(corpus, shared_negatives=shared, alpha=0.025)
    terms = np.concatenate(
        [b.terms(lane).copy() for b in rig.batches() for lane in range(len(b.pairs))]
    )
    assert np.array_equal(terms["weight"] > 0, terms["target"] == partner[terms["input"]])
    assert terms["weight"].sum() == 2000 * (1 - 5)


@pytest.mark.parametrize("classes", [2, 6])
@pytest.mark.parametrize("variant", VARIANTS)
def test_lanes_in_one_turn_share_no_row(variant, classes):
    for batch in Rig(topical_corpus(), word_classes=classes, alpha=0.01, **variant).batches():
        lanes, owners = range(len(batch.pairs)), {}
        for lane in lanes:
            for index in lanes:
                for terms, _ in batch.steps(lane, index):
                    assert owners.setdefault(("input", terms["input"][0]), lane) == lane
                    assert {owners.setdefault(target, index) for target in terms["target"]} == {
                        index
                    }
        assert owners or not any(map(len, batch.pairs))


def test_held_out_text_is_never_trained_on():
    corpus = Corpus.from_sentences([[f"w{place}" for place in range(5000)]])
    rig = Rig(corpus, validation=0.1)
    trained, held_out = (
        {word for pair in rig.pairs(held_out=part) for word in pair} for part in (False, True)
    )
    assert not trained & held_out
    assert len(trained | held_out) == 5000
    assert len(held_out) == pytest.approx(500, abs=32)


@given(falling_counts)
def test_an_alias_table_holds_its_weights(counts):
    weights = np.array(counts, float)
    table = alias_table(np.arange(len(counts)), weights)
    own = table["chance"] / CERTAIN
    shares = own + np.bincount(table["other"], 1 - own, len(counts))
    np.testing.assert_allclose(shares / len(counts), weights / weights.sum(), atol=1e-8)


@given(falling_counts)
def test_the_huffman_code_is_complete_and_as_short_as_can_be(counts):
    paths = huffman_paths(np.array(counts))
    assert counts @ paths.lengths == naive.shortest_code_length(counts)
    # Whatever the nodes predict, the words' probabilities add up to one.
    scores = np.random.default_rng(0).normal(size=len(counts) - 1)
    branches = 1 / (1 + np.exp(-paths.turns * scores[paths.nodes]))
    assert np.multiply.reduceat(branches, paths.starts[:-1]).sum() == pytest.approx(1)


@pytest.mark.parametrize("classes", [2, 16])
def test_classes_get_even_loads_and_change_with_each_deal(classes):
    counts = 1 / np.arange(20, 50_020)
    loads, random = np.column_stack([counts**0.5, counts**0.75]), np.random.default_rng(0)
    first, second = deal(classes, loads, random), deal(classes, loads, random)
    for load in loads.T:
        np.testing.assert_allclose(np.bincount(first, load), load.sum() / classes, rtol=0.03)
    assert np.mean(first != second) > 0.3
