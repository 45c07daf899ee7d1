import copy

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

from w2vlab.embedding import UnknownWordError, Vectors
from w2vlab.errors import InputError
from w2vlab.text import Tokenizer


@pytest.fixture(scope="module")
def keyed():
    return KeyedVectors.load_word2vec_format(datapath("euclidean_vectors.bin"), binary=True)


@pytest.fixture(scope="module")
def vectors(keyed):
    return Vectors.from_gensim(keyed)


def assert_same_ranking(ours, theirs):
    assert [word for word, _ in ours] == [word for word, _ in theirs]
    assert [score for _, score in ours] == pytest.approx([score for _, score in theirs], abs=1e-5)


@pytest.mark.parametrize("method", ["most_similar", "most_similar_cosmul"])
@pytest.mark.parametrize(
    "query",
    [
        {"positive": "war"},
        {"positive": ["police", "government"], "topn": 25},
        {"positive": ["woman", "president"], "negative": ["man"]},
    ],
)
def test_rankings_match_gensim(vectors, keyed, method, query):
    assert_same_ranking(getattr(vectors, method)(**query), getattr(keyed, method)(**query))


def test_other_queries_match_gensim(vectors, keyed):
    assert_same_ranking(
        vectors.analogy("man", "woman", "president"),
        keyed.most_similar(["woman", "president"], ["man"]),
    )
    for query in ({"positive": "police", "restrict_vocab": 40}, {"positive": keyed["war"]}):
        assert_same_ranking(vectors.most_similar(**query), keyed.most_similar(**query))
    assert vectors.similarity("war", "peace") == pytest.approx(keyed.similarity("war", "peace"))
    for words in np.random.default_rng(0).choice(keyed.index_to_key, (20, 4)).tolist():
        assert vectors.doesnt_match(words) == keyed.doesnt_match(words)


def test_the_copy_for_gensim_works_and_is_separate(vectors, tmp_path):
    keyed = vectors.to_gensim()
    assert_same_ranking(vectors.most_similar("war"), keyed.most_similar("war"))
    keyed.save_word2vec_format(tmp_path / "out.vec")
    assert Vectors.load(tmp_path / "out.vec").words == vectors.words
    keyed.vectors[:] = 0
    assert vectors.matrix.any()


def test_vectors_cannot_change():
    source = np.eye(2, dtype=np.float32)
    vectors = Vectors(["a", "b"], source)
    source[0, 0] = 9
    assert vectors["a"].tolist() == [1, 0]
    for array in (vectors.matrix, vectors.unit, vectors["a"], copy.deepcopy(vectors).matrix):
        assert not array.flags.writeable
    with pytest.raises(AttributeError):
        vectors.words = ["c", "d"]


@pytest.mark.parametrize(
    ("words", "matrix", "message"),
    [
        (["a", "b"], [[1], [np.nan]], "'b' holds NaN"),
        (["a", "b"], [[-np.inf], [1]], "'a' holds NaN or infinity"),
        (["a"], [[1e60]], "infinity"),
        (["a", "a"], [[1], [2]], "'a' is listed 2 times"),
        (["a", "b"], [[1, 2]], r"2 words.*\(1, 2\)"),
        (["a", "b"], [1, 2], "shape"),
        (["a"], [[]], "shape"),
        (["a", "b"], [[1], [1, 2]], "of one length"),
        ([], np.empty((0, 3)), "at least one word"),
        ([1], [[1]], "strings"),
        ("ab", [[1], [2]], "list of words"),
    ],
)
def test_bad_tables_are_refused(words, matrix, message):
    with pytest.raises(InputError, match=message):
        Vectors(words, matrix)


def test_unit_rows_survive_zero_and_extremes():
    vectors = Vectors(["zero", "huge", "tiny"], [[0, 0], [3e37, 4e37], [3e-37, 4e-37]])
    np.testing.assert_allclose(vectors.unit, [[0, 0], [0.6, 0.8], [0.6, 0.8]], rtol=1e-6)
    assert vectors.most_similar("zero") == [("huge", 0), ("tiny", 0)]


def test_an_exact_spelling_wins_and_then_the_most_frequent():
    vectors = Vectors(["Paris", "PARIS", "straße", "cafe\u0301"], np.eye(4))
    queries = ("PARIS", "paris", "STRASSE", "Café")
    assert [vectors.index(word) for word in queries] == [1, 0, 2, 3]
    assert vectors.caseless_index["paris"] == 0
    assert "paris" in vectors
    assert "rome" not in vectors
    assert 3 not in vectors


def test_queries_are_spelled_as_the_tokenizer_spells():
    assert "Don’t" in Vectors(["don't"], [[1]], Tokenizer())
    assert "Don’t" not in Vectors(["don't"], [[1]])


@pytest.mark.parametrize("typo", ["goverment", "Govrenment", "overnment"])
def test_an_unknown_word_gets_suggestions(vectors, typo):
    with pytest.raises(UnknownWordError, match=f"'{typo}' is not in .* mean 'government'"):
        vectors.analogy("man", typo, "war")


@pytest.mark.parametrize("word", ["", "酒店", "x" * 100_000, "\ud800"], ids=range(4))
def test_any_unknown_string_gets_a_short_message(vectors, word):
    with pytest.raises(UnknownWordError) as raised:
        vectors[word]
    assert len(str(raised.value)) < 200


@pytest.mark.parametrize(
    "query",
    [
        {},
        {"positive": "war", "topn": 0},
        {"positive": "war", "restrict_vocab": -5},
        {"positive": "war", "negative": 5},
        {"positive": np.ones(3)},
    ],
)
def test_bad_queries_are_refused(vectors, query):
    with pytest.raises(InputError):
        vectors.most_similar(**query)


def test_a_small_vocabulary_gives_what_answers_it_has():
    vectors = Vectors(list("abcd"), np.eye(4))
    assert [word for word, _ in vectors.analogy("a", "b", "c")] == ["d"]
    assert vectors.analogy("a", "b", "c", restrict_vocab=2) == []
    assert repr(vectors) == "<Vectors: 4 words × 4 dimensions: 'a', 'b', 'c', 'd'>"


@pytest.mark.parametrize("scale", [1, 1e-30, 1e30])
def test_cosines_with_a_vector_at_any_scale(scale):
    vectors = Vectors(["a", "b", "c"], np.array([[2, 0], [3, 4], [0, -1]]) * scale)
    np.testing.assert_allclose(vectors.cosines(np.array([0, 5])), [0, 0.8, -1], rtol=1e-6)
    np.testing.assert_allclose(vectors.cosines(vectors["a"], 2), [1, 0.6], rtol=1e-6)
    np.testing.assert_allclose(vectors.unit_of([1]), [[0.6, 0.8]], rtol=1e-6)
