"""Sets a task up for the kernels, and runs them chunk by chunk on a pool of threads."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from w2vlab.compiled.pool import AdaptivePool
from w2vlab.compiled.rows import MOST_ROWS, padded_zeros
from w2vlab.compiled.simd import LANES
from w2vlab.compiled.threads import new_barrier
from w2vlab.training.cpu.bundles import new_cells
from w2vlab.training.cpu.centers import new_centers
from w2vlab.training.cpu.contexts import new_contexts
from w2vlab.training.cpu.network import Network
from w2vlab.training.cpu.objectives import Objective, new_objective
from w2vlab.training.cpu.pairs import PAIR, new_grouping, separate
from w2vlab.training.cpu.partitions import Layout, cell_order, lay_out
from w2vlab.training.cpu.parts import compose_all, new_parts
from w2vlab.training.cpu.plan import new_plans
from w2vlab.training.cpu.reading import Text, chunks, new_text
from w2vlab.training.cpu.rounds import STATE, Workspace, train_cbow, train_skipgram
from w2vlab.training.cpu.sizes import choose_sizes, most_merged
from w2vlab.training.cpu.transfer import LiveWeights
from w2vlab.training.task import Task
from w2vlab.training.weights import Weights

_PAIRS_FOR_A_DECAYED_ROW = 4  # So that decay is a small part of the work.


class CpuBackend:
    """A `training.trainer.Backend`."""

    def __init__(self, task: Task) -> None:
        self.task, self.sizes = task, choose_sizes(task)
        settings, sizes, count = task.settings, self.sizes, self.sizes.partitions
        self._threads = threads = min(task.threads, count)
        self._pool = AdaptivePool(threads)
        self.inputs, self.outputs = _lay_out_rows(task, count)
        self.layouts = [self.outputs, self.inputs]
        self.layouts += [lay_out(count, task.as_part)] if task.parts else []

        copies = len(self.inputs.rows) if task.parts else 0
        means = 2 * sizes.centers * count * task.is_cbow
        self.network = _new_network(task, self.layouts, copies + means)
        self.objective = new_objective(task, self.inputs, self.outputs)
        self.text = new_text(task, self.inputs.rows, sizes.span, sizes.spans, count)
        self.work = self._new_workspace()
        spare = self.network.zeros + 1
        self.parts = None
        if task.parts:
            self.parts = new_parts(task.parts, self.inputs, self.layouts[2], spare, threads)
        self.kernel = train_cbow if task.is_cbow else train_skipgram
        self.architecture: Any = (
            new_contexts(task, self.text, spare + copies, sizes.centers, threads)
            if task.is_cbow
            else new_centers(sizes, self.inputs, threads)
        )
        self._live = LiveWeights(self.network, settings.vector_size, self.layouts, task.threads)

    def compile(self) -> None:
        self._train(self.text, self.objective, self.network, 0.0, 0, 1, new_barrier(1))

    def assign(self, weights: Weights) -> None:
        self._live.assign(weights)

    def weights(self, recenter: bool) -> Weights:
        if self.parts:
            compose_all(self.parts, self.network)
        return self._live.copy(recenter)

    def epoch(
        self,
        random: np.random.Generator,
        rate_at: Callable[[float], float],
        on_progress: Callable[[float], None],
        held_out: bool = False,
        locked: bool = False,
    ) -> float | None:
        states, decay, since_decay = self.work.states, 0.0, 0.0
        states[:] = 0
        states["random"] = random.integers(2**63, size=len(states))
        between_decays = _PAIRS_FOR_A_DECAYED_ROW * self.network.zeros / self.task.load.pairs
        for chunk, before, after in chunks(self.text, self.sizes.rounds, held_out, random):
            alpha = rate_at((before + after) / 2)
            decay, since_decay = decay + alpha * (after - before), since_decay + after - before
            due = 0.0
            if self.task.settings.weight_decay and (since_decay >= between_decays or after == 1):
                due, decay, since_decay = decay, 0.0, 0.0
            network = self.network._replace(alpha=alpha, gain=float(not locked))
            objective = self.objective._replace(most_merged=most_merged(self.task, alpha))
            share = partial(self._train, chunk, objective, network, due)
            self._pool.run(share, amount=len(chunk.starts) + 1)
            if not np.isfinite(states["loss"].sum()):
                break
            on_progress(after)
        predictions = int(states["predictions"].sum())
        return float(states["loss"].sum()) / predictions if predictions else None

    def _train(
        self, text: Text, objective: Objective, network: Network, decay: float, thread: int,
        threads: int, barrier: np.ndarray,
    ) -> None:  # fmt: skip
        order = cell_order(self.sizes.partitions, threads)
        work = self.work._replace(threads=threads, barrier=barrier, order=order, decay=decay)
        self.kernel(thread, text, objective, network, work, self.architecture, self.parts)

    def _new_workspace(self) -> Workspace:
        sizes, threads, by_target = self.sizes, self._threads, self.task.tree is not None
        count = sizes.partitions
        return Workspace(
            states=np.zeros(count, STATE),
            threads=1,
            barrier=new_barrier(1),
            order=cell_order(count, 1),
            input_starts=self.inputs.starts,
            output_starts=self.outputs.starts,
            decay=0.0,
            by_target=by_target,
            made=separate(threads, sizes.pairs * by_target, PAIR),
            pairs=separate(count, sizes.pairs, PAIR),
            grouping=new_grouping(threads, sizes.pairs if by_target else sizes.centers),
            cells=new_cells(sizes, self.task.is_cbow, threads),
            plans=new_plans(threads),
        )


def _lay_out_rows(task: Task, partitions: int) -> tuple[Layout, Layout]:
    """Those of H and of Z. Where both have a row for each word, a token names either."""
    if task.tree is None:
        layout = lay_out(partitions, task.as_input, task.as_output, task.noise)
        return layout, layout
    # A path makes fewer, fuller steps if it stays in one partition for a band of several levels.
    # Near the root, so few nodes have so much work that their bands must be thin.
    share = task.as_output.sum() / task.as_target.sum() / partitions
    thin = int(np.clip(2 * round(share / 2), 1, MOST_ROWS))
    upper = np.arange(0, MOST_ROWS - thin + 1, thin)
    lower = np.arange(upper[-1] + thin, task.tree.lengths.max(), MOST_ROWS)
    tops = task.tree.band_tops(np.concatenate([upper, lower]))
    loads = task.as_output * (tops == np.arange(len(tops)))  # A step for each visit to a band.
    return lay_out(partitions, task.as_input), lay_out(partitions, loads, leaders=tops)


def _new_network(task: Task, layouts: list[Layout], spare: int) -> Network:
    """With all weights zero."""
    ends = np.cumsum([len(layout.rows) for layout in layouts]).tolist()
    rows = ends[-1] + spare + 2
    factors, decays = np.ones(rows + LANES, np.float32), np.zeros(rows, np.float32)
    # With subwords, the rows of H are only composed. Their parts have the rates.
    for layout, end, (rates, shrinking) in zip(
        (layouts[0], layouts[-1]),
        (ends[0], ends[-1]),
        (task.of_outputs, task.of_inputs),
        strict=True,
    ):
        places = end - len(layout.rows) + layout.rows
        factors[places], decays[places] = rates, shrinking
    factors[: ends[0]] = np.sqrt(factors[: ends[0]])
    matrix = padded_zeros(rows, task.settings.vector_size)
    return Network(matrix, ends[0], ends[1], ends[-1], factors, decays, alpha=0.0, gain=1.0)
