"""Why are these two close? Their shared contexts, with passages from the text."""

from markupsafe import Markup

from w2vlab.embedding import Vectors
from w2vlab.embedding.spelling import why_unknown
from w2vlab.plots.style import BLUE, GREEN, ORANGE
from w2vlab.progress import Progress
from w2vlab.text import Corpus
from w2vlab.text.evidence import Evidence, Snippet, why_close
from w2vlab.ui.session import Session
from w2vlab.ui.subjects import Subject, text_of
from w2vlab.ui.widgets import text
from w2vlab.ui.widgets.control import section
from w2vlab.ui.widgets.fields import word_field

LONGEST_TOKEN = 40
_SUGGESTED_FROM = 3000  # Rarer words leave little evidence.
MARK = Markup('<mark style="background: {}55">{}</mark>')


def why(session: Session, subject: Subject) -> Markup:
    vectors, first = subject.vectors, session.choice("word", subject.first_word)

    def nearest() -> str:
        word = first.value.strip()
        found = vectors.most_similar(word, None, 1, _SUGGESTED_FROM) if word in vectors else []
        return found[0][0] if found else ""

    # Suggested once for a word, so that it does not change from epoch to epoch.
    suggested = session.results.kept("suggested", (subject.origin, first.value), nearest)
    second = session.choice("second_word", suggested)
    typed = first.value.strip(), second.value.strip()

    def ask(_: Progress) -> Markup:
        corpus = text_of(session, subject)
        one, other = (vectors.words[vectors.index(word)] for word in typed)
        settings = subject.contents.description.settings if subject.contents else {}
        options = {name: settings[name] for name in ("window", "min_count") if name in settings}
        return _evidence(why_close(corpus, one, other, **options), vectors, corpus)

    def answer() -> Markup:
        if not all(word in vectors for word in typed):
            stray = [word for word in typed if word and word not in vectors]
            raise text.Hint(why_unknown(stray[0], vectors) if stray else "Type two words.")
        return session.results.get("why", (subject.origin, typed, session.corpus), ask, subject)

    fields = word_field("First word", first, vectors), word_field("Second word", second, vectors)
    return text.row(*fields) + section(answer)


def _evidence(evidence: Evidence, vectors: Vectors, corpus: Corpus) -> Markup:
    first, second, table = evidence.first, evidence.second, evidence.contexts
    summary = text.figures(
        {
            "Cosine": f"{vectors.similarity(first, second):.3f}",
            f"Occurrences of {first}": f"{evidence.occurrences[0]:,}",
            f"Occurrences of {second}": f"{evidence.occurrences[1]:,}",
            f"Within {evidence.window} words of each other": f"{evidence.together:,}",
        }
    )
    if evidence.together_snippet:
        together = _passage(evidence.together_snippet, BLUE, ORANGE)
        summary += Markup("<p>Together: {}</p>").format(together)
    if table.empty:
        return summary + text.notice(
            "No word is near both of them more often than chance would have it, so the text gives "
            "no direct reason for them to be close."
        )
    rows = [
        (
            Markup('<div style="min-width: 110px">{}{}</div>').format(
                MARK.format(GREEN, found.context[:LONGEST_TOKEN]),
                text.bar(found.weight / table["weight"].iloc[0], f"{found.weight:.1f}", GREEN),
            ),
            _cell(evidence.snippets[found.context][0], BLUE, found.first_count, found.first_lift),
            _cell(
                evidence.snippets[found.context][1], ORANGE, found.second_count, found.second_lift
            ),
        )
        for found in table.itertuples()
    ]
    meaning = (
        "Words get similar vectors by keeping similar company. These are the words that both "
        f"attract most in {corpus.name}{' (generated text)' * corpus.generated}."
    )
    headers = ["Context, weight", f"Near {first}", f"Near {second}"]
    return (
        summary + text.heading("The company they share", meaning) + text.small_table(headers, rows)
    )


def _cell(snippet: Snippet, hue: str, count: int, lift: float) -> Markup:
    times = f"{lift:,.0f}" if lift >= 10 else f"{lift:.1f}"
    often = f"{count:,} time{'s' * (count != 1)}, {times}× chance"
    return _passage(snippet, hue, GREEN) + text.hint(often)


def _passage(snippet: Snippet, word_hue: str, context_hue: str) -> Markup:
    hues = {snippet.word: word_hue, snippet.context: context_hue}
    tokens = (token[:LONGEST_TOKEN] for token in snippet.tokens)
    parts = [
        MARK.format(hues[at], token) if at in hues else token for at, token in enumerate(tokens)
    ]
    return Markup(" ").join([*"…" * snippet.cut_before, *parts, *"…" * snippet.cut_after])
