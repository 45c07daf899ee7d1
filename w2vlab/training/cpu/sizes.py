"""How many partitions a run has, and how much text goes into a round and a chunk.

These follow the corpus and the settings, and never the machine, since they shape the result.
"""

import math
from dataclasses import dataclass

import numpy as np

from w2vlab.compiled.rows import MOST_OWN
from w2vlab.training.task import Task, power_of_two_below
from w2vlab.training.workload import most_partitions

_LARGEST_MERGED_RATE = 0.1
_WORDS_IN_A_PARTITION = 3  # Like its heaviest, so that its negatives have a choice.
_STALENESS = 0.25  # How far a word's repeats may move it before it sees the result.
_PARTS_LENIENCE = 12  # A word does see its own moves, and misses only those of its relatives.
_SKIPGRAM_LENIENCE = 16  # A centre sees all its moves, but meets one partition at a time.
_MOST_BUNDLES = 1_300_000  # In a round.
_FEWEST_IN_A_CELL = 1500, 16  # Pairs: in long rounds, and in the short ones of CBOW and subwords.
_MOST_MEANS, _MOST_IDS_FOR_MEANS = 256, 2048  # In a shard of CBOW.
_PAIRS_IN_A_GROUP = 24  # Of one centre word, for each partition.
_PAIRS_AT_ONCE = 8192  # Few enough to stay in the cache until they are bundled.
_CELL_SLACK = 1.25
# Between chunks the rate changes, weights decay, and Python can report progress and stop.
_CHUNK_SECONDS = 0.5  # On one thread.
_RATE_CHANGES_TIMES_PARTITIONS, _FEWEST_RATE_CHANGES = 400, (40, 200)


@dataclass(frozen=True)
class Sizes:
    partitions: int
    span: int  # Ids that are read together.
    spans: int  # For each shard of a round.
    rounds: int  # In a chunk.
    centers: int  # The most that a shard or a partition holds at once,
    grouped: int  # how many of them go together if they are the same word,
    paired: int  # and how many are paired up at once.
    pairs: int  # The most that those can have.
    longest_run: int
    cell: int  # The bundles that one can hold.


def most_merged(task: Task, alpha: float) -> int:
    """Merging n pairs makes a shared row's step n times as long, so a high rate merges none."""
    if task.settings.objective == "softmax":
        return MOST_OWN
    if task.tree is None and (task.is_cbow or not task.shares_negatives):
        return 1
    return int(np.clip(_LARGEST_MERGED_RATE / max(alpha, 1e-9), 1, MOST_OWN))


def choose_sizes(task: Task) -> Sizes:
    """The most partitions that the settings allow and that each have enough to do."""
    partitions = power_of_two_below(_most_partitions(task))
    while partitions > 1 and (
        _centers_in_a_round(task, partitions) * task.predictions
        < _FEWEST_IN_A_CELL[task.is_cbow or task.parts is not None] * partitions**2
    ):
        partitions //= 2

    kept = task.load.centers / len(task.ids)
    ids = _centers_in_a_round(task, partitions) / kept / partitions
    ids = min(ids, _MOST_IDS_FOR_MEANS) if task.is_cbow else ids
    span = min(task.stretch, power_of_two_below(ids / 2))
    spans = max(round(ids / span), 1)
    expected = span * spans * kept  # Centres in a shard.
    rounds = max(int(_centers_in_a_chunk(task, partitions) / (expected * partitions)), 1)
    merged, widest = most_merged(task, task.settings.alpha), 2 * task.settings.window
    if task.is_cbow:
        most, run = span * spans, merged if task.tree else 1
        return Sizes(partitions, span, spans, rounds, most, 1, most, most, run, most)

    centers = math.ceil(_CELL_SLACK * expected) + 16
    if task.tree or task.settings.objective == "softmax":  # Neither gains from groups of centres.
        grouped, run = 1, MOST_OWN if task.tree else widest
    else:
        grouped = max(round(_PAIRS_IN_A_GROUP * partitions / task.context), 1)
        run = grouped * widest
    paired = centers if task.tree else grouped * max(_PAIRS_AT_ONCE // (grouped * widest), 1)
    pairs = expected * task.context
    if task.tree:
        bundles = pairs
    else:  # A word's last bundle in each partition is seldom full.
        of_words = task.as_input / task.as_input.sum() * pairs * partitions
        last = np.minimum(partitions * np.ceil(of_words / run), 2 * of_words).sum() / partitions
        bundles = (pairs / merged + last) / partitions
    cell = math.ceil(_CELL_SLACK * bundles)
    return Sizes(
        partitions, span, spans, rounds, centers, grouped, paired, paired * widest, run, cell
    )


def _most_partitions(task: Task) -> float:
    """No one row may overfill a partition."""
    heaviest = [uses.max() / uses.sum() for uses in (task.as_input, task.as_output)]
    heaviest += [] if task.tree else [_WORDS_IN_A_PARTITION * task.noise.max()]
    return min(most_partitions(task.settings), 1 / max(heaviest))


def _centers_in_a_chunk(task: Task, partitions: int) -> float:
    changes = np.clip(_RATE_CHANGES_TIMES_PARTITIONS / partitions, *_FEWEST_RATE_CHANGES)
    share = min(_CHUNK_SECONDS / task.load.thread_seconds, task.settings.epochs / changes, 1)
    return float(task.load.centers * share)


def _centers_in_a_round(task: Task, partitions: int) -> float:
    """A row that recurs often before it sees its own moves would overshoot.

    So a round shrinks with η, the window and the chance of such a repeat.
    """

    def stable(overlap: float) -> float:
        return _STALENESS / (task.settings.alpha * task.context * overlap)

    limits = [_centers_in_a_chunk(task, partitions)]
    if task.parts is not None:
        limits.append(_PARTS_LENIENCE * stable(task.overlap_of_parts))
    if task.is_cbow:
        limits += [stable(task.overlap), _MOST_MEANS * partitions]
    else:
        merged = most_merged(task, task.settings.alpha)
        limits += [_SKIPGRAM_LENIENCE * partitions * stable(task.overlap)]
        limits += [_MOST_BUNDLES * merged / task.context]
    return max(min(limits), 1)
