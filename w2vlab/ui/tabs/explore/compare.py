"""Two runs or imported sets: which words' neighbourhoods differ, and by more than seeds do?"""

import math

from markupsafe import Markup

from w2vlab.embedding.alignment import Comparison, compare
from w2vlab.experiments import stability
from w2vlab.plots.explore import overlap_bars
from w2vlab.plots.style import BLUE, GREY
from w2vlab.progress import Progress
from w2vlab.storage import Run
from w2vlab.ui.session import Session
from w2vlab.ui.subjects import Subject, subject_of
from w2vlab.ui.widgets import text
from w2vlab.ui.widgets.control import section, vectors_menu
from w2vlab.ui.widgets.fields import menu, text_field
from w2vlab.ui.widgets.files import csv_download
from w2vlab.ui.widgets.plot import plot
from w2vlab.ui.widgets.table import containing, table
from w2vlab.ui.widgets.text import Hint, columns, heading, hint, join, row

_WORDS = {count: f"{count:,} most frequent" for count in (1000, 5000, 20_000)}
_FORMATS = {"rank": ",", "overlap": ".0%", "seed_overlap": ".0%", "cosine": ".3f"}
_TITLES = {"overlap": "In common", "seed_overlap": "Between seeds", "cosine": "Aligned cosine"}


def compared(session: Session, subject: Subject) -> Markup:
    menus = (
        vectors_menu("Compare with", "compare"),
        menu("Words", session.choice("compared_words"), _WORDS),
    )
    return row(*menus) + section(_results, session, subject)


def _results(session: Session, first: Subject) -> Markup:
    if not (session.compare or "compare" in session.given):
        raise Hint("Choose other vectors, to see which words they place differently.")
    second, words = subject_of(session, "compare"), session.compared_words
    finished = [run for run, state in session.states.items() if state.status == "finished"]

    def work(progress: Progress) -> tuple[Comparison, Subject, Subject]:
        progress.stage("Comparing")
        runs = [x.origin if isinstance(x.origin, Run) else None for x in (first, second)]
        ours, theirs = stability.other_seeds(*runs, among=finished)
        found = compare(first.vectors, second.vectors, words, first_seeds=ours, second_seeds=theirs)
        return found, first, second

    key, version = (first.origin, second.origin, words), (first, second, finished)
    comparison, *sides = session.results.get("comparison", key, work, version)
    search = session.compared_search
    listed = session.results.kept(
        "differing",
        (comparison, search),
        lambda: containing(comparison.table.dropna(axis=1, how="all"), search),
    )
    word = (
        session.compared_word
        if session.compared_word in listed.index
        else next(iter(listed.index), None)
    )
    bars = plot("overlaps", comparison, lambda: overlap_bars(comparison, 170))
    if comparison.seed_overlaps.size:
        bars += text.legend([("Between these two", BLUE, False), ("Between seeds", GREY, False)])
    meaning = "Fewest neighbours in common, allowing for what seeds change. Click a row."
    choose = session.choice("compared_word").set
    differing = join(
        heading("The words that differ most", meaning),
        row(
            text_field("Search", session.choice("compared_search")),
            csv_download(f"{sides[0].name} against {sides[1].name}", "differences", listed),
        ),
        table("compared", listed, _FORMATS, _TITLES, scope=search, on_click=choose, marked=[word]),
    )
    detail = (
        hint("No compared word matches.") if word is None else _neighbours(comparison, word, sides)
    )
    return join(
        columns([_summary(comparison), bars]),
        columns([differing, detail], 320, (4, 3)),
        hint(f"Compared with {sides[1].about or sides[1].title}"),
    )


def _neighbours(comparison: Comparison, word: str, sides: list[Subject]) -> Markup:
    rankings = comparison.neighbours(word)
    both = dict(rankings[0]).keys() & dict(rankings[1]).keys()
    titles = [
        x.name if x.contents else usual
        for x, usual in zip(sides, ("Here", "In the other"), strict=True)
    ]
    tables = [text.ranking_table(*pair, both, GREY) for pair in zip(titles, rankings, strict=True)]
    title = heading(f"Neighbours of {word}", "Among the compared words. Green is in both.")
    return title + columns(tables, 150)


def _summary(comparison: Comparison) -> Markup:
    known = not math.isnan(comparison.seed_overlap)
    tiles = {
        "Neighbours in common": text.percent(comparison.overlap),
        "Between other seeds": text.percent(comparison.seed_overlap),
        "Mean aligned cosine": f"{comparison.table['cosine'].mean():.3f}",
    }
    meaning = Markup(
        "<p>This compares {:,} words that both sets have, by their {} nearest ones. An aligned "
        "cosine is between a word's two vectors, once one set is turned to fit the other.</p>"
    ).format(len(comparison.table), comparison.topn)
    advice = "Seeds alone change neighbours too. To see how much, train some in “Can I trust it?”."
    return text.figures(tiles) + meaning + ("" if known else text.hint(advice))
