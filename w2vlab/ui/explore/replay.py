"""Watch it learn: pinned words and analogies, replayed epoch by epoch."""

import time

import panel_material_ui as pmui
from markupsafe import Markup

from w2vlab.errors import InputError
from w2vlab.evaluation.trail import Trail, parse_pins, pin_label
from w2vlab.experiments import stability
from w2vlab.plots.explore.trails import pin_colors, rank_curves, trail_map
from w2vlab.runs import queue
from w2vlab.storage import Run
from w2vlab.ui import text
from w2vlab.ui.controls import button
from w2vlab.ui.explore.subject import Explorer, Given, Picker, Subject
from w2vlab.ui.jobs import Job
from w2vlab.ui.menus import Menu
from w2vlab.ui.session import Session
from w2vlab.ui.text import Notice, Text
from w2vlab.ui.view import Plot, column, row

_EXAMPLES = "man woman king queen", "france paris japan tokyo"
_SECONDS_A_FRAME = 0.7
_SIDE_BY_SIDE = 4
_NO_PINS = "This run followed no words. "
_HOW_TO_PIN = (
    "List some above and train it again: the same seed gives the same run, this time recorded."
)
_HOW_TO_PIN_IN_CODE = "Pin some before it starts: model.fit(corpus, follow=['king', 'queen'])."
_STEADY = "One projection serves every epoch. Lines are the paths so far."


class ReplayView(Explorer):
    """Replay what a model or run was asked to `follow`. It keeps up with one that is training."""

    def __init__(
        self, subject: Given | Picker | None = None, *, session: Session | None = None
    ) -> None:
        super().__init__(subject, session)
        self._playing, self._epochs, self._offered = False, 0, ""
        self._stepped = 0.0
        self._pins = pmui.TextInput(
            label="Words and analogies to follow, with commas between",
            placeholder="man woman king queen, paris",
            size="small",
            sizing_mode="stretch_width",
        )
        self._again = button("Train again with these", self._train_again, disabled=True)
        self._always = pmui.Switch(
            label="Also in new runs",
            size="small",
            align="center",
            visible=self.session.in_dashboard,
        )
        self._epoch = pmui.IntSlider(label="Epoch", start=1, end=2, sizing_mode="stretch_width")
        self._epoch.param.watch(lambda _: self.refresh(), "value")
        self._play = button("Play", self._toggle, icon="play_arrow", width=100)
        self._pin = Menu("Look at", lambda _: self.refresh(), width=320)
        self._hint, self._legend, self._neighbours, self._answers = Notice(), Text(), Text(), Text()
        self._map, self._ranks = Plot(), Plot()
        self._side = column(self._ranks, self._answers)
        self._results = column(
            row(self._play, self._epoch, self._pin.widget),
            self._legend,
            row(column(self._map, Text(text.hint(_STEADY))), self._side),
            self._neighbours,
        )
        self._pinning = row(self._pins, self._again, self._always, margin=(6, 0, 0, 0))
        self._pinning.visible = self.picker.given is None
        self.arrange(self.notice, self._hint, self._results)
        self.layout.insert(-1, self._pinning)  # Words can be pinned before there is any run.
        self._pins.param.watch(self._pin_for_new_runs, "value_input")
        self._always.param.watch(self._pin_for_new_runs, "value")

    def look(self, subject: Subject) -> None:
        """Draw the slider's epoch, and move the slider on while playing."""
        trail = subject.trail
        self._again.disabled = self.launching is not None
        if self.changed("origin", subject.origin, trail and trail.pins):
            self._epochs, self._playing = 0, False
            self._offer_pins(subject)
        advice = _HOW_TO_PIN if self._pinning.visible else _HOW_TO_PIN_IN_CODE
        self._hint.say("" if trail else _NO_PINS + advice)
        self._results.visible = trail is not None
        if trail:
            self._move_slider(trail)
            epoch = min(self._epoch.value, trail.epochs)
            if self.changed("frame", trail, epoch, self._pin.value):
                self._draw(trail, epoch, self._pin.value)

    def _pin_for_new_runs(self, _: object) -> None:
        self.session.follow = self._typed() if self._always.value else ""

    def _typed(self) -> str:
        return (self._pins.value_input or "").strip()

    def _offer_pins(self, subject: Subject) -> None:
        if self._always.value or self._typed() not in (self._offered, ""):  # Someone's typing.
            return
        vectors, word = subject.vectors, self.picker.word
        pins = [pin for pin in _EXAMPLES if all(part in vectors for part in pin.split())]
        if subject.trail:
            pins = [" ".join(pin) for pin in subject.trail.pins]
        self._offered = ", ".join(pins or [word, *dict(vectors.most_similar(word, topn=3))])
        self._pins.value = self._offered
        self._pins.param.trigger("value")  # So that it also replaces what was typed.

    def _move_slider(self, trail: Trail) -> None:
        if trail.epochs != self._epochs:
            at_end = self._epoch.value >= self._epochs
            self._epochs, value = trail.epochs, trail.epochs if at_end else self._epoch.value
            self._epoch.param.update(
                end=max(trail.epochs, 2), value=value, disabled=trail.epochs == 1
            )
            self._pin.show(_groups(trail), self._pin.value)
        if self._playing and time.monotonic() - self._stepped >= _SECONDS_A_FRAME:
            self._stepped = time.monotonic()
            self._epoch.value = min(self._epoch.value + 1, trail.epochs)
            self._playing = self._epoch.value < trail.epochs
        label, icon = ("Pause", "pause") if self._playing else ("Play", "play_arrow")
        self._play.param.update(label=label, icon=icon)

    def _toggle(self) -> None:
        self._playing, self._stepped = not self._playing, time.monotonic()
        if self._playing and self._epoch.value >= self._epochs:
            self._epoch.value = 1
        self.refresh()

    def _draw(self, trail: Trail, epoch: int, words: list[str]) -> None:
        self._neighbours.show(_neighbours(trail, words[:_SIDE_BY_SIDE], epoch))
        self._legend.show(text.legend((pin, hue, False) for pin, hue in pin_colors(trail).items()))
        self._map.show(trail_map(trail, epoch, words, 300))
        ranks = trail.ranks.dropna()
        self._side.visible = not ranks.empty
        if not ranks.empty:
            self._ranks.show(rank_curves(trail, epoch, 220))
            now = ranks[ranks["epoch"] == epoch].itertuples()
            rows = [(asked.analogy, f"{asked.rank:,.0f}", asked.answer) for asked in now]
            self._answers.show(text.small_table([f"After epoch {epoch}", "Rank", "Winner"], rows))

    def _train_again(self) -> None:
        subject, pins = self.picker.subject, self._typed()
        if subject is None or not isinstance(run := subject.origin, Run):
            return

        def launch(_: Job) -> Run:
            stability.require_repeatable(run.description)
            if not parse_pins(pins, subject.vectors):
                raise InputError("List a word or an analogy to follow, such as king.")
            again = stability.repeat(
                Run(run).contents(False), self.picker.corpus_of(subject)(), pins
            )
            return queue.submit(again, limits=self.session.library.limits)[0]

        self.launch(launch, self.notice, self.session.select)


def _groups(trail: Trail) -> dict[str, list[str]]:
    """Words to show together: each analogy's, a few single ones at a time, and then all."""
    single = [pin[0] for pin in trail.pins if len(pin) == 1]
    batches = (single[at : at + _SIDE_BY_SIDE] for at in range(0, len(single), _SIDE_BY_SIDE))
    groups = {pin_label(pin): list(pin) for pin in trail.pins if len(pin) == 4}
    groups |= {", ".join(words): words for words in batches}
    return groups | ({"All the words": trail.words} if len(groups) > 1 else {})


def _neighbours(trail: Trail, words: list[str], epoch: int) -> Markup:
    table, blocks = trail.neighbours, []
    for word in dict.fromkeys(words):
        own = table[table["word"] == word]
        before = set(own[own["epoch"] == max(epoch - 1, 1)]["neighbour"])
        now = dict(own[own["epoch"] == epoch][["neighbour", "cosine"]].to_numpy())
        blocks.append(text.ranking_table(f"Near {word}", now.items(), now.keys() - before))
    title = text.heading(f"Neighbours after epoch {epoch}", "Green ones are new since the last.")
    return title + text.columns([*blocks, *[""] * (_SIDE_BY_SIDE - len(blocks))], 200)
