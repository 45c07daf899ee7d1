import numpy as np
import pytest

from w2vlab.compiled import simd
from w2vlab.compiled.jit import noalloc_kernel
from w2vlab.training.cpu.steps import logistic_terms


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
