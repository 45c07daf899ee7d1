"""What threads gain, what the schedule for a large machine costs, and the kernels' floors."""

import itertools
import statistics
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.measure import REFERENCE, Inputs, Row, timed
from benchmarks.training import JOBS, mean, train_ours
from w2vlab import Corpus, Word2Vec
from w2vlab.compiled.jit import noalloc_kernel
from w2vlab.compiled.rows import MOST_ROWS
from w2vlab.compiled.simd import LANES, load, on_stack, prefetch, splat, store, total
from w2vlab.training import Settings, architectures
from w2vlab.training.objectives import deal_pairs, plan_steps
from w2vlab.training.passages import read_passage
from w2vlab.training.plan import LINKS_IN_A_PLAN, TERMS_IN_A_STEP, Plan, plan_of
from w2vlab.training.steps import take_steps
from w2vlab.training.trainer import Trainer

_MANY_CORES = 16
_PLANS, _ROWS_AHEAD, _SUMS = 300, 8, 12
_SUM_VALUES, _MULTIPLY_ROUNDS = _SUMS * LANES, 10_000_000
_MODES = {
    job + name: REFERENCE | changes | mode
    for job, (changes, modes) in JOBS.items()
    for name, (mode, _) in modes.items()
}


def workers(inputs: Inputs) -> Iterator[Row]:
    """One epoch. The peer is one worker."""
    corpus = Corpus.load(inputs.corpus)
    for name, settings in _MODES.items():
        models = (Word2Vec(**settings | {"epochs": 1}, workers=n) for n in (inputs.workers, 1))
        seconds = (model.fit(corpus, progress=False).history["seconds"][0] for model in models)
        yield Row(name, *seconds, goal="1.7x")


def many_cores(inputs: Inputs) -> Iterator[Row]:
    """The reference job in 16 classes, all done by one worker. The peer has 2 classes."""
    many, few = (REFERENCE | {"word_classes": count, "workers": 1} for count in (_MANY_CORES, 2))
    both = [
        [train_ours(inputs.corpus, settings | {"seed": seed}) for settings in (many, few)]
        for seed in range(inputs.seeds)
    ]
    ours, peer = (mean(list(results)) for results in zip(*both, strict=True))

    trainer, busiest, even = Trainer(Corpus.load(inputs.corpus), Settings(**many)), 0, 0
    for _ in itertools.islice(_batches(trainer), 10):
        sizes = trainer.work.buckets.sizes[:, : len(trainer.work.lanes)]
        turns = np.array([np.roll(sizes, -turn, 0).diagonal() for turn in range(len(sizes))])
        busiest, even = busiest + turns.max(axis=1).sum(), even + turns.mean(axis=1).sum()
    quality = (
        f"{ours.accuracy:.1%}, {peer.accuracy:.1%}; a turn's busiest thread has "
        f"{busiest / even - 1:.0%} more pairs than the mean"
    )
    name = f"{len(trainer.work.lanes)} classes"
    yield Row(name, ours.seconds, peer.seconds, "0.8x", ours.megabytes, quality)


def floors(inputs: Inputs) -> Iterator[Row]:
    """One thread's steps for a prediction. The peer is the higher of two floors.

    One is their multiply-adds at this core's peak. The other is a loop that only reads and
    writes the same rows in the same order.
    """
    corpus = Corpus.load(inputs.corpus)
    peak = _SUM_VALUES * _MULTIPLY_ROUNDS / timed(lambda: _multiply(_MULTIPLY_ROUNDS, 0.5), 4)
    for name, settings in _MODES.items():
        trainer = Trainer(corpus, Settings(**settings, word_classes=2))
        matrix, plans, predictions = trainer.network.matrix, [], 0.0
        matrix += 1e-3
        for share in _batches(trainer):
            plans += _plans(trainer)
            predictions += share / 2  # They are for one class of the two.
            if sum(len(plan.rows) for plan in plans) > _PLANS * LINKS_IN_A_PLAN:
                break
        rows = np.concatenate([plan.rows[: plan.steps["start"][-1]] for plan in plans])
        multiplies = 3 * matrix.shape[1] * sum(map(_count_terms, plans))
        pairs = [
            (_take_all(plans, trainer.network), timed(lambda m=matrix, r=rows: _touch(m, r)))
            for _ in range(5)
        ]
        steps, moving = (
            statistics.median(times) / predictions for times in zip(*pairs, strict=True)
        )
        arithmetic = multiplies / peak / predictions
        quality = (
            f"{multiplies / predictions:,.0f} multiply-adds, {arithmetic * 1e9:.0f} ns; "
            f"{2 * len(rows) * matrix.strides[0] / predictions / 1e3:.1f} kB, {moving * 1e9:.0f} ns"
        )
        yield Row(name, steps, max(arithmetic, moving), quality=quality)


def _batches(trainer: Trainer) -> Iterator[int]:
    """Fill the buckets again and again, and give the number of pairs in them."""
    work, lanes, cbow = trainer.work, trainer.work.lanes, trainer.settings.architecture == "cbow"
    pair_up = architectures.cbow_pairs if cbow else architectures.skipgram_pairs
    objective = trainer.sampler.objective(trainer.settings.alpha)
    for text, _, _ in trainer.passages(np.random.default_rng(0)):
        for lane in range(len(lanes)):
            read_passage(text, lanes, lane)
        lanes["reader"] = lanes["seen"] = 0
        while np.any(lanes["seen"] < lanes["centers"] if cbow else lanes["reader"] < len(lanes)):
            dealt = 0
            for lane in range(len(lanes)):
                pair_up(lane, text, trainer.network, work)
                pairs = work.pairs[lane, : lanes["pairs"][lane]]
                dealt += deal_pairs(pairs, objective, lanes, lane, work.buckets, work.grouping)
            yield dealt


def _plans(trainer: Trainer) -> Iterator[Plan]:
    """Copies of the first class's plans."""
    work, objective = trainer.work, trainer.sampler.objective(trainer.settings.alpha)
    plan = plan_of(work.plans, 0)
    for links, size in zip(work.buckets.links[:, 0], work.buckets.sizes[:, 0], strict=True):
        for first in range(0, size, LINKS_IN_A_PLAN):
            count = plan_steps(
                links[:size][first:][:LINKS_IN_A_PLAN], objective, 0, work.lanes, plan
            )
            yield plan._replace(
                steps=plan.steps[: count + 1].copy(),
                rows=plan.rows[: plan.steps["start"][count] + 64].copy(),
                weights=plan.weights[: (count + 1) * TERMS_IN_A_STEP].copy(),
            )


def _count_terms(plan: Plan) -> int:
    weights = plan.weights.reshape(len(plan.steps), -1, MOST_ROWS)[:-1]
    return np.count_nonzero(weights[np.arange(weights.shape[1]) < plan.steps["inputs"][:-1, None]])


def _take_all(plans: list[Plan], network: Any) -> float:
    """Less the time that the calls themselves take."""
    busy, idle = (timed(lambda n=n: [_take(plan, n, network) for plan in plans]) for n in (1, 0))
    return busy - idle


@noalloc_kernel
def _take(plan: Plan, times: int, network: Any) -> None:
    for _ in range(times):
        take_steps(plan, len(plan.steps) - 1, network)


@noalloc_kernel
def _touch(matrix: np.ndarray, rows: np.ndarray) -> None:
    for place in range(len(rows) - _ROWS_AHEAD):
        row, upcoming = rows[place] * matrix.shape[1], rows[place + _ROWS_AHEAD] * matrix.shape[1]
        for column in range(0, matrix.shape[1], LANES):
            prefetch(matrix, upcoming + column, True)
            store(matrix, row + column, load(matrix, row + column) + 1e-9)


@noalloc_kernel
def _multiply(rounds: int, factor: float) -> float:
    sums, result = on_stack(_SUM_VALUES, np.float32), 0.0
    for slot in range(_SUMS):
        store(sums, slot * LANES, splat(slot))
    for _ in range(rounds):
        for slot in range(_SUMS):
            store(sums, slot * LANES, load(sums, slot * LANES) * factor + factor)
    for slot in range(_SUMS):
        result += total(load(sums, slot * LANES))
    return result
