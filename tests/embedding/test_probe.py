import numpy as np
import pytest

from w2vlab.embedding import Vectors, completions, probe_analogy


def test_the_probe_agrees_with_the_full_ranking(random_vectors):
    ranking = random_vectors.analogy("w1", "w2", "w3", topn=500)
    expected, cosine = ranking[41]
    probe = probe_analogy(random_vectors, "W1", "w2", "w3", expected, topn=7)
    assert [word for word, _ in probe.answers] == [word for word, _ in ranking[:7]]
    assert (probe.a, probe.expected_rank) == ("w1", 42)
    assert probe.expected_cosine == pytest.approx(cosine)
    assert [point.label for point in probe.points if point.role == "expected"] == [expected]


def test_an_input_wins_when_it_is_allowed_to():
    words = ["man", "woman", "king", "queen"]
    vectors = Vectors(words, [[1, 0.1, 0], [1, -0.1, 0], [0, 0.1, 1], [0, -0.9, 1]])
    probe = probe_analogy(vectors, *words)
    assert (probe.unmasked_winner[0], probe.answers[0][0]) == ("king", "queen")
    assert probe.expected_rank == 1
    assert probe_analogy(vectors, "man", "woman", "king", "king").expected_rank is None


def test_case_is_ignored_as_in_scoring():
    rows = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [-1, 1, 1], [1, 1, 0], [-1, 1, 0.9], [0, 1, 1]]
    vectors = Vectors(["a", "b", "c", "C", "d", "D", "e"], rows)
    probe = probe_analogy(vectors, "a", "b", "c", "d")
    assert (probe.answers[0][0], probe.expected, probe.expected_rank) == ("D", "D", 1)


def test_identical_vectors_are_not_all_right():
    probe = probe_analogy(Vectors(list("abcdef"), np.ones((6, 3))), "a", "b", "c", "d")
    assert probe.expected_rank == 3
    assert np.isfinite([(point.x, point.y) for point in probe.points]).all()


def test_the_picture_is_the_true_parallelogram(random_vectors):
    points = probe_analogy(random_vectors, "w1", "w2", "w3").points
    a, b, c, query = (np.array([point.x, point.y]) for point in points[:4])
    np.testing.assert_allclose(query, b - a + c, atol=1e-6)
    true_distance = np.linalg.norm(random_vectors.unit[2] - random_vectors.unit[3])
    assert np.linalg.norm(b - c) == pytest.approx(true_distance, abs=1e-6)


def test_completions_go_by_frequency_after_a_whole_match():
    vectors = Vectors(["the", "Kingdom", "kings", "king", "kind"], np.eye(5))
    assert completions(vectors, "KIN", 3) == ["Kingdom", "kings", "king"]
    assert completions(vectors, "king", 5) == ["king", "Kingdom", "kings"]
    assert completions(vectors, "", 1) == ["the"]
    assert completions(vectors, "z", 5) == []
