"""Everything but training: encoding text, scoring, queries, vector files and fine-tuning."""

import itertools
import os
import random
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import rjieba
from xopen import xopen

from benchmarks.measure import Inputs, Row, in_new_process, peak_memory, timed
from w2vlab import Analogies, Corpus, Vectors, datasets, evaluate, finetune

_REPEATS = 3
_SLOW_REPEATS = 2  # of what takes seconds
_TEXT_FILE_WORDS = 20_000
_LITERAL_STEPS = 100
_QUERIES = 200
# What may happen to a word within a sentence, and to how many in a hundred.
_DRESSINGS = {"{}": 84, "{},": 8, '"{}"': 2, "({})": 2, "{}’s": 1, "{};": 1, "{}:": 1, "{} –": 1}
_SHARE_CAPITALISED = 0.12


def rows(inputs: Inputs) -> Iterator[Row]:
    for part in _encoding, _encoding_memory, _scoring, _queries, _vector_files, _finetuning:
        yield from part(inputs)


def _encoding(inputs: Inputs) -> Iterator[Row]:
    """Against gensim's vocabulary pass, which only counts words and stores no text."""
    from gensim.models import Word2Vec
    from gensim.utils import simple_preprocess

    def count_file(path: Path) -> float:
        return timed(lambda: Word2Vec().scan_vocab(corpus_file=str(path)), _SLOW_REPEATS)

    def count_split(path: Path, split: Callable[[str], list[str]]) -> None:
        with xopen(path, encoding="utf-8", errors="replace") as file:
            Word2Vec().scan_vocab(corpus_iterable=map(split, file))

    corpus = Corpus.load(inputs.corpus)
    plain, punctuated = inputs.lines(corpus), inputs.scratch / "punctuated.txt"
    packed = inputs.scratch / "packed.txt.gz"
    with punctuated.open("w", encoding="utf-8") as file:
        file.writelines(_punctuated(corpus))
    with plain.open("rb") as source, xopen(packed, "wb") as target:
        shutil.copyfileobj(source, target)
    for kind, path in {"plain": plain, "punctuated": punctuated, "gzipped": packed}.items():
        yield Row(f"Encoding {kind} text", _first_load(path, inputs), count_file(path), "3x")
    yield Row("Opening it again", timed(partial(Corpus.load, inputs.corpus), _REPEATS))
    for name, text, split in (
        ("a novel, against gensim with simple_preprocess", inputs.novel, simple_preprocess),
        ("Chinese, against gensim with rjieba", inputs.chinese, rjieba.cut),
    ):
        if text:
            theirs = timed(partial(count_split, text, split), _REPEATS)
            yield Row(f"Encoding {name}", _first_load(text, inputs), theirs)


def _punctuated(corpus: Corpus) -> Iterator[str]:
    """The same words in paragraphs, with capitals and punctuation put in at random."""
    chance = random.Random(0)
    words = itertools.chain.from_iterable(corpus.sentences())
    while sentence := list(itertools.islice(words, chance.randint(5, 35))):
        forms = chance.choices(list(_DRESSINGS), list(_DRESSINGS.values()), k=len(sentence) - 1)
        for place in 0, *chance.sample(range(len(sentence)), int(_SHARE_CAPITALISED * len(forms))):
            sentence[place] = sentence[place].capitalize()
        yield " ".join([*forms, "{}."]).format(*sentence) + chance.choice("    \n")


def _first_load(text: Path, inputs: Inputs, repeats: int = _REPEATS) -> float:
    """Each repeat has an empty home, so that it encodes and stores everything."""
    seconds = []
    for _ in range(repeats):
        with (
            tempfile.TemporaryDirectory(dir=inputs.scratch) as home,
            mock.patch.dict(os.environ, W2VLAB_HOME=home),
        ):
            seconds.append(timed(partial(Corpus.load, text)))
    return min(seconds)


def _encoding_memory(inputs: Inputs) -> Iterator[Row]:
    """Each in a new process, whose time includes starting Numba."""
    plain, tenfold = inputs.lines(Corpus.load(inputs.corpus)), inputs.scratch / "tenfold"
    tenfold.mkdir()
    for copy in range(10):
        os.link(plain, tenfold / f"{copy}.txt")
    bare = Inputs(inputs.corpus, None, None, inputs.scratch)  # with no model to send along
    for name, text in {"plain text": plain, "ten copies of it": tenfold}.items():
        seconds, megabytes = in_new_process(_watched_load, text, bare)
        yield Row(f"Encoding {name} in a new process", seconds, megabytes=megabytes)


def _watched_load(text: Path, inputs: Inputs) -> tuple[float, float]:
    with peak_memory() as megabytes:
        return _first_load(text, inputs, repeats=1), megabytes()


def _scoring(inputs: Inputs) -> Iterator[Row]:
    """Both sides read the questions from their file, and start with no cached lengths."""
    path, vectors = datasets.locate("google", "analogies"), inputs.vectors
    peer, sections = vectors.to_gensim(), []
    theirs = timed(lambda: sections.extend(peer.evaluate_word_analogies(str(path))[1]))
    fresh = (Vectors(vectors.words, vectors.matrix.copy()) for _ in range(2 * _REPEATS))
    ours = min(timed(partial(evaluate, each, path, workers=inputs.workers)) for each in fresh)
    right = f"{evaluate(vectors).correct:,} right, {len(sections[-1]['correct']):,}"
    yield Row("Scoring the Google set", ours, theirs, "150x", quality=right)


def _queries(inputs: Inputs) -> Iterator[Row]:
    vectors, peer = inputs.vectors, inputs.vectors.to_gensim()
    chance = random.Random(0)
    triples = [chance.sample(vectors.words, 3) for _ in range(_QUERIES)]

    def each(query: Callable[[str, str, str], object]) -> float:
        return timed(lambda: list(itertools.starmap(query, triples)), _REPEATS) / len(triples)

    ours, theirs = (each(lambda a, *_, s=side: s.most_similar(a)) for side in (vectors, peer))
    yield Row("One most_similar", ours, theirs, "1x")
    theirs = each(lambda a, b, c: peer.most_similar([b, c], [a]))
    yield Row("One analogy", each(vectors.analogy), theirs, "1x")


def _vector_files(inputs: Inputs) -> Iterator[Row]:
    whole = inputs.vectors
    some = Vectors(whole.words[:_TEXT_FILE_WORDS], whole.matrix[:_TEXT_FILE_WORDS])
    formats = ("text", some, "a.vec", "5x"), ("binary", whole, "a.bin", "2x")
    for kind, vectors, name, goal in formats:
        path, peer = str(inputs.scratch / name), vectors.to_gensim()
        for verb, ours, theirs in (
            ("Writing", vectors.save, peer.save_word2vec_format),
            ("Reading", Vectors.load, peer.load_word2vec_format),
        ):
            yield Row(
                f"{verb} {len(vectors):,} vectors as {kind}",
                timed(partial(ours, path), _REPEATS),
                timed(partial(theirs, path, binary=kind == "binary"), _REPEATS),
                goal,
            )


def _finetuning(inputs: Inputs) -> Iterator[Row]:
    """Against Eq. 13 in NumPy, whose time is scaled up from its first steps."""
    vectors, questions = inputs.vectors, Analogies.load("google").questions
    tune = partial(finetune, vectors, workers=inputs.workers)
    tuning = tune()
    first = [list(map(vectors.index, questions[at])) for at in tuning.trained[:_LITERAL_STEPS]]
    literal = timed(partial(_literal_steps, vectors.unit.copy(), first, tuning.settings.alpha))
    theirs = literal / len(first) * len(tuning.trained) * tuning.settings.epochs
    yield Row("Fine-tuning with its history, against NumPy", timed(tune), theirs, "200x")


def _literal_steps(unit: np.ndarray, questions: Iterable[list[int]], alpha: float) -> None:
    for a, b, c, answer in questions:
        query = unit[b] - unit[a] + unit[c]
        powers = np.exp(unit @ query)
        powers[[a, b, c]] = 0
        pulls = -powers / powers.sum()
        pulls[answer] += 1
        unit += np.outer(alpha * pulls, query)
        unit /= np.linalg.norm(unit, axis=1, keepdims=True)
