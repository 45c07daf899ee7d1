"""How many output rows one prediction touches, by how frequent its target word is."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from w2vlab.text import Corpus
from w2vlab.training.huffman import huffman_paths
from w2vlab.training.settings import Settings

if TYPE_CHECKING:
    import pandas as pd


def rows_touched(corpus: Corpus, settings: Settings | None = None) -> pd.DataFrame:
    """A row for each word in the vocabulary: word, rank, count, and a column for each objective.

    Hierarchical softmax touches the nodes on the word's path in the trainer's own Huffman tree.
    Negative sampling touches 1 + N rows, and the full softmax all of them.
    """
    import pandas as pd

    settings = settings or Settings()
    words = max(corpus.vocabulary_size(settings.min_count), 1)
    counts = corpus.frequencies[:words]
    return pd.DataFrame(
        {
            "word": corpus.words[:words],
            "rank": np.arange(1, words + 1),
            "count": counts,
            "hierarchical_softmax": huffman_paths(counts).lengths,
            "negative_sampling": 1 + settings.negative,
            "softmax": words,
        }
    )
