"""Words built from their n-grams: the hash, queries, copies, and whatever derives from them."""

import copy
import mmap
import pickle
import subprocess
import sys

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors, Word2Vec
from gensim.models.fasttext import FastTextKeyedVectors, ft_ngram_hashes
from hypothesis import given
from hypothesis import strategies as st

from w2vlab import evaluate, evaluate_similarity
from w2vlab.embedding import Subwords, UnknownWordError, Vectors, probe_analogy, subwords
from w2vlab.embedding.alignment import align, compare
from w2vlab.embedding.arguments import CheckedMap
from w2vlab.embedding.subwords import mean_rows, ngram_buckets
from w2vlab.errors import InputError
from w2vlab.text import Tokenizer

WORDS = ("man", "woman", "king", "queen", "walking", "café", "酒店很好")
COUNTS = [90, 70, 70, 40, 9, 5, 5]
UNSEEN = ["kings", "womanly", "cafés", "酒店很大"]
SIZES = 3, 5, 50_000


@pytest.fixture
def grown():
    random = np.random.default_rng(0)
    buckets = np.unique(ngram_buckets(WORDS, *SIZES)[1])
    grams = Subwords(*SIZES, buckets, random.normal(size=(len(buckets), 6)))
    rows = random.normal(size=(len(WORDS), 6))
    return Vectors(WORDS, rows, Tokenizer(), counts=COUNTS, subwords=grams)


def assert_same(found, expected):
    assert found.words == expected.words
    np.testing.assert_array_equal(found.counts, expected.counts)
    for word in [*WORDS, *UNSEEN]:
        np.testing.assert_array_equal(found[word], expected[word])


@given(
    st.lists(st.text(max_size=9), max_size=5),
    st.integers(1, 4),
    st.integers(0, 4),
    st.sampled_from([1, 97, 2**31 - 1]),
)
def test_ngrams_are_hashed_as_gensim_hashes_them(words, min_n, more, bucket):
    starts, found = ngram_buckets(words, min_n, min_n + more, bucket)
    assert [part.tolist() for part in np.split(found, starts[1:])[:-1]] == [
        ft_ngram_hashes(word, min_n, min_n + more, bucket) for word in words
    ]


@pytest.mark.parametrize("numbers_a_block", [1, 12, 1000])
def test_rows_are_averaged_wherever_blocks_end(monkeypatch, numbers_a_block):
    monkeypatch.setattr(subwords, "_NUMBERS_A_BLOCK", numbers_a_block)
    random = np.random.default_rng(1)
    matrix = random.random((9, 3), np.float32)
    groups = [random.integers(9, size=size) for size in [0, *random.integers(7, size=40)]]
    found = mean_rows(matrix, np.cumsum([0, *map(len, groups)]), np.concatenate(groups))
    expected = [matrix[rows].sum(axis=0) / max(len(rows), 1) for rows in groups]
    np.testing.assert_allclose(found, expected, rtol=1e-6)


@pytest.mark.parametrize("word", UNSEEN)
def test_an_unseen_word_is_the_mean_of_its_known_ngrams(grown, word):
    rows = dict(zip(grown.subwords.buckets.tolist(), grown.subwords.matrix, strict=True))
    known = [rows[bucket] for bucket in ft_ngram_hashes(word, *SIZES) if bucket in rows]
    np.testing.assert_allclose(grown[word], np.mean(known, axis=0), rtol=1e-5)
    np.testing.assert_array_equal(grown[word.upper()], grown[word])
    assert grown.built_from_parts(word)
    assert word not in grown
    with pytest.raises(UnknownWordError, match="built from its parts, but this needs"):
        grown.index(word)


def test_a_known_word_is_never_built(grown):
    assert not grown.built_from_parts("King")
    np.testing.assert_array_equal(grown["King"], grown.matrix[2])


@pytest.mark.parametrize("word", ["zzz", "", " ", "king queen", "\ud800"])
def test_what_cannot_be_built_stays_unknown(grown, word):
    assert not grown.built_from_parts(word)
    with pytest.raises(UnknownWordError, match="cannot be built from known n-grams"):
        grown.most_similar(word)


def test_a_model_may_have_no_ngram_at_all():
    vectors = Vectors(["a"], [[1]], subwords=Subwords(6, 6, 9, [], np.empty((0, 1))))
    assert not vectors.built_from_parts("longer")


def test_queries_treat_a_built_word_as_if_it_were_listed(grown):
    listed = Vectors([*WORDS, "kings"], [*grown.matrix, grown["kings"]])
    assert grown.similarity("kings", "man") == listed.similarity("kings", "man")
    for ask in (
        lambda vectors: vectors.most_similar("kings"),
        lambda vectors: vectors.analogy("kings", "man", "queen"),
        lambda vectors: vectors.most_similar_cosmul(["kings", "man"], "queen"),
        lambda vectors: probe_analogy(vectors, "man", "woman", "kings").answers,
    ):
        assert dict(ask(grown)) == pytest.approx(dict(ask(listed)), abs=1e-5)
    assert grown.doesnt_match(["Man", "man", "kings"]) == "kings"
    assert grown.doesnt_match(["Man", "kings", "kings"]) == "man"
    probe = probe_analogy(grown, "Man", "kings", "kings", "queen")
    assert (probe.a, probe.built_from_parts) == ("man", ("kings",))


def test_benchmarks_stay_on_the_vocabulary(grown):
    questions = [("man", "woman", "king", "queen"), ("man", "woman", "kings", "queen")]
    assert evaluate(grown, questions).answerable == 1
    pairs = [("man", "king", 1), ("man", "queen", 2), ("man", "kings", 3)]
    assert evaluate_similarity(grown, pairs).answerable == 2


def test_an_unseen_word_needs_no_compiler(grown):
    code = (
        "import pickle, sys; pickle.load(sys.stdin.buffer).most_similar('kings'); "
        "sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], input=pickle.dumps(grown), check=True)


@pytest.mark.parametrize(
    "make", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_copies_keep_everything_read_only(grown, make):
    assert_same(made := make(grown), grown)
    for array in made.counts, made.subwords.matrix, made.subwords.buckets:
        assert not array.flags.writeable


def test_the_callers_arrays_stay_the_callers():
    counts, buckets, rows = np.array([3]), np.array([1]), np.ones((2, 1), np.float32)
    (view := rows[1:]).flags.writeable = False
    vectors = Vectors(["a"], [[1]], counts=counts, subwords=Subwords(1, 2, 9, buckets, view))
    counts[0] = buckets[0] = rows[1] = 7
    assert [*vectors.counts, *vectors.subwords.buckets, *vectors.subwords.matrix[0]] == [3, 1, 1]


def test_part_of_a_frozen_matrix_is_not_copied():
    for whole in np.ones((4, 2), "f"), np.ndarray((4, 2), "f", CheckedMap(-1, mmap.PAGESIZE)):
        whole.flags.writeable = False
        assert np.shares_memory(Subwords(1, 2, 9, [0, 5], whole[2:]).matrix, whole)


@pytest.mark.parametrize("counts", [[1], [1, -1], [1, 0.5], [1, np.nan], [[1, 2]], "12", {"a": 1}])
def test_bad_counts_are_refused(counts):
    with pytest.raises(InputError, match="counts"):
        Vectors(["a", "b"], [[1], [2]], counts=counts)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"min_n": 0}, "min_n must be"),
        ({"min_n": 4}, "min_n ≤ max_n"),
        ({"bucket": 5}, "below 5"),
        ({"buckets": [5, 5]}, "must rise"),
        ({"buckets": [5]}, "each of the 1 buckets"),
        ({"matrix": [[1], [np.inf]]}, "infinity"),
        ({"matrix": [[1, 2], [3, 4]]}, "1 numbers a row"),
    ],
)
def test_bad_ngrams_are_refused(change, message):
    good = {"min_n": 2, "max_n": 3, "bucket": 9, "buckets": [2, 5], "matrix": [[1], [2]]}
    with pytest.raises(InputError, match=message):
        Vectors(["a"], [[1]], subwords=Subwords(**good | change))


def test_aligning_turns_the_ngrams_too(grown):
    other = Vectors(WORDS, np.random.default_rng(5).normal(size=(len(WORDS), 8)))
    turned = align(grown, other)
    assert turned.counts.tolist() == COUNTS
    assert dict(turned.most_similar("kings")) == pytest.approx(
        dict(grown.most_similar("kings")), abs=1e-5
    )


def test_a_comparison_builds_no_word_that_it_left_out(grown):
    comparison = compare(grown, grown, words=4)
    assert comparison.second.counts.tolist() == COUNTS[:4]
    with pytest.raises(UnknownWordError):
        comparison.neighbours("walking")


def test_gensim_gets_the_ngrams_and_can_save_them(grown, tmp_path):
    keyed = grown.to_gensim()
    assert_same(Vectors.from_gensim(keyed), grown)
    keyed.save(path := str(tmp_path / "keyed"))
    for each in keyed, FastTextKeyedVectors.load(path):
        np.testing.assert_allclose(each.vectors, grown.matrix, atol=1e-5)
        assert each.get_vecattr("queen", "count") == 40
        for word in UNSEEN:
            assert dict(each.most_similar(word)) == pytest.approx(
                dict(grown.most_similar(word)), abs=1e-5
            )


@pytest.mark.parametrize("max_n", [4, 0])
def test_gensims_fasttext_keeps_its_ngrams(max_n):
    model = FastText([WORDS] * 5, vector_size=4, max_n=max_n, bucket=300, workers=1)
    vectors = Vectors.from_gensim(model)
    assert vectors.counts.tolist() == [5] * len(WORDS)
    assert (vectors.subwords is None) == (max_n == 0)
    for word in [*WORDS, *UNSEEN * bool(max_n)]:
        np.testing.assert_allclose(vectors[word], model.wv[word], atol=1e-6)


def test_only_real_counts_come_from_gensim(tmp_path):
    falling = Word2Vec([list("aaabbc")], min_count=1, vector_size=2, workers=1)
    assert Vectors.from_gensim(falling.wv).counts.tolist() == [3, 2, 1]
    keyed = Word2Vec([list("aaaabbc")], min_count=1, vector_size=2, workers=1).wv
    path, counts = str(tmp_path / "plain.vec"), str(tmp_path / "counts.txt")
    keyed.save_word2vec_format(path, counts)
    load = KeyedVectors.load_word2vec_format
    assert Vectors.from_gensim(load(path, counts)).counts.tolist() == [4, 2, 1]
    longer = load(path)
    longer.add_vectors(["d"], [np.ones(2)])
    for made_up in load(path), load(path, limit=2), longer, Vectors(["a"], [[1]]).to_gensim():
        assert Vectors.from_gensim(made_up).counts is None
