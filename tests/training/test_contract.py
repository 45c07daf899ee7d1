"""What holds for every architecture with every objective."""

import math

import numpy as np
import pytest

from tests import naive_training as naive
from tests.training_rig import VARIANTS, Rig, topical_corpus
from w2vlab import Corpus, DivergenceError, Word2Vec
from w2vlab.compiled.rows import padded_zeros
from w2vlab.training import architectures, trainer
from w2vlab.training.huffman import huffman_paths
from w2vlab.training.passages import passages

pytestmark = pytest.mark.parametrize("variant", VARIANTS)
SMALL = {"vector_size": 20, "min_count": 1, "sample": 0, "epochs": 3, "alpha": 0.03}


@pytest.fixture(scope="module")
def corpus():
    return topical_corpus()


def fit(corpus, variant, **settings):
    return Word2Vec(**SMALL | variant | settings).fit(corpus, progress=False)


def replay(rig, inputs, outputs):
    """An epoch's planned steps by the plain equations. Returns the loss."""
    softmax = rig.settings.objective == "softmax"
    loss_of = naive.softmax_loss if softmax else naive.logistic_loss
    step = naive.softmax_step if softmax else naive.logistic_step
    loss = 0.0
    for batch in rig.batches():
        classes = len(batch.pairs)
        hidden = changes = inputs
        if rig.cbow:
            links = np.concatenate([batch.contexts(lane) for lane in range(classes)])
            rows = np.unique(links["input"])
            hidden = {row: inputs[links["target"][links["input"] == row]].mean(0) for row in rows}
            changes = {row: np.zeros(inputs.shape[1]) for row in rows}
        for turn in range(1, classes + 1):
            for lane in range(classes):
                index = (lane - turn if batch.work.outputs_stay else lane + turn) % classes
                for terms, share in batch.steps(lane, index):
                    [row] = set(terms["input"])
                    targets, weights = terms["target"], terms["weight"].astype(float)
                    counted = np.where(weights > 0, weights, weights * share)
                    loss += loss_of(hidden[row], outputs, targets, counted)
                    changes[row] += step(
                        hidden[row].copy(), outputs, targets, weights, rig.settings.alpha
                    )
        if rig.cbow:
            for row, word, _ in links.tolist():
                inputs[word] += changes[row]
    return loss


@pytest.mark.parametrize(("size", "negative", "classes"), [(7, 1, 1), (16, 5, 2), (45, 11, 5)])
def test_an_epoch_matches_the_plain_equations(variant, size, negative, classes):
    corpus = topical_corpus(count=120)
    rig = Rig(corpus, 500, negative=negative, window=3, alpha=0.03, word_classes=classes, **variant)
    random, work, objective = rig.begin(0)
    words, lanes = len(rig.counts), len(work.lanes)
    inputs, outputs = padded_zeros(words + lanes, size), padded_zeros(rig.sampler.output_rows, size)
    for matrix in inputs, outputs:
        matrix[:, :size] = np.random.default_rng(len(matrix)).normal(0, 0.3, (len(matrix), size))
    expected_inputs, expected_outputs = inputs[:words].astype(float), outputs.astype(float)
    expected_loss = replay(rig, expected_inputs, expected_outputs)

    hidden, changes = (padded_zeros(lanes * (work.batch + 1), size) for _ in range(2))
    scores = np.zeros(words + 32, np.float32)
    network = architectures.Network(inputs, outputs, 0.03, False, hidden, changes, scores)
    train = architectures.train_cbow if rig.cbow else architectures.train_skipgram
    for passage, _, _ in passages(rig.text, False, random):
        train(0, passage, objective, network, work)

    np.testing.assert_allclose(inputs[:words], expected_inputs, atol=2e-5)
    np.testing.assert_allclose(outputs, expected_outputs, atol=2e-5)
    assert work.lanes["loss"].sum() == pytest.approx(expected_loss, rel=1e-5)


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
