"""What the next run will train on, and with which settings."""

from typing import Any

from w2vlab.plots import sketches
from w2vlab.text import ColumnError, Corpus
from w2vlab.training import PRESETS, SETTING_NAMES, Settings
from w2vlab.ui.controls import Control, folded, link
from w2vlab.ui.jobs import Job
from w2vlab.ui.menus import Menu
from w2vlab.ui.session import Session
from w2vlab.ui.text import Notice, Text, hint
from w2vlab.ui.theme import SIDEBAR_WIDTH
from w2vlab.ui.uploads import upload_button
from w2vlab.ui.view import View, column, row

_MAIN = ("alpha", "min_alpha", "negative", "vector_size", "window", "epochs")
_PRESET_HELP = {
    "default": "For real text. Epochs and ζ follow its size.",
    "demo": "Gentle settings for the generated demo.",
    "paper": "The paper's settings.",
    "gensim": "gensim's defaults.",
}


class Sidebar(View):
    """The menus and controls that set a session's corpus, analogies and settings."""

    def __init__(self, session: Session | None = None) -> None:
        super().__init__(session)
        session = self.session
        self._reading: Job | None = None
        self._notice = Notice()
        self._corpus = Menu("Corpus", self.choose_corpus, margin=(14, 10, 2, 10))
        self._about = Text(margin=(0, 0, 0, 10), align="center")
        self._column = Menu("Text column", self._choose_column, visible=False)
        self._text8 = link("Use text8", lambda: self.choose_corpus("text8"), margin=(0, 6))
        self._analogies = Menu("Analogies", self._choose_analogies, margin=(12, 10, 2, 10))
        self._preset = Menu("Preset", self._choose_preset, margin=(12, 10, 2, 10))
        self._about_preset = Text(margin=(0, 10), align="center")
        self._reset = link("Reset", lambda: self._choose_preset(session.preset), margin=(0, 6))
        self._schedule, self._window = Text(margin=(0, 10)), Text(margin=(0, 10))
        self._controls: dict[str, Control] = {}
        alpha, min_alpha, negative, size, window, epochs = map(self._control, _MAIN)
        self.layout = column(
            self._corpus.widget,
            row(self._about, self._text8, min_height=26),
            row(
                upload_button(session, "corpus", "Upload text", self._notice, self.choose_corpus),
                upload_button(
                    session, "analogies", "Upload analogies", self._notice, self._choose_analogies
                ),
            ),
            self._notice,
            self._column.widget,
            self._analogies.widget,
            self._preset.widget,
            row(self._about_preset, self._reset, min_height=26),
            *(alpha, min_alpha, self._schedule, negative, size, window, self._window, epochs),
            folded("Advanced", self._advanced),
        )

    def choose_corpus(self, source: Any) -> None:
        """The demo's preset and analogies suit only the demo, so they come and go with it."""
        session, changes = self.session, {"corpus_source": source, "text_options": {}}
        if source == "demo":
            changes["analogy_source"] = "demo-analogies"
            if session.preset == "default":
                changes["preset"] = "demo"
        elif session.corpus_source == "demo":
            if session.analogy_source == "demo-analogies":
                changes["analogy_source"] = session.real_analogies()
            if session.preset == "demo":
                changes |= {"preset": "default", "changes": {}}
        self._column.widget.visible = False
        session.param.update(changes)
        self.forget("corpus")  # Picking a corpus again is a way to retry.
        session.poll()

    def refresh(self) -> None:
        """Show the session's choices, and read its corpus if that is new."""
        session = self.session
        if self.changed("corpus", session.corpus_source, session.text_options):
            self._read_corpus()
        self._corpus.show(session.library.choices("corpus"), session.corpus_source)
        analogies = session.library.choices("analogies") | {"None": None}
        self._analogies.show(analogies, session.analogy_source)
        self._about.show(hint(self._describe_corpus()))
        if self.changed("settings", session.preset, session.changes, session.corpus):
            self._show_settings()

    def _read_corpus(self) -> None:
        session, library = self.session, self.session.library
        source, options = session.corpus_source, dict(session.text_options)
        session.corpus, self._text8.visible = None, source == "demo"
        self._notice.say()
        if self._reading:
            self._reading.stop()

        def done(corpus: Corpus) -> None:
            if self._reading is job:
                session.corpus = corpus

        def failed(error: Exception) -> None:
            if self._reading is not job:
                return
            if isinstance(error, ColumnError) and error.columns:
                self._column.show({"Choose…": None} | {name: name for name in error.columns}, None)
                self._column.widget.visible = True
                self._notice.say("Which column holds the text?", "warning")
            else:
                self._notice.fail(error)

        job = self._reading = session.in_background(
            lambda job: library.corpus(source, options, job), done, failed
        )

    def _describe_corpus(self) -> str:
        corpus, job = self.session.corpus, self._reading
        if corpus:
            origin = "Generated text, " if corpus.generated else ""
            return f"{origin}{corpus.n_tokens:,} words"
        if job and job.error:
            return "This corpus could not be read."
        return (
            f"{job.state.message}… {job.state.progress:.0%}"
            if job and job.state.message
            else "Reading…"
        )

    def _show_settings(self) -> None:
        session, settings = self.session, self.session.settings()
        self._preset.show({name: name for name in PRESETS}, session.preset)
        count = len(session.changes)
        changed = f"With {count} setting{'s' * (count != 1)} changed."
        self._about_preset.show(hint(changed if count else _PRESET_HELP[session.preset]))
        self._reset.visible = bool(count)
        for name, control in self._controls.items():
            control.show(getattr(settings, name))
            control.layout.visible = settings.applies(name)
        self._schedule.show(sketches.schedule(settings))
        self._window.show(sketches.window(settings))

    def _control(self, name: str) -> Any:
        self._controls[name] = Control(Settings.param[name], self._set)
        return self._controls[name].layout

    def _advanced(self) -> list[Any]:
        parts = [self._control(name) for name in SETTING_NAMES if name not in _MAIN]
        self._show_settings()
        return parts

    def _set(self, name: str, value: Any) -> None:
        self._update(changes=self.session.changes | {name: value})

    def _choose_preset(self, name: str) -> None:
        self._update(preset=name, changes={})

    def _choose_analogies(self, source: Any) -> None:
        self._update(analogy_source=source)

    def _choose_column(self, name: str | None) -> None:
        self._update(text_options=self.session.text_options | {"column": name})

    def _update(self, **choices: Any) -> None:
        self.session.param.update(choices)
        self.refresh()


def with_sidebar(session: Session, layout: Any) -> Any:
    """A view's layout beside a sidebar of its own, for use outside the dashboard."""
    return row(column(Sidebar(session), max_width=SIDEBAR_WIDTH), layout)
