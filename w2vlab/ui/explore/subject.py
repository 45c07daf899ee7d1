"""What the exploring views look at: something given in a notebook, or a run picked from a menu."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from w2vlab.disk import PathLike
from w2vlab.embedding import Vectors, completions
from w2vlab.errors import InputError
from w2vlab.evaluation.trail import Trail
from w2vlab.model import Word2Vec
from w2vlab.storage import Contents, Description, Run
from w2vlab.text import Corpus
from w2vlab.ui import shared
from w2vlab.ui.menus import WAITING_FOR_VECTORS, RunMenu
from w2vlab.ui.session import Session
from w2vlab.ui.text import Notice
from w2vlab.ui.view import View, column
from w2vlab.ui.words import WordInput, first_word

Given = Vectors | Word2Vec | PathLike
_SECONDS_FOR_FIRST_LOOK = 3


@dataclass(frozen=True, eq=False)
class Subject:
    """Vectors at one moment, with whatever is known of where they came from."""

    vectors: Vectors
    description: Description | None = None
    trail: Trail | None = None
    origin: Run | Word2Vec | None = None


class Picker(View):
    """Keeps `subject` up to date. Views that share a picker also share its `word`."""

    def __init__(self, given: Given | None, session: Session | None) -> None:
        super().__init__(session)
        if isinstance(given, str | os.PathLike):
            given = Run(given) if os.path.isdir(given) else Vectors.load(given)  # noqa: PTH112
        if not isinstance(given, Vectors | Word2Vec | Run | None):
            raise InputError(f"Give vectors, a model or a run, not {type(given).__name__}.")
        self.given, self.word = given, ""
        self.subject: Subject | None = None
        self.menu = RunMenu("Vectors", self._choose, visible=given is None)
        self.notice, self._empty = Notice(), Notice()
        self.messages = column(self.notice, self._empty)
        self.layout = column(self.menu.widget, self.messages)

    def refresh(self) -> None:
        """Follow the menu's choice, and the newest vectors of whatever is training."""
        given, session = self.given, self.session
        if isinstance(given, Vectors):
            self._show(self.subject or Subject(given))
        elif isinstance(given, Word2Vec):
            if self.changed("model", vectors := given.vectors):
                self._show(vectors and Subject(vectors, given.description, given.trail, given))
        else:
            if given is None:
                self.menu.follow(session, session.run)
            run = given or self.menu.value
            state = given.state() if given else session.states.get(run)
            marks = run, state and state.saved
            self.fetch("run", marks, lambda _: read_subject(run), self._show, self._unreadable)
        if self.subject:
            self._empty.say()
        elif given is not None or self.menu.value:
            self._empty.say(WAITING_FOR_VECTORS)
        else:
            self._empty.say("There is nothing to explore yet. Train a model, or upload vectors.")

    def corpus_of(self, subject: Subject) -> Callable[[], Corpus]:
        """A function, for a job, that opens the text behind these vectors.

        A run in the workspace may have been trained on a private file, which no browser may read.
        """
        about, at_hand = subject.description, self.session.corpus
        if about is None or about.corpus is None:
            raise InputError("These vectors were not trained here, so their text is not known.")
        if at_hand and at_hand.fingerprint == about.corpus.fingerprint:
            return lambda: at_hand
        source = (about.corpus.source or {}).get("source")
        offered = self.session.library.choices("corpus").values()
        names = {name if isinstance(name, str) else os.path.normpath(name) for name in offered}
        if self.given is None and source not in names:
            raise InputError(
                f"This needs the run's text, {about.corpus.name}, which this dashboard does not "
                "offer. Upload it and choose it as the corpus, or name it when you start the "
                "dashboard: w2vlab serve FILE."
            )
        return about.corpus.open

    def _show(self, subject: Subject | None) -> None:
        before, self.subject = self.subject, subject
        if subject and subject is not before and self.word not in subject.vectors:
            self.word = first_word(subject.vectors)

    def _unreadable(self, error: Exception) -> None:
        self._show(None)
        self.notice.fail(error)

    def _choose(self, run: Run | None) -> None:
        if run:
            self.notice.say()
            self.session.select(run)
            self.session.poll()


def read_subject(run: Run | None) -> Subject | None:
    """A run's latest checkpoint, or None while it has no vectors. Call it on a thread."""
    checkpoint = run and shared.checkpoint(run)
    if not (run and checkpoint and checkpoint.vectors):
        return None
    return Subject(
        checkpoint.vectors, run.description, Contents(run.description, None, checkpoint).trail, run
    )


class Explorer(View):
    """A view of one subject. A subclass gives its parts to `arrange` and updates them in `look`."""

    def __init__(self, subject: Given | Picker | None, session: Session | None) -> None:
        self._alone = not isinstance(subject, Picker)
        self.picker = subject if isinstance(subject, Picker) else Picker(subject, session)
        super().__init__(self.picker.session)
        self.notice = Notice()
        self._field: WordInput | None = None
        self._looking = False

    def arrange(self, *parts: Any) -> None:
        """Lay out the view's parts, which stay hidden while there is no subject."""
        self._body = column(*parts, visible=False)
        self.layout = column(*[self.picker.layout] * self._alone, self._body)

    def look(self, subject: Subject) -> None:
        """Bring the parts up to date. Like `refresh`, it must be cheap when nothing is new."""
        raise NotImplementedError

    def refresh(self) -> None:
        """Call `look` with the picker's subject, if it has one."""
        if self._looking:  # Setting a widget calls back here.
            return
        self._looking = True
        try:
            if self._alone:
                self.picker.refresh()
            subject = self.picker.subject
            self._body.visible = subject is not None
            if subject:
                self._share_word(subject)
                self.look(subject)
        finally:
            self._looking = False

    def finish_first_look(self) -> None:
        """Wait a moment for the first answer, so that a notebook's output starts with it."""
        deadline = time.monotonic() + _SECONDS_FOR_FIRST_LOOK * (self.picker.given is not None)
        while (self.fetching or self.picker.fetching) and time.monotonic() < deadline:
            time.sleep(0.02)
            self.session.poll()

    def __panel__(self) -> Any:
        layout = super().__panel__()
        self.finish_first_look()
        return layout

    def word_input(self, label: str, shared: bool = False) -> WordInput:
        """A field for a word. A `shared` one keeps its word from one view to the next."""

        def complete(prefix: str) -> list[str]:
            subject = self.picker.subject
            return completions(subject.vectors, prefix) if subject else []

        field = WordInput(label, complete, self.refresh)
        self._field = field if shared else self._field
        return field

    def _share_word(self, subject: Subject) -> None:
        if field := self._field:
            if self.changed("shared word", self.picker.word):
                field.show(self.picker.word)
            elif field.word in subject.vectors:
                self.picker.word = field.word
                self.changed("shared word", field.word)
