"""What every part of the benchmark shares. A part is a function `rows(inputs)` that yields Rows."""

import math
import multiprocessing
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from unittest import mock

import psutil

from w2vlab import Corpus, Vectors, Word2Vec
from w2vlab.training.presets import PLAIN

REFERENCE = {"vector_size": 300, "sample": 1e-5, "alpha": 0.025, "epochs": 3} | PLAIN
_WORDS_IN_A_LINE = 10_000  # gensim drops the rest of a longer one.
_SECONDS_BETWEEN_READINGS = 0.02


@dataclass(frozen=True)
class Row:
    """One measurement. A table leaves out the columns that none of its rows has."""

    name: str
    seconds: float
    peer_seconds: float | None = None  # gensim's, unless `name` gives another peer.
    goal: str | None = None  # Such as "150x" or "0.1 s".
    megabytes: float | None = None
    quality: str | None = None  # Ours, and then the peer's.


@dataclass
class Inputs:
    """The texts that the user named. A part skips the rows of one that is None."""

    corpus: Path  # Large and English.
    novel: Path | None
    chinese: Path | None
    scratch: Path  # An empty folder, which is also W2VLAB_HOME.
    workers: int = 2
    seeds: int = 3
    msr: Path | None = None  # Analogies.

    @cached_property
    def model(self) -> Word2Vec:
        """The reference job, trained on `corpus`."""
        return Word2Vec(**REFERENCE).fit(self.corpus, progress=False)

    @property
    def vectors(self) -> Vectors:
        return self.model.vectors

    def lines(self, corpus: Corpus) -> Path:
        """A corpus as gensim needs it: short lines of words with spaces between."""
        path = self.scratch / f"lines-{corpus.fingerprint}.txt"
        if not path.exists():
            with path.open("w", encoding="utf-8") as file:
                for words in corpus.sentences():
                    for start in range(0, len(words), _WORDS_IN_A_LINE):
                        print(*words[start : start + _WORDS_IN_A_LINE], file=file)
        return path


def timed(work: Callable[[], object], repeats: int = 1) -> float:
    """The seconds of the best repeat. With several, that leaves compiling out."""
    best = math.inf
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        best = min(best, time.perf_counter() - began)
    return best


def in_new_process(
    work: Callable[..., Any], *arguments: Any, environment: Mapping[str, str] | None = None
) -> Any:
    """So that the memory is this work's alone."""
    with (
        mock.patch.dict(os.environ, environment or {}),
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
    ):
        return pool.submit(work, *arguments).result()


@contextmanager
def peak_memory() -> Iterator[Callable[[], float]]:
    """Gives a function for this process's most megabytes so far, without its mapped files."""
    process, finished, readings = psutil.Process(), threading.Event(), []

    def read() -> float:
        memory = process.memory_info()
        readings.append((memory.rss - getattr(memory, "shared", 0)) / 1e6)
        return max(readings)

    def watch() -> None:
        while not finished.wait(_SECONDS_BETWEEN_READINGS):
            read()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield read
    finally:
        finished.set()
