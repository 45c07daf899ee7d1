"""The Train tab, and the same curves for a model that trains in a notebook."""

from dataclasses import replace
from typing import Any

from markupsafe import Markup

from w2vlab import fitting
from w2vlab.model import Word2Vec
from w2vlab.progress import State
from w2vlab.runs import queue
from w2vlab.runs.labels import legend_labels, title
from w2vlab.storage import Run
from w2vlab.training import Settings
from w2vlab.ui import text
from w2vlab.ui.controls import button, link
from w2vlab.ui.jobs import Job
from w2vlab.ui.progress import Curves, StatusBar, Trace, describe
from w2vlab.ui.session import Session
from w2vlab.ui.sidebar import with_sidebar
from w2vlab.ui.text import Notice, Text
from w2vlab.ui.view import View, column, row

_WELCOME = Markup(
    '<div style="max-width: 620px; margin: 50px auto; font-size: 16px">'
    '<h3 style="font-size: 24px">Watch word vectors learn</h3>'
    "<p>word2vec gives each word a vector, by predicting which words occur near it. Good vectors "
    "can answer analogies: <i>man</i> is to <i>woman</i> as <i>king</i> is to …?</p><ol>"
    "<li>Press <b>Train</b>. Loss and accuracy arrive epoch by epoch.</li>"
    "<li>Move a slider and train again. The runs are drawn together.</li>"
    "<li>Open <b>Probe</b> to ask the vectors your own questions.</li></ol></div>"
)
_MEANING = (
    "Each curve is one run, scored after every epoch while its learning rate is still falling. "
    "A separate, finished run for each number of epochs is a sweep."
)


class TrainView(View):
    """Train and Stop, with live curves. Alone, it brings the sidebar with it."""

    def __init__(self, session: Session | None = None) -> None:
        super().__init__(session)
        self._train = button("Train", self.train, variant="contained", icon="play_arrow")
        self._stop = button("Stop", self._stop_run, icon="stop")
        self._resume = button("Resume", self._resume_run, visible=False)
        self._clear = link("Hide other runs", self._hide_earlier)
        self._status, self._curves = StatusBar(), Curves()
        self._notice, self._failure, self._footer = Notice(), Notice(), Text()
        self.layout = column(
            row(self._train, self._stop, self._resume, self._status.layout, self._clear, height=56),
            *(self._notice, self._failure, self._curves.layout, self._footer),
        )
        if session is None:
            self.layout = with_sidebar(self.session, self.layout)
        if self.session.launch:  # It was begun before the page was reloaded.
            self.session.await_job(self.session.launch, self._follow, self._notice.fail)

    def train(self) -> None:
        """Read the corpus and queue a run. That goes ahead even if the page closes."""
        session = self.session
        if session.launch:
            return
        model, read, follow = session.model(), session.inputs(), session.follow

        def launch(job: Job) -> Run:
            model.check()
            corpus, analogies = read(job)
            job.stage("Preparing the run")
            settings = Settings(**model.settings_for(corpus))
            new = fitting.begin(corpus, settings, analogies, follow=follow)
            return queue.submit(new, limits=session.library.limits)[0]

        self._notice.say()
        session.launch = session.in_background(launch, self._follow, self._notice.fail)
        self.refresh()

    def refresh(self) -> None:
        """Show the focused run's status, and redraw the curves after each epoch."""
        session, run = self.session, self._focus()
        if session.launch and session.launch.ended.is_set():
            session.launch = None
        launch, state = session.launch, session.states.get(run) if run else None
        self._train.disabled = launch is not None
        self._stop.disabled = not (launch or (state and state.active))
        self._resume.visible = bool(state and not state.active and state.status != "finished")
        self._clear.visible = len(session.overlaid) > 1
        self._failure.say(state.message if state and state.status == "failed" else "", "error")
        if launch:
            self._status.show(
                f"{launch.state.message or 'Preparing the run'}…", launch.state.progress
            )
        elif run and state:
            line = describe(state, run.description.settings["epochs"], run)
            self._status.show(
                Markup("<b>{}</b> · {}").format(title(run.description), line), state.progress
            )
        else:
            self._status.show("")

        states = {each: session.states[each] for each in session.overlaid}
        marks = [(each, each.name, len(state.history)) for each, state in states.items()]
        if self.changed("curves", run, marks):
            traces = {
                each: Trace(label, each.description.settings["epochs"], states[each])
                for each, label in zip(states, legend_labels(list(states)), strict=True)
            }
            self._curves.show(list(traces.values()), traces.get(run) if run else None)
            self._footer.show(text.hint(_MEANING) if traces else _WELCOME)

    def _focus(self) -> Run | None:
        """The selected run, or else the last one drawn: imported vectors have no curves."""
        session = self.session
        return session.run if session.run in session.overlaid else [None, *session.overlaid][-1]

    def _follow(self, run: Run) -> None:
        self.session.select(run)
        self.session.hurry()

    def _stop_run(self) -> None:
        if self.session.launch:
            self.session.launch.stop()
        elif run := self._focus():
            self.act(lambda: queue.stop([run]), self._notice)

    def _resume_run(self) -> None:
        if run := self._focus():
            self.act(lambda: queue.submit(run), self._notice)

    def _hide_earlier(self) -> None:
        self.session.overlaid = [self._focus()]
        self.refresh()


class TrainingView(View):
    """A live view of a `Word2Vec` on which `start` was called."""

    def __init__(self, model: Word2Vec) -> None:
        super().__init__()
        self._model = model
        self._stop = button("Stop", self._stop_model, icon="stop")
        self._status, self._curves, self._failure = StatusBar(), Curves(), Notice()
        self.layout = column(
            row(self._stop, self._status.layout), self._failure, self._curves.layout
        )

    def refresh(self) -> None:
        """Show the model's status, and redraw its curves after each epoch."""
        model = self._model
        self._stop.disabled = model.status != "running"
        if model.status == "untrained":
            self._status.show("Call model.start(corpus, analogies) to train.")
            return
        history, score, description = model.history, model.score, model.description
        figures: Any = model.message, model.progress, model.words_per_second, model.seconds_left
        if not self.changed("model", model.status, figures, len(history), description.created):
            return
        categories = score.by_category.to_dict("records") if score else ()
        state = State(model.status, *figures)
        state = replace(state, history=history.to_dict("records"), categories=categories)
        epochs = description.settings["epochs"]
        self._status.show(describe(state, epochs), state.progress)
        self._failure.say(model.message if model.status == "failed" else "", "error")
        if self.changed("curves", len(history), description.created):
            trace = Trace(title(description), epochs, state)
            self._curves.show([trace], trace)

    def _stop_model(self) -> None:
        self._model.stop()
        self.refresh()
