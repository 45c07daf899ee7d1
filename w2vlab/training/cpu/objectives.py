"""The objective's choice: which terms stand for "this input should predict that word".

An objective is a type, with its own way to bundle pairs, to plan their steps and to take them.
Only the one that a run uses is compiled.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled.jit import noalloc_overload
from w2vlab.compiled.rows import MOST_ROWS
from w2vlab.compiled.simd import LANES
from w2vlab.training.cpu import bundles, plan, sharing, steps
from w2vlab.training.cpu.partitions import Layout
from w2vlab.training.cpu.sampling import alias_table, as_chances
from w2vlab.training.task import Task


class _Words(NamedTuple):
    """Z has a row for each word."""

    most_merged: int  # The most pairs in a bundle.
    bundles_in_a_plan: int
    negative: int
    partitions: np.ndarray  # Of each row.
    starts: np.ndarray  # The first row of each partition.
    table: np.ndarray  # An alias table of the noise within each partition.
    cumulative: np.ndarray  # The chance that a negative is in each partition, or in one before it.
    scores: np.ndarray  # Room for the full softmax.


class SharedNegatives(_Words):
    """One draw of negatives serves three bundles."""


class OwnNegatives(_Words):
    """Each pair draws its own."""


class Softmax(_Words):
    """Each pair is scored against every word."""


class HuffmanTree(NamedTuple):
    """Z has a row for each inner node."""

    most_merged: int
    bundles_in_a_plan: int
    nodes: np.ndarray  # By partition and word. `~row` is one where the path turns away.
    starts: np.ndarray  # [partition, word]
    passed: np.ndarray  # For each word, a bit for each partition that its path passes.


Objective = SharedNegatives | OwnNegatives | Softmax | HuffmanTree
_STAGES: dict[type, tuple[Callable[..., Any], ...]] = {
    SharedNegatives: (bundles.bundle_by_input, sharing.plan_shared, steps.shared_steps),
    OwnNegatives: (bundles.bundle_by_input, plan.plan_one_by_one, steps.single_steps),
    Softmax: (bundles.bundle_by_input, plan.plan_one_by_one, steps.softmax_steps),
    HuffmanTree: (bundles.bundle_by_target, plan.plan_paths, steps.path_steps),
}


@noalloc_overload
def bundle_pairs(
    pairs: Any, objective: Any, source: Any, cells: Any, shard: Any, thread: Any
) -> Any:
    return _STAGES[objective.instance_class][0]


@noalloc_overload
def plan_steps(bundles: Any, objective: Any, partition: Any, source: Any, plan: Any) -> Any:
    return _STAGES[objective.instance_class][1]


@noalloc_overload
def take_steps(objective: Any, plan: Any, count: Any, network: Any) -> Any:
    return _STAGES[objective.instance_class][2]


def new_objective(task: Task, inputs: Layout, outputs: Layout) -> Objective:
    settings = task.settings
    if task.tree is not None:
        return _new_tree(task, inputs, outputs)
    softmax = settings.objective == "softmax"
    kind: Any = Softmax if softmax else SharedNegatives if task.shares_negatives else OwnNegatives
    negative, noise = 0 if softmax else settings.negative, task.noise[outputs.words]
    masses = np.bincount(outputs.partitions, noise, len(outputs.starts) - 1).cumsum()
    return kind(
        most_merged=1,
        bundles_in_a_plan=plan.STEPS_IN_A_PLAN // (3 + negative + negative // MOST_ROWS),
        negative=negative,
        partitions=outputs.partitions,
        starts=outputs.starts,
        table=alias_table(noise, outputs.starts),
        cumulative=as_chances(masses / masses[-1]).astype(np.int64),
        scores=np.zeros(softmax * len(noise) + 2 * LANES, np.float32),
    )


def _new_tree(task: Task, inputs: Layout, outputs: Layout) -> HuffmanTree:
    assert task.tree is not None
    tree, partitions, width = task.tree, len(outputs.starts) - 1, len(inputs.rows) + 1
    rows = outputs.rows[tree.nodes]
    entries = outputs.partitions[rows].astype(int) * width + np.repeat(inputs.rows, tree.lengths)
    sizes = np.bincount(entries, minlength=partitions * width)
    passed = sizes.reshape(partitions, width) > 0
    return HuffmanTree(
        most_merged=1,
        bundles_in_a_plan=plan.STEPS_IN_A_PLAN // (2 + int(tree.lengths.max()) // MOST_ROWS),
        nodes=np.where(tree.turns > 0, rows, ~rows)[np.argsort(entries, kind="stable")],
        starts=(sizes.cumsum() - sizes).reshape(partitions, width),
        passed=(1 << np.arange(partitions)) @ passed,
    )
