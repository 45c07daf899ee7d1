"""The Huffman tree of hierarchical softmax, as a path of inner nodes for each word."""

from typing import NamedTuple

import numpy as np

from w2vlab.compiled import kernel


class HuffmanPaths(NamedTuple):
    """Word w passes `nodes[starts[w]:starts[w + 1]]` from the root down.

    `turns` is +1 where it takes the branch of probability σ(h·z), and −1 for the other.
    """

    starts: np.ndarray
    nodes: np.ndarray
    turns: np.ndarray

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    def band_tops(self, first_levels: np.ndarray) -> np.ndarray:
        """For each node, the highest one above it in its band. Bands begin at `first_levels`."""
        places, tops = np.arange(len(self.nodes)), np.zeros(len(self.starts) - 2, np.int32)
        depths = places - np.repeat(self.starts[:-1], self.lengths)
        begins = first_levels[np.searchsorted(first_levels, depths, side="right") - 1]
        tops[self.nodes] = self.nodes[places - depths + begins]
        return tops


def huffman_paths(counts: np.ndarray) -> HuffmanPaths:
    """Paths of the least mean length. Node 0 is the root. A count of 0 is taken as 1."""
    counts = np.maximum(counts, 1).astype(np.int64)
    return HuffmanPaths(*_paths(counts, np.argsort(-counts, kind="stable")))


@kernel
def _paths(counts: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    words = len(counts)
    root = 2 * words - 2
    weight = np.zeros(root + 1, np.int64)
    parent = np.zeros(root + 1, np.int64)
    turn = np.zeros(root + 1, np.int8)
    for word in range(words):
        weight[word] = counts[word]

    # Leaves and merged nodes are each already in order, so the lightest is at one of two fronts.
    leaf, merged = words - 1, words
    for node in range(words, root + 1):
        for side in (1, -1):
            if leaf >= 0 and (merged == node or weight[order[leaf]] <= weight[merged]):
                child, leaf = order[leaf], leaf - 1
            else:
                child, merged = merged, merged + 1
            weight[node] += weight[child]
            parent[child], turn[child] = node, side

    depth = np.zeros(root + 1, np.int64)
    for node in range(root - 1, -1, -1):
        depth[node] = depth[parent[node]] + 1
    starts = np.zeros(words + 1, np.int64)
    for word in range(words):
        starts[word + 1] = starts[word] + depth[word]

    nodes, turns = np.zeros(starts[words], np.int32), np.zeros(starts[words], np.int8)
    for word in range(words):
        node = word
        for place in range(starts[word + 1] - 1, starts[word] - 1, -1):
            nodes[place], turns[place] = root - parent[node], turn[node]
            node = parent[node]
    return starts, nodes, turns
