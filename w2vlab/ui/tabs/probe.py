"""The Probe tab: ask vectors for analogies and neighbours, alone or beside others."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
from markupsafe import Markup

from w2vlab.embedding import AnalogyProbe, Vectors, completions, probe_analogy
from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies, Score
from w2vlab.evaluation.matching import find_rows, match
from w2vlab.plots import sketches
from w2vlab.progress import Progress
from w2vlab.ui.server import shared
from w2vlab.ui.session import Session
from w2vlab.ui.subjects import Subject, subject_of
from w2vlab.ui.widgets import text
from w2vlab.ui.widgets.control import section, vectors_menu
from w2vlab.ui.widgets.fields import menu, word_field
from w2vlab.ui.widgets.files import csv_download, upload
from w2vlab.ui.widgets.table import table
from w2vlab.ui.widgets.text import Hint, columns, heading, hint, join, percent, row, tag

_CLASSIC = "man", "woman", "king", "queen"
_ANSWERS, _NEIGHBOURS = 7, 10
_OWN = "own"


def probe_tab(session: Session) -> Markup:
    menus = row(
        vectors_menu("Vectors"),
        vectors_menu("Compare with", "compare"),
        upload("Upload vectors", "vectors", Session.select),
    )
    return join("" if session.given else menus, section(_probes, session))


def _probes(session: Session) -> Markup:
    subject = subject_of(session)
    vectors, has_other = subject.vectors, session.compare or "compare" in session.given
    roles = ["run", "compare"] if has_other else ["run"]
    first = session.results.kept(
        "first question", subject.origin, partial(_first_question, subject)
    )
    question = [word.strip() for word in session.question or first]
    word = session.choice("word", first[2] or subject.first_word)
    a, b, c, expected = (
        word_field(label, session.item("question", place, first), vectors, "short")
        for place, label in enumerate(["a", "b", "c", "Expected (optional)"])
    )
    is_to, as_ = (tag("span", words, class_="joint") for words in ("is to", "as"))

    def answer(topic: str, asked: object, draw: Callable[[Vectors], Markup], role: str) -> Markup:
        side = subject_of(session, role)
        block = session.results.kept(f"{topic}.{role}", (side, asked), lambda: _gently(draw, side))
        name = side.title if side.contents else ("First" if role == "run" else "Second")
        return join(tag("b", name) if has_other else "", block)

    analogy = partial(answer, "analogy", question, partial(_analogy, question))
    nearest = partial(answer, "neighbours", word.value, partial(_neighbours, word.value.strip()))
    neighbours = join(
        heading("Nearest neighbours", "The words whose vectors are most alike."),
        word_field("Word", word, vectors),
        columns([section(nearest, role) for role in roles], 150),
    )
    answers = columns([section(analogy, role) for role in roles])
    return join(
        row(a, is_to, b, as_, c, is_to, expected),
        tag("div", answers, style="min-height: 270px"),  # So that nothing jumps during typing.
        columns([neighbours, _mistakes(session, subject)], 300, (2, 5)),
        *(section(lambda role: hint(subject_of(session, role).about), role) for role in roles),
    )


def _gently(draw: Callable[[Vectors], Markup], side: Subject) -> Markup:
    """An unknown word may only be half typed."""
    try:
        return draw(side.vectors)
    except InputError as error:
        return text.notice(str(error), "info" if isinstance(error, Hint) else "warning")


def _first_question(subject: Subject) -> list[str]:
    """Something to start from, which these vectors have the words for."""
    own = subject.contents and subject.contents.analogies
    if all(word in subject.vectors for word in _CLASSIC):
        return list(_CLASSIC)
    if own and len(answerable := match(subject.vectors, own).positions):
        return list(own.questions[answerable[0]])
    return [""] * 4


def _require_finished(vectors: Vectors, *words: str) -> None:
    """A word that is half typed needs no search for near spellings."""
    for word in words:
        has_vector = word in vectors or vectors.built_from_parts(word)
        if not has_vector and (longer := completions(vectors, word, 3)):
            raise InputError(f"{word!r} is not in the vocabulary. It has {', '.join(longer)}.")


def _built_from_parts(vectors: Vectors, *words: str) -> Markup:
    """The mark for those of the words whose vectors come from their n-grams."""
    built = list(filter(vectors.built_from_parts, dict.fromkeys(words)))
    line = Markup("<b>{}</b> is not in the vocabulary, so it is built from its parts.")
    return text.notice(Markup("<br>").join(map(line.format, built)))


def _neighbours(word: str, vectors: Vectors) -> Markup:
    if not word:
        raise Hint("Type a word.")
    _require_finished(vectors, word)
    ranking = text.ranking_table("Neighbour", vectors.most_similar(word, topn=_NEIGHBOURS))
    return _built_from_parts(vectors, word) + ranking


def _analogy(question: Sequence[str], vectors: Vectors) -> Markup:
    a, b, c, expected = question
    if not (a and b and c):
        raise Hint("Type three words, as in: man is to woman as king is to …")
    _require_finished(vectors, a, b, c)
    known = expected in vectors
    probe = probe_analogy(vectors, a, b, c, expected if known else None, _ANSWERS)
    lines = _remarks(probe)
    if expected and not known:
        line = Markup("<b>{}</b> is not in the vocabulary, so it cannot be an answer.")
        lines.insert(0, line.format(expected))
    ranking = text.ranking_table("Answer", probe.answers, [probe.expected])
    remarks = tag("div", join(*(tag("p", line) for line in lines)))
    answers = _built_from_parts(vectors, a, b, c) + ranking + remarks
    return columns([answers, sketches.parallelogram(probe, height=270)], 280)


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


def _mistakes(session: Session, subject: Subject) -> Markup:
    library, vectors = session.library, subject.vectors
    own: Any = session.given.get("analogies") or (subject.contents and subject.contents.analogies)
    usual = _OWN if own else library.real_analogies()
    # "This run's" is a choice that some runs have nothing for.
    source = usual if session.scored_on in (None, _OWN) else session.scored_on
    sets = {_OWN: f"This run's ({own.name})"} if own else {} if source else {"": "Choose…"}
    choice = replace(session.choice("scored_on"), value=source)

    def score(progress: Progress) -> tuple[Score, pd.DataFrame]:
        questions: Analogies = own if source == _OWN else library.analogies(source, progress)
        return shared.score(vectors, questions if source == _OWN else source, questions)

    def scored() -> Markup:
        if not source:
            raise Hint("Choose or upload analogies in the text's language to score these vectors.")
        result = session.results.get("score", (subject.origin, source), score, vectors)
        return _wrong_answers(session, subject, *result)

    return join(
        heading("Wrong answers", "Click a row to probe it."),
        row(
            menu("Scored on", choice, sets | library.choices("analogies")),
            upload("Upload a set", "analogies", lambda page, x: setattr(page, "scored_on", x)),
        ),
        section(scored),
    )


def _wrong_answers(session: Session, subject: Subject, score: Score, wrong: pd.DataFrame) -> Markup:
    shares = {"Accuracy": score.accuracy, **score.by_group}
    coverage = f"{score.answerable:,} of {score.total:,} questions are answerable."
    if not score.answerable:
        raise Hint(f"{coverage} Upload a set in the text's language.")
    categories = {"": "All categories"} | {name: name for name in score.analogies.categories}
    category = session.category if session.category in categories else ""
    shown = wrong[wrong["category"] == category] if category else wrong

    def ask(position: int) -> None:
        """In the spellings that scoring used, or cased vectors would give another rank."""
        rows = find_rows(subject.vectors, score.analogies.questions[position])
        session.question = [subject.vectors.words[row] for row in rows]

    return join(
        hint(f"{', '.join(f'{name} {percent(x)}' for name, x in shares.items())}. {coverage}"),
        row(
            menu("Category", replace(session.choice("category"), value=category), categories),
            csv_download(subject.name, "wrong-answers", shown),
        ),
        table(
            "wrong",
            shown.drop(columns="category"),
            {"rank": ",.0f"},
            {name: name for name in "abc"},
            length=7,
            scope=category,
            on_click=ask,
        ),
    )
