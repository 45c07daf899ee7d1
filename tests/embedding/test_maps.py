import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2vlab import InputError, Vectors, word_map


@pytest.fixture(scope="module")
def clusters():
    """Three tight groups of twenty words: w0, w3, … make the first."""
    random = np.random.default_rng(0)
    matrix = random.normal(size=(3, 16))[np.arange(60) % 3] + 0.1 * random.normal(size=(60, 16))
    return Vectors([f"w{row}" for row in range(60)], matrix * random.uniform(1, 9, (60, 1)))


@pytest.mark.parametrize("method", ["pca", "tsne"])
def test_groups_stay_together_and_a_seed_gives_one_map(clusters, method):
    places = word_map(clusters, method=method).places
    gaps = np.linalg.norm(places[:, None] - places, axis=2) + np.diag(np.full(60, np.inf))
    assert (gaps.argmin(axis=1) % 3 == np.arange(60) % 3).all()
    assert np.array_equal(places, word_map(clusters, method=method).places)


@given(st.integers(0, 59), st.integers(1, 80))
def test_a_neighbourhood_has_exactly_the_cosines_of_most_similar(clusters, row, size):
    word = clusters.words[row]
    layout = word_map(clusters, size, around=word.upper())
    table = layout.table()
    expected = clusters.most_similar(word, topn=size)[: size - 1]
    assert table["word"][0] == word
    assert list(zip(table["word"], table["cosine"], strict=True))[1:] == expected
    assert layout.nearest(word)["word"].tolist() == [name for name, _ in expected[:10]]


def test_the_nearest_on_a_map_are_found_for_a_word_that_is_not_on_it(clusters):
    nearest = word_map(clusters, 20).nearest("w50", 4)
    expected = clusters.most_similar("w50", topn=4, restrict_vocab=20)
    assert dict(zip(nearest["word"], nearest["cosine"], strict=True)) == pytest.approx(
        dict(expected)
    )


def test_axes_are_cosines_with_a_difference(clusters):
    table = word_map(clusters, axes=[("w0", "w1"), "w5 w4"]).table().set_index("word")
    for column, (start, end) in {"x": ("w0", "w1"), "y": ("w5", "w4")}.items():
        for word, cosine in clusters.most_similar(end, start, topn=60):
            assert table[column][word] == cosine


def test_listed_words_keep_their_order_and_appear_once(clusters):
    assert word_map(clusters, ["w9", "W2", "w9"]).table()["rank"].tolist() == [10, 3]


def test_tsne_reports_its_progress_and_can_be_stopped(clusters):
    shares = []
    word_map(clusters, method="tsne", progress=shares.append)
    assert shares == sorted(shares) and shares[-1] == 1
    with pytest.raises(ZeroDivisionError):
        word_map(clusters, method="tsne", progress=lambda _: 1 / 0)


def test_tsne_copes_with_identical_vectors():
    layout = word_map(Vectors(list("abcdef"), np.ones((6, 3))), method="tsne")
    assert np.isfinite(layout.places).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "umap"}, "no method"),
        ({"words": 0}, "at least 1"),
        ({"words": []}, "at least one word"),
        ({"around": "w600"}, "w600"),
        ({"method": "axes"}, "two axes"),
        ({"axes": ["w0 w0", "w1 w2"]}, "to itself"),
        ({"axes": ["w0 w1", "w1 w2"], "method": "pca"}, "its own axes"),
        ({"words": 3, "method": "tsne"}, "t-SNE takes 5"),
    ],
)
def test_bad_requests_say_why(clusters, options, message):
    with pytest.raises(InputError, match=message):
        word_map(clusters, **options)
