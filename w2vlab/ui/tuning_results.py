"""Finished fine-tuning runs, read and summed up for the Fine-tune tab."""

import threading
import weakref
from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup

from w2vlab.evaluation import Tuning, evaluate_similarity, verdict
from w2vlab.runs import tunings
from w2vlab.storage import Run
from w2vlab.ui import text

_open: "weakref.WeakValueDictionary[Run, Tuning]" = weakref.WeakValueDictionary()
_opening = threading.Lock()


def read_results(
    pair: dict[str, Run], rated: Sequence[Path]
) -> tuple[dict[Run, Tuning], str, Markup]:
    """The tunings, the sentence that sums them up, and the table of word similarity."""
    loaded = {}
    with _opening:  # Visitors share one copy, which goes when the last of them does.
        for run in pair.values():
            loaded[run] = _open[run] = _open.get(run) or tunings.load_tuning(run)
            _ = loaded[run].moved  # Which scores it.
    if not loaded:
        return {}, "", Markup()
    sentence = verdict(*loaded.values()) if "random" in pair else ""
    corpus = next(iter(loaded)).description.corpus
    if sentence and corpus and corpus.generated:
        sentence += " These vectors come from generated text."
    return loaded, sentence, _similarity_table(next(iter(loaded.values())), rated)


def _similarity_table(tuning: Tuning, rated: Sequence[Path]) -> Markup:
    rows = tuning.similarity[["name", "before", "after", "answerable", "total"]].values.tolist()
    for path in rated:
        before, after = (evaluate_similarity(x, path) for x in (tuning.original, tuning.vectors))
        rows.append([after.name, before.spearman, after.spearman, after.answerable, after.total])
    cells = [
        (name, *(f"{x:.3f}".replace("nan", "–") for x in (before, after)), f"{known:,} / {total:,}")
        for name, before, after, known, total in rows
    ]
    if not cells:
        return Markup()
    meaning = "Spearman correlation with people's ratings. A fall is damage elsewhere."
    table = text.small_table(["Set", "Before", "After", "Pairs known"], cells)
    return text.heading("Word similarity", meaning) + table
