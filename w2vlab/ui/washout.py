"""The wash-out: does ordinary training undo what fine-tuning gained?"""

from typing import Any

import param

from w2vlab.experiments import washout
from w2vlab.plots.curves import Line, epoch_curves
from w2vlab.plots.style import BLUE, GREY, ORANGE
from w2vlab.runs import queue
from w2vlab.storage import Run
from w2vlab.ui import text
from w2vlab.ui.controls import Control, button
from w2vlab.ui.jobs import Job
from w2vlab.ui.progress import StatusBar, describe
from w2vlab.ui.session import Session
from w2vlab.ui.text import Notice, Text
from w2vlab.ui.view import Plot, View, column, row


class _Choices(param.Parameterized):
    locked_epochs = param.Integer(
        washout.LOCKED_EPOCHS,
        bounds=(0, 20),
        label="Epochs, H locked",
        doc="Z alone adapts to the tuned vectors.",
    )
    free_epochs = param.Integer(
        washout.FREE_EPOCHS, bounds=(1, 100), label="Epochs, both free", doc="Then both train."
    )
    alpha = param.Number(
        washout.ALPHA, bounds=(0.0001, 0.1), label="Wash-out rate η", doc="It stays constant."
    )


class Washout(View):
    """The part of the Fine-tune tab that trains on from the tuned vectors."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._tuned: Run | None = None
        self._choices: dict[str, Any] = {}
        controls = [
            Control(_Choices.param[name], self._choices.__setitem__).layout
            for name in ("locked_epochs", "free_epochs", "alpha")
        ]
        self._start = button("Run the wash-out", self._run)
        self._stop = button("Stop", self._stop_run, icon="stop", visible=False)
        self._notice, self._status, self._plot, self._legend = Notice(), StatusBar(), Plot(), Text()
        meaning = "Go back to ordinary training on the text, from the tuned vectors."
        self.layout = column(
            Text(text.heading("Does further training undo it?", meaning)),
            row(*controls, self._start, self._stop),
            *(self._notice, self._status.layout, self._legend, self._plot),
        )

    def look_at(self, tuned: Run | None) -> None:
        """Follow this fine-tuning run from the next refresh."""
        self._tuned = tuned
        self._notice.say()

    def refresh(self) -> None:
        """Show the status and the curve of the tuning's latest wash-out."""
        run, states = self._latest(), self.session.states
        self._stop.visible = bool(run and states[run].active)
        self._start.disabled = bool(self.launching) or self._stop.visible
        if run is None or self._tuned not in states:
            self._status.show("Preparing…" if self.launching else "")
            self.forget("curve")
            self._legend.show()
            self._plot.show(None)
            return
        state, settings = states[run], run.description.settings
        line = state.message or describe(state, settings["epochs"], run)
        self._status.show(line, state.progress if state.active else None)
        if self.changed("curve", run, len(state.history)):
            untuned, *_, tuned = states[self._tuned].history
            history, locked = [{**tuned, "epoch": 0}, *state.history], settings["locked_epochs"]
            level = [{**untuned, "epoch": epoch} for epoch in (0, settings["epochs"])]
            lines = [
                Line("H locked", history[: locked + 1], "accuracy", BLUE),
                Line(f"Both free, η={settings['alpha']:g}", history[locked:], "accuracy", ORANGE),
                Line("Before fine-tuning", level, "accuracy", GREY, dashed=True),
            ]
            self._legend.show(text.legend((line.label, line.color, line.dashed) for line in lines))
            title = "Accuracy on all questions"
            self._plot.show(epoch_curves(lines, "accuracy", title, settings["epochs"]))

    def _latest(self) -> Run | None:
        folder = self._tuned and str(self._tuned.folder)
        trained = self.session.runs("training")
        return next((run for run in trained if folder and run.description.parent == folder), None)

    def _run(self) -> None:
        tuned, choices = self._tuned, dict(self._choices)
        if tuned is None:
            return

        def launch(_: Job) -> Run:
            return queue.submit(washout.washout_of(tuned, **choices))[0]

        self.launch(launch, self._notice)

    def _stop_run(self) -> None:
        if run := self._latest():
            self.act(lambda: queue.stop([run]), self._notice)
