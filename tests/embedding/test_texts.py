import dataclasses
import itertools
import pickle
import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2vlab import Corpus, Vectors, Word2Vec, disk
from w2vlab.embedding import texts as embedding
from w2vlab.errors import InputError
from w2vlab.text import spelling
from w2vlab.text.tokenizer import Findings

PIECES = [
    *["New York", "New York City", "York City", "the", "of", "Mr.", "don’t", "a_b", "İz", "ΟΔΟΣ"],
    *["cafe\u0301", "3.5", "x,", "(y)", ".", "!", "\n", "\r\n", "\t", "\0", "<br />", "&amp;"],
    *["我们喜欢这本书", "质量很好", "\u00a0", "\ufeff", "\u00ad", "\ud800", "\x1b[1m"],
]
LINES = [f"a{n % 7} New York City b{n % 9} of the cats" for n in range(60)]
TINY = Vectors(["the", "cat", "sat"], np.eye(3), counts=[900, 99, 1])


def vectors_of(corpus):
    rows = np.random.default_rng(0).normal(size=(len(corpus.words), 4))
    return Vectors(corpus.words, rows, corpus.tokenizer, counts=corpus.frequencies)


def assert_spelt_alike(texts, **options):
    corpus = Corpus.from_sentences(texts, **options)
    vectors = vectors_of(corpus)
    tokens = list(map(vectors.tokenize, texts))
    assert list(itertools.chain(*tokens)) == list(itertools.chain(*corpus.sentences()))
    return vectors, tokens


@pytest.mark.filterwarnings("ignore::w2vlab.embedding.texts.NoKnownWordWarning")
@given(
    seed=st.integers(0, 10**6),
    tokenizer=st.sampled_from(["words", "whitespace"]),
    keep_case=st.booleans(),
    stop_words=st.sampled_from([None, ["the", "Of"]]),
    phrases=st.integers(0, 3),
)
def test_texts_are_spelt_as_the_corpus_was(seed, **options):
    rng = random.Random(seed)
    pieces = ["word", *rng.sample(PIECES, 12)]
    texts = [
        "".join(piece + rng.choice(["", " ", " "]) for piece in rng.choices(pieces, k=length))
        for length in rng.choices(range(12), k=60)
    ]
    vectors, tokens = assert_spelt_alike(texts, phrase_threshold=0.1, **options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spelling, "_TABLE_FROM", 0)
        assert np.array_equal(vectors.embed(texts), vectors.embed(tokens))


def test_the_layout_is_that_of_the_corpus_and_not_of_one_short_text():
    _, tokens = assert_spelt_alike(["我们 喜欢 这 本 书"] * 9 + ["质量很好"])
    assert tokens[-1] == ["质量很好"]
    _, tokens = assert_spelt_alike(["我们喜欢这本书的质量"] * 9 + ["很好 很好"])
    assert tokens[-1] == ["很", "好", "很", "好"]
    page = "a{0} b{0} c{0} d{0} e{0} f{0} New\nYork g{0} h{0} i{0}. j{0} k{0} l{0}\nm{0}."
    _, tokens = assert_spelt_alike([page.format(n) for n in range(10, 40)], phrases=1)
    assert "new_york" in tokens[0]


def test_phrases_survive_saving_and_pickling(tmp_path):
    corpus = Corpus.from_sentences(LINES, phrases=2, stop_words=["of"])
    model = Word2Vec(vector_size=4, epochs=1, workers=1, min_count=1).fit(corpus, progress=False)
    run = model.save(tmp_path / "model")
    copies = (
        run.vectors(),
        Word2Vec.load(run.folder).vectors,
        pickle.loads(pickle.dumps(model.vectors)),
    )
    for vectors in copies:
        assert len(vectors.tokenizer.findings.joins) == 2
        assert list(map(vectors.tokenize, LINES)) == list(corpus.sentences())


def test_a_model_without_findings_joins_the_phrases_of_its_vocabulary():
    known = Corpus.from_sentences(LINES, phrases=2).tokenizer
    old = dataclasses.replace(known, findings=Findings())
    vectors = Vectors(["in", "new_york", "new_york_city"], np.eye(3), old)
    assert vectors.tokenize("In New York City. New. York") == ["in", "new_york_city", "new", "york"]


def test_the_two_weightings():
    text = ["The cat, the dog."]
    assert TINY.embed(text).dtype == np.float32
    assert np.allclose(TINY.embed(text), [[2 / 3, 1 / 3, 0]])
    assert np.allclose(TINY.embed(text, "sif"), [[2 / 3 / 901, 1 / 3 / 100, 0]])


def test_every_text_has_its_row_and_the_empty_ones_are_counted():
    texts = pd.Series(["cat", None, "dog", ["sat", "dog"], "", np.nan, "\uffff the \uffff"])
    with pytest.warns(embedding.NoKnownWordWarning, match="4 of 7"):
        rows = TINY.embed(texts)
    assert (rows @ [1, 2, 3]).tolist() == [2, 0, 0, 3, 0, 0, 1]
    assert TINY.embed([]).shape == (0, 3)


def test_batches_and_long_texts_change_nothing_and_nothing_is_stored(monkeypatch):
    before = set(disk.home().rglob("*"))
    monkeypatch.setattr(embedding, "_BATCH_TEXTS", 3)
    monkeypatch.setattr(embedding, "_MOST_WORDS", 2)
    texts = ["the", "cat sat " * 200_000, *(f"w{n} sat" for n in range(9))]
    assert (TINY.embed(iter(texts)) @ [1, 2, 3]).tolist() == [1, 2.5] + [3] * 9
    assert next(embedding.embed_batches(TINY, itertools.repeat("cat"), "mean")).shape == (3, 3)
    assert set(disk.home().rglob("*")) == before


def test_unseen_words_are_built_from_their_parts():
    model = Word2Vec(vector_size=4, epochs=1, workers=1, subwords=True)
    vectors = model.fit(LINES, progress=False).vectors
    expected = (vectors["yorks"] + vectors["city"]) / 2
    assert np.allclose(vectors.embed(["Yorks city", ["Yorks", "city"]]), expected, atol=1e-6)


def test_imported_vectors_keep_capitals_if_they_have_any():
    assert TINY.tokenize("The Cat.") == ["the", "cat"]
    assert Vectors(["us", "US"], np.eye(2)).tokenize("us, US") == ["us", "US"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["the cat"], r"write \[text\]"),
        ([pd.DataFrame({"text": ["cat"]})], "several columns"),
        ([["cat", 3]], "2 is the int 3"),
        ([[["cat", ["sat"]]]], "must be a string"),
        ([["cat"], "tfidf"], "'mean' or 'sif'"),
        ([["cat"], "sif"], "counts"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        Vectors(["cat"], [[1.0]]).embed(*arguments)


def test_a_function_of_the_users_is_asked_for():
    vectors = vectors_of(Corpus.from_sentences(["a|b"], tokenizer=lambda line: line.split("|")))
    assert np.array_equal(vectors.embed([["a"]])[0], vectors["a"])
    with pytest.raises(InputError, match="lists of tokens"):
        vectors.embed(["a|b"])
