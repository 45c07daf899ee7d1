"""The Sweeps tab: set up a grid, see what it costs, and watch the means arrive."""

from dataclasses import replace
from functools import partial

import pandas as pd
import param
from markupsafe import Markup

from w2vlab.experiments.study import Study
from w2vlab.fitting import SCORES
from w2vlab.plots.style import color
from w2vlab.plots.sweeps import lines_of, sweep_plot
from w2vlab.progress import Progress
from w2vlab.runs.kinds import kind_of
from w2vlab.runs.labels import provenance, run_id
from w2vlab.runs.sweep import Plan, plan_sweep, sweep_table
from w2vlab.runs.sweep.grids import parse_grid
from w2vlab.runs.sweep.tables import MEASURES, varied_settings
from w2vlab.storage import Contents, Run
from w2vlab.training import SETTING_NAMES, Settings
from w2vlab.ui.recipe import Recipe, corpus_of, number
from w2vlab.ui.session import FollowUp, Session
from w2vlab.ui.widgets import text
from w2vlab.ui.widgets.control import job_control, run_menu, runs_status, section
from w2vlab.ui.widgets.fields import checkbox, menu, number_field, text_field
from w2vlab.ui.widgets.files import csv_download, report_download
from w2vlab.ui.widgets.plot import plot
from w2vlab.ui.widgets.table import table
from w2vlab.ui.widgets.text import columns, heading, hint, in_page_words, join, notice, row

_MOST_LINES = 16
_SEEDS = param.Integer(1, bounds=(1, None), label="Seeds")
_LABELS = {x: Settings.param[x].label for x in SETTING_NAMES if x not in ("seed", "workers")}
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
    "weight_decay": "0, 0.05, 0.1, 0.2",
    "rate_exponent": "0, 0.25, 0.5",
    "min_n": "2, 3, 4",
    "max_n": "4, 5, 6",
    "bucket": "20000, 200000, 2000000",
    "word_classes": "1, 4, 16",
} | dict.fromkeys(["shared_negatives", "center", "subwords"], "true, false")
_FORMATS = dict.fromkeys(SCORES, ".1%") | {"loss": ".3f", "seconds": ".1f"}
_MEANING = (
    "Each point is the mean of separate, finished runs, one for each seed. Its bar is one standard "
    "deviation."
)


def sweeps_tab(session: Session) -> Markup:
    sweeps, run = session.of_kind("sweep"), session.find(session.sweep)
    chooser = run_menu("Sweep", session.choice("sweep"), sweeps) if sweeps or session.sweep else ""
    return join(
        heading("New sweep", "The sidebar gives the corpus and the other settings."),
        _form(session),
        heading("Results") if chooser else "",
        section(_results, session, run, chooser) if run else row(chooser),
    )


def _form(session: Session) -> Markup:
    recipe, seeds, keep = Recipe.of(session), number(session.sweep_seeds), session.keep_weights
    fields: list[str] = []
    typed: list[tuple[str, str]] = []
    for label, axis, options in (
        ("Vary", "vary", _LABELS),
        ("And", "vary_too", {"": "Nothing else"} | _LABELS),
    ):
        fields.append(menu(label, session.choice(axis), options))
        if (name := getattr(session, axis)) in _LABELS and name not in dict(typed):
            usual = _SUGGESTED.get(name) or ", ".join(getattr(Settings.param[name], "objects", ()))
            fields.append(text_field("Values", values := session.entry("values", name, usual)))
            typed.append((name, str(values.value)))
    form = recipe, typed, seeds, keep

    def planned(progress: Progress) -> tuple[Plan, Contents | Run]:
        grid, model = parse_grid(typed), recipe.model()
        corpus, analogies = recipe.read(progress)
        plan = plan_sweep(corpus, model, grid, seeds, analogies=analogies, keep_weights=keep)
        if isinstance(run := plan.as_run(), Contents):
            kind_of(run.description).check_size(run, session.library.limits)
        return plan, run

    def start(progress: Progress) -> FollowUp:
        [run] = session.submit(planned(progress)[1])
        return lambda page: page.param.update(sweep=run_id(run), along=None)

    def cost() -> Markup:
        corpus_of(session)
        ended = [run for run in session.of_kind("sweep") if not session.states[run].active]
        return hint(session.results.get("cost", form, lambda x: str(planned(x)[0].cost()), ended))

    return join(
        row(*fields),
        row(
            number_field(_SEEDS, session.choice("sweep_seeds"), "narrow"),
            checkbox("Keep weights", session.choice("keep_weights")),
        ),
        job_control("Start sweep", start, form),
        "" if session.failure("Start sweep", form) else section(cost),
    )


def _results(session: Session, run: Run, chooser: Markup) -> Markup:
    about, state = run.description, session.states[run]
    key, is_study = (run, len(state.history), state.status), "study" in about.details
    rows = session.results.kept("sweep", key, lambda: sweep_table(run, state.history))
    varied = varied_settings(run)
    names = {name: Settings.param[name].label for name in varied or ["seed"]}
    usual = "epochs" if "epochs" in names else next(iter(names))
    along = replace(
        session.choice("along"), value=session.along if session.along in names else usual
    )
    failures = rows["error"][rows["status"] == "failed"].value_counts()
    shown = Markup()
    if is_study:
        shown = session.results.kept("verdicts", key, partial(_verdicts, run))
    elif rows["loss"].count():
        shown = _means(rows, key, along.value, [name for name in varied if name != along.value])
    listed = rows[[*varied, "seed", *MEASURES, *["status"] * bool(len(failures))]]
    return join(
        row(
            chooser,
            menu("Along the axis", along, names) if len(names) > 1 and not is_study else "",
            report_download(run.name, run, "Figures" if is_study else "Report"),
            # Without the server's own paths.
            csv_download(run.name, "results", rows.drop(columns="folder", errors="ignore")),
        ),
        row(runs_status([run])),
        *(notice(f"{x} failed: {in_page_words(why)}", "error") for why, x in failures[:5].items()),
        shown,
        table("sweep", listed, _FORMATS, names, scope=run_id(run)) if len(rows) else "",
        hint(provenance(about)),
    )


def _means(rows: pd.DataFrame, key: tuple[Run, int, str], x: str, others: list[str]) -> Markup:
    """Loss and accuracy against one setting, with a line for each combination of the others."""
    lines = lines_of(rows, others)
    drawn = dict(list(lines.items())[:_MOST_LINES])
    rows = pd.concat(drawn.values())
    scored = [name for name in ("semantic", "syntactic") if rows[name].count()]
    measures = ["loss", *(scored or ["accuracy"] * bool(rows["accuracy"].count()))]
    plots = (
        plot(
            f"sweep.{place}",
            key,
            partial(sweep_plot, rows, x, measure, others, show_legend=False),
            axes=(key[0], x, set(rows[x]), measure),
        )
        for place, measure in enumerate(measures)
    )
    more = f" The first {len(drawn)} of {len(lines)} lines are drawn." * (len(drawn) < len(lines))
    return join(
        text.legend((name, color(place), False) for place, name in enumerate(drawn) if name),
        columns(plots, 210),
        hint(_MEANING + more),
    )


def _verdicts(run: Run) -> Markup:
    rows = Study(run).verdicts.itertuples(index=False)
    return text.small_table(["Fig.", "Claim", "Verdict", "Our numbers"], rows)
