import numpy as np
import pytest

from w2vlab import Corpus, Vectors
from w2vlab.embedding import passages


@pytest.mark.parametrize("at_once", [41, 97, 10_000])
def test_the_search_agrees_with_embedding_every_passage(monkeypatch, at_once):
    monkeypatch.setattr(passages, "_IDS_AT_ONCE", at_once)
    rng = np.random.default_rng(at_once)
    lines = [[f"w{n}" for n in rng.integers(30, size=size)] for size in (9, 40, 80, 131, 7, 41)]
    lines[-1][-1] = lines[-1][0]
    corpus = Corpus.from_sentences([*lines, *lines, ["rare"]])
    vectors = Vectors(corpus.words[:-1], rng.normal(size=(30, 8)), counts=corpus.frequencies[:-1])
    parts = [tuple(line[at : at + 40]) for line in lines for at in range(0, len(line), 40)]
    rows = vectors.embed(["w1 w2", *parts], "sif")
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    expected = sorted(zip(parts, rows[1:] @ rows[0], strict=True), key=lambda pair: -pair[1])
    for topn in 3, 50:
        found = passages.nearest_passages(vectors, corpus, "W1, w2", topn)
        assert [words for words, _ in found] == [words for words, _ in expected[:topn]]
        assert dict(found) == pytest.approx(dict(expected[:topn]), abs=1e-5)
