"""Weight decay, a rate for each row, and centring."""

import numpy as np
import pytest

from tests.training_rig import topical_corpus
from w2vlab import Corpus, Word2Vec
from w2vlab.training.distributions import row_rates
from w2vlab.training.presets import PLAIN, settings_for_size


def fit(corpus=None, **settings):
    small = {"vector_size": 16, "min_count": 1, "sample": 0, "epochs": 3}
    return Word2Vec(**small | settings).fit(corpus or topical_corpus(), progress=False)


def test_centring_subtracts_the_mean_and_leaves_training_alone():
    plain, centred = fit(), fit(center=True)
    assert np.abs(plain.vectors.matrix.mean(axis=0)).max() > 0.1
    np.testing.assert_allclose(centred.vectors.matrix.mean(axis=0), 0, atol=1e-6)
    np.testing.assert_allclose(centred.input_vectors, plain.vectors.matrix, atol=1e-4)


def test_a_word_with_no_pairs_shrinks_by_its_formula():
    corpus = Corpus.from_sentences([["a", "b"]] * 400 + [["alone"]] * 100)
    settings = {"alpha": 0.01, "schedule": "constant", "epochs": 2}
    kept, shrunk = (fit(corpus, weight_decay=x, **settings).vectors["alone"] for x in (0, 0.2))
    np.testing.assert_allclose(
        shrunk / kept, np.exp(-0.01 * 2 * 0.2 * (6 + 1) * 100**0.5), rtol=0.02
    )


def test_decay_helps_on_held_out_text():
    corpus, settings = topical_corpus(count=200, words=1000), {"validation": 0.2, "epochs": 60}
    plain, decayed = (
        fit(corpus, weight_decay=x, vector_size=64, alpha=0.2, **settings)
        .history["held_out_loss"]
        .iloc[-1]
        for x in (0, 0.2)
    )
    assert decayed < plain - 0.05


def test_rare_rows_learn_faster_up_to_a_limit():
    uses = np.array([283, 16, 1, 0.0])
    assert row_rates(uses, 0.25) == pytest.approx([2.83**-0.25, 0.16**-0.25, 0.01**-0.25, 4])
    assert row_rates(uses, 0).tolist() == [1] * 4


def test_a_larger_text_gets_less_decay_and_a_toy_none():
    assert settings_for_size(6000).items() >= PLAIN.items()
    decays = [settings_for_size(10**power)["weight_decay"] for power in range(6, 11)]
    assert decays == sorted(set(decays), reverse=True) and decays[-1] > 0
