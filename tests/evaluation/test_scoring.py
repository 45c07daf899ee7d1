import math
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.evaluation import naive
from w2vlab.embedding import Vectors
from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies, evaluate

ROYAL = {
    "man": [1, 0, 0],
    "woman": [1, 1, 0],
    "king": [1, 0, 1],
    "queen": [1, 1, 1],
    "apple": [-1, 0, 0.2],
}


def vectors_of(table):
    return Vectors(table, list(table.values()))


def test_a_worked_example():
    text = ": family\nman woman king queen\nman woman king apple\n: gram-none\nman men king kings\n"
    score = evaluate(vectors_of(ROYAL), Analogies.from_text(text))
    assert (score.correct, score.answerable, score.total) == (1, 2, 3)
    assert (score.accuracy, score.semantic, score.coverage) == (0.5, 0.5, 2 / 3)
    assert math.isnan(score.syntactic)
    assert score.by_category.fillna(-1).to_numpy().tolist() == [
        ["family", "semantic", 1, 2, 2, 0.5],
        ["gram-none", "syntactic", 0, 0, 1, -1],
    ]
    assert score.wrong("family").to_numpy().tolist() == [
        ["family", "man", "woman", "king", "apple", "queen", 2]
    ]
    assert "50.0%" in repr(score) and "coverage 66.7%" in repr(score)
    with pytest.raises(InputError, match="Did you mean 'family'"):
        score.wrong("famly")


@given(st.integers(16, 5000), st.integers(8, 40), st.integers(0, 1000))
def test_ranks_and_winners_match_numpy(words, size, seed):
    vectors, analogies = naive.world(words, size, pairs=4, seed=seed)
    ranks, winners, _ = naive.judge(vectors.matrix, naive.rows_of(vectors, analogies))
    score = evaluate(vectors, analogies)
    assert np.array_equal(score.ranks == 1, ranks == 1)
    assert np.abs(score.ranks - ranks).max() <= 1  # a near tie far down counts against the answer
    assert list(score.winners) == [vectors.words[row] for row in winners]


def test_workers_change_nothing():
    vectors, analogies = naive.world(20_000, 64, pairs=20)
    one, three = evaluate(vectors, analogies, workers=1), evaluate(vectors, analogies, workers=3)
    assert np.array_equal(one.ranks, three.ranks)
    assert np.array_equal(one.winners, three.winners)


@pytest.mark.parametrize("restrict_vocab", [None, 700])
def test_counts_agree_with_gensim_on_cased_vectors(tmp_path, restrict_vocab):
    pytest.importorskip("gensim")
    plain, analogies = naive.world(600, pairs=20, noise=0.6)
    rng = np.random.default_rng(1)
    twins = rng.permutation(600)[:300]
    words = np.array([*plain.words, *(plain.words[row].upper() for row in twins)])
    matrix = np.vstack([plain.matrix, plain.matrix[twins] + 0.3 * rng.standard_normal((300, 24))])
    order = rng.permutation(900)
    vectors = Vectors(words[order], matrix[order])
    analogies.save(tmp_path / "set.txt")
    _, sections = vectors.to_gensim().evaluate_word_analogies(
        tmp_path / "set.txt", restrict_vocab=restrict_vocab or 900
    )
    table = evaluate(vectors, tmp_path / "set.txt", restrict_vocab).by_category
    assert list(table.correct) == [len(section["correct"]) for section in sections[:-1]]
    assert list(table.answerable - table.correct) == [len(s["incorrect"]) for s in sections[:-1]]
    assert 0 < table.correct.sum() < table.answerable.sum()


@pytest.mark.parametrize("lengths", [np.zeros(300), np.ones(300), np.linspace(0.1, 9, 300)])
def test_vectors_that_all_tie_score_nothing(lengths):
    vectors, analogies = naive.world()
    score = evaluate(Vectors(vectors.words, np.outer(lengths, vectors.matrix[0])), analogies)
    assert (score.correct, score.answerable) == (0, len(analogies))
    assert score.ranks.min() == 297


def test_a_tie_with_one_other_word_is_wrong():
    score = evaluate(vectors_of(ROYAL | {"twin": ROYAL["queen"]}), ["man woman king queen"])
    assert (score.correct, score.ranks[0], score.winners[0]) == (0, 2, "twin")


def test_a_zero_vector_is_no_answer_even_unopposed():
    table = {word: ROYAL[word] for word in ("man", "woman", "king")} | {"queen": [0, 0, 0]}
    assert evaluate(vectors_of(table), ["man woman king queen"]).correct == 0


def test_an_answer_among_the_inputs_is_answerable_and_wrong():
    score = evaluate(vectors_of(ROYAL), ["man woman king King"])
    assert (score.correct, score.answerable, score.winners[0]) == (0, 1, "queen")


def test_case_is_ignored_both_ways_and_phrases_match():
    cased = vectors_of({word.title(): row for word, row in ROYAL.items()})
    assert evaluate(cased, ["man woman king queen"]).correct == 1
    assert evaluate(vectors_of(ROYAL), ["MAN Woman King Queen"]).correct == 1
    phrases = vectors_of({f"the_{word}": row for word, row in ROYAL.items()})
    assert evaluate(phrases, [("The Man", "the woman", "the_king", "the queen")]).correct == 1


def test_nothing_answerable_is_nan():
    score = evaluate(vectors_of(ROYAL), ["a b c d"])
    assert math.isnan(score.accuracy) and math.isnan(score.semantic)
    assert score.coverage == 0 and score.answers.empty and score.wrong().empty


@pytest.mark.parametrize("bad", [{"restrict_vocab": 0}, {"restrict_vocab": 1.5}, {"workers": 0}])
def test_bad_arguments_are_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        evaluate(vectors_of(ROYAL), ["man woman king queen"], **bad)


def test_scoring_keeps_no_copy_of_the_matrix():
    vectors, analogies = naive.world(100_000, 100)
    evaluate(*naive.world())  # so that compiling is not counted
    tracemalloc.start()
    try:
        evaluate(vectors, analogies, workers=2)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < vectors.matrix.nbytes / 4


def test_spellings_far_apart_are_left_out_and_count_as_the_answer():
    others = {f"w{number}": [-1, 0, number / 5000] for number in range(5000)}
    late = {"WOMAN": [1, 1, 0.9], "QUEEN": [1, 1.4, 1.4]}
    vectors = vectors_of(ROYAL | {"queen": [1, -1, -1]} | others | late)
    score = evaluate(vectors, ["man woman king queen", "man woman king apple"])
    assert (score.ranks[0], list(score.winners)) == (1, ["queen", "QUEEN"])


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_the_length_of_the_rows_changes_nothing(scale):
    vectors, analogies = naive.world()
    scaled = evaluate(Vectors(vectors.words, vectors.matrix * scale), analogies)
    assert np.array_equal(scaled.ranks, evaluate(vectors, analogies).ranks)
