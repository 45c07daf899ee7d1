import time

import numpy as np
import pytest

from w2vlab import Corpus, Word2Vec


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """Results are reused within a home, so each test has its own."""
    monkeypatch.setenv("W2VLAB_HOME", str(tmp_path / "home"))


@pytest.fixture
def corpus(own_home):
    ids = np.random.default_rng(0).integers(60, size=(1000, 12))
    return Corpus.from_sentences([[f"w{number}" for number in row] for row in ids])


@pytest.fixture
def model():
    return Word2Vec(vector_size=16, epochs=2, sample=0, alpha=0.025)


@pytest.fixture
def questions():
    return [[f"w{first + step}" for step in range(4)] for first in range(50)]


@pytest.fixture
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 90
        while not (found := condition()):
            assert time.monotonic() < deadline, "It never happened"
            time.sleep(0.02)
        return found

    return wait
