"""The classroom's choices, its controls and its page."""

from dataclasses import replace
from functools import partial
from typing import Any

import param
from markupsafe import Markup

from w2vlab.errors import InputError
from w2vlab.plots.curves import Line, epoch_curves
from w2vlab.plots.style import BLUE
from w2vlab.progress import Progress
from w2vlab.training import Settings
from w2vlab.training.slow_motion import DEFAULTS, MOST_TOKENS, SENTENCES, SlowMotion
from w2vlab.ui.app import header
from w2vlab.ui.recipe import numbers
from w2vlab.ui.server import logout_link
from w2vlab.ui.session import Session
from w2vlab.ui.state import Choice
from w2vlab.ui.tabs.classroom import board
from w2vlab.ui.tabs.classroom.stages import Stage, first_stage
from w2vlab.ui.tabs.classroom.workings import matrices
from w2vlab.ui.view import View
from w2vlab.ui.widgets.fields import button, folded, player, segments, setting, text_field
from w2vlab.ui.widgets.plot import plot
from w2vlab.ui.widgets.text import columns, join, row, tag

# How far a step can go, and the milliseconds between two while playing.
_STRIDES = {"Stage": 2500, "Pair": 700, "Epoch": 450}
_EPOCHS_IN_ONE_PLAY = 100
_MOST_STEPS = 2_000_000


class _Offered(Settings):
    """The declarations, narrowed to what suits a few sentences."""

    objective = param.Selector(
        objects=["negative_sampling", "hierarchical_softmax"],
        doc="A prediction is scored against a few random words, or along a Huffman tree.",
    )
    alpha = param.Number(
        softbounds=(0.005, 0.5), label="Learning rate η", doc="How far each step moves the vectors."
    )
    sample = param.Number(softbounds=(0.001, 0.1))
    window = param.Integer(softbounds=(1, 5))
    negative = param.Integer(softbounds=(1, 7))


class ClassroomSession(Session):
    """A run repeats exactly, so its text, settings and number of steps bring back the board."""

    sentences = param.String(SENTENCES, doc="Those that are being trained on.")
    retyped = param.String(None, doc="Those in the field, if they differ.")
    stride = param.Selector(objects=list(_STRIDES))
    steps = param.Integer(1, bounds=(1, _MOST_STEPS))
    stage = param.Integer(0, bounds=(0, int(Stage.UPDATE)))

    def land(self) -> None:
        """It shows none of the workspace's runs."""


class Lesson:
    """A run in slow motion, and the step that is on the board."""

    def __init__(
        self, sentences: Any, changes: dict[str, Any], steps: int, progress: Progress
    ) -> None:
        self.run = SlowMotion(sentences, **numbers(changes))
        for done in range(steps):
            progress(done / steps, message="Finding your place")
            self.step = self.run.step()
        self.steps, self.since = steps, self.step.before

    def advance(self, stride: str, stage: Stage) -> Stage:
        """Go on by one stage, one pair or the rest of the epoch."""
        shown, is_learned = self.step, stage is Stage.UPDATE
        ends_epoch = bool(self.run.history) and self.run.history[-1]["epoch"] == shown.epoch
        if stride == "Epoch" and (is_learned or not ends_epoch):
            self.step = self.run.finish_epoch()
        elif is_learned:
            self.step = self.run.step()
        self.steps, self.since = self.step.number, shown.after if is_learned else shown.before
        if stride != "Stage":
            return Stage.UPDATE
        return first_stage(self.step, shown) if is_learned else Stage(stage + 1)


class ClassroomView(View):
    """Step through training on a few sentences. The settings are those of `SlowMotion`."""

    def __init__(self, text: str = SENTENCES, **settings: Any) -> None:
        if settings.get("vector_size", 2) != 2:
            raise InputError("The plane has two dimensions. For more, use SlowMotion itself.")
        SlowMotion(text, **settings).step()
        session = ClassroomSession()
        session.param.update(sentences=text, changes=settings)
        setup = partial(folded, "Sentences and settings", partial(_setup, session))
        super().__init__(session, main=lambda _: setup() + _board(session))


def classroom_page() -> Any:
    """One visitor's page. Put it behind `server.guarded`."""
    top = partial(header, "w2vlab classroom", logout_link() or "")
    view = View(ClassroomSession(), header=top, side=_setup, main=_board)
    view.mode = "page"
    return view.__panel__()


def _lesson(session: Any) -> Lesson:
    key = session.sentences, session.changes
    make = partial(Lesson, *key, session.steps)
    if (lesson := session.results.get("lesson", key, make)).steps != session.steps:
        session.results.forget("lesson")
        lesson = session.results.get("lesson", key, make)
    return lesson


def _setup(session: Any) -> Markup:
    typed = session.choice("retyped", session.sentences)
    sentences, changes = session.sentences, session.changes

    def restart(sentences: str, changes: dict[str, Any]) -> None:
        """A change that is refused is not made, so that the controls say what is in use."""
        SlowMotion(sentences, **changes | {"seed": 0})
        session.param.update(sentences=sentences, changes=changes, steps=1, stage=0, playing=False)

    def control(name: str, settings: Settings) -> Markup:
        shown = session.entry(
            "changes", name, DEFAULTS[name] if name == "seed" else getattr(settings, name)
        )
        change: Choice = replace(
            shown, set=lambda x: restart(session.sentences, session.changes | {name: x})
        )
        return setting(_Offered.param[name], change)

    def read(progress: Progress | None = None) -> Settings:
        """The seed is left out: its field keeps what is typed, and says if that will not do."""
        if progress:
            progress.stage("Reading the sentences")
        return SlowMotion(sentences, **changes | {"seed": 0}).settings

    session.results.get("read", None, read)  # The first time, the tokeniser has to load.
    settings = session.results.kept("settings", (sentences, changes), read)
    names = [name for name in DEFAULTS if name != "vector_size" and settings.applies(name)]
    return join(
        text_field(f"Sentences, up to {MOST_TOKENS} words", typed, rows=8),
        row(button("Use these sentences", partial(restart, typed.value, session.changes))),
        *(control(name, settings) for name in names),
    )


def _board(session: Any) -> Markup:
    lesson = _lesson(session)
    run, step, stage = lesson.run, lesson.step, Stage(session.stage)

    def advance() -> None:
        was_playing, session.playing = session.playing, False  # Until the step has gone well.
        session.stage = int(lesson.advance(session.stride, Stage(session.stage)))
        # A page that is left playing must not keep a core busy.
        rests = lesson.step.epoch != step.epoch and lesson.step.epoch % _EPOCHS_IN_ONE_PLAY == 0
        session.param.update(steps=lesson.steps, playing=was_playing and not rests)

    line = Line("", run.history, "loss", BLUE)
    make = partial(epoch_curves, [line], "loss", "Mean loss of each epoch", 10, 300)
    curve = plot("loss", (lesson, len(run.history)), make) if run.history else ""
    strides = segments(session.choice("stride"), {name: name for name in _STRIDES})
    return join(
        tag("style", Markup(board.STYLE)),
        row(
            button("Step", advance, "main", data_icon="▶❙"),
            player(advance, _STRIDES[session.stride]),
            button("Reset", partial(session.param.update, steps=1, stage=0, playing=False)),
            tag("div", tag("span", "Advance by") + strides, class_="stride"),
        ),
        board.board(run, step, stage, lesson.since),
        columns([matrices(run, step, stage), curve], 320, (3, 1)),
    )
