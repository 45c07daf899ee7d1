"""The Probe tab: ask vectors for analogies and neighbours, alone or beside others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from w2vlab.embedding import AnalogyProbe, Vectors, completions, probe_analogy
from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies, AnalogySource
from w2vlab.model import Word2Vec
from w2vlab.plots import sketches
from w2vlab.storage import Run
from w2vlab.ui import shared, text
from w2vlab.ui.menus import WAITING_FOR_VECTORS, RunMenu
from w2vlab.ui.mistakes import Mistakes
from w2vlab.ui.session import Session
from w2vlab.ui.text import Notice, Text
from w2vlab.ui.uploads import upload_button
from w2vlab.ui.view import View, column, row
from w2vlab.ui.words import WordInput, first_word

_CLASSIC = "man", "woman", "king", "queen"
_ANSWERS, _NEIGHBOURS = 7, 10


@dataclass(frozen=True)
class Side:
    """Vectors to probe, and what to call them."""

    title: str
    vectors: Vectors
    analogies: Analogies | None = None


class ProbeView(View):
    """Probe `vectors`, beside `compare` if given, or else the runs of the workspace.

    A `Word2Vec` is followed as it trains. `analogies` are for browsing wrong answers.
    """

    def __init__(
        self,
        vectors: Vectors | Word2Vec | None = None,
        compare: Vectors | Word2Vec | None = None,
        analogies: AnalogySource | None = None,
        *,
        session: Session | None = None,
    ) -> None:
        super().__init__(session)
        self._given = [each for each in (vectors, compare) if each is not None]
        self._analogies = None if analogies is None else Analogies.load(analogies)
        self._sides: list[Side] = []
        self._filling = False
        self._notice, self._empty = Notice(), Notice()
        self._run = RunMenu("Vectors", self._choose)
        self._other = RunMenu("Compare with", self._choose_other, none="Nothing")
        self._question = [
            WordInput(label, self._complete, self._answer)
            for label in ("a", "b", "c", "Expected (optional)")
        ]
        self._word = WordInput("Word", self._complete, self._answer)
        self._answers, self._neighbours = Text(), Text(min_height=280)
        self._mistakes = Mistakes(self.session, self.ask)
        a, b, c, expected = (field.widget for field in self._question)
        asking = a, _joint("is to"), b, _joint("as"), c, _joint("is to"), expected
        about = Text(text.heading("Nearest neighbours", "The words whose vectors are most alike."))
        self._body = column(
            row(*asking, margin=(8, 0, 2, 0)),
            self._answers,
            row(
                column(about, self._word.widget, self._neighbours, styles={"flex": "2 1 0"}),
                column(self._mistakes.layout, styles={"flex": "3 1 0"}),
            ),
            visible=False,
        )
        upload = upload_button(
            self.session, "vectors", "Upload vectors", self._notice, self._choose
        )
        menus = row(self._run.widget, self._other.widget, upload, visible=not self._given)
        self.layout = column(menus, self._notice, self._empty, self._body)

    def ask(self, question: Sequence[str]) -> None:
        """Fill in a, b, c and the expected word."""
        self._filling = True
        for field, word in zip(self._question, question, strict=True):
            field.show(word)
        self._filling = False
        self._answer()

    def refresh(self) -> None:
        """Take up newer vectors, and answer again with them."""
        if self._given:
            latest = (each.vectors if isinstance(each, Word2Vec) else each for each in self._given)
            pairs = zip(("First", "Second"), latest, strict=False)
            self._show([Side(title, each, self._analogies) for title, each in pairs if each])
        else:
            self._follow_runs()
        self._empty.say("" if self._sides else self._why_empty())
        self._mistakes.refresh()

    def _follow_runs(self) -> None:
        session = self.session
        self._run.follow(session, session.run)
        self._other.follow(session, session.compared)
        runs = [run for run in (self._run.value, self._other.value) if run]
        titles = [self._run.widget.value, self._other.widget.value]
        saved = [session.states[run].saved for run in runs]

        def read(_: Any) -> list[Side]:
            sides = (_side(run, title) for run, title in zip(runs, titles, strict=False))
            return [side for side in sides if side]

        self.fetch("vectors", (runs, saved, titles), read, self._show, self._unreadable)

    def _unreadable(self, error: Exception) -> None:
        self._show([])
        self._notice.fail(error)

    def _why_empty(self) -> str:
        if self._given or self._run.value:
            return WAITING_FOR_VECTORS
        return "There are no vectors to probe yet. Train a model, or upload a vector file."

    def _show(self, sides: list[Side]) -> None:
        if sides == self._sides:
            return
        before, self._sides = self._sides, sides
        self._body.visible = bool(sides)
        self._mistakes.look_at(*(sides[0].vectors, sides[0].analogies) if sides else (None, None))
        if not sides:
            return
        vectors = sides[0].vectors
        if not before or before[0].vectors.words != vectors.words:  # Never under someone's typing.
            if not all(field.word in vectors for field in self._question[:3]):
                self.ask(_first_question(sides[0]))
            if self._word.word not in vectors:
                self._word.show(self._question[2].word or first_word(vectors))
        self._answer()

    def _complete(self, prefix: str) -> list[str]:
        return completions(self._sides[0].vectors, prefix) if self._sides else []

    def _answer(self) -> None:
        if self._filling:
            return
        question, word = [field.word for field in self._question], self._word.word
        if self.changed("question", question, self._sides):
            asked = all(question[:3])
            # While a word is retyped, the room stays, so that what is below does not jump.
            self._answers.min_height = 290 if any(question) else 0
            self._answers.show(
                self._each_side(lambda side: self._analogy(side.vectors, question))
                if asked
                else text.hint("Type three words, as in: man is to woman as king is to …")
            )
        if self.changed("word", word, self._sides):
            self._neighbours.show(
                self._each_side(lambda side: _neighbours(side.vectors, word), titled=False)
                if word
                else text.hint("Type a word.")
            )

    def _each_side(self, answer: Callable[[Side], Markup], titled: bool = True) -> Markup:
        blocks = []
        for side in self._sides:
            try:
                block = answer(side)
            except InputError as error:
                block = text.notice(str(error), "warning")
            blocks.append((text.hint(side.title) if titled else Markup()) + block)
        return text.columns(blocks, 320 if titled else 150)

    def _analogy(self, vectors: Vectors, question: list[str]) -> Markup:
        a, b, c, expected = question
        _require_finished(vectors, a, b, c)
        known = expected in vectors
        probe = probe_analogy(vectors, a, b, c, expected if known else None, _ANSWERS)
        lines = _remarks(probe)
        if expected and not known:
            lines.insert(0, Markup("<b>{}</b> is not in the vocabulary.").format(expected))
        remarks = Markup().join(Markup("<p>{}</p>").format(line) for line in lines)
        table = text.ranking_table("Answer", probe.answers, [probe.expected])
        return text.columns([table + remarks, sketches.parallelogram(probe, height=270)])

    def _choose(self, run: Run | None) -> None:
        if run:
            self._notice.say()
            self.session.select(run)
            self.refresh()

    def _choose_other(self, run: Run | None) -> None:
        self.session.compared = run
        self.refresh()


def _side(run: Run, title: str) -> Side | None:
    checkpoint = shared.checkpoint(run)
    if (vectors := checkpoint.vectors) is None:
        return None
    epoch = f" · after epoch {len(checkpoint.history)}" * (run.description.kind == "training")
    return Side(title + epoch, vectors, shared.analogies(run))


def _first_question(side: Side) -> Sequence[str]:
    """Something to start from, which these vectors have the words for."""
    for question in (_CLASSIC, *(side.analogies.questions[:2000] if side.analogies else ())):
        if all(word in side.vectors for word in question):
            return question
    return [""] * 4


def _require_finished(vectors: Vectors, *words: str) -> None:
    """A word that is half typed needs no search for near spellings."""
    for word in words:
        if word not in vectors and (longer := completions(vectors, word, 3)):
            raise InputError(f"{word!r} is not in the vocabulary. It has {', '.join(longer)}.")


def _neighbours(vectors: Vectors, word: str) -> Markup:
    _require_finished(vectors, word)
    return text.ranking_table("Neighbour", vectors.most_similar(word, topn=_NEIGHBOURS))


def _remarks(probe: AnalogyProbe) -> list[Markup]:
    remarks = []
    if probe.expected_rank:
        line = Markup("The expected word, <b>{}</b>, has rank <b>{:,}</b> (cosine {:.3f}).")
        remarks.append(line.format(probe.expected, probe.expected_rank, probe.expected_cosine))
    elif probe.expected:
        remarks.append(Markup("<b>{}</b> is an input, so it cannot win.").format(probe.expected))
    winner, cosine = probe.unmasked_winner
    if probe.answers and winner == probe.answers[0][0]:
        return [*remarks, Markup("<b>{}</b> wins even if the inputs are allowed.").format(winner)]
    line = Markup("If the inputs were allowed, <b>{}</b> would win (cosine {:.3f}).")
    return [*remarks, line.format(winner, cosine)]


def _joint(words: str) -> Text:
    return Text(words, width=32, align="center", margin=0, styles={"text-align": "center"})
