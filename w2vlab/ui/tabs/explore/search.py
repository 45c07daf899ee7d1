"""Search the text: the passages of the corpus that are nearest to a typed phrase."""

from markupsafe import Markup

from w2vlab.embedding.passages import PASSAGE_WORDS, nearest_passages
from w2vlab.plots.style import BLUE
from w2vlab.progress import Progress
from w2vlab.ui.session import Session
from w2vlab.ui.subjects import Subject, text_of
from w2vlab.ui.tabs.explore.why import LONGEST_TOKEN, MARK
from w2vlab.ui.widgets import text
from w2vlab.ui.widgets.control import section
from w2vlab.ui.widgets.fields import text_field


def search(session: Session, subject: Subject) -> Markup:
    vectors, phrase = subject.vectors, session.choice("phrase", subject.first_word)
    typed = phrase.value.strip()

    def ask(progress: Progress) -> Markup:
        corpus = text_of(session, subject)
        found = nearest_passages(vectors, corpus, typed, progress=progress)
        asked = dict.fromkeys(vectors.tokenize(typed))
        unknown = [w for w in asked if w not in vectors and not vectors.built_from_parts(w)]
        left_out = ", ".join(word[:LONGEST_TOKEN] for word in unknown)

        def shown(word: str) -> str:
            return (
                MARK.format(BLUE, word[:LONGEST_TOKEN]) if word in asked else word[:LONGEST_TOKEN]
            )

        rows = [(f"{cosine:.3f}", Markup(" ").join(map(shown, words))) for words, cosine in found]
        meaning = (
            f"Each is a sentence of {corpus.name}{' (generated text)' * corpus.generated}, or "
            f"{PASSAGE_WORDS} words of a longer one, as it was tokenised. Its vector is a mean of "
            "its words' vectors, so it need not hold the words that you typed."
        )
        return text.join(
            text.notice(f"Left out, for lack of a vector: {left_out}.") if unknown else "",
            text.heading("The nearest passages", meaning),
            text.small_table(["Cosine", "Passage"], rows),
        )

    def answer() -> Markup:
        if not typed:
            raise text.Hint("Type a few words.")
        return session.results.get("search", (subject.origin, typed, session.corpus), ask, subject)

    return text.row(text_field("Phrase", phrase, look="wide")) + section(answer)
