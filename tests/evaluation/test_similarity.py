import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2vlab.datasets import locate
from w2vlab.embedding import Vectors
from w2vlab.errors import InputError
from w2vlab.evaluation import WordPairs, evaluate_similarity
from w2vlab.evaluation.similarity import spearman

PAIRS = (("tiger", "cat", 7.35), ("null", "café", 1.0))


@pytest.mark.parametrize(
    "text",
    [
        "# ratings\ntiger\tcat\t7.35\r\nnull\tcafé\t1\r\n",
        "tiger\tcat\t7.35\tchecked\nnull\tcafé\t1",
        "tiger cat 7.35\n\nnull café 1.0",
        "Wort 1;Wort 2;Wert\ntiger;cat;7,35\nnull;café;1",
        "Meine Liste;;\n\nWort 1;Wort 2;Wert\ntiger;cat;7,35\nnull;café;1",
        'My ratings\nWord 1,Word 2,Human (mean),1,2\ntiger,cat,"7,35",9,7\nnull,café,1,0,2',
        "word1\tword2\tPOS\tSimLex999\tconc\ntiger\tcat\tN\t7.35\t4\nnull\tcafé\tN\t1\t2",
        ",word1,word2,similarity\n0,tiger,cat,7.35\n1,null,café,1",
    ],
)
def test_every_form_gives_the_same_pairs(text):
    assert WordPairs.from_text(text).pairs == PAIRS


@pytest.mark.parametrize("line", ["tiger cat", "tiger cat high", "tiger cat nan", "a b 1 2"])
def test_a_bad_line_is_named(line):
    with pytest.raises(InputError, match="Line 2"):
        WordPairs.from_text(f"old new 1.5\n{line}\nsun moon 4")


@pytest.mark.parametrize("rating", ["n/a", "NA", "?", "#DIV/0!"])
def test_a_missing_first_rating_is_no_header(rating):
    with pytest.raises(InputError, match="Line 1"):
        WordPairs.from_text(f"old,new,{rating}\nsun,moon,4")


words = st.text("abcé酒'-", min_size=1, max_size=5)


@given(
    st.lists(st.tuples(words, words, st.floats(-1e3, 1e3)), min_size=1, max_size=5),
    st.sampled_from(["\t", " ", ",", ";", ", "]),
)
def test_any_pairs_are_read_back(pairs, delimiter):
    text = "\n".join(delimiter.join(map(str, pair)) for pair in pairs)
    assert WordPairs.from_text(text).pairs == tuple(pairs)


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=30))
def test_spearman_matches_scipy_with_ties(rows):
    stats = pytest.importorskip("scipy.stats")
    first, second = np.array([(0, 1), (1, 0), *rows]).T
    assert spearman(first, second) == pytest.approx(stats.spearmanr(first, second)[0], abs=1e-12)


@pytest.mark.parametrize(("name", "total"), [("wordsim353", 353), ("simlex999", 999)])
def test_scores_agree_with_gensim(name, total):
    pytest.importorskip("gensim")
    known = sorted({word.lower() for pair in WordPairs.load(name).pairs for word in pair[:2]})[50:]
    vectors = Vectors(known, np.random.default_rng(0).standard_normal((len(known), 10)))
    _, expected, unknown = vectors.to_gensim().evaluate_word_pairs(locate(name, "similarity"))
    score = evaluate_similarity(vectors, name)
    assert score.spearman == pytest.approx(expected[0], abs=1e-4)
    assert (score.total, score.coverage) == (total, pytest.approx(1 - unknown / 100))


def test_no_order_is_nan():
    vectors = Vectors(["a", "b", "c"], np.ones((3, 4)))
    assert math.isnan(evaluate_similarity(vectors, [("a", "b", 1), ("a", "c", 2)]).spearman)
    score = evaluate_similarity(vectors, PAIRS)
    assert math.isnan(score.spearman) and score.coverage == 0
