"""The Fine-tune tab: both splits side by side, what they mean, and the wash-out."""

from pathlib import Path
from typing import Any

import panel_material_ui as pmui
from markupsafe import Markup

from w2vlab.embedding import Vectors
from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies, Tuning, TuningSettings
from w2vlab.model import Word2Vec
from w2vlab.plots.curves import Line, epoch_curves
from w2vlab.plots.style import BLUE, GREEN, ORANGE
from w2vlab.runs import queue, tunings, workspace
from w2vlab.storage import Run, State
from w2vlab.ui import text
from w2vlab.ui.controls import Control, Menu, button, folded, link, run_choices, run_marks
from w2vlab.ui.jobs import Job
from w2vlab.ui.moved import Moved
from w2vlab.ui.progress import StatusBar
from w2vlab.ui.session import Session
from w2vlab.ui.text import Notice, Text, percent
from w2vlab.ui.tuning_results import read_results
from w2vlab.ui.uploads import upload_button
from w2vlab.ui.view import Plot, View, column, row
from w2vlab.ui.washout import Washout

SPLITS = {
    "random": (
        "Random split",
        "The paper's. Held-out questions share their words with trained ones.",
    ),
    "unseen_pairs": ("Unseen pairs", "Held-out questions ask for pairs that were never trained."),
}
_PARTS = ("trained_", "Trained", BLUE), ("held_out_", "Held out", ORANGE), ("", "All", GREEN)
_OWN, _TYPED = "own", "typed"
_LONGEST_TYPED = 200_000
_INVITATION = (
    "Fine-tuning trains vectors directly on analogy questions. Press Fine-tune to see how far "
    "accuracy rises, how much of that holds for word pairs it never saw, and which vectors moved."
)


class FinetuneView(View):
    """Fine-tune the runs of the workspace. A `source` is saved there first, and selected."""

    def __init__(
        self,
        source: Vectors | Word2Vec | Tuning | Run | None = None,
        *,
        session: Session | None = None,
    ) -> None:
        super().__init__(session)
        session = self.session
        if source is not None:
            session.select(_as_run(source))
        self._settings = TuningSettings()
        self._pair: dict[str, Run] = {}
        self._loaded: dict[Run, Tuning] = {}
        self._launch: Job | None = None
        self._notice, self._verdict, self._similarity = Notice(), Notice(), Text()
        self._run = Menu("Vectors", self._choose)
        self._set = Menu("Tune on", self._choose_set, width=230)
        self._typed = pmui.TextAreaInput(
            label="Your analogies, one a line",
            placeholder="man woman king queen",
            rows=4,
            max_length=_LONGEST_TYPED,
            sizing_mode="stretch_width",
            visible=False,
        )
        self._start = button("Fine-tune", self.finetune, variant="contained", icon="play_arrow")
        self._stop = button("Stop", self._stop_runs, icon="stop", visible=False)
        self._status = StatusBar()
        self._controls = {
            name: Control(TuningSettings.param[name], self._set_setting)
            for name in ("fraction", "epochs", "alpha", "seed")
        }
        self._quantity = Menu("Curves", lambda _: self.refresh(), width=130, margin=(4, 10))
        self._quantity.show({"Accuracy": "accuracy", "Loss": "loss"}, "accuracy")
        self._titles = {split: Text() for split in SPLITS}
        self._plots = {split: Plot() for split in SPLITS}
        self._curves = column(
            row(*(column(self._titles[split], self._plots[split]) for split in SPLITS)),
            row(
                Text(text.legend((label, hue, False) for _, label, hue in _PARTS), align="center"),
                link("Compare in Probe", self._compare, visible=session.in_dashboard),
                self._quantity.widget,
            ),
        )
        self._moved, self._washout = Moved(session), Washout(session)
        self._results = column()
        self.layout = column(
            row(self._run.widget, self._set.widget, self._start, self._stop),
            self._typed,
            folded("Settings and uploads", self._build_settings),
            *(self._notice, self._status.layout, self._verdict, self._curves, self._results),
        )

    def finetune(self) -> None:
        """Queue a run for each split. That goes ahead even if the page closes."""
        parent, source, typed = self._run.value, self._set.value, self._typed.value or ""
        settings, library = self._settings.to_dict(), self.session.library
        if self._launch or parent is None:
            return

        def launch(job: Job) -> tuple[Run, str]:
            if parent.state().active:
                raise InputError(f"{parent.name} is still training. Wait for it, or stop it.")
            if source == _TYPED:
                questions = Analogies.from_text(typed, name="your analogies")
            else:
                questions = (
                    parent.analogies if source == _OWN else library.analogies(source, job.report)
                )
            queue.require_room(len(SPLITS))
            first = queue.submit(tunings.create_tuning(parent, questions, **settings))
            try:
                second = settings | {"split": "unseen_pairs"}
                queue.submit(tunings.create_tuning(parent, questions, **second))
            except InputError as error:
                return first, f"Only the random split was run. {error}"
            return first, ""

        def launched(result: tuple[Run, str]) -> None:
            self.session.select(parent)
            self._notice.say(result[1], "warning")

        self._notice.say()
        self._launch = self.session.in_background(launch, launched, self._notice.fail)
        self.refresh()

    def refresh(self) -> None:
        session = self.session
        if self._launch and self._launch.ended.is_set():
            self._launch = None
        if self.changed("runs", run_marks(session), session.run):
            self._find_runs()
        parent = self._run.value
        own = parent and parent.description.analogies
        sets = ({f"This run's ({own})": _OWN} if own else {}) | session.library.choices("analogies")
        usual = _OWN if own else session.real_analogies()
        chosen = usual if self.changed("usual set", usual) else self._set.value
        self._set.show(sets | {"Type your own…": _TYPED}, chosen)
        self._typed.visible = self._set.value == _TYPED
        self._show_progress()

        finished = {
            split: run
            for split, run in self._pair.items()
            if session.states[run].status == "finished"
        }
        ready = finished if len(finished) == len(self._pair) or not self._stop.visible else {}
        rated = [x for x in session.library.choices("similarity").values() if isinstance(x, Path)]
        self.fetch(
            "results",
            (ready, rated),
            lambda _: read_results(ready, rated),
            self._show,
            self._notice.fail,
        )
        self._results.visible = bool(ready) and list(ready.values()) == list(self._loaded)
        if not self._results.visible:
            missing = "There are no vectors to tune yet. Train a model, or upload some in Probe."
            self._verdict.say("" if self._pair else _INVITATION if parent else missing)
        self._washout.refresh()

    def _find_runs(self) -> None:
        """The selected run's latest tuning, or the selected tuning itself."""
        session, run = self.session, self.session.run
        tuned, choices = session.runs("finetune"), run_choices(session, "training", "imported")
        if run in tuned:
            parent = next(
                (x for x in choices.values() if str(x.folder) == run.description.parent), None
            )
            self._run.show(choices if parent else {"Choose…": None} | choices, parent)
        else:
            self._run.show(choices, run)
            folder = self._run.value and str(self._run.value.folder)
            run = next(
                (each for each in tuned if folder and each.description.parent == folder), None
            )
        pair = tunings.both_splits(run, tuned) if run else {}
        self._pair = {split: pair[split] for split in SPLITS if split in pair}

    def _show_progress(self) -> None:
        states = {split: self.session.states[run] for split, run in self._pair.items()}
        active = [state for state in states.values() if state.active]
        self._start.disabled = bool(self._launch or active) or self._run.value is None
        self._stop.visible = bool(active)
        if self._launch:
            self._status.show(f"{self._launch.message or 'Preparing'}…", self._launch.progress)
        elif active:
            waiting = all(state.status == "queued" for state in active)
            progress = sum(state.progress for state in states.values()) / len(states)
            self._status.show("Waiting in the queue" if waiting else "Fine-tuning", progress)
        else:
            cut_short = [state for state in states.values() if state.status != "finished"]
            reasons = (
                state.message or f"It was {state.status}. Run it again." for state in cut_short
            )
            self._status.show(next(reasons, ""))

        self._show_curves(states)

    def _show_curves(self, states: dict[str, State]) -> None:
        quantity, self._curves.visible = self._quantity.value, bool(states)
        lengths = [len(state.history) for state in states.values()]
        if not self.changed("curves", self._pair, lengths, quantity):
            return
        for split, (title, meaning) in SPLITS.items():
            if split not in states:
                self._titles[split].show(text.heading(title, "Not run."))
                self._plots[split].show(None)
                continue
            history, epochs = (
                states[split].history,
                self._pair[split].description.settings["epochs"],
            )
            if history:
                ends = (percent(history[at]["held_out_accuracy"]) for at in (0, -1))
                title += ": held-out accuracy {} → {}".format(*ends)
            self._titles[split].show(text.heading(title, meaning))
            lines = [Line(label, history, part + quantity, hue) for part, label, hue in _PARTS]
            self._plots[split].show(epoch_curves(lines, quantity, "", epochs, height=220))

    def _show(self, results: tuple[dict[Run, Tuning], str, Markup]) -> None:
        self._loaded, sentence, similarity = results
        self._verdict.say(sentence, "success")
        self._similarity.show(similarity)
        self._moved.look_at({SPLITS[x.settings.split][0]: x for x in self._loaded.values()})
        self._washout.look_at(next(iter(self._loaded), None))
        if self._loaded and not self._results.objects:  # Drawn only once there is data to draw.
            self._results.objects = [self._similarity, self._moved.layout, self._washout.layout]

    def _build_settings(self) -> list[Any]:
        session, notice = self.session, self._notice

        def use(path: Path) -> None:
            self._set.show(session.library.choices("analogies"), path)

        def rated(path: Path) -> None:
            notice.say(f"{path.name} is now scored before and after.")

        return [
            row(*(control.layout for control in self._controls.values())),
            row(
                upload_button(session, "analogies", "Upload analogies to tune on", notice, use),
                upload_button(session, "similarity", "Upload similarity ratings", notice, rated),
            ),
        ]

    def _set_setting(self, name: str, value: Any) -> None:
        setattr(self._settings, name, value)

    def _choose(self, run: Run | None) -> None:
        if run:
            self.session.select(run)
            self.refresh()

    def _choose_set(self, source: Any) -> None:
        """A handful of typed questions leaves nothing to hold out."""
        was_typed, is_typed = self._typed.visible, source == _TYPED
        if was_typed != is_typed:
            self._settings.fraction = 1.0 if is_typed else TuningSettings.fraction
            self._controls["fraction"].show(self._settings.fraction)
            self._notice.say("All of them are trained on. Settings can hold some out." * is_typed)
        self.refresh()

    def _stop_runs(self) -> None:
        with self._notice.catching():
            for run in self._pair.values():
                if run.state().active:
                    run.stop()
        self.session.poll(fresh=True)

    def _compare(self) -> None:
        tuned = next(iter(self._pair.values()))
        self.session.param.update(run=self._run.value or tuned, compared=tuned, tab="probe")
        self.session.poll()


def _as_run(source: Vectors | Word2Vec | Tuning | Run) -> Run:
    if isinstance(source, Word2Vec):
        listed = source.run and source.run.folder in workspace.run_folders()
        return source.run if source.run and listed else source.save()
    if isinstance(source, Tuning):
        return tunings.save_tuning(source)
    return workspace.import_vectors(source, "vectors") if isinstance(source, Vectors) else source
