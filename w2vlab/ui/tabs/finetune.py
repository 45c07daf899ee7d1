"""The Fine-tune tab: both splits side by side, and what they mean."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from markupsafe import Markup

from w2vlab.evaluation import (
    Analogies,
    Tuning,
    TuningSettings,
    evaluate_similarity,
    unknown_words,
    verdict,
)
from w2vlab.plots.curves import TUNING_LINES, Line, epoch_curves
from w2vlab.progress import Progress
from w2vlab.runs import tunings
from w2vlab.runs.labels import provenance, run_id
from w2vlab.storage import Run
from w2vlab.ui.jobs import UnreadyError
from w2vlab.ui.recipe import numbers
from w2vlab.ui.server import shared
from w2vlab.ui.session import FollowUp, Session
from w2vlab.ui.state import Choice
from w2vlab.ui.tabs.moved import moved
from w2vlab.ui.tabs.washout import washout
from w2vlab.ui.widgets import text
from w2vlab.ui.widgets.control import job_control, run_menu, runs_status, section, vectors_menu
from w2vlab.ui.widgets.fields import folded, link, menu, setting, text_field
from w2vlab.ui.widgets.files import report_download, upload
from w2vlab.ui.widgets.plot import plot
from w2vlab.ui.widgets.text import columns, heading, hint, in_page_words, join, notice, row

SPLITS = {
    "random": (
        "Random split",
        "The paper's. Held-out questions share their words with trained ones.",
    ),
    "unseen_pairs": ("Unseen pairs", "Held-out questions ask for pairs that were never trained."),
}
_OWN, _TYPED = "own", "typed"
_MOST_UNKNOWN = 12
_INVITATION = (
    "Fine-tuning trains vectors directly on analogy questions. Press Fine-tune to see how far "
    "accuracy rises, how much of that holds for word pairs it never saw, and which vectors moved."
)


def finetune_tab(session: Session) -> Markup:
    every, run = session.of_kind("finetune"), session.find(session.run)
    chosen = session.find(session.tuning) if session.tuning else run if run in every else None
    pair = {}
    if chosen and chosen in every:
        pair = session.results.kept(
            "pair", (chosen, every), lambda: tunings.both_splits(chosen, every)
        )
    pair = {split: pair[split] for split in SPLITS if split in pair}
    listed = [x for x in every if x == chosen or x.description.settings["split"] == "random"]

    def reopen(name: str) -> None:
        session.param.update(tuning=name, washout="", moved_word="", moved_search="")

    shown = Choice("tuning", run_id(chosen) if chosen else session.tuning, reopen)
    missing = "There are no vectors to tune yet. Train a model, or upload some in Probe."
    chooser = run_menu("Results of", shown, listed) if listed or session.tuning else Markup()
    return join(
        _form(session, run),
        section(_results, session, pair, chooser)
        if pair
        else row(chooser) + notice(_INVITATION if run else missing),
    )


def _form(session: Session, parent: Run | None) -> Markup:
    library, own = session.library, parent and parent.description.analogies
    usual = _OWN if own else library.real_analogies() or _TYPED
    source = usual if session.tune_on in (None, _OWN) else session.tune_on
    sets = {_OWN: f"This run's ({own})"} if own else {}
    sets |= library.choices("analogies") | {_TYPED: "Type your own…"}
    # A handful of typed questions leaves nothing to hold out.
    derived = TuningSettings(**{"fraction": 1.0} if source == _TYPED else {}).to_dict()
    settings, typed = derived | numbers(session.tuning_changes), session.typed

    def tune(progress: Progress) -> FollowUp:
        assert parent is not None
        if source == _TYPED:
            questions = Analogies.from_text(typed, name="your analogies")
        else:
            questions = (source == _OWN and parent.analogies) or library.analogies(source, progress)
        progress.stage("Preparing")
        both, warning = tunings.begin_both_splits(parent, questions, **settings)
        first = session.submit(*both)[0]

        def show(page: Session) -> None:
            page.param.update(tuning=run_id(first), washout="", moved_word="", moved_search="")
            page.notes["Fine-tune"] = in_page_words(warning), "info"

        return show

    def controls() -> Markup:
        names = "fraction", "epochs", "alpha", "seed"
        choices = {name: session.entry("tuning_changes", name, derived[name]) for name in names}
        return join(
            columns([setting(TuningSettings.param[x], choices[x]) for x in names], 150),
            row(
                upload(
                    "Upload analogies to tune on",
                    "analogies",
                    lambda x, y: setattr(x, "tune_on", y),
                ),
                upload("Upload similarity ratings", "similarity", _rate_with),
            ),
        )

    share = (
        f"{settings['fraction']:.0%}" if isinstance(settings["fraction"], int | float) else "Some"
    )
    return join(
        row(
            vectors_menu("Vectors", "run", "training", "imported"),
            menu("Tune on", replace(session.choice("tune_on"), value=source), sets),
        ),
        text_field(
            "Your analogies, one a line",
            session.choice("typed"),
            rows=4,
            placeholder="man woman king queen",
        )
        if source == _TYPED
        else "",
        folded("Settings and uploads", controls),
        job_control(
            "Fine-tune",
            tune if parent else None,
            (parent, source, typed, settings),
            (),
            hint(f"{share} of the answerable questions will be trained on."),
        ),
    )


def _rate_with(session: Session, name: str) -> None:
    session.member("rated", name).set(True)
    label = session.library.choices("similarity")[name]
    session.notes["Fine-tune"] = f"{label} is now scored before and after.", "success"


def _results(session: Session, pair: dict[str, Run], chooser: Markup) -> Markup:
    runs, quantity = list(pair.values()), session.choice("curves")
    first, states = runs[0], [session.states[run] for run in runs]
    parent = next((x for x in session.states if str(x.folder) == first.description.parent), None)

    def compare() -> None:
        session.param.update(run=run_id(parent or first), compare=run_id(first), tab="probe")

    finished = {x: run for x, run in pair.items() if session.states[run].status == "finished"}
    is_ready = finished and not any(state.active for state in states)
    legend = text.legend((label, hue, False) for _, label, hue in TUNING_LINES)
    return join(
        row(chooser, report_download(first.name, first if is_ready else None)),
        row(runs_status(runs)) if len(finished) < len(pair) else "",
        hint(provenance(first.description, states[0].categories)),
        section(_verdict, session, finished) if is_ready else "",
        columns([_curves(session, split, pair.get(split)) for split in SPLITS], 260),
        row(
            legend,
            link("Compare in Probe", compare if is_ready else None) if session.in_dashboard else "",
            menu("Curves", quantity, {"accuracy": "Accuracy", "loss": "Loss"}, "narrow"),
        ),
        section(_details, session, finished) if is_ready else "",
    )


def _curves(session: Session, split: str, run: Run | None) -> Markup:
    title, meaning = SPLITS[split]
    if run is None:
        return heading(title, "Not run: it needs more questions, about other words.")
    history, quantity = session.states[run].history, session.curves
    if history:
        ends = (text.percent(history[at]["held_out_accuracy"]) for at in (0, -1))
        title += ": held-out accuracy {} → {}".format(*ends)
    lines = [Line(name, history, part + quantity, hue) for part, name, hue in TUNING_LINES]
    make = partial(epoch_curves, lines, quantity, "", run.description.planned, height=220)
    return heading(title, meaning) + plot(split, (run, len(history), quantity), make)


def _loaded(session: Session, pair: dict[str, Run]) -> tuple[dict[str, Tuning], Markup, Markup]:
    library = session.library
    named = [library.id_of("similarity", path) for path in library.named["similarity"]]
    offered = library.offers()["similarity"]
    rated = [Path(offered[x][1]) for x in dict.fromkeys([*named, *session.rated]) if x in offered]

    def read(progress: Progress) -> tuple[dict[str, Tuning], Markup, Markup]:
        progress.stage("Reading the results")
        loaded = {split: shared.tuning(run) for split, run in pair.items()}
        first, about = next(iter(loaded.values())), next(iter(pair.values())).description
        sentence = verdict(*loaded.values()) if "random" in pair else ""
        if sentence and about.corpus and about.corpus.generated:
            sentence += " These vectors come from generated text."
        unknown = unknown_words(first.original, first.analogies)
        listed = ", ".join(unknown[:_MOST_UNKNOWN]) + " …" * (len(unknown) > _MOST_UNKNOWN)
        left_out = hint(f"Left out, as they have unknown words: the questions with {listed}")
        said = notice(sentence, "success") + (left_out if unknown else "")
        return loaded, said, _similarity(first, rated)

    return session.results.get("tunings", (pair, rated), read)


def _verdict(session: Session, pair: dict[str, Run]) -> Markup:
    return _loaded(session, pair)[1]


def _details(session: Session, pair: dict[str, Run]) -> Markup:
    try:
        loaded, _, similarity = _loaded(session, pair)
    except UnreadyError:  # It is said where the verdict goes.
        return Markup()
    split = session.split if session.split in loaded else next(iter(loaded))
    names = {name: SPLITS[name][0] for name in loaded}
    chooser = menu("Split", replace(session.choice("split"), value=split), names)
    return join(
        similarity,
        section(moved, session, loaded[split], pair[split].name, chooser),
        section(washout, session, next(iter(pair.values()))),
    )


def _similarity(tuning: Tuning, rated: list[Path]) -> Markup:
    rows = tuning.similarity[["name", "before", "after", "answerable", "total"]].values.tolist()
    for path in rated:
        before, after = (evaluate_similarity(x, path) for x in (tuning.original, tuning.vectors))
        rows.append([after.name, before.spearman, after.spearman, after.answerable, after.total])
    cells = [
        (name, *(f"{x:.3f}".replace("nan", "–") for x in (before, after)), f"{known:,} / {total:,}")
        for name, before, after, known, total in rows
    ]
    meaning = "Spearman correlation with people's ratings. A fall is damage elsewhere."
    table = text.small_table(["Set", "Before", "After", "Pairs known"], cells)
    return heading("Word similarity", meaning) + table if cells else Markup()
