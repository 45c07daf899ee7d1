"""The architecture's choice: which input predicts which words. These loops run on each thread.

Every lane plans a batch. Then the lanes take turns at the classes of output rows, each at a
different one. No row is ever in two threads' hands, so the result is the same on any number.
"""

from typing import NamedTuple

import numpy as np

from w2vlab.compiled.jit import bare_inlined, bare_kernel
from w2vlab.compiled.rows import add_scaled, clear_rows, prefetch_row
from w2vlab.compiled.threads import wait_for_all
from w2vlab.training.objectives import SOFTMAX, Objective, plan_steps
from w2vlab.training.passages import Text, read_passage
from w2vlab.training.plan import ONE, Plan, put, sort_by_class
from w2vlab.training.sampling import draw_context
from w2vlab.training.steps import Layers, logistic_steps, softmax_steps

_WORDS_AHEAD = 24


class Network(NamedTuple):
    inputs: np.ndarray  # H, and then a spare row for each lane.
    outputs: np.ndarray  # Z
    alpha: float
    locked: bool
    hidden: np.ndarray  # CBOW: the mean context of each centre in a batch,
    changes: np.ndarray  # and how the objective would move it. Both end in spare rows.
    scores: np.ndarray  # Full softmax: room for a score for each word.


class Work(NamedTuple):
    """How the lanes share the work, and the room that each has for it."""

    lanes: np.ndarray
    threads: int
    barrier: np.ndarray
    outputs_stay: bool  # Whether a thread keeps to one class of outputs, rather than to its lane.
    batch: int  # Centres that a lane plans at once.
    input_classes: np.ndarray
    reaches: np.ndarray  # An alias table of window sizes.
    chosen: (
        np.ndarray
    )  # [lane]: for each centre of a batch, its position, or in CBOW its context's size.
    pairs: np.ndarray  # [lane]: what each input should predict.
    plan: Plan
    contexts: Plan  # CBOW: terms that join each hidden row to its context words. No steps.


@bare_kernel
def train_skipgram(
    thread: int, text: Text, objective: Objective, network: Network, work: Work
) -> None:
    """A lane owns one class of centres, whose rows it moves in place."""
    mine = range(thread, len(work.lanes), work.threads)
    finished = not _read(thread, text, work, False)
    while not finished:
        for lane in mine:
            pairs = work.pairs[lane, : skipgram_pairs(lane, text, work)]
            plan_steps(pairs, objective, work.lanes, lane, work.plan)
        finished = not wait_for_all(work.barrier) or _all_done(work)
        take_turns(thread, objective.kind, network.inputs, network.inputs, network, work)


@bare_kernel
def train_cbow(thread: int, text: Text, objective: Objective, network: Network, work: Work) -> None:
    """A lane owns the text that it read. Context rows move after each batch, class by class."""
    classes = len(work.lanes)
    mine = range(thread, classes, work.threads)
    finished = not _read(thread, text, work, True)
    while not finished:
        for lane in mine:
            pairs = work.pairs[lane, : cbow_pairs(lane, text, work)]
            plan_steps(pairs, objective, work.lanes, lane, work.plan)
        finished = not wait_for_all(work.barrier) or _all_done(work)
        for lane in mine:
            average_contexts(lane, network, work)
        take_turns(thread, objective.kind, network.hidden, network.changes, network, work)
        for turn in range(0 if network.locked else classes):
            wait_for_all(work.barrier)
            for lane in mine:
                move_contexts(lane, (lane + turn) % classes, network, work)


@bare_inlined
def _read(thread: int, text: Text, work: Work, own_text: bool) -> bool:
    for lane in range(thread, len(work.lanes), work.threads):
        read_passage(text, work.lanes, lane)
        work.lanes[lane].reader, work.lanes[lane].seen = lane if own_text else 0, 0
    return wait_for_all(work.barrier)


@bare_inlined
def _all_done(work: Work) -> bool:
    done = 0
    for lane in work.lanes:
        done += lane.done
    return done == len(work.lanes)


@bare_kernel
def skipgram_pairs(lane: int, text: Text, work: Work) -> np.uint64:
    """Pair each of the lane's next centres with each word of its window. Returns the count."""
    state, chosen, found = work.lanes[lane], work.chosen[lane], np.uint64(0)
    tokens, class_of = text.tokens, work.input_classes
    while found < work.batch and state.reader < len(work.lanes):
        stop = min(work.lanes[state.reader].centers, state.seen + work.batch - np.int64(found))
        for position in text.centers[state.reader, state.seen : stop]:
            chosen[found] = position
            found += np.uint64(class_of[np.uint64(tokens[np.uint64(position)])] == lane)
        state.seen = stop
        if stop == work.lanes[state.reader].centers:
            state.reader, state.seen = state.reader + 1, 0
    state.done = state.reader == len(work.lanes)

    count, pairs = np.uint64(0), work.pairs[lane]
    for position in chosen[:found]:
        count = draw_context(state, work.reaches, tokens, position, tokens[position], pairs, count)
    return count


@bare_kernel
def cbow_pairs(lane: int, text: Text, work: Work) -> np.uint64:
    """Give each of the lane's next centres a hidden row, to predict it. Returns the count."""
    state, tokens, contexts = work.lanes[lane], text.tokens, work.contexts
    words, count, linked = contexts.scratch[lane], np.uint64(0), np.uint64(0)
    stop = min(state.centers, state.seen + work.batch)
    for position in text.centers[lane, state.seen : stop]:
        hidden_row, first = lane * work.batch + np.int64(count), linked
        linked = draw_context(state, work.reaches, tokens, position, hidden_row, words, linked)
        if linked > first:
            work.chosen[lane, count] = linked - first
            count = put(work.pairs[lane], count, hidden_row, tokens[position], 1.0)
    state.seen, state.done = stop, stop == state.centers
    starts = contexts.class_starts[lane]
    sort_by_class(words[:linked], work.input_classes, len(work.lanes), contexts.terms[lane], starts)
    return count


@bare_kernel
def take_turns(
    thread: int, kind: int, inputs: np.ndarray, changes: np.ndarray, network: Network, work: Work
) -> None:
    """Take the planned steps. In each turn, every lane has one class of outputs to itself."""
    classes, plan = len(work.lanes), work.plan
    for turn in range(classes):
        if turn:
            wait_for_all(work.barrier)
        for mine in range(thread, classes, work.threads):
            # A thread's own lane comes last, so that it can plan the next batch without waiting.
            other = (mine + turn + 1) % classes
            lane, index = (other, mine) if work.outputs_stay else (mine, other)
            starts = plan.class_starts[lane]
            terms, steps = (
                plan.terms[lane],
                plan.steps[lane, starts[index] : starts[index + 1] + ONE],
            )
            spare = len(changes) - 1 - lane
            layers = Layers(inputs, changes, network.outputs, network.alpha, network.locked, spare)
            if kind == SOFTMAX:
                work.lanes[lane].loss += softmax_steps(terms, steps, layers, network.scores)
            else:
                work.lanes[lane].loss += logistic_steps(terms, steps, layers)


@bare_kernel
def average_contexts(lane: int, network: Network, work: Work) -> None:
    first_row, words = lane * work.batch, work.contexts.scratch[lane]
    clear_rows(network.hidden, first_row, first_row + work.batch)
    clear_rows(network.changes, first_row, first_row + work.batch)
    for place in range(np.int64(work.contexts.class_starts[lane, len(work.lanes)])):
        word = words[place]
        size = work.chosen[lane, word.input - first_row]
        prefetch_row(network.inputs, words[place + _WORDS_AHEAD].target, False)
        add_scaled(network.hidden, word.input, 1 / size, network.inputs, word.target)


@bare_kernel
def move_contexts(lane: int, index: int, network: Network, work: Work) -> None:
    """Each context word moves as far as the mean would, as in word2vec.c: not by its 1/n share."""
    starts, words = work.contexts.class_starts[lane], work.contexts.terms[lane]
    for place in range(np.int64(starts[index]), np.int64(starts[index + 1])):
        prefetch_row(network.inputs, words[place + _WORDS_AHEAD].target, True)
        add_scaled(network.inputs, words[place].target, 1.0, network.changes, words[place].input)
