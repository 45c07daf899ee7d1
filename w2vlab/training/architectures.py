"""The architecture's choice: which input predicts which words. These loops run on each thread.

Every lane pairs up a batch and deals it into buckets. Then each class of outputs goes through the
lanes in turns, all at different ones. No row is ever in two threads' hands, so the result is the
same on any number.
"""

from typing import NamedTuple

import numpy as np

from w2vlab.compiled.jit import noalloc_inlined, noalloc_inlined_kernel, noalloc_kernel
from w2vlab.compiled.simd import prefetch
from w2vlab.compiled.threads import wait_for_all
from w2vlab.training.buckets import Buckets
from w2vlab.training.contexts import (
    Contexts,
    average_contexts,
    mean_row,
    measure_moves,
    move_contexts,
)
from w2vlab.training.links import Grouping, group_by_target, put
from w2vlab.training.objectives import Objective, deal_pairs, plan_steps
from w2vlab.training.passages import Text, read_passage
from w2vlab.training.plan import LINKS_IN_A_PLAN, Plan, plan_of
from w2vlab.training.sampling import draw_window
from w2vlab.training.steps import Network, take_steps

_CENTERS_AHEAD = 12


class Work(NamedTuple):
    """How the lanes share the work, and the room that each has for it."""

    lanes: np.ndarray
    threads: int
    barrier: np.ndarray
    batch: int  # Centres that a lane pairs up at once.
    grouped: int  # Skip-gram: how many centres that are the same word go together.
    input_starts: np.ndarray  # The first word of each class.
    reaches: np.ndarray  # An alias table of window sizes, less one.
    centers: np.ndarray  # [lane]: a batch's centres, as they come and then in groups.
    pairs: np.ndarray  # [lane]: what each input should predict.
    grouping: Grouping
    buckets: Buckets
    plans: Plan
    contexts: Contexts


@noalloc_kernel
def train_skipgram(
    thread: int, text: Text, objective: Objective, network: Network, work: Work
) -> None:
    """A lane owns one class of centres, whose rows it moves in place."""
    finished = not _read(thread, text, work, False)
    while not finished:
        for lane in range(thread, len(work.lanes), work.threads):
            if work.lanes[lane].dealt == work.lanes[lane].pairs:
                skipgram_pairs(lane, text, network, work)
            _deal(lane, objective, work, work.lanes[lane].reader == len(work.lanes))
        finished = not wait_for_all(work.barrier) or _all_done(work)
        take_turns(thread, objective, network, work)


@noalloc_kernel
def train_cbow(thread: int, text: Text, objective: Objective, network: Network, work: Work) -> None:
    """A lane owns the text that it read. Context rows move after each batch, class by class."""
    lanes, contexts, starts = work.lanes, work.contexts, work.input_starts
    mine = range(thread, len(lanes), work.threads)
    finished = not _read(thread, text, work, True)
    while not finished:
        for lane in mine:
            cbow_pairs(lane, text, network, work)
            _deal(lane, objective, work, lanes[lane].seen == lanes[lane].centers)
        finished = not wait_for_all(work.barrier) or _all_done(work)
        for lane in mine:
            average_contexts(contexts, lane, lanes[lane].pairs, text, network)
        wait_for_all(work.barrier)
        take_turns(thread, objective, network, work)
        for turn in range(len(lanes) if network.gain else 0):
            if turn:
                wait_for_all(work.barrier)
            for lane in mine:
                index, count = (lane + turn) % len(lanes), lanes[lane].pairs
                if not turn:
                    measure_moves(contexts, lane, count, network)
                move_contexts(
                    contexts, lane, count, text, network, starts[index], starts[index + 1]
                )


@noalloc_inlined_kernel
def _read(thread: int, text: Text, work: Work, own_text: bool) -> bool:
    for lane in range(thread, len(work.lanes), work.threads):
        read_passage(text, work.lanes, lane)
        work.lanes[lane].reader, work.lanes[lane].seen = lane if own_text else 0, 0
    return wait_for_all(work.barrier)


@noalloc_inlined_kernel
def _deal(lane: int, objective: Objective, work: Work, last_batch: bool) -> None:
    state = work.lanes[lane]
    waiting = work.pairs[lane, state.dealt : state.pairs]
    dealt = deal_pairs(waiting, objective, work.lanes, lane, work.buckets, work.grouping)
    state.dealt, state.predictions = state.dealt + dealt, state.predictions + dealt
    state.done = last_batch and dealt == len(waiting)


@noalloc_inlined
def _all_done(work: Work) -> bool:
    done = 0
    for lane in work.lanes:
        done += lane.done
    return done == len(work.lanes)


@noalloc_kernel
def skipgram_pairs(lane: int, text: Text, network: Network, work: Work) -> None:
    """Pair each of the lane's next centres with each word of its window."""
    state, tokens, pairs = work.lanes[lane], text.tokens, work.pairs[lane]
    centers, found = work.centers[lane], np.uint64(0)
    start, end = work.input_starts[lane], work.input_starts[lane + 1]
    while found < work.batch and state.reader < len(work.lanes):
        stop = min(work.lanes[state.reader].centers, state.seen + work.batch - np.int64(found))
        for center in text.centers[state.reader, state.seen : stop]:
            put(centers, found, center.input, center.target)
            found += np.uint64((start <= center.target) & (center.target < end))
        state.seen = stop
        if stop == work.lanes[state.reader].centers:
            state.reader, state.seen = state.reader + 1, 0

    count, in_groups = np.uint64(0), centers[work.batch :]
    group_by_target(centers[:found], work.grouped, work.grouping, lane, in_groups)
    for number in range(found):
        prefetch(tokens, in_groups[number + np.uint64(_CENTERS_AHEAD)].input, False)
        middle, row = in_groups[number].input, network.first_input + in_groups[number].target
        left, right = draw_window(state, work.reaches, tokens, middle)
        for position in range(left, right):
            count = put(pairs, count, row, tokens[np.uint64(position + (position >= middle))])
    state.pairs, state.dealt = count, 0


@noalloc_kernel
def cbow_pairs(lane: int, text: Text, network: Network, work: Work) -> None:
    """Give each of the lane's next centres a window, whose mean should predict it."""
    state, count = work.lanes[lane], np.uint64(0)
    stop = min(state.centers, state.seen + work.batch)
    for center in text.centers[lane, state.seen : stop]:
        left, right = draw_window(state, work.reaches, text.tokens, center.input)
        if left < right:
            window = work.contexts.windows[lane, count]
            window.left, window.center, window.right = left, center.input, right
            row = mean_row(work.contexts, network, lane, np.int64(count))
            count = put(work.pairs[lane], count, row, center.target)
    state.seen, state.pairs, state.dealt = stop, count, 0


@noalloc_inlined_kernel
def take_turns(thread: int, objective: Objective, network: Network, work: Work) -> None:
    """Empty the buckets. A thread keeps its classes of outputs, which so stay in its cache."""
    classes = len(work.lanes)
    for turn in range(classes):
        if turn:
            wait_for_all(work.barrier)
        for index in range(thread, classes, work.threads):
            # A thread's own lane comes last, so that it can go on from there without waiting.
            lane, bucket = (index + turn + 1) % classes, min(index, work.buckets.links.shape[1] - 1)
            links = work.buckets.links[lane, bucket, : work.buckets.sizes[lane, bucket]]
            state, plan = work.lanes[index], plan_of(work.plans, index)
            for first in range(0, len(links), LINKS_IN_A_PLAN):
                some = links[first : first + LINKS_IN_A_PLAN]
                count = plan_steps(some, objective, index, work.lanes, plan)
                state.loss += take_steps(plan, count, network)
