"""Why are these two close? Their shared contexts, with passages from the text."""

from collections.abc import Callable
from typing import Any

from markupsafe import Markup

from w2vlab.embedding import Vectors
from w2vlab.plots.style import BLUE, GREEN, ORANGE
from w2vlab.text import Corpus
from w2vlab.text.evidence import Evidence, Snippet, why_close
from w2vlab.ui import text
from w2vlab.ui.explore.subject import Explorer, Given, Picker, Subject
from w2vlab.ui.session import Session
from w2vlab.ui.text import Text
from w2vlab.ui.view import row

_LONGEST_TOKEN = 40
_SUGGESTED_FROM = 3000  # Rarer words leave little evidence.
_MARK = Markup(
    '<mark style="color: inherit; font-weight: 600; padding: 0 3px; border-radius: 3px; '
    'background: {}55">{}</mark>'
)


class WhyView(Explorer):
    """The evidence behind a cosine. `corpus` is needed only for vectors that have lost theirs."""

    def __init__(
        self,
        subject: Given | Picker | None = None,
        corpus: Any = None,
        *,
        session: Session | None = None,
    ) -> None:
        super().__init__(subject, session)
        self._corpus = None if corpus is None else Corpus.of(corpus)
        self._opened: dict[Any, Corpus] = {}
        self._suggested = ""
        self._first = self.word_input("First word", shared=True)
        self._second = self.word_input("Second word")
        self._answer = Text()
        self.arrange(
            row(self._first.widget, self._second.widget, margin=(6, 0, 0, 0)),
            *(self.notice, self._answer),
        )

    def look(self, subject: Subject) -> None:
        """Suggest a second word, and fetch the evidence for the pair."""
        vectors, first = subject.vectors, self._first.word
        is_new = self.changed("vocabulary", len(vectors), vectors.words[-1])
        is_ours = self._second.word == self._suggested or (
            is_new and self._second.word not in vectors
        )
        if (self.changed("first", first) or is_new) and is_ours and first in vectors:
            nearest = vectors.most_similar(first, topn=1, restrict_vocab=_SUGGESTED_FROM)
            self._suggested = nearest[0][0] if nearest else ""
            self._second.show(self._suggested)
        second = self._second.word
        marks = subject, first, second, self.session.corpus
        self.fetch(
            "why", marks, lambda _: self._ask(subject, first, second), self._show, self._fail
        )

    def _ask(self, subject: Subject, first: str, second: str) -> Markup:
        corpus, vectors = self._text(subject), subject.vectors
        if not (first and second):
            return text.hint("Type two words.")
        first, second = (vectors.words[vectors.index(word)] for word in (first, second))
        settings = subject.description.settings if subject.description else {}
        options = {name: settings[name] for name in ("window", "min_count") if name in settings}
        return _evidence(why_close(corpus, first, second, **options), vectors, corpus)

    def _text(self, subject: Subject) -> Corpus:
        if self._corpus:
            return self._corpus
        open_corpus: Callable[[], Corpus] = self.picker.corpus_of(subject)
        record = subject.description and subject.description.corpus
        key = record and record.fingerprint
        if key not in self._opened:  # Its list of words is slower to read than an answer.
            self._opened = {key: open_corpus()}
        return self._opened[key]

    def _show(self, answer: Markup) -> None:
        self.notice.say()
        self._answer.show(answer)

    def _fail(self, error: Exception) -> None:
        self._answer.show()
        self.notice.warn(error)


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
                _MARK.format(GREEN, found.context[:_LONGEST_TOKEN]),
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
    tokens = (token[:_LONGEST_TOKEN] for token in snippet.tokens)
    parts = [
        _MARK.format(hues[at], token) if at in hues else token for at, token in enumerate(tokens)
    ]
    return Markup(" ").join([*"…" * snippet.cut_before, *parts, *"…" * snippet.cut_after])
