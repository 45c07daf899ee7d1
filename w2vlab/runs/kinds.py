"""What differs between the kinds of run, and the one way to work on any of them.

A new kind is a subclass of `Kind`, a line in `_HOMES`, and its name in `storage.records.KindName`.
"""

import pkgutil
from dataclasses import dataclass
from typing import Any

from w2vlab.errors import InputError
from w2vlab.progress import Progress, ProgressChoice, Row, State, reporting
from w2vlab.storage import Contents, Description, Run, RunWriter
from w2vlab.storage.layout import final_folder

# By name, since kinds live beside the work that they do, and a listing needs few of them.
_HOMES = {
    "imported": "w2vlab.runs.kinds:Kind",
    "training": "w2vlab.runs.trainings:Training",
    "finetune": "w2vlab.runs.tunings:Finetuning",
    "sweep": "w2vlab.runs.sweep.running:Sweep",
    "study": "w2vlab.experiments.study.running:StudySweep",
}


@dataclass(frozen=True)
class Limits:
    """The most that one visitor may ask of a server."""

    model_mb: float = 500
    sweep_runs: int = 200

    def check_vectors(self, words: int, vector_size: int) -> None:
        megabytes = 4 * words * vector_size / 1e6
        if megabytes > self.model_mb:
            raise InputError(
                f"{words:,} vectors of {vector_size} numbers take {megabytes:,.0f} MB, and this "
                f"dashboard allows {self.model_mb:,g} MB. Use fewer words or smaller vectors, "
                "or start the server with a larger --max-model-mb."
            )


class Kind:
    """One kind of run. As it stands, that of imported vectors, which need no work."""

    title = "imported vectors"

    def work(self, writer: RunWriter, progress: Progress, **options: Any) -> None:
        """Carry on from the folder's checkpoint. A kind ignores options that it does not know.

        Long work asks `gives_way()` wherever it can pause without loss, and if so raises
        `StoppedError`.
        """

    def check_size(self, new: Contents, limits: Limits) -> None:
        if vectors := new.checkpoint.vectors:
            limits.check_vectors(len(vectors), vectors.vector_size)

    def has_work_left(self, run: Run, state: State) -> bool:
        return state.status != "finished"

    def has_vectors(self, state: State) -> bool:
        """Whether there are vectors to look at, or soon will be."""
        return state.saved is not None or state.active

    def figures(self, state: State) -> Row:
        """Its latest epoch, loss and scores, for a listing."""
        return state.history[-1] if state.history else {}

    def describe(self, state: State) -> str:
        """What a progress bar says about the work."""
        return ""

    def script(self, run: Run) -> str:
        """Python that gives the same result on this machine, bit for bit."""
        raise InputError(f"{run.name} was not trained here, so there is no script that repeats it.")


def kind_of(about: Description) -> Kind:
    return pkgutil.resolve_name(_HOMES["study" if "study" in about.details else about.kind])()


def carry_on(run: Run, progress: ProgressChoice = False, **options: Any) -> Run:
    """Work on a run in this process until it ends or is stopped. Returns it where it then is."""
    kind, state = kind_of(run.description), run.state()
    if not (kind.has_work_left(run, state) or run.folder != final_folder(run.folder)):
        run.checkpoint()  # Refuses one that is damaged.
        return run
    if not state.active:
        run.withdraw_stop()
    with reporting(progress, kind.describe) as heard, RunWriter(run, heard) as writer:
        kind.work(writer, heard, **options)
    return writer.run
