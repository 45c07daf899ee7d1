"""The tokenising options as users pass them, brought into one Tokenizer."""

import dataclasses
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from w2vlab.disk import PathLike
from w2vlab.errors import InputError
from w2vlab.text.decoding import read_text
from w2vlab.text.tokenizer import SplitFunction, Tokenizer

TokenizerChoice = str | Tokenizer | Mapping[str, Any] | SplitFunction
StopWords = Iterable[str] | PathLike | None


def tokenizer_from(
    choice: TokenizerChoice,
    keep_case: bool,
    stop_words: StopWords,
    phrases: int,
    phrase_threshold: float | None,
) -> tuple[Tokenizer, SplitFunction | None]:
    """The options in one Tokenizer, and the user's own function if there is one."""
    split = choice if callable(choice) else None
    if isinstance(choice, Mapping):
        base = Tokenizer.from_dict(choice)
    elif isinstance(choice, Tokenizer):
        base = choice
    else:
        base = Tokenizer("custom" if split else str(choice))
    if base.kind == "custom" and split is None:
        raise InputError("A custom tokenizer is not stored. Pass the function itself again.")
    options = dataclasses.replace(
        base,
        keep_case=keep_case or base.keep_case,
        stop_words=base.stop_words.union(_listed(stop_words)),
        phrases=phrases or base.phrases,
        phrase_threshold=base.phrase_threshold if phrase_threshold is None else phrase_threshold,
    )
    return options, split


def _listed(stop_words: StopWords) -> Iterable[str]:
    if isinstance(stop_words, str | os.PathLike):
        if not Path(stop_words).expanduser().is_file():
            raise InputError(
                f"There is no stop-word file {os.fspath(stop_words)!r}. "
                "Give a list of words, or the path of a file with one on each line."
            )
        kept = (line for line in read_text(stop_words).splitlines() if not line.startswith("# "))
        return " ".join(kept).replace(",", " ").split()
    if not isinstance(stop_words, Iterable | None):
        raise InputError(
            "stop_words must be a list of words, each one a string, or a file of them."
        )
    return () if stop_words is None else stop_words
