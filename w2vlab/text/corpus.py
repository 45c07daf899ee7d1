"""Corpus: a text as memory-mapped word ids, encoded once and reused."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from w2vlab.disk import PathLike
from w2vlab.errors import InputError
from w2vlab.progress import OnProgress
from w2vlab.text import files, store, unpacking
from w2vlab.text.options import StopWords, TokenizerChoice, tokenizer_from
from w2vlab.text.tokenizer import TOKENIZER_VERSION, Tokenizer
from w2vlab.wording import counted


class Corpus:
    """A tokenised text. Get one from `load`, `from_sentences`, `of` or `open`.

    ids: every token's word id, with SENTENCE_END after each sentence. Ids rank all the distinct
        words by frequency, so the words that reach a `min_count` are those below some id.
    fingerprint: a hash of the words and ids alone.
    source: the arguments with which `load` makes this corpus again, or None if none would.
    skipped: the empty files and media that were passed over in a folder or archive.
    """

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder).expanduser().absolute()
        manifest = store.read_manifest(self.folder)
        self.name: str = manifest["name"]
        self.fingerprint: str = manifest["fingerprint"]
        self.n_tokens: int = manifest["n_tokens"]
        self.n_sentences: int = manifest["n_sentences"]
        self.tokenizer = Tokenizer.from_dict(manifest["tokenizer"], manifest.get("findings"))
        self.generated: bool = manifest.get("generated", False)
        self.encoding: str | None = manifest.get("encoding")
        self.column: str | None = manifest.get("column")
        self.source: dict[str, Any] | None = manifest.get("source")
        self.skipped: list[str] = manifest.get("skipped", [])
        self.text_bytes: int | None = manifest.get("text_bytes")
        self.ids: np.ndarray = store.map_ids(self.folder / store.IDS)
        self._words_json = (self.folder / store.WORDS).read_bytes()  # now, while known to be whole
        self.frequencies: np.ndarray = np.load(self.folder / store.FREQUENCIES)
        self.frequencies.flags.writeable = False

    @classmethod
    def open(cls, folder: PathLike) -> "Corpus":
        """Reopen an encoded corpus from its `folder`, or from a copy of it."""
        return cls(folder)

    @classmethod
    def of(cls, text: Any, **options: Any) -> "Corpus":
        """A Corpus as it is; a name or path through `load`; the rest through `from_sentences`."""
        if isinstance(text, Corpus):
            return text
        if isinstance(text, str | os.PathLike):
            return cls.load(text, **options)
        return cls.from_sentences(text, **options)

    @classmethod
    def load(
        cls,
        source: PathLike,
        *,
        column: str | int | None = None,
        encoding: str | None = None,
        tokenizer: TokenizerChoice = "words",
        keep_case: bool = False,
        stop_words: StopWords = None,
        phrases: int = 0,
        phrase_threshold: float | None = None,
        max_bytes: int | None = None,
        progress: OnProgress | None = None,
    ) -> "Corpus":
        """Read a catalogue name, a file or a folder. Unchanged files are encoded only once.

        column: the text column of a table, by name or counted from 1. Needless where obvious.
        encoding: the files' encoding, if detection gets it wrong.
        tokenizer: "words", "whitespace", a Tokenizer, or a function from a line to its tokens.
        stop_words: words to leave out, or a file of them.
        phrases: how many passes join collocations. Two passes reach four words.
        max_bytes: refuse more than this many bytes, counted after decompression.
        progress: called with the fraction done. An exception from it stops the work.
        """
        from w2vlab import datasets

        if not isinstance(source, str | os.PathLike):
            raise InputError(
                f"Corpus.load takes a name or a path, not {type(source).__name__}. "
                "For text in memory, use Corpus.from_sentences."
            )
        options, split = tokenizer_from(tokenizer, keep_case, stop_words, phrases, phrase_threshold)
        path = Path(os.path.abspath(datasets.locate(source, "corpus")))  # noqa: PTH100, keeps links
        if store.is_encoded(path):
            if options != Tokenizer():
                raise InputError(f"{path.name} is already tokenised. Load its text instead.")
            return cls(path)
        listed = datasets.CATALOGUE.get(source) if isinstance(source, str) else None
        listed = listed if listed and listed.kind == "corpus" else None
        arguments = {
            "source": source if listed else str(path),
            "column": column,
            "encoding": encoding,
            "tokenizer": options.to_dict(),
        }
        facts = {
            "name": source if listed else path.name,
            "generated": bool(listed and listed.generated),
            "source": None if split else arguments,
        }
        paths = files.list_files(path)
        key = store.digest_of([TOKENIZER_VERSION, arguments, files.signature(paths)])
        corpus = None
        # Nothing tells whether a user's function still does what it did.
        if not split and (folder := store.recall(key)):
            with suppress(InputError):  # Encoding it again mends it.
                corpus = cls(folder)
        if corpus is None:
            from w2vlab.text.building import build  # Numba is slow to import

            reader = files.FileReader(path, paths, column, encoding)
            if max_bytes is not None:
                reader.check_size(max_bytes)
            folder = build(
                lambda encoder, report: reader.read(encoder.add_text, report),
                *(facts, options, split, progress),
            )
            if not split:
                store.remember(key, folder)
            corpus = cls(folder)
        if progress is not None:
            progress(1.0)
        if max_bytes is not None and (corpus.text_bytes or 0) > max_bytes:
            raise unpacking.TooLargeError(path.name, max_bytes)
        return corpus

    @classmethod
    def from_sentences(
        cls,
        sentences: Iterable[Any],
        *,
        name: str = "sentences",
        tokenizer: TokenizerChoice = "words",
        keep_case: bool = False,
        stop_words: StopWords = None,
        phrases: int = 0,
        phrase_threshold: float | None = None,
        progress: OnProgress | None = None,
    ) -> "Corpus":
        """Read any iterable, once. Strings are tokenised, and lists of tokens are kept as given.

        Missing values, as in a pandas Series, are passed over. The options are those of `load`.
        """
        from w2vlab.text.building import build, sentence_reader

        options, split = tokenizer_from(tokenizer, keep_case, stop_words, phrases, phrase_threshold)
        read = sentence_reader(sentences, options)
        corpus = cls(build(read, {"name": name}, options, split, progress))
        if progress is not None:
            progress(1.0)
        return corpus

    def verify(self) -> None:
        """Make sure that `ids` is still whole. Damage is mended from the text, or else refused."""
        try:
            fingerprint = store.read_manifest(self.folder)["fingerprint"]
        except InputError:
            if self.source is not None:
                with suppress(InputError):  # The damage is the news, not that the text is gone.
                    self.load(**self.source)
            fingerprint = store.read_manifest(self.folder)["fingerprint"]
        if fingerprint != self.fingerprint:
            raise InputError(f"{self.folder} now holds another corpus. Open it again.")
        # After a repair, by any process, the old map would still show the damaged file.
        self.ids = store.map_ids(self.folder / store.IDS)

    @cached_property
    def words(self) -> list[str]:
        """Every distinct word, by id."""
        return json.loads(self._words_json)

    @cached_property
    def counts(self) -> Mapping[str, int]:
        """How often each word occurs, most frequent first."""
        return dict(zip(self.words, self.frequencies.tolist(), strict=True))

    def vocabulary_size(self, min_count: int = 1) -> int:
        """How many words occur at least `min_count` times. Their ids are the lowest."""
        return int(np.count_nonzero(self.frequencies >= min_count))

    def sentences(
        self, limit: int | None = None, *, max_words: int | None = None
    ) -> Iterator[list[str]]:
        """The first `limit` sentences as tokenised. For display, `max_words` shortens each."""
        self.verify()
        spell = self.words.__getitem__
        remaining = self.n_sentences if limit is None else limit
        ids, start, step = np.asarray(self.ids), 0, 1 << 16
        for offset in range(0, len(ids), step):
            ends = offset + np.flatnonzero(ids[offset : offset + step] == store.SENTENCE_END)
            for end in ends.tolist():
                if remaining <= 0:
                    return
                yield list(map(spell, ids[start:end][:max_words].tolist()))
                start, remaining = end + 1, remaining - 1

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return type(self), (self.folder,)  # another process maps the ids, and copies none

    def __repr__(self) -> str:
        return (
            f"<Corpus {self.name!r}{' (generated)' if self.generated else ''}: "
            f"{counted(self.n_tokens, 'token')}, {counted(self.n_sentences, 'sentence')}, "
            f"{counted(len(self.frequencies), 'distinct word')}>"
        )
