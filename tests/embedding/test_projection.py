import numpy as np
import pytest

from w2vlab.embedding import Projection
from w2vlab.errors import InputError


@pytest.mark.parametrize("shape", [(200, 8), (5, 30)])
def test_it_matches_a_plain_svd(shape):
    rows = np.random.default_rng(0).normal(3, np.arange(1, shape[1] + 1), shape)
    left, spreads, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    projection = Projection.fit(rows)
    np.testing.assert_allclose(abs(projection.apply(rows)), abs(left * spreads)[:, :2], atol=1e-8)
    np.testing.assert_allclose(projection.explained, (spreads**2 / (spreads**2).sum())[:2])


def test_only_a_row_that_moved_moves_on_the_map(random_vectors):
    before = random_vectors.unit
    after = np.vstack([-before[:1], before[1:]])
    projection = Projection.fit(before, after)
    moved = (projection.apply(before) != projection.apply(after)).any(axis=1)
    assert np.flatnonzero(moved).tolist() == [0]


def test_the_order_of_rows_does_not_flip_the_map(random_vectors):
    rows = random_vectors.unit[:10]
    np.testing.assert_allclose(Projection.fit(rows).axes, Projection.fit(rows[::-1]).axes)


@pytest.mark.parametrize(
    ("rows", "places"),
    [([[1.0, 2.0]], [[0, 0]]), ([[1.0], [3.0]], [[-1, 0], [1, 0]])],
)
def test_missing_dimensions_are_zero(rows, places):
    rows = np.array(rows)
    np.testing.assert_allclose(Projection.fit(rows).apply(rows), places)


def test_no_rows_are_refused():
    with pytest.raises(InputError, match="at least one"):
        Projection.fit(np.empty((0, 3)))
