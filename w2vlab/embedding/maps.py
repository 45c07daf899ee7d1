"""Words laid out in a plane: by PCA, by t-SNE, or along two axes that pairs of words define."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from concurrent import futures
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from w2vlab.embedding.projection import Projection
from w2vlab.embedding.vectors import Vectors
from w2vlab.errors import InputError, require_count
from w2vlab.progress import OnProgress
from w2vlab.wording import counted

if TYPE_CHECKING:
    import pandas as pd

METHODS = ("pca", "tsne", "axes")
MOST_FOR_TSNE = 20_000
_FEWEST_FOR_TSNE = 5
_STEPS, _POLL_SECONDS = 500, 0.1
_IDLE_SECONDS = 10  # After which a process whose parent was killed ends by itself.


@dataclass(frozen=True, eq=False)
class WordMap:
    """Some rows of `vectors`, each with a place."""

    vectors: Vectors
    rows: np.ndarray
    places: np.ndarray
    method: str
    axis_labels: tuple[str, str]
    around: str | None = None

    def table(self, word: str | None = None) -> pd.DataFrame:
        """Columns: word, rank (by frequency), x, y, and cosine with `word` or else `around`.

        The cosines are those of the whole vectors, whatever the map makes of them.
        """
        import pandas as pd

        words, (x, y) = self.vectors.words, self.places.T
        names = [words[row] for row in self.rows]
        table = pd.DataFrame({"word": names, "rank": self.rows + 1, "x": x, "y": y})
        if word := word or self.around:
            table["cosine"] = _cosines(self.vectors, word)[self.rows].astype(float)
        return table

    def nearest(self, word: str, topn: int = 10) -> pd.DataFrame:
        """The rows of `table` that are nearest to a word, which need not be on the map itself."""
        others = self.table(word)[self.rows != self.vectors.index(word)]
        return others.nlargest(topn, "cosine")

    def __repr__(self) -> str:
        around = f" around {self.around!r}" if self.around else ""
        return f"<WordMap of {counted(len(self.rows), 'word')}{around}, by {self.method}>"


def word_map(
    vectors: Vectors,
    words: int | Iterable[str] = 1000,
    *,
    around: str | None = None,
    method: str | None = None,
    axes: Sequence[Sequence[str]] | None = None,
    seed: int = 0,
    progress: OnProgress | None = None,
) -> WordMap:
    """Map these words, or this many: the most frequent, or those nearest to the word `around`.

    method: "pca" (the default), "tsne", or "axes" (the default if `axes` is given).
    axes: two pairs, such as [("he", "she"), ("good", "bad")]. A word's x is then its cosine with
        she − he, and its y that with bad − good.
    progress: called with 0 while t-SNE works, and then with 1. An exception stops the work.
    """
    method = method or ("pca" if axes is None else "axes")
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Use {' or '.join(map(repr, METHODS))}.")
    if axes is not None and method != "axes":
        raise InputError(f"A map by {method} finds its own axes. Leave out `axes` or `method`.")
    around = vectors.words[vectors.index(around)] if around is not None else None
    rows = _chosen_rows(vectors, words, around)
    if method == "axes":
        places, labels = _along_axes(vectors, rows, axes)
    elif method == "tsne":
        places, labels = _tsne(vectors.unit_of(rows), seed, progress), ("", "")
    else:
        unit = vectors.unit_of(rows)
        projection = Projection.fit(unit)
        places = projection.apply(unit)
        first, second = (f"{share:.1%} of the variance" for share in projection.explained)
        labels = f"First component, {first}", f"Second component, {second}"
    return WordMap(vectors, rows, places, method, labels, around)


def _cosines(vectors: Vectors, word: str, away_from: str | None = None) -> np.ndarray:
    """Every word's cosine, by the arithmetic of `most_similar`, so that the last digit agrees."""
    query = vectors.unit_of(vectors.index(word))
    if away_from is not None:
        query = query - vectors.unit_of(vectors.index(away_from))
    return vectors.cosines(query)


def _chosen_rows(vectors: Vectors, words: int | Iterable[str], around: str | None) -> np.ndarray:
    if isinstance(words, Iterable):
        listed = words.split() if isinstance(words, str) else list(words)
    else:
        require_count("words", words)
        if around is None:
            return np.arange(min(words, len(vectors)))
        listed = [word for word, _ in vectors.most_similar(around, topn=words)][: words - 1]
    listed = listed if around is None else [around, *listed]
    if not listed:
        raise InputError("A map needs at least one word.")
    return np.array(list(dict.fromkeys(map(vectors.index, listed))))


def _along_axes(
    vectors: Vectors, rows: np.ndarray, axes: Sequence[Sequence[str]] | None
) -> tuple[np.ndarray, tuple[str, str]]:
    pairs = [axis.split() if isinstance(axis, str) else axis for axis in axes or ()]
    if [len(pair) for pair in pairs] != [2, 2] or not all(map(all, pairs)):
        raise InputError("Give two axes of two words each, such as he to she and good to bad.")
    for start, end in pairs:
        if vectors.index(start) == vectors.index(end):
            raise InputError(f"An axis from {start!r} to itself has no direction. Change one end.")
    places = np.column_stack([_cosines(vectors, end, start)[rows] for start, end in pairs])
    across, up = (f"{start}  ←  cosine  →  {end}" for start, end in pairs)
    return places.astype(float), (across, up)


def _tsne(unit: np.ndarray, seed: int, progress: OnProgress | None) -> np.ndarray:
    """Between unit rows, Euclidean distance ranks neighbours as the cosine does."""
    if not _FEWEST_FOR_TSNE <= len(unit) <= MOST_FOR_TSNE:
        raise InputError(
            f"t-SNE takes {_FEWEST_FOR_TSNE} to {MOST_FOR_TSNE:,} words, not {len(unit):,}. "
            "Use PCA."
        )
    import loky
    from sklearn.manifold import TSNE

    start = Projection.fit(unit).apply(unit)
    start += np.random.default_rng(seed).normal(0, 0.01 * start.std() or 1, start.shape)
    layout = TSNE(
        perplexity=min(30, (len(unit) - 1) / 3),
        max_iter=_STEPS,
        init=1e-4 * start / start.std(),
        random_state=seed,
    )
    if progress is None:
        return layout.fit_transform(unit).astype(float)
    # scikit-learn reports nothing while it works, so only a process of its own can be stopped.
    process = loky.ProcessPoolExecutor(1, timeout=_IDLE_SECONDS)
    try:
        places = process.submit(layout.fit_transform, unit)
        while futures.wait([places], _POLL_SECONDS).not_done:
            progress(0)
        progress(1)
        return places.result().astype(float)
    finally:
        process.shutdown(kill_workers=True)
