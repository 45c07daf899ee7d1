"""Training beside gensim: the same settings, the same number of workers, timed in turn."""

import itertools
import statistics
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.measure import REFERENCE, Inputs, Row, in_new_process, peak_memory
from w2vlab import Corpus, Vectors, Word2Vec, evaluate, evaluate_similarity
from w2vlab.training import PRESETS, Settings
from w2vlab.training.presets import PLAIN

CBOW, TREE = {"architecture": "cbow"}, {"objective": "hierarchical_softmax"}
PER_PAIR = {"shared_negatives": False}
# Changes to the reference job, each with the modes of ours that are timed against gensim's one.
JOBS: dict[str, tuple[dict[str, Any], dict[str, dict[str, Any]]]] = {
    "Skip-gram": ({}, {", shared negatives": {}, ", per-pair": PER_PAIR}),
    "CBOW": (CBOW, {", shared negatives": {}, ", per-pair": PER_PAIR}),
    "Skip-gram, hierarchical softmax": (TREE, {"": {}}),
    "CBOW, hierarchical softmax": (CBOW | TREE, {"": {}}),
}
_FASTTEXT = PLAIN | {"subwords": True, "alpha": 0.025, "sample": 1e-3, "epochs": 10}
_ONE_EPOCH = REFERENCE | {"epochs": 1, "alpha": 0.075}
_VARIATIONS = {
    "M": ("vector_size", [50, 77, 100, 300, 500]),
    "W": ("window", [2, 20]),
    "N": ("negative", [2, 15]),
    "ζ": ("sample", [1e-3]),
    "workers": ("workers", [1]),
}
_AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}
_WORDS_IN_ALL_COPIES, _LINES_FOR_SUBWORDS = 42_000, 200


class Result(NamedTuple):
    seconds: float
    accuracy: float = np.nan
    wordsim: float = np.nan
    loss: float = np.nan
    megabytes: float = np.nan  # At the peak, without H, Z and mapped files.


def goals(inputs: Inputs) -> Iterator[Row]:
    """Means over the seeds."""
    lines = inputs.lines(Corpus.load(inputs.corpus))
    for job, (changes, modes) in JOBS.items():
        theirs, ours = [], {name: [] for name in modes}
        for seed in range(inputs.seeds):
            settings = REFERENCE | changes | {"seed": seed, "workers": inputs.workers}
            theirs.append(train_gensim(lines, settings))
            for name, mode in modes.items():
                ours[name].append(train_ours(inputs.corpus, settings | mode))
        for name in modes:
            yield _row(job + name, mean(ours[name]), mean(theirs))
        if not changes:
            narrow = train_ours(inputs.corpus, settings, _AVX2)
            yield _row("Skip-gram, shared negatives, compiled for AVX2", narrow, mean(theirs))


def variations(inputs: Inputs) -> Iterator[Row]:
    """One epoch at η=0.075, with one setting of the reference job changed."""
    lines = inputs.lines(Corpus.load(inputs.corpus))
    for symbol, (name, values) in _VARIATIONS.items():
        for value in values:
            settings = _ONE_EPOCH | {"workers": inputs.workers, name: value}
            ours, theirs = train_ours(inputs.corpus, settings), train_gensim(lines, settings)
            yield _row(f"{symbol}={value:g}", ours, theirs)


def corpora(inputs: Inputs) -> Iterator[Row]:
    """The small texts with our defaults on both sides, and one epoch of a large one."""
    for name, text in {"A novel": inputs.novel, "Chinese reviews": inputs.chinese}.items():
        if text:
            corpus = Corpus.load(text)
            settings = Word2Vec(workers=inputs.workers).settings_for(corpus)
            ours, theirs = train_ours(text, settings), train_gensim(inputs.lines(corpus), settings)
            yield Row(name, ours.seconds, theirs.seconds, megabytes=ours.megabytes)
    large, settings = _tenfold(inputs), _ONE_EPOCH | {"workers": inputs.workers}
    corpus = Corpus.load(large)
    name = f"{corpus.n_tokens / 1e6:.0f} million tokens, {corpus.vocabulary_size(5):,} words"
    yield _row(name, train_ours(large, settings), train_gensim(large, settings))


def subwords(inputs: Inputs) -> Iterator[Row]:
    """Beside gensim's FastText, on the first words of the corpus."""
    corpus, path = Corpus.load(inputs.corpus), inputs.scratch / "start.txt"
    with inputs.lines(corpus).open(encoding="utf-8") as lines:
        path.write_text("".join(itertools.islice(lines, _LINES_FOR_SUBWORDS)), encoding="utf-8")
    for name, changes in {"Skip-gram": {}, "CBOW": CBOW}.items():
        settings = _FASTTEXT | changes | {"workers": inputs.workers}
        yield _row(
            f"{name} with subwords", train_ours(path, settings), train_gensim(path, settings)
        )


def defaults(inputs: Inputs) -> Iterator[Row]:
    """From a text file to vectors: reading, counting and training."""
    from gensim.models import Word2Vec as Gensim
    from gensim.models.word2vec import LineSentence

    lines = inputs.lines(Corpus.load(inputs.corpus))
    ours = train_ours(
        lines, {"workers": inputs.workers}, {"W2VLAB_HOME": str(inputs.scratch / "new")}
    )
    for name, source in (
        ("from sentences", {"sentences": LineSentence(str(lines))}),
        ("in `corpus_file` mode", {"corpus_file": str(lines)}),
    ):
        began = time.perf_counter()
        model = Gensim(**source, workers=inputs.workers)
        theirs = _scored(time.perf_counter() - began, Vectors.from_gensim(model.wv))
        yield _row(f"Our defaults against gensim's, {name}", ours, theirs)
    alike = PRESETS["gensim"] | {"shared_negatives": True, "workers": inputs.workers}
    home = {"W2VLAB_HOME": str(inputs.scratch / "newer")}
    yield _row("gensim's defaults on both sides", train_ours(lines, alike, home), theirs)


def train_ours(
    text: Path, settings: dict[str, Any], environment: Mapping[str, str] | None = None
) -> Result:
    """The whole of `fit`, once compiled. It encodes the text only in a home that lacks it."""
    return in_new_process(_train_here, text, settings, environment=environment)


def _train_here(text: Path, settings: dict[str, Any]) -> Result:
    Word2Vec(**settings | {"epochs": 1, "vector_size": 8}).fit("demo", progress=False)
    with peak_memory() as megabytes:
        began = time.perf_counter()
        model = Word2Vec(**settings).fit(text, progress=False)
        seconds, matrices = time.perf_counter() - began, 2 * model.vectors.matrix.nbytes / 1e6
        figures = {"megabytes": megabytes() - matrices, "loss": model.history["loss"].iloc[-1]}
    return _scored(seconds, model.vectors)._replace(**figures)


def train_gensim(lines: Path, settings: dict[str, Any]) -> Result:
    """Its vocabulary pass is not timed, just as our corpus is encoded already."""
    import gensim

    ours = Settings(**settings)
    same = "vector_size", "window", "min_count", "sample", "alpha", "min_alpha", "seed", "workers"
    tree = ours.objective == "hierarchical_softmax"
    model = (gensim.models.FastText if ours.subwords else gensim.models.Word2Vec)(
        sg=int(ours.architecture == "skipgram"),
        hs=int(tree),
        negative=0 if tree else ours.negative,
        **{name: getattr(ours, name) for name in same},
    )
    model.build_vocab(corpus_file=str(lines))
    if ours.epochs == 1:
        # Each worker sets its own words against those of all, so η would fall only part of the way.
        model.min_alpha = ours.alpha - ours.workers * (ours.alpha - ours.min_alpha)
    began = time.perf_counter()
    model.train(corpus_file=str(lines), total_words=model.corpus_total_words, epochs=ours.epochs)
    return _scored(time.perf_counter() - began, Vectors.from_gensim(model.wv))


def _tenfold(inputs: Inputs) -> Path:
    """Ten copies of the corpus, each with its own spelling of the rarer words."""
    corpus, path = Corpus.load(inputs.corpus), inputs.scratch / "tenfold.txt"
    common, ids = corpus.words[:_WORDS_IN_ALL_COPIES], corpus.ids[corpus.ids >= 0]
    with path.open("w", encoding="utf-8") as file:
        for letter in "abcdefghij":
            rare = (f"{word}qx{letter}" for word in corpus.words[len(common) :])
            words = np.array([*common, *rare], object)
            for line in np.array_split(ids, len(ids) // 9000 + 1):
                file.write(" ".join(words[line]) + "\n")
    return path


def _scored(seconds: float, vectors: Vectors) -> Result:
    if not all(word in vectors for word in ("king", "queen", "paris", "france")):
        return Result(seconds)  # Not a text that the English benchmarks suit.
    return Result(seconds, evaluate(vectors).accuracy, evaluate_similarity(vectors).spearman)


def mean(results: list[Result]) -> Result:
    return Result(*map(statistics.fmean, zip(*results, strict=True)))


def _row(name: str, ours: Result, theirs: Result) -> Row:
    accuracy = f"{ours.accuracy:.1%}, {theirs.accuracy:.1%}"
    quality = f"{accuracy}; {ours.wordsim:.2f}, {theirs.wordsim:.2f}"
    return Row(name, ours.seconds, theirs.seconds, None, ours.megabytes, quality)
