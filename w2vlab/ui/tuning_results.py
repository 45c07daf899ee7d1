"""The two splits of a fine-tuning, drawn side by side and summed up."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from markupsafe import Markup

from w2vlab.evaluation import Tuning, evaluate_similarity, verdict
from w2vlab.plots.curves import TUNING_LINES, Line, epoch_curves
from w2vlab.storage import Run
from w2vlab.ui import shared, text
from w2vlab.ui.menus import Menu
from w2vlab.ui.session import Session
from w2vlab.ui.text import Text
from w2vlab.ui.view import Plot, View, column, row

SPLITS = {
    "random": (
        "Random split",
        "The paper's. Held-out questions share their words with trained ones.",
    ),
    "unseen_pairs": ("Unseen pairs", "Held-out questions ask for pairs that were never trained."),
}


class SplitCurves(View):
    """Each split's accuracy or loss against epochs. `action` is a button to put under them."""

    def __init__(self, session: Session, action: Any) -> None:
        super().__init__(session)
        self._pair: dict[str, Run] = {}
        self._quantity = Menu("Curves", lambda _: self.refresh(), width=130, margin=(4, 10))
        self._quantity.show({"Accuracy": "accuracy", "Loss": "loss"}, "accuracy")
        self._titles = {split: Text() for split in SPLITS}
        self._plots = {split: Plot() for split in SPLITS}
        legend = text.legend((label, hue, False) for _, label, hue in TUNING_LINES)
        self.layout = column(
            row(*(column(self._titles[split], self._plots[split]) for split in SPLITS)),
            row(Text(legend, align="center"), action, self._quantity.widget),
        )

    def look_at(self, pair: dict[str, Run]) -> None:
        """Draw these fine-tuning runs, by split."""
        self._pair = pair
        self.refresh()

    def refresh(self) -> None:
        """Add the epochs that have ended since the last call."""
        histories = {split: self.session.states[run].history for split, run in self._pair.items()}
        quantity, self.layout.visible = self._quantity.value, bool(histories)
        for split, (title, meaning) in SPLITS.items():
            run, history = self._pair.get(split), histories.get(split, ())
            if not self.changed(split, run, len(history), quantity):
                continue
            if history:
                ends = (text.percent(history[at]["held_out_accuracy"]) for at in (0, -1))
                title += ": held-out accuracy {} → {}".format(*ends)
            self._titles[split].show(text.heading(title, meaning if run else "Not run."))
            if run is None:
                self._plots[split].show(None)
                continue
            lines = [Line(name, history, part + quantity, hue) for part, name, hue in TUNING_LINES]
            epochs = run.description.settings["epochs"]
            self._plots[split].show(epoch_curves(lines, quantity, "", epochs, height=220))


def read_results(
    pair: dict[str, Run], rated: Sequence[Path]
) -> tuple[dict[Run, Tuning], str, Markup]:
    """The tunings, the sentence that sums them up, and the table of word similarity."""
    loaded = {run: shared.tuning(run) for run in pair.values()}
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
