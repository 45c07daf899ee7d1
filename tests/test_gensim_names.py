"""A script that was written for gensim is told what to write at each line that differs."""

import inspect

import pytest

from w2vlab import InputError, Vectors, Word2Vec

peer = pytest.importorskip("gensim").models
VECTORS = Vectors(["a"], [[1]])


def test_each_of_gensims_arguments_is_taken_or_explained():
    for name in inspect.signature(peer.Word2Vec).parameters.keys() - Word2Vec().to_dict().keys():
        with pytest.raises(InputError, match=f"'{name}' is gensim's name"):
            Word2Vec(**{name: 1})


@pytest.mark.parametrize(
    ("theirs", "ours"), [(peer.Word2Vec, Word2Vec()), (peer.KeyedVectors, VECTORS)]
)
def test_each_of_gensims_methods_is_there_or_explained(theirs, ours):
    for name in dir(theirs):
        if not name.startswith("_") and not hasattr(ours, name):
            with pytest.raises(AttributeError, match=f"'{name}' is gensim's name"):
                getattr(ours, name)


@pytest.mark.parametrize(
    ("line", "error", "remedy"),
    [
        (lambda: Word2Vec([["a"]], min_count=1), InputError, r"\.fit\(sentences\)"),
        (lambda: Word2Vec.preset("gensim", sg=1), InputError, "architecture='skipgram'"),
        (lambda: Word2Vec(negative=0, hs=1), InputError, "objective='hierarchical_softmax'"),
        (lambda: setattr(Word2Vec(), "sg", 1), InputError, "architecture="),
        (lambda: Word2Vec().fit([["a"]], callbacks=[]), InputError, "param.watch"),
        (lambda: Word2Vec().fit([["a"]], epochs=2), InputError, r"Word2Vec\(epochs="),
        (lambda: Word2Vec().wv, AttributeError, "model.vectors"),
        (lambda: VECTORS.index_to_key, AttributeError, "vectors.words"),
        (lambda: Vectors.load_word2vec_format, AttributeError, r"Vectors.load\(path\)"),
        (lambda: Vectors.load("v.bin", binary=True), InputError, "from the content"),
        (lambda: VECTORS.most_similar("a", clip_end=1), InputError, "candidates="),
        (lambda: VECTORS.wrods, AttributeError, "'Vectors' object has no attribute 'wrods'"),
        (lambda: Vectors.lod, AttributeError, "'Vectors' has no attribute 'lod'"),
        (lambda: Word2Vec().fitt, AttributeError, "'Word2Vec' object has no attribute 'fitt'"),
    ],
)
def test_the_error_says_what_to_write(line, error, remedy):
    with pytest.raises(error, match=remedy):
        line()
