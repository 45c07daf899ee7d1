"""One visitor's choices, and the clock that keeps their page up to date."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import panel as pn
import param
from panel.io.state import set_curdoc

from w2vlab.datasets import is_available
from w2vlab.evaluation import Analogies
from w2vlab.model import Word2Vec
from w2vlab.progress import State, StoppedError
from w2vlab.runs import queue
from w2vlab.runs.labels import run_id
from w2vlab.runs.library import Library
from w2vlab.storage import Run
from w2vlab.text import Corpus
from w2vlab.training import PRESETS, Settings
from w2vlab.training.presets import settings_for_size
from w2vlab.ui.jobs import Job

MOST_OVERLAID = 8
_POLL_MILLISECONDS, _HURRIED_MILLISECONDS, _HURRIED_POLLS = 400, 100, 15


class Session(param.Parameterized):
    """Views share nothing but this. Runs belong to the disk, and a session only points at them."""

    corpus_source = param.Parameter("demo", doc="One of the library's choices.")
    text_options = param.Dict({}, doc="Options for `Corpus.load`.")
    corpus = param.Parameter(doc="The chosen Corpus, once it has been read.")
    analogy_source = param.Parameter("demo-analogies", doc="One of the library's choices, or None.")
    preset = param.String("demo")
    changes = param.Dict({}, doc="The settings that the visitor set, over the preset's.")
    follow = param.String(doc="Words and analogies for the next run to record at each epoch.")
    run = param.Parameter(doc="The Run that the tabs look at, or None.")
    overlaid = param.List([], doc="The Runs whose curves are drawn, oldest first.")
    compared = param.Parameter(doc="The Run that Probe shows beside `run`, or None.")
    launch = param.Parameter(doc="The Job that is preparing a run, or None.")
    tab = param.String("train")
    in_dashboard = param.Boolean(False, doc="Whether there are a sidebar and other tabs to act on.")

    def __init__(self, library: Library | None = None) -> None:
        super().__init__()
        self.library = library or Library()
        self.states: dict[Run, State] = self.library.states()  # Newest first.
        self._refreshers: list[Callable[[], None]] = []
        self._jobs: list[tuple[Job, Callable[[Any], None], Callable[[Exception], None]]] = []
        self._polling, self._hurried_polls = False, 0
        document = pn.state.curdoc
        self._served = document if document is not None and document.session_context else None
        if self._served is not None:
            self._served.on_session_destroyed(self._let_go)
        if self.library.named["corpus"]:
            self.param.update(
                corpus_source=self.library.named["corpus"][0],
                preset="default",
                analogy_source=self.real_analogies(),
            )

    def real_analogies(self) -> Any:
        """The set that suits real text: one named at launch, or else the best that is at hand."""
        named = self.library.named["analogies"]
        return named[0] if named else "google" if is_available("google") else "demo-analogies"

    def model(self) -> Word2Vec:
        """A new model with the sidebar's settings."""
        return Word2Vec(**PRESETS[self.preset] | self.changes)

    def settings(self) -> Settings:
        """The sidebar's settings, with those that follow the corpus filled in once it is read."""
        model = self.model()
        return Settings(**model.settings_for(self.corpus)) if self.corpus else model

    def inputs(self) -> Callable[[Job], tuple[Corpus, Analogies | None]]:
        """A function, for a job, that reads the corpus and analogies as they are chosen now."""
        library, options = self.library, dict(self.text_options)
        corpus, analogies = self.corpus_source, self.analogy_source
        return lambda job: (
            library.corpus(corpus, options, job),
            library.analogies(analogies, job) if analogies else None,
        )

    def copy_settings(self, run: Run) -> None:
        """Put a training run's settings in the sidebar, with its inputs if they are on offer."""
        description = run.description
        if description.kind != "training" or description.corpus is None:
            return
        preset = "demo" if description.corpus.generated else "default"
        usual = Settings(**settings_for_size(description.corpus.tokens) | PRESETS[preset]).to_dict()
        changes = {name: x for name, x in description.settings.items() if x != usual.get(name, x)}
        choices: dict[str, Any] = {"preset": preset, "changes": changes}
        options = dict(description.corpus.source or {})
        source = options.pop("source", None)
        for offered in self.library.choices("corpus").values():
            if str(offered) == source:
                choices |= {"corpus_source": offered, "text_options": options}
        for questions in [None, *self.library.choices("analogies").values()]:
            name = questions and Path(questions).name
            if name in (description.analogies, f"{description.analogies}-analogies"):
                choices["analogy_source"] = questions
        self.param.update(choices)

    def runs(self, *kinds: str) -> list[Run]:
        """The runs of these kinds, newest first."""
        return [run for run in self.states if run.description.kind in kinds]

    def select(self, run: Run) -> None:
        """Look at a run, and draw its curves over the earlier ones on the same text."""
        self.states = self.library.states(fresh=True)
        overlaid = self.overlaid
        if run.description.kind == "training" and run not in overlaid:
            overlaid = [*(old for old in overlaid if _same_text(old, run)), run][-MOST_OVERLAID:]
        self.param.update(run=run, overlaid=overlaid)

    def select_latest(self) -> None:
        """What a visitor sees first: the newest run, over a few of those before it."""
        runs = [run for run in self.runs("training", "imported") if not run.description.parent]
        named = [run for run in self.states if run.folder in self.library.named["run"]]
        if run := next(iter(named or runs or self.runs("training")), None):
            earlier = [old for old in runs if _same_text(old, run)]
            self.overlaid = earlier[:4][::-1]
            self.select(run)

    def find(self, ids: Iterable[str]) -> list[Run]:
        """The runs that have these `run_id`s. Unknown ones are passed over."""
        known = {run_id(run): run for run in self.states}
        return [known[name] for name in ids if name in known]

    def in_background(
        self,
        work: Callable[[Job], Any],
        done: Callable[[Any], None],
        failed: Callable[[Exception], None],
    ) -> Job:
        """Run `work` on a thread. `done` or `failed` is then called where widgets may change."""
        return self.await_job(Job(work, self._wake), done, failed)

    def await_job(
        self, job: Job, done: Callable[[Any], None], failed: Callable[[Exception], None]
    ) -> Job:
        """Have a poll call `done` or `failed` once a job has ended."""
        self._jobs.append((job, done, failed))
        return job

    def show(self, refresh: Callable[[], None]) -> None:
        """Call `refresh` now and at every poll."""
        if refresh in self._refreshers:
            return
        self._refreshers.append(refresh)
        refresh()
        if len(self._refreshers) == 1:
            # A plot that is fed before the browser connects spins a core for good.
            pn.state.onload(self._start_polling)

    def poll(self, fresh: bool = False) -> None:
        """Bring the page up to date. After changing a run, call it with `fresh`."""
        # Bokeh's current document is global, and another page's job changes it as it wakes that.
        with set_curdoc(self._served), pn.io.hold():
            for entry in [entry for entry in self._jobs if entry[0].ended.is_set()]:
                self._jobs.remove(entry)
                fresh = True  # It may have made a run.
                job, done, failed = entry
                if job.error is None:
                    done(job.result)
                elif not isinstance(job.error, StoppedError):
                    failed(job.error)
            self._read_runs(fresh)
            for refresh in self._refreshers:
                refresh()

    def hurry(self) -> None:
        """Poll often for a moment, since the visitor has asked the worker for something."""
        was_hurrying, self._hurried_polls = self._hurried_polls, _HURRIED_POLLS
        if self._served is not None and not was_hurrying:
            self._served.add_timeout_callback(self._poll_in_a_hurry, _HURRIED_MILLISECONDS)

    def _poll_in_a_hurry(self) -> None:
        self._hurried_polls -= 1
        if self._served is not None and self._hurried_polls:
            self._served.add_timeout_callback(self._poll_in_a_hurry, _HURRIED_MILLISECONDS)
        self.poll(fresh=True)

    def _let_go(self, _: object) -> None:
        """A timer of Panel's own can keep a closed page, and through it the views' vectors."""
        self._refreshers.clear()
        self._jobs.clear()

    def _start_polling(self) -> None:
        # Panel's own timer marks the whole server as busy at each tick, and tells every page so.
        clock = pn.state if self._served is None else self._served
        clock.add_periodic_callback(self.poll, _POLL_MILLISECONDS)
        self._polling = True
        self._wake()  # For the jobs that ended while the page was loading.

    def _read_runs(self, fresh: bool) -> None:
        self.states = self.library.states(fresh)
        current = {run: run for run in self.states}  # With their latest names.
        overlaid = [current[run] for run in self.overlaid if run in current]
        if _names([self.run, *self.overlaid]) != _names([current.get(self.run), *overlaid]):
            self.param.update(run=current.get(self.run), overlaid=overlaid)
        if self.run is None and self.runs("training", "imported"):
            self.select_latest()
        if any(state.status == "queued" for state in self.states.values()):
            queue.ensure_worker()

    def _wake(self) -> None:
        """Poll at once rather than at the next tick. Any thread may call this."""
        if self._served is not None and self._polling:
            with suppress(Exception):  # The page may be closing.
                self._served.add_next_tick_callback(self.poll)


def _names(runs: list[Run | None]) -> list[str | None]:
    return [run.name if run else None for run in runs]


def _same_text(first: Run, second: Run) -> bool:
    one, other = first.description.corpus, second.description.corpus
    return bool(one and other and one.fingerprint == other.fingerprint)
