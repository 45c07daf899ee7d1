"""The architecture's choice: which input predicts which words. These loops run on each thread.

Every lane plans a batch. Then the lanes take turns at the classes of output rows, each at a
different one. No row is ever in two threads' hands, so the result is the same on any number.
"""

from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled.jit import bare, bare_inlined, bare_kernel
from w2vlab.compiled.rows import add_scaled, assign, blank_like, copied, prefetch, row
from w2vlab.compiled.simd import LANES
from w2vlab.compiled.threads import wait_for_all
from w2vlab.text import SENTENCE_END
from w2vlab.training.objectives import SOFTMAX, Objective, add_predictions
from w2vlab.training.plan import Plan, add_term, clear, close_steps
from w2vlab.training.sampling import draw_context
from w2vlab.training.steps import logistic_steps, softmax_steps


class Text(NamedTuple):
    tokens: np.ndarray
    centers: np.ndarray  # Positions in `tokens`.
    reaches: np.ndarray  # An alias table of window sizes.
    input_classes: np.ndarray


class Network(NamedTuple):
    inputs: np.ndarray  # H
    outputs: np.ndarray  # Z
    alpha: float
    locked: bool
    hidden: np.ndarray  # CBOW: the mean context of each centre in a batch,
    changes: np.ndarray  # and how the objective would move it.
    scores: np.ndarray  # Full softmax: room for a score for each word.


class Work(NamedTuple):
    lanes: np.ndarray
    plan: Plan
    contexts: Plan  # CBOW: the words that make up each hidden row, by input class.
    words: np.ndarray  # [lane]: room for one window.
    batch: int  # Skip-gram: terms in a lane's fullest bucket. CBOW: a lane's tokens.
    threads: int
    barrier: np.ndarray


@bare_kernel
def train_skipgram(
    thread: int, text: Text, objective: Objective, network: Network, work: Work
) -> None:
    """A lane owns one class of centres, whose rows it moves in place."""
    finished = False
    while not finished:
        for lane in range(thread, len(work.lanes), work.threads):
            plan_skipgram(lane, text, objective, work)
        if not wait_for_all(work.barrier):
            return
        finished = _all_planned(text, work)
        _take_turns(thread, objective.kind, network.inputs, network.inputs, network, work)


@bare_kernel
def train_cbow(thread: int, text: Text, objective: Objective, network: Network, work: Work) -> None:
    """A lane owns a stretch of text. Its context rows move after each batch, class by class."""
    classes, finished = len(work.lanes), False
    while not finished:
        for lane in range(thread, classes, work.threads):
            plan_cbow(lane, text, objective, work)
        if not wait_for_all(work.barrier):
            return
        finished = _all_planned(text, work)
        for lane in range(thread, classes, work.threads):
            _average_contexts(lane, network, work)
        _take_turns(thread, objective.kind, network.hidden, network.changes, network, work)
        for turn in range(0 if network.locked else classes):
            wait_for_all(work.barrier)
            for lane in range(thread, classes, work.threads):
                _move_contexts(
                    work.contexts, work.contexts.buckets[lane, (lane + turn) % classes], network
                )


@bare_kernel
def plan_skipgram(lane: int, text: Text, objective: Objective, work: Work) -> None:
    state, room, fullest = work.lanes[lane], work.words[lane], 0
    planned = state.planned
    clear(work.plan, lane)
    while planned < len(text.centers) and fullest < work.batch:
        position = text.centers[np.uint64(planned)]
        center = text.tokens[np.uint64(position)]
        if text.input_classes[np.uint64(center)] == lane:
            context = room[: draw_context(state, text.reaches, text.tokens, position, room)]
            fullest = add_predictions(work.plan, objective, work.lanes, lane, center, context)
        planned += 1
    state.planned = planned


@bare_kernel
def plan_cbow(lane: int, text: Text, objective: Objective, work: Work) -> None:
    state, contexts, buckets = work.lanes[lane], work.contexts, work.contexts.buckets[lane]
    room, hidden_row = work.words[lane], lane * work.batch
    first = state.planned + lane * work.batch
    clear(work.plan, lane)
    clear(contexts, lane)
    for position in text.centers[first : first + work.batch]:
        context = room[: draw_context(state, text.reaches, text.tokens, position, room)]
        if len(context):
            share = 1 / len(context)
            for word in context:
                add_term(contexts, buckets[text.input_classes[np.uint64(word)]], word, share)
            for index in range(len(buckets)):
                close_steps(contexts, buckets[index], hidden_row, len(context))
            center = text.tokens[position : position + 1]
            add_predictions(work.plan, objective, work.lanes, lane, hidden_row, center)
            hidden_row += 1
    state.planned += len(work.lanes) * work.batch


@bare_inlined
def _all_planned(text: Text, work: Work) -> bool:
    furthest_behind = len(text.centers)
    for lane in range(len(work.lanes)):
        furthest_behind = min(furthest_behind, work.lanes[lane].planned)
    return furthest_behind == len(text.centers)


@bare_inlined
def _take_turns(
    thread: int, kind: int, inputs: Any, changes: Any, network: Network, work: Work
) -> None:
    classes, plan = len(work.lanes), work.plan
    outputs, alpha, locked = network.outputs, network.alpha, network.locked
    for turn in range(classes):
        if turn:
            wait_for_all(work.barrier)
        for lane in range(thread, classes, work.threads):
            bucket = plan.buckets[lane, (lane + turn) % classes]
            if kind == SOFTMAX:
                loss = softmax_steps(
                    plan, bucket, inputs, changes, outputs, alpha, locked, network.scores
                )
            else:
                loss = logistic_steps(plan, bucket, inputs, changes, outputs, alpha, locked)
            work.lanes[lane].loss += loss


@bare_inlined
def _average_contexts(lane: int, network: Network, work: Work) -> None:
    contexts, zeros = work.contexts, blank_like(row(network.hidden, 0))
    for hidden_row in range(lane * work.batch, (lane + 1) * work.batch):
        assign(row(network.hidden, hidden_row), 1.0, zeros)
        assign(row(network.changes, hidden_row), 1.0, zeros)
    for index in range(len(work.lanes)):
        bucket = contexts.buckets[lane, index]
        start = bucket.start
        for step in range(bucket.start, bucket.steps_end):
            hidden, end = (
                row(network.hidden, contexts.step_inputs[step]),
                np.uint64(contexts.step_ends[step]),
            )
            mean = copied(hidden)
            for term in range(start, end):
                prefetch(row(network.inputs, contexts.targets[term + np.uint64(24)]))
                add_scaled(
                    mean, contexts.weights[term], row(network.inputs, contexts.targets[term])
                )
            assign(hidden, 1.0, mean)
            start = end


@bare_inlined
def _move_contexts(contexts: Plan, bucket: Any, network: Network) -> None:
    """Each context word moves as far as the mean would, as in word2vec.c: not by its 1/n share."""
    start = bucket.start
    for step in range(bucket.start, bucket.steps_end):
        change, end = (
            copied(row(network.changes, contexts.step_inputs[step])),
            np.uint64(contexts.step_ends[step]),
        )
        for term in range(start, end):
            add_scaled(row(network.inputs, contexts.targets[term]), 1.0, change)
        start = end
