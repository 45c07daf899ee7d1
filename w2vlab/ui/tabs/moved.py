"""Which vectors fine-tuning moved: a histogram, a table, a map, and one word in detail."""

from dataclasses import replace
from functools import partial

from markupsafe import Markup

from w2vlab.evaluation import Tuning
from w2vlab.plots.movement import angle_histogram, arrow_map, nearest_word
from w2vlab.ui.session import Session
from w2vlab.ui.widgets import text
from w2vlab.ui.widgets.fields import menu, slider, text_field
from w2vlab.ui.widgets.files import csv_download
from w2vlab.ui.widgets.plot import plot
from w2vlab.ui.widgets.table import containing, table
from w2vlab.ui.widgets.text import columns, heading, hint, join, notice, row, tag

_THRESHOLDS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 2, 3, 5, 7, 10, 15, 20, 30, 45, 60, 90)
_MOST_ARROWS = 150
_FORMATS = {"angle": ".2f", "rank_before": ",g", "rank_after": ",g"}
_TITLES = {
    "angle": "Angle°",
    "times_trained": "Trained",
    "rank_before": "Rank was",
    "rank_after": "Rank is",
    "answer_before": "Answer was",
    "answer_after": "Answer is",
} | {name: name for name in "abc"}


def moved(session: Session, tuning: Tuning, name: str, split_menu: Markup) -> Markup:
    kept, degrees = session.results.kept, session.turned
    beyond = kept("beyond", (tuning, degrees), lambda: tuning.moved_beyond(degrees))
    count = Markup(
        "<b>{:,}</b> of {:,} vectors turned that far. {:,} of those were trained as answers."
    ).format(len(beyond), len(tuning.vectors), (beyond["times_trained"] > 0).sum())
    stops = {x: f"{x:g}°" for x in sorted({degrees, *_THRESHOLDS})}
    controls = join(
        split_menu, slider("Turned by at least", session.choice("turned"), stops), tag("p", count)
    )
    histogram = plot("angles", (tuning, degrees), partial(angle_histogram, tuning.angles, degrees))
    top = heading("Which vectors moved") + columns([controls, histogram], 240, (1, 3))
    if beyond.empty:
        return top + notice("No vector turned that far. Lower “Turned by at least”.")

    categories = {"": "All categories"} | {x: x for x in sorted(set(beyond["category"]) - {""})}
    category = session.moved_category if session.moved_category in categories else ""
    key, search = (tuning, degrees, category), session.moved_search
    chosen = beyond[beyond["category"] == category] if category else beyond
    arrows = kept("arrows", key, lambda: tuning.arrows(chosen["word"][:_MOST_ARROWS]))
    listed = kept("moved", (key, search), lambda: containing(chosen, search))
    word = (
        session.moved_word if session.moved_word in listed.index else next(iter(listed.index), None)
    )

    def tapped(place: dict[str, float]) -> None:
        session.param.update(
            moved_word=nearest_word(arrows, place["x"], place["y"]), moved_search=""
        )

    rows = table(
        "moved",
        listed,
        _FORMATS,
        _TITLES,
        scope=f"{category} {search}",
        on_click=session.choice("moved_word").set,
        marked=[word],
    )
    make = partial(arrow_map, arrows, word, height=350)
    drawn = plot("arrows", (key, word), make, on_tap=tapped)
    caption = (
        f"The {len(arrows)} that turned furthest, from their old places to their new ones. Choose "
        "a category for a closer look."
    )
    return join(
        top,
        row(
            text_field("Search", session.choice("moved_search")),
            menu("Category", replace(session.choice("moved_category"), value=category), categories),
            csv_download(name, "moved", listed),
        ),
        columns([rows, drawn + hint(caption)], 380),
        _word(session, tuning, word) if word else notice("No listed word matches the search."),
    )


def _word(session: Session, tuning: Tuning, word: str) -> Markup:
    def neighbours() -> Markup:
        return columns(
            text.ranking_table(f"Neighbours {when}", vectors.most_similar(word, topn=7))
            for when, vectors in (("before", tuning.original), ("after", tuning.vectors))
        )

    changes = session.results.kept("changes", (tuning, word), lambda: tuning.changes(word))
    angle, fixed = tuning.angles[tuning.vectors.index(word)], (changes["change"] == "fixed").sum()
    listed = changes.drop(columns=["category", "rank_before", "rank_after"])
    return join(
        heading(f"{word}, turned by {angle:.1f}°", "Click a row or an arrow for another word."),
        session.results.kept("moved neighbours", (tuning, word), neighbours),
        tag("p", f"Its questions: {fixed:,} fixed, {len(changes) - fixed:,} broken."),
        table("changes", listed, titles=_TITLES, length=6, scope=word) if len(listed) else "",
    )
