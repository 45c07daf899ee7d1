"""The Corpus tab: how the text is read, what training would see, and what it would cost."""

from typing import Any

from markupsafe import Markup

from w2vlab.inspection import CorpusReport, inspect
from w2vlab.plots import corpus as plots
from w2vlab.progress import Progress
from w2vlab.training import Settings
from w2vlab.training.costs import rows_touched
from w2vlab.ui.recipe import Recipe
from w2vlab.ui.session import Session
from w2vlab.ui.tabs.sidebar import file_options
from w2vlab.ui.widgets import text
from w2vlab.ui.widgets.control import section
from w2vlab.ui.widgets.fields import button, checkbox, folded, link, menu, text_field
from w2vlab.ui.widgets.plot import plot
from w2vlab.ui.widgets.text import columns, heading, in_page_words, join, notice, row, tag

_KINDS = {"words": "Find words and sentences", "whitespace": "Split at white space only"}
_PHRASES = {0: "None", 1: "Up to two words", 2: "Up to four words"}


def corpus_tab(session: Session) -> Markup:
    options = "" if session.given else folded("How the text is read", lambda: _options(session))
    return join(options, section(_report, session))


def _options(session: Session) -> Markup:
    phrases = session.entry("reading", "phrases", 0)
    return join(
        row(
            menu("Tokeniser", session.entry("reading", "kind", "words"), _KINDS),
            menu("Join phrases, as in new_york", phrases, _PHRASES),
            checkbox("Keep case", session.entry("reading", "keep_case", False)),
        ),
        row(
            text_field(
                "Stop words", session.entry("reading", "stop_words", ""), "wide", data_lazy=1
            ),
            file_options(session, Recipe.of(session)),
            button("Apply", lambda: None),  # A typed option is taken as soon as its field is left.
        ),
    )


def _report(session: Session) -> Markup:
    recipe, given = Recipe.of(session), session.given

    def work(progress: Progress) -> tuple[CorpusReport, list[str], Any, Any]:
        if given:
            report, unmatched = inspect(given["corpus"], given["model"], given["analogies"]), []
        else:
            corpus, analogies = recipe.read(progress)
            report, unmatched = inspect(corpus, model, analogies), _unmatched(recipe, progress)
        return report, unmatched, report.zipf, rows_touched(report.corpus, report.settings)

    key, version = (
        (recipe.corpus, recipe.options, recipe.analogies),
        (recipe.preset, recipe.changes),
    )
    model = session.results.kept("inspected", version, recipe.model)
    report, unmatched, zipf, costs = session.results.get("report", key, work, version)
    stray = f"These stop words do not occur in the text: {' '.join(unmatched[:20])}"
    facts = [(tag("nobr", name), in_page_words(value)) for name, value in report.facts.items()]
    samples = (
        tag("p", Markup(" ").join(tag("span", word[:60], class_="token") for word in words))
        for words in report.samples
    )
    listed = ", ".join(
        f"{Settings.param[name].label} = {('off', 'on')[x] if isinstance(x, bool) else f'{x:g}'}"
        for name, x in report.suggested.items()
    )

    def adopt() -> None:
        session.changes = session.changes | report.suggested

    return join(
        *(notice(in_page_words(line), "warning") for line in report.warnings),
        notice(stray, "warning") if unmatched else "",
        columns(
            [
                heading("With the current settings") + text.small_table([], facts),
                heading("The first sentences, as tokenised") + tag("div", join(*samples)),
            ]
        ),
        row(
            tag("p", Markup("<b>Suits a corpus of this size:</b> {}").format(listed)),
            link("Use these settings", adopt) if session.in_dashboard else "",
        ),
        columns(
            [
                plot("zipf", (report,), lambda: plots.zipf(zipf)),
                plot("costs", (report,), lambda: plots.rows_touched(costs)),
            ]
        ),
    )


def _unmatched(recipe: Recipe, progress: Progress) -> list[str]:
    """The stop words that remove nothing."""
    options = recipe.options
    if not (words := options["tokenizer"]["stop_words"]):
        return []
    options["tokenizer"] |= {"stop_words": [], "phrases": 0}
    whole = recipe.library.corpus(recipe.corpus, options, progress)
    known = set(whole.words)
    return [word for word in words if whole.tokenizer.fold(word) not in known]
