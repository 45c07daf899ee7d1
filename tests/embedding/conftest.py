import numpy as np
import pytest

from w2vlab.embedding import Vectors


@pytest.fixture(scope="module")
def random_vectors():
    return Vectors(
        [f"w{row}" for row in range(500)], np.random.default_rng(0).normal(size=(500, 16))
    )
