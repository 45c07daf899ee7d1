"""Words with their vectors, and the questions that one can ask of them."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, partial
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from w2vlab.disk import PathLike
from w2vlab.embedding import interchange
from w2vlab.embedding.arguments import checked_counts, checked_matrix, checked_words
from w2vlab.embedding.cosines import safe_lengths, unit_rows
from w2vlab.embedding.gensim_names import ExplainsVectors, explains_arguments, explains_attributes
from w2vlab.embedding.queries import Candidates, Query, Terms, checked_vector, checked_word
from w2vlab.embedding.rare_words import RareWords
from w2vlab.embedding.spelling import unknown_word, why_unknown
from w2vlab.embedding.subwords import Subwords
from w2vlab.errors import InputError, require_count
from w2vlab.wording import counted

if TYPE_CHECKING:
    from w2vlab.text import Tokenizer


class Vectors(metaclass=ExplainsVectors):
    """An immutable table with one float32 row for each word, most frequent word first.

    `tokenizer` is the one that made the words. Queries are spelled its way, so that "King"
    finds "king". With `subwords`, a query may hold words that are not in the vocabulary.
    """

    rare_words: RareWords | None = None  # A model sets it, for the message about an unknown word.

    def __init__(
        self,
        words: Iterable[str],
        matrix: ArrayLike,
        tokenizer: Tokenizer | None = None,
        *,
        counts: ArrayLike | None = None,
        subwords: Subwords | None = None,
    ) -> None:
        self._words = checked_words(words)
        self._rows = dict(zip(self._words, range(len(self._words)), strict=True))
        if len(self._rows) < len(self._words):
            [(word, times)] = Counter(self._words).most_common(1)
            raise InputError(f"{word!r} is listed {times} times. Keep one vector for each word.")
        self._matrix = checked_matrix(matrix, self._words)
        self._counts = None if counts is None else checked_counts(counts, self._words)
        fits = isinstance(subwords, Subwords) and subwords.matrix.shape[1] == self.vector_size
        if subwords is not None and not fits:
            raise InputError(f"subwords must be Subwords with {self.vector_size} numbers a row.")
        self._tokenizer, self._subwords = tokenizer, subwords

    @property
    def words(self) -> tuple[str, ...]:
        """The words, in the order of their rows."""
        return self._words

    @property
    def matrix(self) -> np.ndarray:
        """The vectors as rows, read-only."""
        return self._matrix

    @property
    def tokenizer(self) -> Tokenizer | None:
        """The tokenizer that made the words, or None for imported vectors."""
        return self._tokenizer

    @property
    def counts(self) -> np.ndarray | None:
        """How often each word occurred in the text that it was trained on, if that is known."""
        return self._counts

    @property
    def subwords(self) -> Subwords | None:
        """The n-grams from which unseen words are built, if the model has them."""
        return self._subwords

    @property
    def vector_size(self) -> int:
        """M, the number of dimensions."""
        return self._matrix.shape[1]

    @cached_property
    def unit(self) -> np.ndarray:
        """A read-only copy of the rows at length 1, kept once made. A zero row stays zero."""
        unit = unit_rows(self._matrix)
        unit.flags.writeable = False
        return unit

    @cached_property
    def caseless_index(self) -> Mapping[str, int]:
        """Each case-folded word's first row, which is its most frequent spelling."""
        if (letters := "".join(self._words)) == letters.casefold():
            return MappingProxyType(self._rows)
        rows: dict[str, int] = {}
        for row, word in enumerate(self._words):
            rows.setdefault(word.casefold(), row)
        return MappingProxyType(rows)

    def index(self, word: str) -> int:
        """A word's row: as it is spelled, else as the tokenizer spells it, else in any case."""
        row = self._find(checked_word(word))
        if row is None:
            raise unknown_word(word, self._words, why_unknown(word, self))
        return row

    def built_from_parts(self, word: str) -> bool:
        """Whether a word is not in the vocabulary, but gets a vector from its n-grams."""
        return self._built(word) is not None

    def unit_of(self, rows: ArrayLike) -> np.ndarray:
        """Some rows at length 1, by their numbers. Unlike `unit`, it copies only those."""
        return unit_rows(self._matrix[np.asarray(rows, np.intp)])

    def similarity(self, first: str, second: str) -> float:
        """The cosine between two words."""
        one, other = unit_rows(self[[first, second]])
        return float(one @ other)

    def cosines(self, vector: np.ndarray, restrict_vocab: int | None = None) -> np.ndarray:
        """A vector's cosine with every word, or with the first `restrict_vocab`, in their order."""
        direction = unit_rows(checked_vector(vector, self.vector_size))
        return Candidates(self, restrict_vocab).products(direction)

    @explains_arguments
    def most_similar(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
        *,
        candidates: Iterable[str] | None = None,
    ) -> Any:
        """The (word, cosine) pairs nearest to Σ positive − Σ negative, without those words.

        A term is a word, which counts with unit length, a vector, which counts as it is, or a pair
        of either and its signed weight. Answers come from the `restrict_vocab` most frequent words,
        or from the `candidates`. With `topn=None`, the result is an array of all their cosines.
        """
        query = Query.of(self, positive, negative)
        return Candidates(self, restrict_vocab, candidates).by_sum([query], topn)[0]

    def most_similar_many(
        self,
        queries: Iterable[Terms],
        topn: int | None = 10,
        restrict_vocab: int | None = None,
        *,
        candidates: Iterable[str] | None = None,
    ) -> Any:
        """`most_similar(query)` for each query, as a list, or as a matrix with `topn=None`."""
        if isinstance(queries, str) or not isinstance(queries, Iterable):
            raise InputError(f"queries must be a list, not {queries!r:.60}. Use most_similar.")
        among = Candidates(self, restrict_vocab, candidates)
        answers = among.by_sum([Query.of(self, query) for query in queries], topn)
        return np.array(answers, np.float32) if topn is None else answers

    def most_similar_cosmul(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
        *,
        candidates: Iterable[str] | None = None,
    ) -> Any:
        """The best (word, score) pairs by Levy and Goldberg's 3CosMul.

        score(x) = Π s(x, positive) / (Π s(x, negative) + 10⁻⁶), where s = (1 + cosine) / 2.
        As in gensim, a vector is not scaled to length 1, so its length multiplies its cosine.
        """
        query = Query.of(self, positive, negative)
        return Candidates(self, restrict_vocab, candidates).by_product(query, topn)

    def analogy(
        self,
        a: str,
        b: str,
        c: str,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
        *,
        candidates: Iterable[str] | None = None,
    ) -> Any:
        """Answers to "a is to b as c is to ?" by 3CosAdd: the words nearest to b − a + c."""
        return self.most_similar([b, c], [a], topn, restrict_vocab, candidates=candidates)

    def doesnt_match(self, words: Iterable[str]) -> str:
        """The word that lies furthest from the mean of them all."""
        listed = words.split() if isinstance(words, str) else list(words)
        rows = self[listed]
        if len(rows) < 3:
            raise InputError(f"An odd one out takes at least three words, not {len(rows)}.")
        unit = unit_rows(rows)
        odd = listed[np.argmin(unit @ unit.mean(axis=0))]
        return self._words[self.index(odd)] if odd in self else odd

    def tokenize(self, text: str) -> list[str]:
        """A text's words, spelt as the corpus was."""
        from w2vlab.embedding.texts import tokenize

        return tokenize(self, text)

    def embed(self, texts: Iterable[Any], weighting: str = "mean") -> np.ndarray:
        """A float32 row for each text: the "mean" of its words' vectors, or their "sif" mean."""
        from w2vlab.embedding.texts import embed

        return embed(self, texts, weighting)

    @classmethod
    @explains_arguments
    def load(
        cls,
        path: PathLike,
        limit: int | None = None,
        max_bytes: int | None = None,
        encoding: str | None = None,
    ) -> Vectors:
        """Open word2vec text or binary, GloVe, or fastText's .vec or .bin, compressed or not.

        `limit` reads only that many words, and `max_bytes` refuses a file that unpacks to more.
        Repeated words and words that are not UTF-8 are reported as a VectorFileWarning.
        """
        from w2vlab.embedding.files.reading import read_vectors

        if limit is not None:
            require_count("limit", limit)
        words, matrix, counts, subwords = read_vectors(Path(path), limit, max_bytes, encoding)
        return cls(words, matrix, counts=counts, subwords=subwords)

    @explains_arguments
    def save(self, path: PathLike) -> list[Path]:
        """Write word2vec text (.vec, .txt) or binary (.bin), or the Embedding Projector's .tsv.

        Returns the files written: the Projector takes the words and counts from a second one. The
        word2vec formats hold no counts, and none of them holds n-grams.
        """
        from w2vlab.embedding.files.writing import write_vectors

        return write_vectors(Path(path).expanduser(), self._words, self._matrix, self._counts)

    def to_gensim(self) -> Any:
        """A copy as gensim's KeyedVectors, or as FastTextKeyedVectors if there are n-grams."""
        return interchange.as_keyed_vectors(self)

    @classmethod
    def from_gensim(cls, source: Any) -> Vectors:
        """A copy of gensim's KeyedVectors, or of a model's, with any n-grams and real counts."""
        keyed = getattr(source, "wv", source)
        if not hasattr(keyed, "index_to_key"):
            raise InputError(f"Expected gensim's KeyedVectors, not {type(source).__name__}.")
        counts, subwords = interchange.real_counts(keyed), interchange.subwords_of(keyed)
        return cls(map(str, keyed.index_to_key), keyed.vectors, counts=counts, subwords=subwords)

    def __getitem__(self, words: str | Iterable[str]) -> np.ndarray:
        """A word's vector, or a new matrix with a row for each word of a list."""
        if isinstance(words, str | bytes) or not isinstance(words, Iterable):
            return self._vector(checked_word(words))
        rows = [self._vector(word) for word in words]
        return np.array(rows, np.float32).reshape(len(rows), self.vector_size)

    if not TYPE_CHECKING:  # It would make every attribute pass.
        __getattr__ = explains_attributes("Vectors")

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._find(word) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self._words)

    def __len__(self) -> int:
        return len(self._words)

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process gets read-only rows too, and none of the caches.
        make = partial(type(self), counts=self._counts, subwords=self._subwords)
        return make, (self._words, self._matrix, self._tokenizer), {"rare_words": self.rare_words}

    def __repr__(self) -> str:
        sample = ", ".join(map(repr, self._words[:5])) + (", …" if len(self) > 5 else "")
        shape = f"{counted(len(self), 'word')} × {counted(self.vector_size, 'dimension')}"
        return f"<Vectors: {shape}{', with n-grams' * bool(self._subwords)}: {sample}>"

    def _find(self, word: str) -> int | None:
        if word in self._rows:
            return self._rows[word]
        spelled = self._spelled(word)
        if spelled in self._rows:
            return self._rows[spelled]
        # Imported words may have their accents composed or not.
        folded = spelled.casefold()
        forms = [folded, *(unicodedata.normalize(form, folded) for form in ("NFC", "NFD"))]
        return next((self.caseless_index[f] for f in forms if f in self.caseless_index), None)

    def _spelled(self, word: str) -> str:
        return self._tokenizer.normalize(word) if self._tokenizer else word

    def _vector(self, word: str) -> np.ndarray:
        built = self._built(word)
        return self._matrix[self.index(word)] if built is None else built

    def _built(self, word: str) -> np.ndarray | None:
        """The vector of a word outside the vocabulary. Several words, or a blank, have none."""
        if self._subwords is None or not isinstance(word, str) or word in self:
            return None
        spelled = self._spelled(word)
        return self._subwords.vector(spelled) if spelled.split() == [spelled] else None

    @cached_property
    def _lengths(self) -> np.ndarray | None:
        return safe_lengths(self._matrix)
