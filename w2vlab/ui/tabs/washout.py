"""The wash-out: does ordinary training undo what fine-tuning gained?"""

from functools import partial

import param
from markupsafe import Markup

from w2vlab.experiments.washout import ALPHA, FREE_EPOCHS, LOCKED_EPOCHS, washout_of
from w2vlab.plots.curves import Line, epoch_curves
from w2vlab.plots.style import BLUE, GREY, ORANGE
from w2vlab.progress import Progress
from w2vlab.runs.labels import provenance, run_id
from w2vlab.storage import Run
from w2vlab.training.settings import CheckedSettings
from w2vlab.ui.recipe import numbers
from w2vlab.ui.session import FollowUp, Session
from w2vlab.ui.widgets.control import job_control, run_menu
from w2vlab.ui.widgets.fields import setting
from w2vlab.ui.widgets.plot import plot
from w2vlab.ui.widgets.text import columns, heading, hint, join, legend, row


class _Stages(CheckedSettings):
    locked_epochs = param.Integer(
        LOCKED_EPOCHS,
        bounds=(0, 20),
        label="Epochs, H locked",
        doc="Z alone adapts to the tuned vectors.",
    )
    free_epochs = param.Integer(
        FREE_EPOCHS, bounds=(1, 100), label="Epochs, both free", doc="Then both train."
    )
    alpha = param.Number(
        ALPHA, bounds=(0.0001, 0.1), label="Wash-out rate η", doc="It stays constant."
    )


def washout(session: Session, tuned: Run) -> Markup:
    earlier = [x for x in session.of_kind("training") if x.description.parent == str(tuned.folder)]
    run, changes = session.find(session.washout), numbers(session.washout_changes)
    run = run if run in earlier else None

    def start(progress: Progress) -> FollowUp:
        progress.stage("Preparing")
        [new] = session.submit(washout_of(tuned, **_Stages(**changes).to_dict()))
        return lambda page: setattr(page, "washout", run_id(new))

    controls = (
        setting(_Stages.param[name], session.entry("washout_changes", name, usual))
        for name, usual in _Stages().to_dict().items()
    )
    meaning = "Go back to plain word2vec training on the text, from the tuned vectors."
    return join(
        heading("Does further training undo it?", meaning),
        columns(controls, 170),
        job_control("Run the wash-out", start, (tuned, changes), [run] if run else [], look=""),
        row(run_menu("Wash-out", session.choice("washout"), earlier))
        if set(earlier) - {run}
        else "",
        _curve(session, tuned, run) if run else "",
    )


def _curve(session: Session, tuned: Run, run: Run) -> Markup:
    state, settings = session.states[run], run.description.settings
    untuned, *_, last = session.states[tuned].history
    history, locked = [{**last, "epoch": 0}, *state.history], settings["locked_epochs"]
    level = [{**untuned, "epoch": epoch} for epoch in (0, settings["epochs"])]
    lines = [
        Line("H locked", history[: locked + 1], "accuracy", BLUE),
        Line(f"Both free, η={settings['alpha']:g}", history[locked:], "accuracy", ORANGE),
        Line("Before fine-tuning", level, "accuracy", GREY, dashed=True),
    ]
    make = partial(epoch_curves, lines, "accuracy", "Accuracy on all questions", settings["epochs"])
    return join(
        legend((line.label, line.color, line.dashed) for line in lines),
        plot("washout", (run, len(history)), make),
        hint(provenance(run.description, state.categories)),
    )
