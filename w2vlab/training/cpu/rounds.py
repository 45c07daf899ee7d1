"""The loop that each thread runs: read a round of text, fill its cells, and take them in turn.

A thread keeps a few partitions of outputs, which so stay in its cache, and the shards and
partitions of inputs with the same numbers. No row is ever in two threads' hands, and each row gets
its updates in one fixed order, so the result is the same on any number of threads.
"""

from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled.jit import noalloc, noalloc_inlined, noalloc_kernel
from w2vlab.compiled.threads import count_up, wait_for_all, wait_for_count
from w2vlab.training.cpu.bundles import Cells
from w2vlab.training.cpu.centers import Centers, gather_centers, pair_centers, sort_centers
from w2vlab.training.cpu.contexts import (
    Contexts,
    average_contexts,
    damp_bursts,
    measure_contexts,
    move_contexts,
    pair_contexts,
)
from w2vlab.training.cpu.network import Network, shrink
from w2vlab.training.cpu.objectives import bundle_pairs, plan_steps, take_steps
from w2vlab.training.cpu.pairs import Grouping, group_by_target
from w2vlab.training.cpu.parts import Parts, compose_words, measure_words, move_parts
from w2vlab.training.cpu.plan import Plan, plan_of
from w2vlab.training.cpu.reading import Text, read_shard

# One for each number of a shard or partition.
STATE = np.dtype(
    [
        ("random", np.uint64),
        ("centers", np.int64),  # How many the shard has,
        ("end", np.int64),  # and where its tokens end.
        ("shard", np.int64),  # The shard whose centres the partition is going through,
        ("seen", np.int64),  # and how many of those are behind it.
        ("gathered", np.int64),  # How many centres it holds,
        ("paired", np.int64),  # and how many of those it has paired up.
        ("pairs", np.int64),  # How many pairs it holds,
        ("bundled", np.int64),  # and how many of those have gone into cells.
        ("overflowed", np.int64),
        ("predictions", np.int64),
        ("loss", np.float64),
        ("margin", np.int64, 20),
    ],
    align=True,
)


class Workspace(NamedTuple):
    """How the threads share the work, and the room that they have for it."""

    states: np.ndarray
    threads: int
    barrier: np.ndarray
    order: np.ndarray  # Of the cells.
    input_starts: np.ndarray  # The first row of each partition.
    output_starts: np.ndarray
    decay: float  # η times the epochs of weight decay that are due.
    by_target: bool  # Whether pairs are grouped by their targets.
    made: np.ndarray  # [thread]: room for pairs before that.
    pairs: np.ndarray  # [shard]
    grouping: Grouping
    cells: Cells
    plans: Plan


@noalloc_kernel
def train_skipgram(
    thread: int, text: Text, objective: Any, network: Network, work: Workspace, centers: Centers,
    parts: Parts | None,
) -> None:  # fmt: skip
    """A centre's own row is the input, so a cell's inputs are one partition of H."""
    states, (first, last), passes = work.states, _partitions_of(thread, work), 0
    _decay(first, last, network, work, parts)
    for first_span in range(0, len(text.starts), text.spans_in_a_round):
        for shard in range(first, last):
            read_shard(text, first_span, shard, states[shard])
            sort_centers(centers, shard, states[shard], text)
        going = wait_for_all(work.barrier)
        if parts is not None:
            compose_words(parts, text, states, network, thread, first, last)
        while going:
            for partition in range(first, last):
                _fill_cells(thread, partition, text, objective, network, work, centers)
                count_up(work.barrier, partition)
            _take_turns(thread, passes, objective, network, work)
            going, passes = _any_overflowed(states) and wait_for_all(work.barrier), passes + 1
        if parts is not None:
            _move_parts(thread, first, last, network, work, parts)


@noalloc_kernel
def train_cbow(
    thread: int, text: Text, objective: Any, network: Network, work: Workspace, contexts: Contexts,
    parts: Parts | None,
) -> None:  # fmt: skip
    """A window's mean is the input, so a cell's inputs are one shard's means."""
    states, (first, last), passes = work.states, _partitions_of(thread, work), 0
    _decay(first, last, network, work, parts)
    for first_span in range(0, len(text.starts), text.spans_in_a_round):
        for shard in range(first, last):
            state, pairs = states[shard], work.pairs[shard]
            read_shard(text, first_span, shard, state)
            _hold(thread, shard, pair_contexts(contexts, shard, state, text, pairs), work)
            _empty_cells(shard, work)
            _bundle(thread, shard, objective, work)
        if not wait_for_all(work.barrier):
            return
        if parts is not None:
            compose_words(parts, text, states, network, thread, first, last)
            wait_for_all(work.barrier)
        for shard in range(first, last):
            average_contexts(contexts, shard, states[shard].pairs, text, network, thread)
            count_up(work.barrier, shard)
        _take_turns(thread, passes, objective, network, work)
        _move_in_turns(thread, passes + 1, text, network, work, contexts)
        passes += 2
        if parts is not None:
            _move_parts(thread, first, last, network, work, parts)


@noalloc_inlined
def _partitions_of(thread: int, work: Workspace) -> tuple[int, int]:
    count = len(work.states)
    return thread * count // work.threads, (thread + 1) * count // work.threads


@noalloc_inlined
def _fill_cells(
    thread: int, partition: int, text: Text, objective: Any, network: Network, work: Workspace,
    centers: Centers,
) -> None:  # fmt: skip
    """With the round's pairs. If they overflow a cell, the rest wait for another pass."""
    state = work.states[partition]
    _empty_cells(partition, work)
    while _bundle(thread, partition, objective, work):
        if state.paired == state.gathered:
            if state.shard == len(work.states):
                return
            gather_centers(centers, partition, state, work.grouping, thread)
        pairs = work.pairs[partition]
        _hold(
            thread, partition, pair_centers(centers, partition, state, text, network, pairs), work
        )


@noalloc_inlined
def _hold(thread: int, shard: int, count: int, work: Workspace) -> None:
    if work.by_target:
        made, pairs = work.made[thread, :count], work.pairs[shard]
        for place in range(count):
            made[place] = pairs[place]
        group_by_target(made, work.cells.longest_run, work.grouping, thread, pairs)
    work.states[shard].pairs, work.states[shard].bundled = count, 0


@noalloc_inlined
def _empty_cells(shard: int, work: Workspace) -> None:
    for partition in range(len(work.states)):
        work.cells.sizes[shard, partition] = 0


@noalloc_inlined
def _bundle(thread: int, shard: int, objective: Any, work: Workspace) -> bool:
    """Whether all the pairs that a shard holds went into its cells."""
    state = work.states[shard]
    waiting = work.pairs[shard, state.bundled : state.pairs]
    count = bundle_pairs(waiting, objective, state, work.cells, shard, thread)
    state.bundled, state.predictions = state.bundled + count, state.predictions + count
    state.overflowed = count < len(waiting)
    return not state.overflowed


@noalloc_inlined
def _any_overflowed(states: Any) -> bool:
    found = 0
    for state in states:
        found += state.overflowed
    return found > 0


@noalloc_inlined
def _wait_for_turn(work: Workspace, passes: int, turn: int, counter: int) -> bool:
    """In each pass a counter goes up once when its rows are ready, and once after each turn."""
    return wait_for_count(work.barrier, counter, passes * (len(work.states) + 1) + 1 + turn)


@noalloc_inlined
def _take_turns(
    thread: int, passes: int, objective: Any, network: Network, work: Workspace
) -> None:
    """Train the thread's cells. Each waits only for the one that had its inputs before."""
    (first, last), plan = _partitions_of(thread, work), plan_of(work.plans, thread)
    for cell in work.order:
        turn, inputs, outputs = cell[0], cell[1], cell[2]
        if not first <= outputs < last:
            continue
        if not _wait_for_turn(work, passes, turn, inputs):
            return
        bundles = work.cells.bundles[inputs, outputs, : work.cells.sizes[inputs, outputs]]
        state = work.states[outputs]
        for place in range(0, len(bundles), objective.bundles_in_a_plan):
            some = bundles[place : place + objective.bundles_in_a_plan]
            count = plan_steps(some, objective, outputs, state, plan)
            state.loss += take_steps(objective, plan, count, network)
        count_up(work.barrier, inputs)


@noalloc_inlined
def _move_in_turns(
    thread: int, passes: int, text: Text, network: Network, work: Workspace, contexts: Contexts
) -> None:
    """The thread's shards move their context words, in one partition of H after another."""
    first, last = _partitions_of(thread, work)
    for shard in range(first, last):
        measure_contexts(contexts, shard, work.states[shard].pairs, network)
        damp_bursts(contexts, shard, work.states[shard].end, text, network.alpha, thread)
        count_up(work.barrier, shard)
    for cell in work.order:
        turn, partition, shard = cell[0], cell[1], cell[2]
        if first <= shard < last and _wait_for_turn(work, passes, turn, partition):
            count = work.states[shard].pairs if network.gain else 0
            start, stop = work.input_starts[partition], work.input_starts[partition + 1]
            move_contexts(contexts, shard, count, text, network, thread, start, stop)
            count_up(work.barrier, partition)


@noalloc_inlined
def _move_parts(
    thread: int, first: int, last: int, network: Network, work: Workspace, parts: Parts
) -> None:
    for partition in range(first, last):
        measure_words(parts, network, partition)
    if wait_for_all(work.barrier) and network.gain:
        move_parts(parts, network, thread, parts.bounds[first], parts.bounds[last])


@noalloc
def _decay(first: int, last: int, network: Network, work: Workspace, parts: Parts | None) -> None:
    if work.decay:
        shrink(network, work.output_starts[first], work.output_starts[last], work.decay)
    if work.decay and network.gain:
        base, bounds = network.first_input, work.input_starts
        if parts is not None:
            base, bounds = network.first_part, parts.bounds
        shrink(network, base + bounds[first], base + bounds[last], work.decay)
