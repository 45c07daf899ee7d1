"""One seed gives these very vectors on any machine.

A change to the trainer may change the digests, which the changelog should then say. To check AVX2
on a newer CPU, run this with NUMBA_CPU_NAME=haswell and an empty NUMBA_CPU_FEATURES.
"""

import zlib

import pytest

from tests.training_rig import VARIANTS, topical_corpus
from w2vlab import Word2Vec

DIGESTS = {
    "skipgram-shared": "220e02f1",
    "skipgram-per-pair": "b89c9a54",
    "skipgram-hierarchical": "2f25522b",
    "skipgram-softmax": "4f086cb9",
    "cbow-shared": "ad3b0001",
    "cbow-per-pair": "2c0ebf98",
    "cbow-hierarchical": "fedb867f",
    "cbow-softmax": "0b5ed5a7",
    "skipgram-subwords": "a504e3cf",
    "cbow-subwords": "106238c0",
    "defaults": "23c76edb",
}


def digest(model):
    return f"{zlib.crc32(model.vectors.matrix.tobytes() + model.output_vectors.tobytes()):08x}"


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_variant(variant, request):
    settings = {"vector_size": 40, "epochs": 2, "sample": 3e-3} | variant
    model = Word2Vec(**settings).fit(topical_corpus(count=5000), progress=False)
    assert model.center and model.weight_decay
    assert digest(model) == DIGESTS[request.node.callspec.id]


def test_the_defaults_whatever_the_cores(monkeypatch):
    corpus = topical_corpus(count=40_000, words=3000)
    for cores in 1, 16:
        monkeypatch.setattr("w2vlab.training.task.usable_cores", lambda cores=cores: cores)
        model = Word2Vec(epochs=8, workers=cores, vector_size=16).fit(corpus, progress=False)
        assert digest(model) == DIGESTS["defaults"]
