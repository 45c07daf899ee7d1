"""The map: search it, hover over it, and lasso words into a table."""

from functools import partial
from typing import Any

from markupsafe import Markup

from w2vlab.embedding import Vectors
from w2vlab.embedding.maps import WordMap, word_map
from w2vlab.embedding.spelling import why_unknown
from w2vlab.plots.explore.maps import map_plot
from w2vlab.progress import Progress
from w2vlab.storage import Run
from w2vlab.ui.session import Session
from w2vlab.ui.subjects import Subject
from w2vlab.ui.widgets.control import section
from w2vlab.ui.widgets.fields import link, menu, word_field
from w2vlab.ui.widgets.files import csv_download
from w2vlab.ui.widgets.plot import plot
from w2vlab.ui.widgets.table import table
from w2vlab.ui.widgets.text import Hint, columns, heading, hint, join, row

_WORDS = {str(count): f"{count:,} most frequent" for count in (300, 1000, 3000, 10_000)} | {
    f"around {count}": f"{count:,} around the word" for count in (30, 100, 500)
}
_METHODS = {"pca": "PCA", "tsne": "t-SNE", "axes": "My own axes"}
_USUAL_AXES = [("he", "she"), ("good", "bad"), ("man", "woman"), ("small", "big"), ("好", "差")]
_CAVEATS = {
    "pca": "PCA flattens many dimensions into two, so words that touch here may be far apart.",
    "tsne": "t-SNE keeps neighbours together. Sizes of clusters and gaps between them mean little.",
    "axes": "A place is a word's cosine with the step from one end of the axis to the other.",
}
_HOW = "Drag to lasso words. Ctrl and the wheel zoom, and more labels appear."


def mapped(session: Session, subject: Subject) -> Markup:
    vectors, word = subject.vectors, session.choice("word", subject.first_word)
    usual = _first_axes(vectors, subject.first_word)
    ends = (
        word_field(label, session.item("axes", place, usual), vectors)
        for place, label in enumerate(["Left", "Right", "Bottom", "Top"])
    )
    return join(
        row(
            word_field("Find a word", word, vectors),
            menu("Words", session.choice("map_words"), _WORDS),
            menu("Layout", session.choice("map_layout"), _METHODS),
        ),
        row(*ends) if session.map_layout == "axes" else "",
        section(_map, session, subject, word.value.strip(), session.axes or usual),
    )


def _map(session: Session, subject: Subject, word: str, ends: list[str]) -> Markup:
    around, _, count = session.map_words.rpartition(" ")
    method, ends = session.map_layout, [end.strip() for end in ends]
    for needed in [word] * bool(around) + ends * (method == "axes"):
        if needed not in subject.vectors:
            raise Hint(why_unknown(needed, subject.vectors) if needed else "Type a word.")
    options: dict[str, Any] = {
        "words": int(count),
        "method": method,
        "around": word if around else None,
    }
    options["axes"] = [ends[:2], ends[2:]] if method == "axes" else None

    def lay_out(progress: Progress) -> tuple[WordMap, Subject]:
        return word_map(subject.vectors, progress=progress.stage("Laying out"), **options), subject

    # A map holds still while its run trains, or it could not be lassoed.
    origin = subject.origin
    is_training = session.state_of(origin).active if isinstance(origin, Run) else False
    is_training |= getattr(origin, "status", "") == "running"
    layout, drawn = session.results.get("map", (origin, options), lay_out, is_training or subject)
    vectors = layout.vectors
    found = vectors.words[vectors.index(word)] if word in vectors else None
    places = session.results.kept("places", (layout, found), lambda: layout.table(found))

    def lassoed(selection: dict[str, list[int]]) -> None:
        session.lasso = places["word"].iloc[sorted(selection["index"])].tolist()

    make = partial(map_plot, layout, found)
    axes = layout, session.drafts.get("lassos cleared")
    figure = plot("map", found, make, axes=axes, on_lasso=lassoed)
    newer = link(f"Redraw {subject.title}", partial(session.results.forget, "map"), "redraw")
    return join(
        row(hint(f"This map shows {drawn.title}."), newer) if drawn is not subject else "",
        columns(
            [
                figure + hint(f"{_HOW} {_CAVEATS[method]}"),
                _listing(session, layout, places, word, found, subject.name),
            ],
            250,
            (6, 0),
        ),
    )


def _listing(
    session: Session, layout: WordMap, places: Any, typed: str, word: str | None, name: str
) -> Markup:
    def clear() -> None:
        cleared = session.entry("drafts", "lassos cleared", 0)
        cleared.set(cleared.value + 1)
        session.lasso = []

    if session.lasso:
        listed = places[places["word"].isin(session.lasso)]
        about = heading(f"{len(listed):,} lassoed", f"With their cosines to {word}." * bool(word))
    elif word:
        listed = session.results.kept("nearest", (layout, word), lambda: layout.nearest(word))
        how = "Among the mapped words, where they are green. Rank is by frequency."
        if layout.vectors.index(word) not in layout.rows:
            how = f"It is too rare for this map: to see it, choose words around it. {how}"
        about = heading(f"Nearest to {word}", how)
    else:
        return hint(why_unknown(typed, layout.vectors) if typed else "Type a word to find.")
    listed = listed.drop(columns=["x", "y"]).set_index("word", drop=False).rename_axis(None)
    formats, find = {"rank": ",", "cosine": ".3f"}, session.choice("word").set
    return join(
        about,
        table("mapped", listed, formats, length=12, scope=str(len(session.lasso)), on_click=find),
        row(
            csv_download(name, "words", listed),
            link("Clear the lasso", clear) if session.lasso else "",
        ),
    )


def _first_axes(vectors: Vectors, word: str) -> list[str]:
    """Four words to start from, which these vectors have."""
    usual = [end for pair in _USUAL_AXES if all(end in vectors for end in pair) for end in pair]
    others = [vectors.words[(vectors.index(word) + step) % len(vectors)] for step in range(4)]
    return [*usual, *others][:4]
