"""Everything but training: encoding text, scoring, vector files and fine-tuning."""

import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import gensim
import numpy as np

from w2vlab import Analogies, Corpus, Vectors, datasets, evaluate, finetune

_FILE_WORDS = 20_000  # gensim needs a minute for a whole vocabulary as text.
_LITERAL_STEPS = 100


def _timed(work: Callable[[], object], repeats: int = 1) -> float:
    """The best of the repeats, which for ours leaves compiling out."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def _row(name: str, ours: float, theirs: float) -> str:
    return f"| {name} | {ours:.3g} s | {theirs:.3g} s | {theirs / ours:,.1f}x |"


def reading(lines: Path) -> Iterator[str]:
    def encode() -> None:
        os.utime(lines)  # So that it counts as changed.
        Corpus.load(lines)

    theirs = _timed(lambda: gensim.models.Word2Vec().scan_vocab(corpus_file=str(lines)), 3)
    yield _row("Text to an encoded corpus", _timed(encode, 3), theirs)
    yield _row("Opening it again", _timed(lambda: Corpus.load(lines), 3), theirs)


def scoring(vectors: Vectors) -> Iterator[str]:
    path, peer = datasets.locate("google", "analogies"), vectors.to_gensim()
    ours = _timed(lambda: evaluate(Vectors(vectors.words, vectors.matrix.copy()), path), 3)
    sections = []
    theirs = _timed(lambda: sections.extend(peer.evaluate_word_analogies(str(path))[1]))
    right = f"{evaluate(vectors).correct:,} right; gensim {len(sections[-1]['correct']):,}"
    yield _row(f"Scoring the Google set ({right})", ours, theirs)


def files(vectors: Vectors, scratch: Path) -> Iterator[str]:
    some = Vectors(vectors.words[:_FILE_WORDS], vectors.matrix[:_FILE_WORDS])
    yield from _one_format("text", some, scratch / "vectors.vec")
    yield from _one_format("binary", vectors, scratch / "vectors.bin")


def _one_format(kind: str, vectors: Vectors, path: Path) -> Iterator[str]:
    peer, binary, words = vectors.to_gensim(), kind == "binary", f"{len(vectors):,} words"
    repeats = 3 if binary else 1
    theirs = _timed(lambda: peer.save_word2vec_format(str(path), binary=binary), repeats)
    yield _row(f"Writing {kind}, {words}", _timed(lambda: vectors.save(path), 3), theirs)
    theirs = _timed(lambda: peer.load_word2vec_format(str(path), binary=binary), repeats)
    yield _row(f"Reading {kind}, {words}", _timed(lambda: Vectors.load(path), 3), theirs)


def finetuning(vectors: Vectors) -> Iterator[str]:
    """Against Eq. 13 in NumPy, whose time is scaled up from its first steps."""
    tuning, questions = finetune(vectors), Analogies.load("google").questions
    unit = vectors.unit.copy()

    def literal() -> None:
        nonlocal unit
        for position in tuning.trained[:_LITERAL_STEPS]:
            a, b, c, answer = map(vectors.index, questions[position])
            query = unit[b] - unit[a] + unit[c]
            powers = np.exp(unit @ query)
            powers[[a, b, c]] = 0
            pulls = -powers / powers.sum()
            pulls[answer] += 1
            unit += np.outer(0.01 * pulls, query)
            unit /= np.linalg.norm(unit, axis=1, keepdims=True)

    steps = len(tuning.trained) * tuning.settings.epochs
    theirs = _timed(literal) * steps / min(_LITERAL_STEPS, len(tuning.trained))
    yield _row("Fine-tuning, against NumPy", _timed(lambda: finetune(vectors)), theirs)
