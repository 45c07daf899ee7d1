"""Training beside gensim: the same settings, the same number of workers, timed in turn."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import gensim

from w2vlab import Corpus, Vectors, Word2Vec, evaluate, evaluate_similarity
from w2vlab.training import PRESETS

REFERENCE = {"vector_size": 300, "sample": 1e-5, "alpha": 0.025, "epochs": 3}
HIERARCHICAL = {"objective": "hierarchical_softmax"}
# Each job's settings, and the modes of ours that are timed against its one gensim run.
SHARING = {
    ", shared negatives": {"shared_negatives": True},
    ", per-pair": {"shared_negatives": False},
}
JOBS: dict[str, tuple[dict[str, Any], dict[str, dict[str, Any]]]] = {
    "reference": (REFERENCE, SHARING),
    "cbow": (REFERENCE | {"architecture": "cbow"}, SHARING),
    "skipgram-hs": (REFERENCE | HIERARCHICAL, {"": {}}),
    "cbow-hs": (REFERENCE | HIERARCHICAL | {"architecture": "cbow"}, {"": {}}),
    "gensim-defaults": (PRESETS["gensim"], SHARING),
}


class Result(NamedTuple):
    seconds: float
    accuracy: float
    wordsim: float


def _scored(seconds: float, vectors: Vectors) -> Result:
    return Result(seconds, evaluate(vectors).accuracy, evaluate_similarity(vectors).spearman)


def train_ours(corpus: Corpus, settings: dict[str, Any]) -> Result:
    began = time.perf_counter()
    model = Word2Vec(**settings).fit(corpus, progress=False)
    return _scored(time.perf_counter() - began, model.vectors)


def train_gensim(lines: Path, settings: dict[str, Any]) -> Result:
    """Its vocabulary pass is not timed, just as our corpus is encoded already."""
    ours = Word2Vec(**settings)
    same = "vector_size", "window", "min_count", "sample", "alpha", "min_alpha", "seed", "workers"
    tree = ours.objective == "hierarchical_softmax"
    model = gensim.models.Word2Vec(
        sg=int(ours.architecture == "skipgram"),
        hs=int(tree),
        negative=0 if tree else ours.negative,
        **{name: getattr(ours, name) for name in same},
    )
    model.build_vocab(corpus_file=str(lines))
    began = time.perf_counter()
    model.train(corpus_file=str(lines), total_words=model.corpus_total_words, epochs=ours.epochs)
    return _scored(time.perf_counter() - began, Vectors.from_gensim(model.wv))


def compare(job: str, corpus: Corpus, lines: Path, workers: int, seeds: int) -> Iterator[str]:
    """Table rows of means over the seeds."""
    base, modes = JOBS[job]
    if job != "reference":
        modes = modes | {", at gensim's real rate": _real_rate(base, workers)}
    for mode in modes.values():  # Compile first.
        Word2Vec(**base | mode | {"epochs": 1, "vector_size": 8}).fit("demo", progress=False)
    theirs, ours = [], {name: [] for name in modes}
    for seed in range(seeds):
        settings = base | {"seed": seed, "workers": workers}
        theirs.append(train_gensim(lines, settings))
        for name, mode in modes.items():
            ours[name].append(train_ours(corpus, settings | mode))
    peer = _mean(theirs)
    for name, results in ours.items():
        yield _row(job + name, results, peer)
    if job == "gensim-defaults":
        yield _row(
            "our defaults against gensim's", [train_ours(corpus, {"workers": workers})], peer
        )


def _real_rate(settings: dict[str, Any], workers: int) -> dict[str, Any]:
    """Our default mode, with the mean learning rate that gensim really has.

    In `corpus_file` mode each worker sets its own words against those of all workers, so the rate
    falls too slowly within an epoch. That helps a model that is far from trained.
    """
    alpha = settings["alpha"] * (1 + (1 - 1 / workers) / settings["epochs"])
    return {"alpha": alpha, "shared_negatives": True}


def scaling(corpus: Corpus, workers: int) -> Iterator[str]:
    """One epoch of each job on one worker and on several."""
    for job, (base, modes) in list(JOBS.items())[:4]:
        for name, mode in modes.items():
            settings = base | mode | {"epochs": 1}
            one, several = (
                Word2Vec(**settings, workers=count)
                .fit(corpus, progress=False)
                .history["seconds"][0]
                for count in (1, workers)
            )
            yield f"| {job}{name} | {one:.2f} s | {several:.2f} s | {one / several:.2f}x |"


def _mean(results: list[Result]) -> Result:
    return Result(*map(statistics.mean, zip(*results, strict=True)))


def _row(name: str, results: list[Result], peer: Result) -> str:
    own, times = _mean(results), [result.seconds for result in results]
    spread = f" ({min(times):.1f} to {max(times):.1f})" if len(times) > 1 else ""
    return (
        f"| {name} | {own.seconds:.1f} s{spread} | {peer.seconds:.1f} s | "
        f"{peer.seconds / own.seconds:.1f}x | {own.accuracy:.1%}, {peer.accuracy:.1%} | "
        f"{own.wordsim:.3f}, {peer.wordsim:.3f} |"
    )
