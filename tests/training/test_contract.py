"""What holds for every architecture with every objective."""

import math

import numpy as np
import pytest

from tests import naive_training as naive
from tests.training_rig import VARIANTS, Rig, topical_corpus
from w2vlab import Corpus, DivergenceError, Word2Vec
from w2vlab.training import architectures, trainer
from w2vlab.training.huffman import huffman_paths

pytestmark = pytest.mark.parametrize("variant", VARIANTS)
SMALL = {"vector_size": 20, "min_count": 1, "sample": 0, "epochs": 3, "alpha": 0.03}


@pytest.fixture(scope="module")
def corpus():
    return topical_corpus()


def fit(corpus, variant, **settings):
    return Word2Vec(**SMALL | variant | settings).fit(corpus, progress=False)


def replay(rig, matrix):
    """An epoch's planned steps by the plain equations. Returns the loss."""
    softmax = rig.settings.objective == "softmax"
    loss_of = naive.softmax_loss if softmax else naive.logistic_loss
    step = naive.softmax_step if softmax else naive.logistic_step
    outputs, loss = matrix[: rig.network.first_input], 0.0
    for batch in rig.batches():
        means = {row: matrix[words].mean(0) for row, words in batch.contexts.items()}
        for row, mean in means.items():
            matrix[row] = mean
        for terms in np.split(batch.terms, np.flatnonzero(np.diff(batch.terms["step"])) + 1):
            inputs, members = np.unique(terms["input"], return_inverse=True)
            _, firsts, places = np.unique(terms["place"], return_index=True, return_inverse=True)
            targets, weights = terms["target"][firsts], np.zeros((len(inputs), len(firsts)))
            np.add.at(weights, (members, places), terms["weight"])
            for row, own in zip(inputs, weights, strict=True):
                loss += loss_of(matrix[row], outputs, targets, own)
            matrix[inputs] += step(matrix[inputs], outputs, targets, weights, rig.settings.alpha)
        for row, words in batch.contexts.items():
            np.add.at(matrix, words, matrix[row] - means[row])
    return loss


@pytest.mark.parametrize(
    ("size", "negative", "classes"), [(7, 1, 1), (16, 5, 2), (20, 8, 3), (45, 15, 5)]
)
def test_an_epoch_matches_the_plain_equations(variant, size, negative, classes):
    settings = {"vector_size": size, "negative": negative, "word_classes": classes}
    rig = Rig(topical_corpus(count=120), 500, window=3, alpha=0.03, **settings, **variant)
    weights = rig.network.matrix[: rig.network.first_spare, :size]
    weights[:] = np.random.default_rng(0).normal(0, 0.3, weights.shape)
    expected = rig.network.matrix[:, :size].astype(float)
    expected_loss = replay(rig, expected)

    train = architectures.train_cbow if rig.cbow else architectures.train_skipgram
    for passage in rig.passages():
        train(0, passage, rig.objective, rig.network, rig.work)
    np.testing.assert_allclose(weights, expected[: len(weights)], atol=2e-5)
    assert rig.work.lanes["loss"].sum() == pytest.approx(expected_loss, rel=1e-5)


def test_loss_starts_at_its_theoretical_value_and_falls(corpus, variant):
    untrained = fit(corpus, variant, alpha=1e-9, min_alpha=0, epochs=1).history["loss"][0]
    counts = corpus.frequencies
    if variant.get("objective") == "hierarchical_softmax":
        mean_path = counts @ huffman_paths(counts).lengths / counts.sum()
        assert untrained == pytest.approx(mean_path * math.log(2), rel=0.01)
    else:
        expected = math.log(len(counts)) if "objective" in variant else 6 * math.log(2)
        assert untrained == pytest.approx(expected, rel=1e-5)
    losses = fit(corpus, variant, epochs=6).history["loss"]
    assert untrained > losses.iloc[0] > losses.iloc[-1]


def test_it_learns_the_demos_relations(variant):
    slow = variant.get("objective") == "softmax"
    effort = {"epochs": 3, "sample": 2e-5} if slow else {"epochs": 5}
    model = Word2Vec(vector_size=48, alpha=0.075, **effort, **variant).fit("demo", progress=False)
    assert model.evaluate("demo").accuracy > 0.1  # Chance is 0.0006.


@pytest.mark.parametrize("classes", [2, 5])
def test_one_seed_gives_the_same_bits_for_any_workers(corpus, variant, classes, monkeypatch):
    monkeypatch.setattr(trainer, "usable_cores", lambda: 8)
    first, *others = (
        fit(corpus, variant, workers=count, word_classes=classes, validation=0.1)
        for count in (1, 2, 8)
    )
    losses = ["loss", "held_out_loss"]
    for other in others:
        assert other.vectors.matrix.tobytes() == first.vectors.matrix.tobytes()
        assert other.output_vectors.tobytes() == first.output_vectors.tobytes()
        assert other.history[losses].equals(first.history[losses])
    reseeded = fit(corpus, variant, word_classes=classes, validation=0.1, seed=1)
    assert not np.array_equal(reseeded.vectors.matrix, first.vectors.matrix)


def test_a_stopped_run_saves_loads_and_resumes_to_the_same_bits(corpus, variant, tmp_path):
    whole, model = fit(corpus, variant), Word2Vec(**SMALL | variant)
    model.param.watch(lambda event: len(event.new) == 1 and model.stop(), "history")
    model.fit(corpus, progress=False).save(tmp_path / "run")

    loaded = Word2Vec.load(tmp_path / "run")
    assert (loaded.status, loaded.to_dict()) == ("stopped", model.to_dict())
    assert loaded.history.equals(model.history)
    assert loaded.vectors.words == model.vectors.words
    assert np.array_equal(loaded.vectors.matrix, model.vectors.matrix)
    loaded.resume(progress=False)
    assert np.array_equal(loaded.vectors.matrix, whole.vectors.matrix)
    assert loaded.history["loss"].equals(whole.history["loss"])


def test_locked_inputs_keep_their_bits(corpus, variant):
    start = fit(corpus, variant)
    locked = Word2Vec(**SMALL | variant, locked_epochs=3).fit(corpus, initial=start, progress=False)
    assert locked.vectors.matrix.tobytes() == start.vectors.matrix.tobytes()
    assert not np.array_equal(locked.output_vectors, start.output_vectors)
    assert locked.history["loss"][0] < start.history["loss"][0]  # Z was carried over.
    freed = Word2Vec(**SMALL | variant, locked_epochs=2).fit(corpus, initial=start, progress=False)
    assert not np.array_equal(freed.vectors.matrix, start.vectors.matrix)


def test_divergence_names_the_learning_rate(corpus, variant):
    model = Word2Vec(**SMALL | variant | {"alpha": 50})
    with pytest.raises(DivergenceError, match="learning rate alpha=50"):
        model.fit(corpus, progress=False)
    assert (model.status, model.vectors, len(model.history)) == ("failed", None, 0)


def test_a_vocabulary_of_two_words_trains(variant):
    model = fit(Corpus.from_sentences([["a", "b"] * 200]), variant)
    assert len(model.vectors) == 2
    assert np.isfinite(model.history["loss"]).all()
