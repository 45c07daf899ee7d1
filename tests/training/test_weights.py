"""Copies of a large model's weights live in nameless files, and act like any others."""

import pickle
import tempfile

import numpy as np
import pytest

from tests.training_rig import topical_corpus
from w2vlab import Vectors, Word2Vec
from w2vlab.embedding.arguments import CheckedMap
from w2vlab.training import Settings, weights
from w2vlab.training.task import Task
from w2vlab.training.trainer import starting_weights

SETTINGS = {"vector_size": 20, "min_count": 1, "sample": 0, "epochs": 3, "word_classes": 3}


@pytest.fixture
def large(monkeypatch):
    return lambda: monkeypatch.setattr(weights, "_LARGEST_COPY_IN_MEMORY", 0)


def test_copies_in_files_give_the_same_model(large, monkeypatch, tmp_path):
    monkeypatch.setattr(weights, "_BLOCK_BYTES", 1000)
    usual = Word2Vec(**SETTINGS).fit(topical_corpus(), progress=False)
    large()
    model, epochs = Word2Vec(**SETTINGS), []
    model.param.watch(lambda event: epochs.append(event.new), "vectors")
    model.fit(topical_corpus(), progress=False).save(tmp_path / "run")
    loaded, pickled = Word2Vec.load(tmp_path / "run"), pickle.loads(pickle.dumps(model.vectors))
    for vectors in model.vectors, loaded.vectors, pickled:
        assert np.array_equal(vectors.matrix, usual.vectors.matrix)
    assert np.array_equal(loaded.output_vectors, usual.output_vectors)
    assert not model.vectors.matrix.flags.owndata and not model.vectors.matrix.flags.writeable
    assert not np.array_equal(epochs[-2].matrix, epochs[-1].matrix)
    narrow = Vectors(model.vectors.words, model.vectors.matrix[:, :3])
    assert narrow.matrix.flags.c_contiguous


def test_copies_need_no_temporary_folder(large, monkeypatch, tmp_path):
    large()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    model = Word2Vec(**SETTINGS).fit(topical_corpus(), progress=False)
    assert isinstance(model.vectors.matrix.base, CheckedMap)


def test_an_encoded_corpus_trains_with_no_workspace_to_write_to(large, monkeypatch, tmp_path):
    corpus = topical_corpus()
    usual = Word2Vec(**SETTINGS).fit(corpus, progress=False)
    large()
    (tmp_path / "file").touch()
    monkeypatch.setenv("W2VLAB_HOME", str(tmp_path / "file" / "home"))
    with pytest.warns(UserWarning, match="Could not write .*home.* stay in memory"):
        model = Word2Vec(**SETTINGS).fit(corpus, progress=False)
    assert np.array_equal(model.vectors.matrix, usual.vectors.matrix)


def test_the_start_is_uniform_and_the_same_for_any_classes():
    corpus = topical_corpus()
    one, three = (
        starting_weights(Task(corpus, Settings(**SETTINGS | {"word_classes": n}))) for n in (1, 3)
    )
    assert np.array_equal(one.inputs, three.inputs) and not one.outputs.any()
    quartiles = np.quantile(one.inputs * 20, [0, 0.25, 0.5, 0.75, 1])
    np.testing.assert_allclose(quartiles, [-1, -0.5, 0, 0.5, 1], atol=0.04)
