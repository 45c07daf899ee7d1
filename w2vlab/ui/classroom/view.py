"""The demo's controls, and its page."""

import asyncio
from typing import Any

import panel as pn
import panel_material_ui as pmui
import param

from w2vlab.errors import InputError
from w2vlab.plots.curves import Line, epoch_curves
from w2vlab.plots.style import BLUE
from w2vlab.progress import COMPILING
from w2vlab.training import Settings
from w2vlab.training.slow_motion import DEFAULTS, MOST_TOKENS, SENTENCES, SlowMotion
from w2vlab.ui import theme
from w2vlab.ui.classroom import board
from w2vlab.ui.classroom.stages import Stage, first_stage
from w2vlab.ui.controls import Control, button, folded
from w2vlab.ui.server import logout_link
from w2vlab.ui.text import Notice, Text
from w2vlab.ui.view import Plot, column, row

# How far a step can go, and the milliseconds between two while playing.
_STRIDES = {"Stage": 2500, "Pair": 700, "Epoch": 450}
_STRIDE_STYLE = {
    "& .MuiToggleButton-root": {"fontSize": "14px", "textTransform": "none", "px": 1.5, "py": 0.6}
}
_EPOCHS_IN_ONE_PLAY = 100


class _Offered(Settings):
    """The declarations, narrowed to what suits a few sentences."""

    objective = param.Selector(
        objects=["negative_sampling", "hierarchical_softmax"],
        doc="A prediction is scored against a few random words, or along a Huffman tree.",
    )
    alpha = param.Number(label="Learning rate η", doc="How far each step moves the vectors.")
    window = param.Integer(softbounds=(1, 5))
    negative = param.Integer(softbounds=(1, 7))


class ClassroomView(pn.viewable.Viewer):
    """Step through training on a few sentences. The settings are those of `SlowMotion`."""

    def __init__(self, text: str = SENTENCES, **settings: Any) -> None:
        super().__init__()
        if settings.get("vector_size", 2) != 2:
            raise InputError("The plane has two dimensions. For more, use SlowMotion itself.")
        run = SlowMotion(text, **settings)
        self._settings, self._timer = settings, None
        self._sentences = pmui.TextAreaInput(
            label=f"Sentences, up to {MOST_TOKENS} words",
            value=text,
            rows=8,
            max_length=100_000,
            sizing_mode="stretch_width",
            margin=(14, 10, 4, 10),
        )
        names = [name for name in DEFAULTS if name != "vector_size"]
        self._controls = {name: Control(_Offered.param[name], self._set) for name in names}
        layouts = [control.layout for control in self._controls.values()]
        use = button("Use these sentences", self.reset, align="start")
        self.setup = [column(self._sentences, use, *layouts[:2]), column(*layouts[2:])]

        self._play = button("Play", self._play_or_pause, icon="play_arrow", width=100)
        self._stride = pmui.RadioButtonGroup(
            options=list(_STRIDES), value="Stage", align="center", margin=(5, 10), sx=_STRIDE_STYLE
        )
        self._stride.param.watch(self._keep_pace, "value")
        self._notice, self._board, self._matrices = Notice(), Text(), Text(min_width=300)
        for pane in self._board, self._matrices:
            pane.stylesheets = [*pane.stylesheets, board.STYLE]
        self._curve = Plot()
        self.main = column(
            row(
                button("Step", self.step, variant="contained", icon="skip_next"),
                self._play,
                button("Reset", self.reset, icon="replay"),
                Text("Advance by", width=88, align="center", margin=(0, 0, 0, 24)),
                self._stride,
                height=56,
            ),
            *(self._notice, self._board, row(self._matrices, column(self._curve, max_width=420))),
        )
        self._begin(run)

    def step(self) -> None:
        """Go on by one stage, one pair or the rest of the epoch."""
        try:
            self._advance(self._stride.value)
        except InputError as error:
            self._pause()
            self._notice.fail(error)
        self._draw()

    def reset(self) -> None:
        """Start again, with the sentences and settings as they now stand."""
        self._pause()
        with self._notice.catching():
            self._begin(SlowMotion(self._sentences.value_input, **self._settings))

    def __panel__(self) -> Any:
        return column(folded("Sentences and settings", lambda: [row(*self.setup)]), self.main)

    def _begin(self, run: SlowMotion) -> None:
        self._step, self._stage = run.step(), Stage.SUBSAMPLE
        self.run, self._since, self._plotted = run, self._step.before, -1
        for name, control in self._controls.items():
            control.show(getattr(run.settings, name))
            control.layout.visible = run.settings.applies(name)
        self._draw()

    def _advance(self, stride: str) -> None:
        shown, is_learned = self._step, self._stage is Stage.UPDATE
        ends_epoch = bool(self.run.history) and self.run.history[-1]["epoch"] == shown.epoch
        if stride == "Epoch" and (is_learned or not ends_epoch):
            self._step = self.run.finish_epoch()
        elif is_learned:
            self._step = self.run.step()
        self._since = shown.after if is_learned else shown.before
        if stride != "Stage":
            self._stage = Stage.UPDATE
        else:
            self._stage = first_stage(self._step, shown) if is_learned else Stage(self._stage + 1)

    def _draw(self) -> None:
        history = self.run.history
        with pn.io.hold():
            self._board.show(board.board(self.run, self._step, self._stage, self._since))
            self._matrices.show(board.matrices(self.run, self._step, self._stage))
            if len(history) != self._plotted:
                self._plotted, line = len(history), Line("", history, "loss", BLUE)
                curve = epoch_curves([line], "loss", "Mean loss of each epoch", 10, 300)
                self._curve.show(curve if history else None)

    def _set(self, name: str, value: Any) -> None:
        self._settings[name] = value
        self.reset()

    def _play_or_pause(self) -> None:
        if self._timer:
            self._pause()
            return
        last = self._step.epoch + _EPOCHS_IN_ONE_PLAY

        def tick() -> None:
            self.step()
            if self._step.epoch >= last:  # A page left playing must not keep a core busy.
                self._pause()

        self._play.param.update(label="Pause", icon="pause")
        self._timer = pn.state.add_periodic_callback(tick, _STRIDES[self._stride.value])
        tick()

    def _pause(self) -> None:
        if self._timer:
            self._timer.stop()
            self._timer = None
            self._play.param.update(label="Play", icon="play_arrow")

    def _keep_pace(self, event: Any) -> None:
        if self._timer:
            self._timer.period = _STRIDES[event.new]


def classroom_page() -> Any:
    """One visitor's page. Put it behind `server.guarded`."""
    waiting = Notice()
    waiting.say(COMPILING)
    main, sidebar = column(waiting, margin=(0, 10)), column()

    async def fill() -> None:
        await asyncio.to_thread(_compile)  # Other visitors' pages stay live meanwhile.
        view = ClassroomView()
        main.objects, sidebar.objects = [view.main], view.setup

    pn.state.onload(fill)
    header = [Text(logout_link() or "")]
    return theme.page([main], sidebar=[sidebar], header=header, title="w2vlab classroom")


def _compile() -> None:
    SlowMotion().step()
    SlowMotion(architecture="cbow", objective="hierarchical_softmax").step()
