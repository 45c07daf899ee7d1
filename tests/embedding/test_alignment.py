import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2vlab import InputError, Vectors, align, compare
from w2vlab.embedding import alignment

WORDS = [f"w{row}" for row in range(200)]
MATRIX = np.random.default_rng(0).normal(size=(200, 12))
ORIGINAL = Vectors(WORDS, MATRIX)


def turned(matrix, seed, noise=0.0, width=12):
    random = np.random.default_rng([seed, 1])
    turn = np.linalg.qr(random.normal(size=(width, width)))[0][:12]
    return (matrix + noise * random.normal(size=matrix.shape)) @ turn


@given(st.integers(0, 1000), st.sampled_from([12, 20]))
def test_a_turn_is_undone_whatever_the_order_of_the_words(seed, width):
    order = np.random.default_rng(seed).permutation(200)[:150]
    target = Vectors([WORDS[row] for row in order], turned(MATRIX, seed, width=width)[order])
    assert np.allclose(align(ORIGINAL, target).matrix[order], target.matrix, atol=1e-4)
    for pair in (ORIGINAL, target), (target, ORIGINAL):
        comparison = compare(*pair)
        assert len(comparison.table) == 150 and comparison.overlap > 0.999
        assert np.allclose(comparison.table["cosine"], 1, atol=1e-4)


def test_overlaps_are_those_of_most_similar_across_blocks(monkeypatch):
    monkeypatch.setattr(alignment, "_COSINES_AT_ONCE", 700)
    other = Vectors(WORDS, turned(MATRIX, 1, noise=0.5))
    comparison, aligned = compare(ORIGINAL, other, 100), align(other, ORIGINAL)
    assert 0.2 < comparison.overlap < 0.9 and np.isnan(comparison.seed_overlap)
    assert comparison.table["overlap"].is_monotonic_increasing
    for word, _, overlap, _, cosine in comparison.table.itertuples(index=False):
        one, two = (dict(side.most_similar(word, restrict_vocab=100)) for side in (ORIGINAL, other))
        assert overlap == len(one.keys() & two.keys()) / 10
        assert list(dict(comparison.neighbours(word)[1])) == list(two)
        row = ORIGINAL.index(word)
        assert cosine == pytest.approx(ORIGINAL.unit[row] @ aligned.unit[row], abs=1e-5)


def test_a_word_that_seeds_also_disagree_on_is_no_finding():
    def with_flipped(rows, seed):
        matrix = MATRIX.copy()
        matrix[rows] *= -1
        return Vectors(WORDS, turned(matrix, seed))

    other = with_flipped([5, 7], 1)
    assert set(compare(ORIGINAL, other).table["word"][:2]) == {"w5", "w7"}
    table = compare(ORIGINAL, other, first_seeds=[with_flipped([5], 2)]).table
    assert table["word"][0] == "w7" and "w5" not in table["word"][:10].tolist()


def test_case_counts_only_where_both_sets_keep_it():
    cased = Vectors(["Paris", "Apple", "apple", "paris", "x"], MATRIX[:5])
    lower = Vectors(["x", "apple", "paris"], MATRIX[:3])
    assert compare(cased, lower).first.words == ("Paris", "Apple", "x")
    other = Vectors(["apple", "Paris", "paris"], MATRIX[:3])
    assert compare(cased, other).first.words == ("Paris", "apple", "paris")


def test_bad_requests_say_why():
    with pytest.raises(InputError, match="share no words"):
        compare(ORIGINAL, Vectors(["a", "b"], MATRIX[:2]))
    with pytest.raises(InputError, match="2 to 50,000"):
        compare(ORIGINAL, ORIGINAL, 10**6)
    with pytest.raises(InputError, match="same vocabulary"):
        compare(ORIGINAL, ORIGINAL, first_seeds=[Vectors(WORDS[::-1], MATRIX)])
    with pytest.raises(InputError, match="narrower"):
        align(ORIGINAL, Vectors(WORDS, MATRIX[:, :4]))
