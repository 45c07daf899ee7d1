"""Training optimises Eq. 5 over the whole vocabulary, and reports that loss, in any partitions."""

import numpy as np
import pytest

from tests import naive_training as naive
from tests.training_rig import topical_corpus, with_tiny_cells
from w2vlab import Corpus, Word2Vec
from w2vlab.training import Settings, noise_distribution
from w2vlab.training.cpu.sizes import choose_sizes
from w2vlab.training.task import Task

ADJACENT = {"window": 1, "sample": 0, "min_count": 1, "vector_size": 32}


def ten_small_topics():
    random = np.random.default_rng(0)
    sentences = random.integers(5, size=(600, 10)) + 5 * random.integers(10, size=(600, 1))
    return Corpus.from_sentences(sentences.astype(str).tolist())


def losses(corpus, **settings):
    """The last epoch's, and Eq. 5 from the trained H and Z."""
    with with_tiny_cells():
        model = Word2Vec(**ADJACENT | settings).fit(corpus, progress=False)
        partitions = choose_sizes(Task(corpus, Settings(**model.description.settings))).partitions
    assert partitions == settings["word_classes"]
    ids = {word: number for number, word in enumerate(corpus.words)}
    pairs = naive.window_pairs([[ids[word] for word in x] for x in corpus.sentences()], 1)
    noise = noise_distribution(corpus.frequencies)
    true = naive.equation_5(pairs, model.input_vectors, model.output_vectors, noise, 5)
    return model.history["loss"].iloc[-1], true


@pytest.mark.parametrize("shared", [True, False])
@pytest.mark.parametrize(
    ("corpus", "partitions", "settings"),
    [
        (ten_small_topics, 8, {}),
        (lambda: topical_corpus(count=3000), 16, {"epochs": 12}),
        (lambda: Corpus.load("demo"), 2, {"epochs": 4}),  # With decay, row rates and centring.
    ],
    ids=["50 words", "400 words", "demo"],
)
def test_the_reported_loss_is_the_true_one_and_as_low_as_with_one_partition(
    corpus, partitions, settings, shared
):
    settings = settings | {"shared_negatives": shared}
    reported, true = losses(corpus(), word_classes=partitions, **settings)
    assert reported == pytest.approx(true, rel=0.05)
    assert true == pytest.approx(losses(corpus(), word_classes=1, **settings)[1], rel=0.02)
