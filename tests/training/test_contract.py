"""What holds for every architecture with every objective."""

import math

import numpy as np
import pytest

from tests import naive_training as naive
from tests.training_rig import VARIANTS, Rig, topical_corpus, with_tiny_cells
from w2vlab import Corpus, DivergenceError, Word2Vec
from w2vlab.training import task
from w2vlab.training.huffman import huffman_paths
from w2vlab.training.weights import Weights

pytestmark = pytest.mark.parametrize("variant", VARIANTS)
SMALL = {"vector_size": 20, "min_count": 1, "sample": 0, "epochs": 3, "alpha": 0.03}
REFINED = {"weight_decay": 0.1, "rate_exponent": 0.3, "center": True}


@pytest.fixture(autouse=True)
def many_partitions():
    with with_tiny_cells():
        yield


@pytest.fixture(scope="module")
def corpus():
    return topical_corpus()


def fit(corpus, variant, **settings):
    return Word2Vec(**SMALL | variant | settings).fit(corpus, progress=False)


@pytest.mark.parametrize(
    ("size", "negative", "partitions", "extras"),
    [(7, 1, 1, {}), (16, 5, 2, {}), (20, 8, 4, REFINED), (45, 15, 8, {})],
)
def test_an_epoch_matches_the_reference(variant, size, negative, partitions, extras):
    settings = {"vector_size": size, "negative": negative, "word_classes": partitions} | extras
    rig = Rig(topical_corpus(count=80), window=3, alpha=0.001, **settings, **variant)
    assert rig.backend.sizes.partitions == partitions or "objective" in variant
    random, parts = np.random.default_rng(0), rig.task.parts
    rows, outputs = (
        random.normal(0, 0.3, (len(uses), size)).astype(np.float32)
        for uses in (rig.task.as_part, rig.task.as_output)
    )
    start = Weights(parts.compose(rows), outputs, None, rows) if parts else Weights(rows, outputs)
    expected, expected_loss = naive.replay(rig, start)

    rig.backend.assign(start)
    loss, trained = rig.train(), rig.backend.weights(recenter=False)
    assert loss * rig.backend.work.states["predictions"].sum() == pytest.approx(expected_loss, 1e-4)
    for name, values in zip(("outputs", "inputs", "parts"), expected, strict=False):
        # Where a step has one row twice, the kernel's second term sees the first one's move.
        moved = np.abs(values - getattr(start, name)).max()
        np.testing.assert_allclose(getattr(trained, name), values, atol=moved / 300)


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


@pytest.mark.parametrize("classes", [2, 16])
def test_one_seed_gives_the_same_bits_for_any_workers(corpus, variant, classes, monkeypatch):
    monkeypatch.setattr(task, "usable_cores", lambda: 8)
    first, *others = (
        fit(corpus, variant, workers=count, word_classes=classes, validation=0.1, **REFINED)
        for count in (1, 2, 3, 8)
    )
    losses = ["loss", "held_out_loss"]
    for other in others:
        assert other.vectors.matrix.tobytes() == first.vectors.matrix.tobytes()
        assert other.output_vectors.tobytes() == first.output_vectors.tobytes()
        assert other.history[losses].equals(first.history[losses])
    reseeded = fit(corpus, variant, word_classes=classes, validation=0.1, seed=1, **REFINED)
    assert not np.array_equal(reseeded.vectors.matrix, first.vectors.matrix)


def test_a_stopped_run_saves_loads_and_resumes_to_the_same_bits(corpus, variant, tmp_path):
    variant = variant | REFINED
    whole, model = fit(corpus, variant), Word2Vec(**SMALL | variant)
    model.param.watch(lambda event: len(event.new) == 1 and model.stop(), "history")
    model.fit(corpus, progress=False).save(tmp_path / "run")

    loaded = Word2Vec.load(tmp_path / "run")
    assert (loaded.status, loaded.to_dict()) == ("stopped", model.description.settings)
    assert loaded.history.equals(model.history)
    assert loaded.vectors.words == model.vectors.words
    assert np.array_equal(loaded.vectors.matrix, model.vectors.matrix)
    loaded.resume(progress=False)
    assert np.array_equal(loaded.vectors.matrix, whole.vectors.matrix)
    assert loaded.history["loss"].equals(whole.history["loss"])


def test_locked_inputs_keep_their_bits(corpus, variant):
    variant = variant | REFINED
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
