"""From files or sentences to a published folder: read, join phrases, rank, store."""

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from w2vlab import disk
from w2vlab.errors import InputError
from w2vlab.progress import OnProgress
from w2vlab.text import store
from w2vlab.text.encoder import Encoder, rank_words
from w2vlab.text.files import as_paragraph
from w2vlab.text.phrases import join_phrases
from w2vlab.text.tokenizer import SplitFunction, Tokenizer

# Feeds an encoder, and returns facts about the text.
Reader = Callable[[Encoder, OnProgress], dict[str, Any]]


def build(
    read: Reader,
    facts: dict[str, Any],
    tokenizer: Tokenizer,
    split: SplitFunction | None,
    progress: OnProgress | None,
    corpora: Path | None = None,
) -> Path:
    """Encode whatever `read` supplies, and return its folder, by default in the workspace."""
    highest = 0.0

    def stage(number: int) -> OnProgress:
        def report(fraction: float) -> None:
            nonlocal highest
            highest = max(highest, 0.9 * (number + min(fraction, 1)) / (1 + tokenizer.phrases))
            if progress is not None:
                progress(highest)

        return report

    corpora = corpora or disk.home("corpora")
    with ExitStack() as stack:
        with disk.writing(corpora):
            folder = stack.enter_context(disk.draft(corpora))
        path = folder / store.IDS
        encoder = Encoder(path, tokenizer, split)
        # Not within `writing`: an OSError from the user's own iterator is no failure to write.
        facts = facts | {"tokenizer": tokenizer.to_dict()} | read(encoder, stage(0))
        words, counts = encoder.vocabulary()
        findings, joins = encoder.findings(), []
        del encoder
        if not words:
            where = f"column {facts['column']!r} of " if facts.get("column") else ""
            besides = " but stop words" if tokenizer.stop_words else ""
            raise InputError(
                f"There are no words{besides} in {where}{facts['name']}. Choose another text."
            )
        stack.enter_context(disk.writing(corpora))
        for number in range(1, tokenizer.phrases + 1):
            words, counts, joined = join_phrases(
                path, words, counts, tokenizer.phrase_threshold, stage(number)
            )
            joins.append(joined)
        facts["findings"] = findings._replace(joins=joins)._asdict()
        return store.publish(folder, *rank_words(path, words, counts), facts)


def sentence_reader(sentences: Iterable[Any], tokenizer: Tokenizer) -> Reader:
    """A reader of strings, which are tokenised, and of token lists, which are not."""
    if isinstance(sentences, str):
        sentences = [sentences]
    if hasattr(sentences, "columns"):
        raise InputError("A table has several columns. Pass the one with text, as table['review'].")
    if isinstance(sentences, Mapping | bytes) or not isinstance(sentences, Iterable):
        raise InputError(
            f"A corpus cannot be made from {type(sentences).__name__}. "
            "Give a file, a folder, or a list of sentences."
        )
    total = len(sentences) if isinstance(sentences, Sized) else None

    def present(progress: OnProgress) -> Iterator[Any]:
        for number, sentence in enumerate(sentences):
            if number % 4096 == 0:
                progress(number / total if total else 0)
            if isinstance(sentence, str | list | tuple) or is_tokens(sentence, number):
                yield sentence

    def read(encoder: Encoder, progress: OnProgress) -> dict[str, Any]:
        tokenised = False
        for is_text, group in itertools.groupby(present(progress), lambda s: isinstance(s, str)):
            if is_text:
                tokenised = True
                encoder.add_text(map(as_paragraph, group))
            else:
                encoder.add_sentences(group)
        if tokenised or tokenizer.kind != "words":
            return {}
        # No token was respelled, so no query may be.
        return {"tokenizer": dataclasses.replace(tokenizer, kind="whitespace").to_dict()}

    return read


def is_tokens(sentence: object, number: int) -> bool:
    """True for a collection of tokens, and False for a table's missing value."""
    if isinstance(sentence, Iterable) and not isinstance(sentence, bytes | Mapping):
        return True
    if str(sentence) in ("None", "nan", "<NA>", "NaT"):
        return False
    raise InputError(
        f"Sentence {number + 1} is the {type(sentence).__name__} {sentence!r:.60}. "
        "Each must be a string or a list of strings. To read files, give their folder."
    )
