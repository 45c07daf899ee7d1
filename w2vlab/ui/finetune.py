"""The Fine-tune tab: both splits side by side, what they mean, and the wash-out."""

from pathlib import Path
from typing import Any

import panel_material_ui as pmui
from markupsafe import Markup

from w2vlab.embedding import Vectors
from w2vlab.evaluation import Analogies, Tuning, TuningSettings
from w2vlab.model import Word2Vec
from w2vlab.runs import queue, tunings, workspace
from w2vlab.storage import Run
from w2vlab.ui.controls import Control, button, folded, link
from w2vlab.ui.jobs import Job
from w2vlab.ui.menus import Menu, RunMenu
from w2vlab.ui.moved import Moved
from w2vlab.ui.progress import StatusBar
from w2vlab.ui.session import Session
from w2vlab.ui.text import Notice, Text
from w2vlab.ui.tuning_results import SPLITS, SplitCurves, read_results
from w2vlab.ui.uploads import upload_button
from w2vlab.ui.view import View, column, row
from w2vlab.ui.washout import Washout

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
        self._notice, self._verdict, self._similarity = Notice(), Notice(), Text()
        self._run = RunMenu("Vectors", self._choose, ("training", "imported"))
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
        compare = link("Compare in Probe", self._compare, visible=session.in_dashboard)
        self._curves = SplitCurves(session, compare)
        self._moved, self._washout = Moved(session), Washout(session)
        self._results = column()
        self.layout = column(
            row(self._run.widget, self._set.widget, self._start, self._stop, margin=(0, 10, 0, 0)),
            self._typed,
            folded("Settings and uploads", self._build_settings),
            *(self._notice, self._status.layout, self._verdict, self._curves.layout, self._results),
        )

    def finetune(self) -> None:
        """Queue a run for each split. That goes ahead even if the page closes."""
        parent, source, typed = self._run.value, self._set.value, self._typed.value or ""
        settings, library = self._settings.to_dict(), self.session.library
        if parent is None:
            return

        def launch(job: Job) -> str:
            if source == _TYPED:
                questions = Analogies.from_text(typed, name="your analogies")
            elif source == _OWN:
                questions = parent.analogies
            else:
                questions = library.analogies(source, job)
            both, warning = tunings.begin_both_splits(parent, questions, **settings)
            queue.submit(*both)
            return warning

        def launched(warning: str) -> None:
            self.session.select(parent)
            self._notice.say(warning, "warning")

        self.launch(launch, self._notice, launched)

    def refresh(self) -> None:
        """Follow the chosen vectors' latest fine-tuning, and show its results once it ends."""
        session = self.session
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
        tuned, offered = session.runs("finetune"), self._run.offered(session)
        if run in tuned:
            parent = next((x for x in offered if str(x.folder) == run.description.parent), None)
        else:
            parent = run if run in offered else next(iter(offered), None)
            run = next(
                (x for x in tuned if parent and x.description.parent == str(parent.folder)), None
            )
        self._run.follow(session, parent)
        if not self.changed("tunings", run, tuned):
            return
        pair = tunings.both_splits(run, tuned) if run else {}
        self._pair = {split: pair[split] for split in SPLITS if split in pair}

    def _show_progress(self) -> None:
        states = {split: self.session.states[run] for split, run in self._pair.items()}
        active = [state for state in states.values() if state.active]
        launch = self.launching
        self._start.disabled = bool(launch or active) or self._run.value is None
        self._stop.visible = bool(active)
        if launch:
            self._status.show(f"{launch.state.message or 'Preparing'}…", launch.state.progress)
        elif active:
            lines = (x.message or "Fine-tuning" for x in active if x.status == "running")
            progress = sum(state.progress for state in states.values()) / len(states)
            self._status.show(next(lines, "Waiting to start"), progress)
        else:
            cut_short = [state for state in states.values() if state.status != "finished"]
            reasons = (
                state.message or f"It was {state.status}. Run it again." for state in cut_short
            )
            self._status.show(next(reasons, ""))
        self._curves.look_at(self._pair)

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
        self.act(lambda: queue.stop(self._pair.values()), self._notice)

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
