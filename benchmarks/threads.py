"""What threads gain, and what would limit a machine with many of them."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any
from unittest import mock

import numpy as np

from benchmarks.measure import REFERENCE, Inputs, Row, timed
from benchmarks.tracing import trace
from benchmarks.training import JOBS
from w2vlab import Corpus, Word2Vec
from w2vlab.compiled.pool import AdaptivePool
from w2vlab.training import Settings
from w2vlab.training.cpu import CpuBackend
from w2vlab.training.task import Task

_MODES = {
    job + name: REFERENCE | changes | mode
    for job, (changes, modes) in JOBS.items()
    for name, mode in modes.items()
}
_COUNTED_PREDICTIONS = 3_000_000


def workers(inputs: Inputs) -> Iterator[Row]:
    """One epoch. The peer is one worker."""
    corpus = Corpus.load(inputs.corpus)
    for name, settings in _MODES.items():
        models = (Word2Vec(**settings | {"epochs": 1}, workers=n) for n in (inputs.workers, 1))
        seconds = (model.fit(corpus, progress=False).history["seconds"][0] for model in models)
        yield Row(name, *seconds)


def many_cores(inputs: Inputs) -> Iterator[Row]:
    """The whole of `fit` with one worker, and what in it would not shrink with more."""
    corpus = Corpus.load(inputs.corpus)
    for name, settings in _MODES.items():
        Word2Vec(**settings | {"epochs": 1, "vector_size": 8}).fit("demo", progress=False)
        seconds, in_kernels = _time_in_kernels(corpus, settings)
        figures = f"{1 - in_kernels / seconds:.1%} outside the kernels; {_waits(corpus, settings)}"
        yield Row(name, seconds, quality=figures)


def _time_in_kernels(corpus: Corpus, settings: dict[str, Any]) -> tuple[float, float]:
    with mock.patch.object(AdaptivePool, "account") as account:
        seconds = timed(lambda: Word2Vec(**settings, workers=1).fit(corpus, progress=False))
    return seconds, sum(call.args[0] for call in account.call_args_list)


def _waits(corpus: Corpus, settings: dict[str, Any]) -> str:
    """Counted in the trainer's own loop, which takes no steps meanwhile."""
    backend, calls = CpuBackend(Task(corpus, Settings(**settings, workers=1))), Counter()

    def counted(name: str) -> Callable[..., bool]:
        return lambda *_: calls.update([name]) or True

    def stop_in_time(_: float) -> None:
        if backend.work.states["predictions"].sum() > _COUNTED_PREDICTIONS:
            raise StopIteration

    skipped = dict.fromkeys(["plan_steps", "take_steps"], lambda *_: 0)
    trace(backend, wait_for_all=counted("barriers"), plan_of=counted("passes"), **skipped)
    with suppress(StopIteration):
        backend.epoch(np.random.default_rng(0), lambda _: settings["alpha"], stop_in_time)
    partitions, predictions = backend.sizes.partitions, backend.work.states["predictions"].sum()
    return (
        f"{partitions} partitions; {calls['barriers'] / predictions * 1e6:,.1f} barriers for a "
        f"million predictions; {predictions / calls['passes'] / partitions**2:,.0f} in a turn"
    )
