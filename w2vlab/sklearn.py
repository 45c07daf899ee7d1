"""Word vectors as a step of a scikit-learn pipeline."""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from w2vlab.embedding import Vectors
from w2vlab.embedding.texts import check_weighting, checked_texts
from w2vlab.errors import InputError
from w2vlab.model import Word2Vec
from w2vlab.text import Corpus
from w2vlab.text.building import build, sentence_reader
from w2vlab.text.options import StopWords, tokenizer_from
from w2vlab.training import SETTING_NAMES


class Word2VecVectorizer(TransformerMixin, BaseEstimator):
    """Trains word vectors on texts, and then turns each text into one row.

    The arguments up to `workers` are settings of Word2Vec, and None leaves one at its default.
    `settings` holds any others. `weighting` is that of `Vectors.embed`, and the rest are the
    options of `Corpus.from_sentences`. After `fit`, `vectors_` has the Vectors.
    """

    def __init__(
        self,
        vector_size: int | None = None,
        *,
        window: int | None = None,
        min_count: int | None = None,
        epochs: int | None = None,
        architecture: str | None = None,
        objective: str | None = None,
        negative: int | None = None,
        alpha: float | None = None,
        sample: float | None = None,
        subwords: bool | None = None,
        seed: int | None = None,
        workers: int | None = None,
        settings: dict[str, Any] | None = None,
        weighting: str = "mean",
        tokenizer: str = "words",
        keep_case: bool = False,
        stop_words: StopWords = None,
        phrases: int = 0,
        phrase_threshold: float | None = None,
    ) -> None:
        self.vector_size = vector_size
        self.window = window
        self.min_count = min_count
        self.epochs = epochs
        self.architecture = architecture
        self.objective = objective
        self.negative = negative
        self.alpha = alpha
        self.sample = sample
        self.subwords = subwords
        self.seed = seed
        self.workers = workers
        self.settings = settings
        self.weighting = weighting
        self.tokenizer = tokenizer
        self.keep_case = keep_case
        self.stop_words = stop_words
        self.phrases = phrases
        self.phrase_threshold = phrase_threshold

    def fit(self, X: Iterable[Any], y: Any = None) -> Self:
        """Train on strings or lists of tokens. The labels `y` are not used."""
        check_weighting(self.weighting)
        model = Word2Vec(**self._settings())
        model.check()
        tokenizer, split = tokenizer_from(
            self.tokenizer, self.keep_case, self.stop_words, self.phrases, self.phrase_threshold
        )
        if split is not None:
            raise InputError(
                "A tokenizer function is not stored with the vectors. Split the texts in an "
                "earlier step, such as a FunctionTransformer, and pass on the lists of tokens."
            )
        read = sentence_reader(map(self._checked, checked_texts(X)), tokenizer)
        # Not in the workspace, where a grid search would leave a corpus for each fold.
        with tempfile.TemporaryDirectory(prefix="w2vlab-", ignore_cleanup_errors=True) as scratch:
            folder = build(read, {"name": "the texts"}, tokenizer, None, None, Path(scratch))
            self.vectors_: Vectors = model.fit(Corpus(folder), progress=False).vectors
            del model  # Windows cannot remove a file that is still mapped.
        return self

    def transform(self, X: Iterable[Any]) -> np.ndarray:
        """A float32 row for each text."""
        check_is_fitted(self)
        return self.vectors_.embed(X, self.weighting)

    def fit_transform(self, X: Iterable[Any], y: Any = None) -> np.ndarray:
        """`fit` and `transform`, also for texts that can be read only once."""
        texts = list(checked_texts(X))
        return self.fit(texts).vectors_.embed(texts, self.weighting)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The names of the columns: word2vec0, word2vec1 and so on."""
        check_is_fitted(self)
        return np.array([f"word2vec{n}" for n in range(self.vectors_.vector_size)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _settings(self) -> dict[str, Any]:
        given = self.get_params(deep=False).items()
        named = {key: value for key, value in given if key in SETTING_NAMES and value is not None}
        return (self.settings or {}) | named

    def _checked(self, text: str | list[str]) -> str | list[str]:
        if self.phrases and text and not isinstance(text, str):
            raise InputError(
                "Lists of tokens are embedded as they are given, so their phrases would not be "
                "joined. Give strings, or leave out `phrases`."
            )
        return text
