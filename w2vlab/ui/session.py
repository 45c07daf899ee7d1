"""One page: its visitor's choices, the news of the workspace, and what follows from the two."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import param

from w2vlab.errors import InputError
from w2vlab.progress import Progress, State, StoppedError
from w2vlab.runs import queue
from w2vlab.runs.labels import run_id
from w2vlab.storage import Contents, Run
from w2vlab.ui.jobs import RUNNING, Job, Results
from w2vlab.ui.server.library import Library
from w2vlab.ui.state import Choices

MOST_OVERLAID = 8
# What a job that the visitor launched may return: the change to make to their page.
FollowUp = Callable[["Session"], object] | None


@dataclass(frozen=True)
class Question:
    """Asked before an action that cannot be undone. It holds the very runs that it names."""

    text: str
    answer: str
    action: Callable[[], object]


class Session(Choices):
    """Views share nothing but this. Its own params are not choices, and are not in the address."""

    states = param.Dict({}, precedence=-1, doc="Every run that can be read, newest first.")
    queued = param.List([], precedence=-1, doc="The folders in the queue, the next one first.")
    offers = param.Parameter(precedence=-1, doc="Changes when the library's files do.")
    asking = param.Parameter(precedence=-1, doc="The open Question, or None.")
    drafts = param.Dict({}, precedence=-1, doc="What is typed or shown about a run, by its id.")
    playing = param.Boolean(False, precedence=-1)

    def __init__(self, library: Library | None = None, /, **given: Any) -> None:
        super().__init__()
        self.library, self.given = library or Library(), given  # `given` by a notebook.
        self.visitor: str | None = None
        self.is_host = True  # Whether the runs of Python and the command line are theirs.
        self.in_dashboard = False
        self.wake: Callable[[], None] = lambda: None  # Any thread may ask for a drawing.
        self.results = Results(lambda: self.wake())
        self.jobs: dict[str, Job] = {}  # Those launched, by topic, while they run or have failed.
        self.notes: dict[str, tuple[str, str]] = {}  # A message and its tone, by control.
        self.uploads: dict[str, Any] = {}
        self.downloads: list[tuple[str, bytes]] = []
        self._by_id: dict[str, Run] = {}

    def arrive(self, address: str, browser: str) -> None:
        """A page has opened. Without a login, its visitor is known by their browser."""
        digest = hashlib.sha256(browser.encode(errors="replace")).hexdigest()
        self.visitor = self.visitor or f"Visitor {digest[:6].upper()}"
        self.poll()
        if "run" not in self.recall(address):
            self.land()
        found = ((topic, RUNNING.get(str(name))) for topic, name in self.launches.items())
        self.jobs = {topic: job for topic, job in found if job and job.inputs[0] == self.visitor}

    def land(self) -> None:
        """What shows first: a run that was named at launch, or else the visitor's latest."""
        named = [run for run in self.states if run.folder in self.library.named["run"]]
        own = [run for run in self.of_kind("training", "imported") if self.owns(run)]
        for run in (named or [run for run in own if not run.description.parent][:4])[::-1]:
            self.select(run)

    def poll(self, fresh: bool = False) -> None:
        """Take in the news of runs and files, and the ends of the visitor's own jobs."""
        ended = {topic: job for topic, job in self.jobs.items() if job.ended and not job.error}
        states = self.library.states(fresh or bool(ended))
        waiting = any(state.status == "queued" for state in states.values())
        if states is not self.states:
            self._by_id, self.states = {run_id(run): run for run in states}, states
        if (queued := self.library.queued()) != self.queued:
            self.queued = queued
        if (offers := self.library.offers()) is not self.offers:
            self.offers = offers
        if waiting:
            queue.ensure_worker()
        for topic, job in ended.items():
            del self.jobs[topic]
            if job.result:
                job.result(self)
        self.launches = {topic: job.id for topic, job in self.jobs.items() if not job.error}

    def launch(self, topic: str, work: Callable[[Progress], FollowUp], inputs: Any = None) -> None:
        """Begin an action. If it fails, that is said for as long as its `inputs` stay the same."""
        self.jobs[topic] = Job(work, lambda: self.wake(), (self.visitor, inputs))

    def failure(self, topic: str, inputs: Any = None) -> Exception | None:
        job = self.jobs.get(topic)
        if job and job.error and job.inputs[1] == inputs and type(job.error) is not StoppedError:
            return job.error
        return None

    def submit(self, *runs: Contents | Run) -> list[Run]:
        """Queue runs as this visitor's. Any thread may call this."""
        return queue.submit(*runs, limits=self.library.limits, owner=self.visitor)

    def owns(self, run: Run) -> bool:
        owner = run.description.owner
        return owner == self.visitor or (self.is_host and None in (owner, self.visitor))

    def owner_of(self, run: Run) -> str:
        return "you" if self.owns(run) else run.description.owner or "the server's own user"

    def confirm(self, verb: str, runs: list[Run], action: Callable[[], object]) -> None:
        """Act on the visitor's own runs at once, and on another's only after asking."""
        if others := [run for run in runs if not self.owns(run)]:
            named = "; ".join(f"{run.name} belongs to {self.owner_of(run)}" for run in others[:5])
            self.asking = Question(f"{named}. {verb} all the same?", f"Yes, {verb.lower()}", action)
        else:
            action()

    def stop_runs(self, runs: list[Run]) -> None:
        self.confirm("Stop", runs, partial(queue.stop, runs))

    def find(self, name: str) -> Run | None:
        return self._by_id.get(name)

    def found(self, names: Iterable[str]) -> list[Run]:
        """The runs that still exist."""
        return [run for run in map(self.find, names) if run]

    def require(self, name: str) -> Run:
        if (run := self.find(name)) is None:
            raise InputError("That run has been deleted, or cannot be read. Choose another.")
        return run

    def state_of(self, run: Run) -> State:
        return self.states.get(run) or run.state()

    def of_kind(self, *kinds: str) -> list[Run]:
        """The runs of these kinds, newest first."""
        return [run for run in self.states if run.description.kind in kinds]

    def select(self, run: Run) -> None:
        """Look at a run, and draw its curves over the earlier ones on the same text."""
        about, name = run.description, run_id(run)
        if about.is_training and about.corpus and name not in self.runs:
            text = about.corpus.fingerprint
            drawn = self.found(x for x in dict.fromkeys([*self.runs, self.run]) if x != name)
            corpora = ((x, x.description.corpus) for x in drawn if x.description.is_training)
            alike = [
                run_id(old) for old, corpus in corpora if corpus and corpus.fingerprint == text
            ]
            self.runs = [*alike, name][-MOST_OVERLAID:]
        if name != self.run:
            self.param.update(run=name, lasso=[], epoch=None, tuning="", washout="")
