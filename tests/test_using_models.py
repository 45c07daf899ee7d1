"""What other code does with a trained model: pickle it, watch it, and ask for its other weights."""

import copy
import io
import pickle
import shutil

import joblib
import numpy as np
import pytest

from w2vlab import Corpus, InputError, Word2Vec

TEXT = ["the man is a king", "the woman is a queen"] * 40 + ["the zebra"] * 4 + ["a yak"]
QUESTIONS = [("man", "woman", "king", "queen")]


def small(**settings):
    return Word2Vec(**{"vector_size": 8, "epochs": 3, "sample": 0, "workers": 1} | settings)


def through_joblib(model):
    joblib.dump(model, file := io.BytesIO())
    return joblib.load(io.BytesIO(file.getvalue()))


def through_pickle(model):
    return pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize("copied", [copy.copy, copy.deepcopy, through_pickle, through_joblib])
@pytest.mark.parametrize("settings", [{}, {"subwords": True, "center": True}])
def test_a_copy_made_in_mid_run_resumes_to_the_same_bits(copied, settings, monkeypatch):
    monkeypatch.setattr("w2vlab.training.weights._LARGEST_COPY_IN_MEMORY", 0)  # as a large model
    model, twins = small(**settings), []
    model.param.watch(lambda _: twins.append(copied(model)), "history")
    model.start(TEXT, QUESTIONS, follow=["king"]).wait()
    twin = twins[0]
    assert (twin.status, len(twin.history), twin.score.answerable) == ("stopped", 1, 1)
    assert not twin.output_vectors.flags.writeable
    twin.resume(progress=False)
    assert len(twins) == 3
    for other in twin, copied(model):
        assert np.array_equal(other.vectors.matrix, model.vectors.matrix)
        assert np.array_equal(other.output_vectors, model.output_vectors)


def test_an_unpickled_model_outlives_its_folder_and_saves_no_pickle(tmp_path):
    model = small().fit(TEXT, QUESTIONS, save=tmp_path / "first", progress=False)
    pickled = pickle.dumps(model)
    shutil.rmtree(tmp_path / "first")
    run = pickle.loads(pickled).save(tmp_path / "second")
    assert Word2Vec.load(run).vectors.most_similar("king") == model.vectors.most_similar("king")
    endings = {path.suffix for path in run.folder.iterdir() if path.stat().st_size}
    assert endings <= {".json", ".safetensors", ".txt"}


def test_a_watcher_of_history_always_has_a_last_row():
    model, epochs = small(), []
    model.param.watch(lambda event: epochs.append(event.new["epoch"].iloc[-1]), "history")
    model.fit(TEXT, progress=False).start(TEXT).wait().prepare(TEXT)
    assert epochs == [1, 2, 3, 1, 2, 3]
    assert model.history.empty


def message(vectors, word):
    with pytest.raises(KeyError) as raised:
        vectors.most_similar(word)
    assert str(through_pickle(raised.value)) == str(raised.value)
    return str(raised.value)


def test_an_unknown_word_says_when_min_count_removed_it(tmp_path):
    model = small().fit(TEXT, progress=False)
    loaded = Word2Vec.load(model.save(tmp_path / "run"))
    copies = loaded.vectors, loaded.run.vectors(), through_pickle(model.vectors)
    for vectors in *copies, model.as_vectors("sum"):
        assert "occurs 4 times in the corpus, so min_count=5 removed" in message(vectors, "Zebra")
        assert "occurs 1 time in" in message(vectors, "yak")
        assert message(vectors, "kinng") == "'kinng' is not in the vocabulary. Did you mean 'king'?"
    assert "zebra" in small(min_count=4).fit(TEXT, progress=False).vectors


def test_without_its_corpus_min_count_is_only_a_possible_cause():
    corpus = Corpus.from_sentences([*TEXT, "soon gone"])
    vectors = small().fit(corpus, progress=False).vectors
    shutil.rmtree(corpus.folder)
    assert "may be one of the rare words that min_count=5" in message(vectors, "zebra")


@pytest.mark.parametrize("subwords", [False, True])
def test_output_vectors_and_the_sum_are_vectors(subwords):
    model = small(center=True, subwords=subwords).fit(TEXT, progress=False)
    outputs, summed = model.as_vectors("output"), model.as_vectors("sum")
    assert np.array_equal(outputs.matrix, model.output_vectors)
    assert np.array_equal(summed.matrix, model.input_vectors + model.output_vectors)
    assert not np.allclose(summed.matrix, model.vectors.matrix + model.output_vectors)
    assert summed.counts[summed.index("King")] == 40


def test_output_vectors_that_do_not_exist_are_refused():
    with pytest.raises(InputError, match="Call fit first"):
        small().as_vectors("output")
    tree = small(objective="hierarchical_softmax").fit(TEXT, progress=False)
    with pytest.raises(InputError, match="inner node"):
        tree.as_vectors("sum")
    with pytest.raises(InputError, match="'output' for Z"):
        tree.as_vectors("Z")
