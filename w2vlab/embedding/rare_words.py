"""The words that `min_count` kept out of a vocabulary, looked up only when one is asked for."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any

from w2vlab.errors import InputError
from w2vlab.wording import counted


@dataclass(frozen=True)
class RareWords:
    """`folder` and `fingerprint` are those of the encoded corpus, which may be gone by now."""

    min_count: int
    folder: str
    fingerprint: str

    def explain(self, *spellings: str) -> str:
        """A sentence to append to a message, or nothing if `min_count` is not the cause."""
        setting = f"min_count={self.min_count}"
        if self.min_count == 1:
            return ""
        if self._counts is None:
            return f" It may be one of the rare words that {setting} removed."
        count = next(filter(None, map(self._counts.get, spellings)), 0)
        if not count:
            return ""
        return (
            f" It occurs {counted(count, 'time')} in the corpus, so {setting} removed it. "
            f"Train with min_count={count} to keep it."
        )

    @cached_property
    def _counts(self) -> Mapping[str, int] | None:
        from w2vlab.text import Corpus

        with suppress(InputError):
            corpus = Corpus.open(self.folder)
            if corpus.fingerprint == self.fingerprint:
                kept = corpus.vocabulary_size(self.min_count)
                counts = corpus.frequencies[kept:].tolist()
                return dict(zip(corpus.words[kept:], counts, strict=True))
        return None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), astuple(self)  # without the counts
