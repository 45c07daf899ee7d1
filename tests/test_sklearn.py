import tempfile

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from w2vlab import Corpus, Word2Vec
from w2vlab.errors import InputError
from w2vlab.sklearn import Word2VecVectorizer

TEXTS = [f"A{n % 9} New York b{n % 7} {['good fine', 'bad poor'][n % 2]}" for n in range(120)]
LABELS = [n % 2 for n in range(120)]
SMALL = {"vector_size": 8, "epochs": 3, "workers": 1, "sample": 0}


def test_it_gives_what_a_model_does():
    corpus = Corpus.from_sentences(TEXTS, phrases=1)
    vectors = Word2Vec(**SMALL, ns_exponent=0.5).fit(corpus, progress=False).vectors
    step = Word2VecVectorizer(**SMALL, settings={"ns_exponent": 0.5}, phrases=1, weighting="sif")
    assert np.array_equal(clone(step).fit_transform(iter(TEXTS)), vectors.embed(TEXTS, "sif"))


def test_a_grid_search_leaves_nothing_behind_and_can_be_saved(tmp_path, monkeypatch):
    monkeypatch.setenv("W2VLAB_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    pipeline = make_pipeline(Word2VecVectorizer(**SMALL), StandardScaler(), LogisticRegression())
    grid = {"word2vecvectorizer__window": np.arange(2, 4), "word2vecvectorizer__phrases": [0, 1]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(TEXTS, LABELS)
    assert search.best_score_ > 0.9
    assert not list(tmp_path.iterdir())
    joblib.dump(search, tmp_path / "search.joblib")
    loaded = joblib.load(tmp_path / "search.joblib", mmap_mode="r")
    assert np.array_equal(loaded.predict_proba(TEXTS), search.predict_proba(TEXTS))


def test_it_takes_a_column_of_a_table_and_names_its_own():
    table = pd.DataFrame({"text": TEXTS}, index=range(5, 125))
    step = make_column_transformer((Word2VecVectorizer(**SMALL), "text"))
    rows = step.set_output(transform="pandas").fit_transform(table)
    assert rows.index.equals(table.index)
    assert rows.columns[-1] == "word2vecvectorizer__word2vec7"


def test_it_must_be_fitted():
    with pytest.raises(NotFittedError):
        Word2VecVectorizer().transform(TEXTS)


@pytest.mark.parametrize(
    ("options", "texts", "message"),
    [
        ({}, "reviews.csv", "list of texts"),
        ({"weighting": "idf"}, TEXTS, "weighting"),
        ({"settings": {"windw": 2}}, TEXTS, "window"),
        ({"tokenizer": str.split}, TEXTS, "earlier step"),
        ({"phrases": 1}, [["a", "b"]], "Give strings"),
    ],
)
def test_bad_input_is_refused(options, texts, message):
    with pytest.raises(InputError, match=message):
        Word2VecVectorizer(**options).fit(texts)
