"""The Sweeps tab: set up a grid, see what it costs, and watch the means arrive."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import panel_material_ui as pmui
from markupsafe import Markup

from w2vlab.errors import InputError
from w2vlab.experiments.study import Study
from w2vlab.fitting import SCORES
from w2vlab.plots.style import color
from w2vlab.plots.sweeps import lines_of, sweep_plot
from w2vlab.progress import State
from w2vlab.reports.study import PAGE
from w2vlab.runs import queue
from w2vlab.runs.kinds import kind_of
from w2vlab.runs.labels import title
from w2vlab.runs.sweep import Plan, plan_sweep, sweep_table
from w2vlab.runs.sweep.grids import parse_grid
from w2vlab.runs.sweep.tables import MEASURES, varied_settings
from w2vlab.storage import Contents, Run
from w2vlab.training import SETTING_NAMES, Settings
from w2vlab.training.workload import duration
from w2vlab.ui import text
from w2vlab.ui.controls import button
from w2vlab.ui.downloads import csv_button, report_button
from w2vlab.ui.jobs import Job
from w2vlab.ui.menus import Menu
from w2vlab.ui.progress import StatusBar, describe_wait
from w2vlab.ui.session import Session
from w2vlab.ui.sidebar import with_sidebar
from w2vlab.ui.tables import Table
from w2vlab.ui.text import Notice, Text
from w2vlab.ui.view import Plot, View, column, row

_MOST_LINES = 16
_LABELS = {
    Settings.param[name].label: name for name in SETTING_NAMES if name not in ("seed", "workers")
}
_SUGGESTED = {
    "window": "2, 5, 10",
    "epochs": "1, 2, 5, 10",
    "negative": "2, 5, 10, 15",
    "vector_size": "16, 64, 128",
    "alpha": "0.01, 0.025, 0.075",
    "min_alpha": "0.0001, 0.005",
    "min_count": "2, 5, 20",
    "sample": "0.00001, 0.0001, 0.001",
    "ns_exponent": "0, 0.75, 1",
    "shared_negatives": "true, false",
}
_FORMATS = dict.fromkeys(SCORES, "0.0%") | {"loss": "0.000", "seconds": "0.0"}
_MEANING = (
    "Each point is the mean of separate, finished runs, one for each seed. Its bar is one standard "
    "deviation."
)


class _Axis:
    """One setting to vary, and its values."""

    def __init__(self, label: str, name: str | None, on_change: Callable[[], None]) -> None:
        self.menu = Menu(label, self._suggest, width=220)
        self.values = pmui.TextInput(label="Values", size="small", sizing_mode="stretch_width")
        self.menu.show(_LABELS if name else {"Nothing else": None} | _LABELS, name)
        self._suggest(name)
        self.values.param.watch(lambda _: on_change(), "value_input")
        self.layout = row(self.menu.widget, self.values)

    def _suggest(self, name: str | None) -> None:
        choices = ", ".join(getattr(Settings.param[name], "objects", ())) if name else ""
        typed = _SUGGESTED.get(name or "", choices)
        self.values.param.update(value=typed, disabled=name is None)
        self.values.param.trigger("value")  # So that it also replaces what was typed.


class _Means:
    """Loss and accuracy against one setting, with a line for each combination of the others."""

    def __init__(self) -> None:
        self._legend, self._plots = Text(), row()
        self._axes: Any = None
        self.layout = column(self._legend, self._plots, Text(text.hint(_MEANING)))

    def show(self, table: pd.DataFrame, x: str, others: list[str]) -> None:
        lines = lines_of(table, others)
        drawn = dict(list(lines.items())[:_MOST_LINES])
        legend = text.legend(
            (name, color(place), False) for place, name in enumerate(drawn) if name
        )
        more = text.hint(f"The first {len(drawn)} of {len(lines)} lines.")
        self._legend.show(legend + more * (len(drawn) < len(lines)))

        table = pd.concat(drawn.values())
        scored = [name for name in ("semantic", "syntactic") if table[name].count()]
        measures = ["loss", *(scored or ["accuracy"] * bool(table["accuracy"].count()))]
        if self._axes != (axes := (x, set(table[x]), measures)):  # These cannot change in place.
            self._axes = axes
            self._plots.objects = [Plot(margin=(0, 4), min_width=220) for _ in measures]
        for pane, measure in zip(self._plots, measures, strict=True):
            pane.show(sweep_plot(table, x, measure, others, show_legend=False))


class SweepsView(View):
    """The sidebar gives the settings that the grid leaves alone. Alone, it brings the sidebar."""

    def __init__(self, session: Session | None = None) -> None:
        super().__init__(session)
        self._run: Run | None = None
        self._estimating: Job | None = None
        self._results = pd.DataFrame()
        self._axes = [_Axis("Vary", "window", self.refresh), _Axis("And", None, self.refresh)]
        self._seeds = pmui.IntInput(label="Seeds", value=3, start=1, size="small", width=100)
        self._keep = pmui.Switch(label="Keep weights", size="small", align="center", width=140)
        self._start = button("Start sweep", self.start, variant="contained", icon="play_arrow")
        self._cost, self._notice, self._failure = Text(align="center"), Notice(), Notice()
        self._sweeps = Menu("Sweep", self.show_sweep)
        self._x = Menu("Along the axis", lambda _: self.refresh(), width=220)
        self._stop = button("Stop", lambda: self._act(Run.stop), icon="stop")
        self._resume = button("Resume", lambda: self._act(queue.submit))
        self._page = report_button(self.session, lambda: self._run, self._notice, "Figures", PAGE)
        self._status, self._curves, self._verdicts = StatusBar(), _Means(), Text()
        self._table = Table(_FORMATS, selectable=False)
        self._listed = column()  # A table that is drawn while hidden can fail in the browser.
        download = csv_button(lambda: self._results, "sweep.csv")
        self._shown = column(
            row(self._sweeps.widget, self._x.widget, self._page, download, margin=(14, 0, 0, 0)),
            row(self._stop, self._resume, self._status.layout, height=50),
            *(self._failure, self._verdicts, self._curves.layout, self._listed),
        )
        self.layout = column(
            Text(text.heading("New sweep", "The sidebar gives the corpus and the other settings.")),
            row(*(axis.layout for axis in self._axes), margin=(8, 0)),
            row(self._seeds, self._keep, self._start, self._cost),
            *(self._notice, self._shown),
        )
        if session is None:
            self.layout = with_sidebar(self.session, self.layout)

    def start(self) -> None:
        """Queue the sweep in the form. That goes ahead even if the page closes."""
        plan = self._planner()

        def launch(job: Job) -> Run:
            return queue.submit(plan(job).as_run(), limits=self.session.library.limits)[0]

        def launched(run: Run) -> None:
            self._run = run
            self.session.states = self.session.library.states(fresh=True)

        self.launch(launch, self._notice, launched)

    def show_sweep(self, run: Run) -> None:
        """Show this sweep's progress and results."""
        self._run = run
        self.refresh()

    def refresh(self) -> None:
        """Keep the form's estimate and the shown sweep up to date."""
        session, sweeps = self.session, self.session.runs("sweep")
        self._start.disabled = self.launching is not None
        if self.changed("selected", session.run) and session.run in sweeps:
            self._run = session.run
        if self._run not in sweeps:
            self._run = next(iter(sweeps), None)
        active = [run for run in sweeps if session.states[run].active]
        sidebar = session.corpus, session.analogy_source, session.preset, session.changes
        if self.changed("form", self._form(), sidebar, active):
            self._estimate()

        self._shown.visible = self._run is not None
        if self._run is None:
            return
        titles = (
            f"{len(sweeps) - place}. {title(run.description)}" for place, run in enumerate(sweeps)
        )
        self._sweeps.show(dict(zip(titles, sweeps, strict=True)), self._run)
        run, state = self._run, session.states[self._run]
        self._stop.disabled = not state.active
        self._resume.visible = not state.active and state.status != "finished"
        self._failure.say(state.message if state.status == "failed" else "", "error")
        self._status.show(_describe(run, state), state.progress if state.active else None)
        if self.changed("sweep", run):
            names = varied_settings(run) or ["seed"]
            first = "epochs" if "epochs" in names else names[0]
            self._x.show({Settings.param[name].label: name for name in names}, first)
        if self.changed("results", run, len(state.history), state.status, self._x.value):
            try:
                self._show_results(run)
            except InputError as error:  # It was deleted or damaged a moment ago.
                self._notice.fail(error)

    def _form(self) -> tuple[list[tuple[str, str]], Any, bool]:
        axes = [(axis.menu.value, axis.values.value_input) for axis in self._axes]
        return [axis for axis in axes if axis[0]], self._seeds.value, self._keep.value

    def _planner(self) -> Callable[[Job], Plan]:
        """A function, for a job, that plans the sweep as the form and the sidebar are now."""
        session, (typed, seeds, keep) = self.session, self._form()
        model, read = session.model(), session.inputs()

        def plan(job: Job) -> Plan:
            grid = parse_grid(typed)
            corpus, analogies = read(job)
            return plan_sweep(corpus, model, grid, seeds, analogies=analogies, keep_weights=keep)

        return plan

    def _estimate(self) -> None:
        self._notice.say()
        self._estimating = None
        if self.session.corpus is None:
            self._cost.show("")
            return

        def show(line: str) -> None:
            if self._estimating is job:
                self._cost.show(line)

        plan = self._planner()

        def estimate(job: Job) -> str:
            if isinstance(new := (planned := plan(job)).as_run(), Contents):
                kind_of(new.description).check_size(new, self.session.library.limits)
            return str(planned.cost())

        job = self._estimating = self.session.in_background(
            estimate, show, lambda error: show(text.explain(error))
        )

    def _show_results(self, run: Run) -> None:
        table, varied, x = sweep_table(run), varied_settings(run), self._x.value
        self._results = table.drop(columns="folder", errors="ignore")  # The server's own paths.
        failures = ["error"] * bool((table["status"] == "failed").any())
        self._table.show(table[[*varied, "seed", *MEASURES, *failures]])
        is_study = "study" in run.description.details
        self._page.visible, self._x.widget.visible = is_study, len(varied) > 1 and not is_study
        if bool(len(table)) != bool(self._listed.objects):
            self._listed.objects = [self._table] if len(table) else []
        self._verdicts.show(_verdicts(Study(run)) if is_study else "")
        self._curves.layout.visible = bool(table["loss"].count()) and not is_study
        if self._curves.layout.visible:
            self._curves.show(table, x, [name for name in varied if name != x])

    def _act(self, action: Callable[[Run], object]) -> None:
        if run := self._run:
            self.act(lambda: action(run), self._notice)


def _describe(run: Run, state: State) -> str:
    if state.status == "queued":
        return describe_wait(run)
    failed = sum("error" in row for row in state.history)
    parts = [
        state.status.capitalize(),
        f"{len(state.history)} of {len(run.description.details['trials'])} runs",
        *([f"{failed} failed"] if failed else []),
        *([f"about {duration(state.seconds_left)} left"] if state.seconds_left else []),
    ]
    return " · ".join(parts)


def _verdicts(study: Study) -> Markup:
    rows = study.verdicts.itertuples(index=False)
    return text.small_table(["Fig.", "Claim", "Verdict", "Our numbers"], rows)
