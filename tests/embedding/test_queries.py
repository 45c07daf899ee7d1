"""Weighted terms, candidates and batches, against gensim on random tables and queries."""

import numpy as np
import pytest

from tests.embedding.test_vectors import assert_same_ranking
from w2vlab import InputError, Vectors

pytestmark = pytest.mark.filterwarnings("ignore:Call to deprecated `init_sims`")


def table(random):
    count, size = random.integers(20, 200), random.integers(5, 40)
    matrix = random.normal(size=(count, size)) * random.lognormal(size=(count, 1))
    return Vectors([f"w{row}" for row in range(count)], matrix)


def terms(random, vectors, fewest, weighted=True):
    def term():
        array = (random.normal(size=vectors.vector_size) / 8).astype(np.float32)
        plain = array if random.random() < 0.3 else str(random.choice(vectors.words))
        return (plain, random.normal()) if weighted and random.random() < 0.5 else plain

    return [term() for _ in range(random.integers(fewest, 4))]


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize("method", ["most_similar", "most_similar_cosmul"])
def test_any_query_gives_gensims_result(method, seed):
    vectors = table(random := np.random.default_rng(seed))
    ours, theirs = getattr(vectors, method), getattr(vectors.to_gensim(), method)
    is_sum = method == "most_similar"
    query = [terms(random, vectors, fewest, is_sum) for fewest in (1, 0)]
    options = {"restrict_vocab": 15} if is_sum and seed % 2 else {}
    for topn in 1, 12, 500:
        found, expected = (ask(*query, topn=topn, **options) for ask in (ours, theirs))
        assert list(dict(found)) == list(dict(expected))
        assert dict(found) == pytest.approx(dict(expected), rel=1e-4, abs=1e-5)
    found, expected = (ask(*query, topn=None, **options) for ask in (ours, theirs))
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("method", ["most_similar", "most_similar_cosmul"])
def test_candidates_filter_the_whole_ranking(method, seed):
    vectors = table(random := np.random.default_rng(seed))
    ask, query = getattr(vectors, method), ["w3", "w7"]
    listed = [*random.choice(vectors.words, 12), "w7", "w1", "W1"]
    rows = list(map(vectors.index, listed))
    expected = [pair for pair in ask(query, topn=500) if vectors.index(pair[0]) in rows]
    assert_same_ranking(ask(query, topn=500, candidates=iter(listed)), expected)
    scores = ask(query, topn=None, candidates=listed)
    np.testing.assert_allclose(scores, ask(query, topn=None)[rows], atol=1e-5)


@pytest.mark.parametrize("options", [{}, {"restrict_vocab": 9}, {"candidates": ["w9", "w2", "w4"]}])
def test_many_queries_are_answered_as_each_is_alone(options, monkeypatch):
    monkeypatch.setattr("w2vlab.embedding.queries._SCORES_A_BLOCK", 400)
    vectors = table(random := np.random.default_rng(0))
    mixed = ["w2", ("w1", -2), *(terms(random, vectors, 1) for _ in range(150))]
    for queries in mixed, vectors.matrix[:5], []:
        answers = vectors.most_similar_many(queries, topn=3, **options)
        scores = vectors.most_similar_many(queries, topn=None, **options)
        for query, found, row in zip(queries, answers, scores, strict=True):
            assert_same_ranking(found, vectors.most_similar(query, topn=3, **options))
            assert row == pytest.approx(vectors.most_similar(query, topn=None, **options), abs=1e-5)


def test_a_list_of_words_gives_a_matrix():
    vectors = Vectors(["a", "b"], [[1, 2], [3, 4]])
    for words in ["b", "A", "b"], ("b", "a", "b"), np.array(["b", "a", "b"]):
        assert vectors[words].tolist() == [[3, 4], [1, 2], [3, 4]]
    assert vectors[[]].shape == (0, 2)
    with pytest.raises(KeyError, match=r"^'c' is not in"):
        vectors[["a", "c"]]


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda v: v.most_similar([("a", np.nan)]), "must be finite"),
        (lambda v: v.most_similar([("a", "2")]), "must be a string"),
        (lambda v: v.most_similar([["a", "b"], ["b", "a"]]), "must be a string"),
        (lambda v: v.most_similar_cosmul([("a", 2)]), "no weights"),
        (lambda v: v.most_similar("a", candidates="ab"), "list of at least one"),
        (lambda v: v.most_similar("a", candidates=[]), "list of at least one"),
        (lambda v: v.most_similar("a", candidates=["c"]), "'c' is not in"),
        (lambda v: v.analogy("a", "b", "a", 1, 1, candidates=["b"]), "not both"),
        (lambda v: v.most_similar_many("ab"), "must be a list"),
        (lambda v: v.similarity(["a"], "b"), "must be a string"),
        (lambda v: v[0], "must be a string"),
    ],
)
def test_mistakes_are_named(ask, message):
    with pytest.raises(InputError, match=message):
        ask(Vectors(["a", "b"], np.eye(2)))
