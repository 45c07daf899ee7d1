"""The one control that starts, stops and shows a job, and the sections that wait for results."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from markupsafe import Markup

from w2vlab.progress import Progress, State, StoppedError
from w2vlab.runs.kinds import kind_of
from w2vlab.runs.labels import menu_labels, run_id
from w2vlab.storage import Description, Run
from w2vlab.ui.jobs import Job, UnreadyError
from w2vlab.ui.session import FollowUp
from w2vlab.ui.state import Choice
from w2vlab.ui.widgets.fields import button, link, menu
from w2vlab.ui.widgets.frame import current
from w2vlab.ui.widgets.text import bar, failure, in_page_words, join, notice, row, tag
from w2vlab.wording import counted

Work = Callable[[Progress], FollowUp]


def section(draw: Callable[..., Any], *arguments: Any) -> Markup:
    """Part of a view, or else in its place what it is waiting for or why it failed."""
    try:
        return join(draw(*arguments))
    except UnreadyError as unready:
        job, topic = unready.job, unready.topic
        if not job.error:
            return row(*_pending(f"result.{topic}", job))
        again = link(
            "Try again", partial(current().session.results.forget, topic), f"{topic}.again"
        )
        stopped = isinstance(job.error, StoppedError)
        return join(notice("Stopped.") if stopped else failure(job.error), row(again))
    except Exception as error:
        return failure(error)


def job_control(
    label: str,
    work: Work | None,
    inputs: Any = None,
    runs: Sequence[Run] = (),
    *beside: str,
    look: str = "main",
) -> Markup:
    """A button that launches `work`, then its progress, and then that of the `runs` it queued.

    `inputs` are the choices that the work uses. A refusal shows until one of them changes.
    """
    session = current().session
    busy = (job := session.jobs.get(label)) and not job.ended
    start = partial(session.launch, label, work, inputs) if work and not busy else None
    starter = button(label, start, look, data_once=1, data_icon="▶" if look == "main" else None)
    return row(starter, launched(label, inputs) or (runs_status(runs) if runs else ""), *beside)


def launched(topic: str, inputs: Any = None) -> Markup:
    """The progress of a job that the visitor launched, or why it failed."""
    session = current().session
    if (job := session.jobs.get(topic)) and not job.ended:
        return join(*_pending(topic, job))
    return failure(error) if (error := session.failure(topic, inputs)) else Markup()


def runs_status(runs: Sequence[Run]) -> Markup:
    """Stop or Resume, and how far these runs are. Of several, it names the one in hand."""
    session = current().session
    states = {run: session.state_of(run) for run in runs}
    active = [run for run in runs if states[run].active]
    cut_short = [run for run in runs if can_resume(states[run])]
    running = [run for run in active if states[run].status == "running"]
    run = (running or active or cut_short or runs)[0]
    state, key = states[run], run_id(runs[0])
    owner = "" if session.owns(run) else f" ({session.owner_of(run)})"
    place = session.queued.index(run.folder) + 1 if run.folder in session.queued else 1
    line = Markup("<b>{}</b>{} · {}").format(
        run.name, owner, describe(run.description, state, place)
    )
    done = sum(each.progress for each in states.values()) / len(states)
    action = Markup()
    if active:
        action = stop_button(key, partial(session.stop_runs, active))
    elif cut_short:
        again = "Retry the failed runs" if state.status == "finished" else "Resume"
        action = button(again, lambda: session.submit(*cut_short), key=f"resume.{key}")
    failed = notice(in_page_words(state.message), "error") if state.status == "failed" else ""
    return join(action, status(line, done), failed)


def can_resume(state: State) -> bool:
    unfinished = state.status != "finished" or any("error" in row for row in state.history)
    return unfinished and not state.active


def describe(about: Description, state: State, place: int = 1) -> str:
    """How far a run of any kind is. `place` is its place in the queue."""
    unit = "run" if "trials" in about.details else "epoch"
    done = int(kind_of(about).figures(state).get("epoch", len(state.history)))
    parts = [f"{done:,} of {counted(about.planned, unit)}"]
    if failed := sum("error" in row for row in state.history):
        parts.append(f"{failed} failed")
    if state.status == "queued":
        return " · ".join([f"Number {place} in the queue", *parts * bool(done)])
    if state.status == "running":
        if state.words_per_second:
            parts.append(f"{state.words_per_second / 1e6:.2f}M words a second")
        if state.seconds_left is not None:
            parts.append("{}:{:02} left".format(*divmod(round(state.seconds_left), 60)))
        return state.message or " · ".join(["Running", *parts])
    if state.status == "finished":
        seconds = sum(row.get("seconds", 0) for row in state.history)
        took = f" in {seconds:,.1f} s" * bool(seconds)
        return " · ".join([f"Finished {counted(done, unit)}{took}", *parts[1:]])
    return f"{state.status.capitalize()} after {' · '.join(parts)}"


def status(line: str, done: float) -> Markup:
    """A line of text over a progress bar."""
    return tag("div", join(line, bar(done)), class_="status")


def stop_button(key: str, stop: Callable[[], object] | None) -> Markup:
    return button("Stop", stop, key=f"stop.{key}", data_icon="■")


def run_menu(label: str, choice: Choice, runs: Sequence[Run], none: str | None = None) -> Markup:
    """Some runs, the visitor's own first. `none` labels a standing option for no run."""
    session = current().session
    marks = [(run, run.name) for run in runs]
    labels = session.results.kept(f"menu.{label}", marks, lambda: menu_labels(runs))
    options = {"": none or "Choose…"} if none or not choice.value else {}
    for text, run in sorted(labels.items(), key=lambda item: not session.owns(item[1])):
        options[run_id(run)] = text + ("" if session.owns(run) else f" · {session.owner_of(run)}")
    return menu(label, choice, options, "wide")


def vectors_menu(label: str, role: str = "run", *kinds: str) -> Markup:
    """The runs that have vectors or soon will, unless a notebook has given some."""
    session = current().session
    if role in session.given:
        return Markup()
    chosen = session.find(getattr(session, role))
    runs = [
        run
        for run, state in session.states.items()
        if run == chosen
        or (
            kind_of(run.description).has_vectors(state)
            and run.description.kind in (kinds or [run.description.kind])
        )
    ]
    if role == "compare":
        return run_menu(label, session.choice(role), runs, "Nothing")
    choice = Choice(role, session.run, lambda name: session.select(session.require(name)))
    return run_menu(label, choice, runs)


def _pending(key: str, job: Job) -> tuple[Markup, Markup]:
    state = job.state
    return stop_button(key, job.stop), status(f"{state.message or 'Working'}…", state.progress)
