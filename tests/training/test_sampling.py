"""The draws follow their equations, and the plan holds exactly the terms that it should."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import naive_training as naive
from tests.training_rig import VARIANTS, Rig, topical_corpus
from w2vlab import Corpus
from w2vlab.compiled.jit import noalloc_kernel
from w2vlab.training.cpu import sizes
from w2vlab.training.cpu.pairs import PAIR, group_by_target, new_grouping
from w2vlab.training.cpu.partitions import cell_order, lay_out
from w2vlab.training.cpu.sampling import CERTAIN, alias_table
from w2vlab.training.huffman import huffman_paths

falling_counts = st.lists(st.integers(1, 10**9), min_size=2, max_size=60).map(
    lambda c: sorted(c)[::-1]
)


def listed(pairs):
    return np.array(list(pairs.elements())).T


def assert_drawn_as(observed, expected, spread=1.0):
    """Within five standard deviations each. `spread` is how many times one draw is counted."""
    assert np.all(np.abs(observed - expected) < 5 * np.sqrt(spread * (expected + 1)))


@given(
    sentences=st.lists(
        st.lists(st.sampled_from("abcdefgh"), min_size=1, max_size=60), min_size=1, max_size=12
    ),
    window=st.integers(1, 9),
    epochs=st.sampled_from([1, 30, 5000]),  # More epochs have longer rounds.
    min_count=st.integers(1, 2),
    architecture=st.sampled_from(["skipgram", "cbow"]),
)
def test_a_fixed_window_gives_every_pair_once(sentences, window, epochs, min_count, architecture):
    corpus = Corpus.from_sentences([*sentences, ["a", "a", "rare"]])
    ids = {word: row for row, word in enumerate(corpus.words) if corpus.counts[word] >= min_count}
    kept = [[ids[word] for word in sentence if word in ids] for sentence in corpus.sentences()]
    rig = Rig(
        corpus,
        epochs=epochs,
        window=window,
        window_shape="fixed",
        min_count=min_count,
        architecture=architecture,
    )
    assert rig.pairs() == naive.window_pairs(kept, window)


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
    centers, contexts = listed(Rig(corpus, window=6, window_shape=shape).pairs())
    distances = np.abs((place[centers] - place[contexts] + 10) % 20 - 10)
    assert_drawn_as(np.bincount(distances)[1:], 40_000 * chance(np.arange(1, 7)), spread=2)


@pytest.mark.parametrize("reading", ["corpus", "centers"])
def test_subsampling_keeps_words_by_equation_7(reading):
    words = np.random.default_rng(0).choice(list("abcde"), 60_000, p=[0.7, 0.2, 0.07, 0.025, 0.005])
    corpus = Corpus.from_sentences([words.tolist()])
    counts, share = corpus.frequencies, corpus.frequencies / 60_000
    kept = counts * np.minimum((np.sqrt(share / 0.01) + 1) * 0.01 / share, 1)
    centers, contexts = listed(Rig(corpus, window=1, sample=0.01, subsampling=reading).pairs())
    assert_drawn_as(np.bincount(centers) / 2, kept)
    in_windows = kept if reading == "corpus" else share * kept.sum()
    assert_drawn_as(np.bincount(contexts) / 2, in_windows)


@pytest.mark.parametrize("exponent", [0.75, 0])
@pytest.mark.parametrize("shared", [True, False])
def test_negatives_follow_equation_6(shared, exponent):
    corpus = topical_corpus()
    rig = Rig(corpus, shared_negatives=shared, ns_exponent=exponent, alpha=0.025)
    terms = np.concatenate([rig.terms(seed) for seed in range(30)])
    drawn = np.bincount(rig.words[terms["target"]], np.maximum(-terms["weight"], 0))
    pairs = np.sum(terms["weight"] > 0)
    assert drawn.sum() == pytest.approx(5 * pairs)
    weights = rig.counts.astype(float) ** exponent
    assert_drawn_as(drawn, 5 * pairs * weights / weights.sum(), spread=9 if shared else 1)


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
@pytest.mark.parametrize("shared", [True, False])
def test_negatives_do_not_depend_on_the_targets_partition(shared, architecture):
    # Each word has one partner, so all of its targets lie in one partition.
    corpus = Corpus.from_sentences([[f"a{n}", f"b{n}"] for n in range(100)] * 100)
    settings = {"shared_negatives": shared, "architecture": architecture}
    rig = Rig(corpus, word_classes=8, epochs=100, alpha=0.02, **settings)
    partitions, met = rig.backend.outputs.partitions, np.zeros((8, 8))
    for each in rig.rounds():
        terms, target_of = np.concatenate(each.plans), dict(each.pairs)
        drawn = terms[terms["weight"] < 0]
        targets = partitions[[target_of[row] for row in drawn["input"]]]
        np.add.at(met, (targets, partitions[drawn["target"]]), -drawn["weight"])
    np.testing.assert_allclose(met, 20_000 * 5 / 64, rtol=0.25)


@pytest.mark.parametrize("negative", [1, 5, 16])
@pytest.mark.parametrize("shared", [True, False])
def test_a_positive_is_never_its_own_negative(shared, negative):
    # Each word has one partner, so any negative term with that partner would be a clash.
    corpus = Corpus.from_sentences([["a", "b"], ["c", "d"]] * 500)
    partner = np.array(
        [corpus.words.index({"a": "b", "b": "a", "c": "d", "d": "c"}[w]) for w in corpus.words]
    )
    rig = Rig(corpus, shared_negatives=shared, alpha=0.025, negative=negative, word_classes=1)
    terms = rig.terms()
    inputs, targets = rig.words[terms["input"]], rig.words[terms["target"]]
    assert np.array_equal(terms["weight"] > 0, targets == partner[inputs])
    assert terms["weight"].sum() == pytest.approx(2000 * (1 - negative), abs=1e-3)


@pytest.mark.parametrize("classes", [1, 4])
@pytest.mark.parametrize("variant", VARIANTS)
def test_the_steps_hold_each_pairs_terms_once(variant, classes):
    rig = Rig(topical_corpus(count=200), word_classes=classes, alpha=0.01, **variant)
    paths = huffman_paths(rig.counts)
    for each in rig.rounds():
        expected, planned = Counter(), Counter()
        for row, target in each.pairs:
            word = rig.backend.inputs.words[target]
            path = slice(*paths.starts[word : word + 2])
            if variant.get("objective") == "hierarchical_softmax":
                expected.update(
                    (row, *turn) for turn in zip(paths.nodes[path], paths.turns[path], strict=True)
                )
            else:
                expected[row, word, 1] += 1
                expected[row, "negatives"] += 0 if "objective" in variant else 5
        for _, row, target, weight in (term for terms in each.plans for term in terms.tolist()):
            drawn = weight < 0 and "objective" not in variant
            key = (row, "negatives") if drawn else (row, rig.words[target], weight)
            planned[key] += abs(weight)
        assert planned == pytest.approx(+expected)


@pytest.mark.parametrize("objective", ["negative_sampling", "hierarchical_softmax"])
def test_pairs_wait_for_another_pass_when_a_cell_is_full(monkeypatch, objective):
    corpus, settings = topical_corpus(), {"window_shape": "fixed", "objective": objective}
    roomy = Rig(corpus, **settings)
    monkeypatch.setattr(sizes, "_CELL_SLACK", 0.02)
    monkeypatch.setattr("w2vlab.training.task.usable_cores", lambda: 2)
    tight, threaded = Rig(corpus, **settings), Rig(corpus, **settings, workers=2)
    assert np.mean([each.passes for each in roomy.rounds()]) < 1.1
    assert np.mean([each.passes for each in tight.rounds()]) > 2
    assert tight.pairs() == roomy.pairs()
    assert tight.train() == threaded.train() == pytest.approx(roomy.train())


@pytest.mark.parametrize("variant", VARIANTS)
def test_no_row_is_in_two_partitions_cells(variant):
    owners = {}
    for each in Rig(topical_corpus(), word_classes=4, alpha=0.01, **variant).rounds():
        for inputs, outputs, rows in each.touched:
            for row in set(rows.tolist()):
                owners.setdefault(row, set()).add((inputs, outputs))
    for cells in owners.values():
        assert min(len(set(side)) for side in zip(*cells, strict=True)) == 1
    assert max(map(len, owners.values())) > 1 or variant.get("objective") == "softmax"


@given(st.sampled_from([1, 2, 8, 64]), st.integers(1, 64))
def test_each_partition_meets_the_others_in_one_order_on_any_threads(partitions, threads):
    order, usual = cell_order(partitions, min(threads, partitions)), cell_order(partitions, 1)
    assert len({(inputs, outputs) for _, inputs, outputs in order}) == partitions**2
    for side in 1, 2:
        for partition in range(partitions):
            own = order[order[:, side] == partition]
            assert own[:, 0].tolist() == list(range(partitions))  # So no thread waits for ever.
            assert own.tolist() == usual[usual[:, side] == partition].tolist()
            assert own[-1, 1] == own[-1, 2]


@given(st.lists(st.sampled_from([0, 1, 2, 3, 2**16 + 1]), max_size=40), st.integers(1, 5))
def test_grouping_keeps_every_link_and_each_targets_order(targets, most):
    links = np.array(list(enumerate(targets)), PAIR)
    grouped, room = np.zeros_like(links), new_grouping(1, len(links))
    _group(links[::-1].copy(), 2, room, grouped)  # What an earlier call left must not matter.
    _group(links, most, room, grouped)
    for target in set(targets):
        assert list(grouped[grouped["target"] == target]) == list(links[links["target"] == target])
    if 2**16 + 1 not in targets:  # It shares a hash with 1, and the two split each other's groups.
        opened = [at - at % most for at in map(_occurrence(targets), range(len(targets)))]
        firsts = [
            np.flatnonzero(links["target"] == t)[n] for t, n in zip(targets, opened, strict=True)
        ]
        assert list(grouped) == list(links[np.argsort(firsts, kind="stable")])


def _occurrence(targets):
    return lambda place: targets[:place].count(targets[place])


@noalloc_kernel
def _group(links, most, room, into):
    group_by_target(links, most, room, 0, into)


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
    table = alias_table(weights)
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
def test_partitions_get_even_loads_and_lie_together(classes):
    counts = 1 / np.arange(20, 50_020)
    loads = counts**0.5, counts**0.75
    layout = lay_out(classes, *loads)
    assert np.array_equal(layout.words[layout.rows], np.arange(len(counts)))
    assert np.array_equal(layout.partitions, np.repeat(range(classes), np.diff(layout.starts)))
    for load in loads:
        dealt = np.bincount(layout.partitions, load[layout.words])
        np.testing.assert_allclose(dealt, load.sum() / classes, rtol=0.01)
