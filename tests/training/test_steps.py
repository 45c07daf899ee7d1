import numpy as np
import pytest

from tests import naive_training as naive
from w2vlab.compiled import simd
from w2vlab.compiled.jit import noalloc_kernel
from w2vlab.training.steps import logistic_terms


@pytest.mark.parametrize("context", [1, 3], ids=["skipgram", "cbow"])
@pytest.mark.parametrize(
    ("loss", "step", "weights"),
    [
        (naive.logistic_loss, naive.logistic_step, [1.0, 1.0, -2.0, -1.0]),
        (naive.softmax_loss, naive.softmax_step, [1.0, 1.0, 1.0, 1.0]),
    ],
)
def test_the_plain_steps_follow_the_gradient(loss, step, weights, context):
    random = np.random.default_rng(0)
    inputs, outputs = random.normal(size=(context, 5)), random.normal(size=(9, 5))
    terms = np.array([7, 0, 3, 4]), np.array(weights)

    def gradient(matrix):
        slopes = np.zeros_like(matrix)
        for place in np.ndindex(matrix.shape):
            for shift in 1e-6, -1e-6:
                matrix[place] += shift
                slopes[place] += loss(inputs.mean(0), outputs, *terms) / (2 * shift)
                matrix[place] -= shift
        return slopes

    moved = outputs.copy()
    [move] = step(inputs.mean(0)[None], moved, terms[0], terms[1][None], 0.1)
    np.testing.assert_allclose(moved - outputs, -0.1 * gradient(outputs), atol=1e-7)
    # Each context word takes the whole move, which is n times its own share.
    np.testing.assert_allclose([move] * context, -0.1 * context * gradient(inputs), atol=1e-7)


@noalloc_kernel
def _terms(scores, weights, losses, pulls):
    loss, pull = logistic_terms(simd.load(scores, 0), simd.load(weights, 0))
    simd.store(losses, 0, loss)
    simd.store(pulls, 0, pull)


@pytest.mark.parametrize("weight", [1.0, -1.0, -3.0])
def test_a_saturated_wrong_prediction_keeps_its_loss_and_gradient(weight):
    scores = np.array(
        [-600, -90, -30, -7, -2, -0.5, -1e-4, 0, 1e-4, 0.5, 2, 7, 30, 90, 600, np.nan]
    )
    losses, pulls = np.zeros((2, 16), np.float32)
    _terms(scores.astype(np.float32), np.full(16, weight, np.float32), losses, pulls)
    margins = np.sign(weight) * scores[:-1]
    np.testing.assert_allclose(losses[:-1], abs(weight) * np.logaddexp(0, -margins), 2e-6, 1e-15)
    np.testing.assert_allclose(pulls[:-1], weight / (1 + np.exp(margins)), 2e-6, 1e-15)
    assert np.isnan(losses[-1])  # Or divergence would hide.
