"""Word2Vec, the object that users hold: settings to change, and progress and results to watch."""

from __future__ import annotations

import threading
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from typing import Any, Self

import param

from w2vlab import disk, fitting
from w2vlab.compiled.jit import on_compile
from w2vlab.embedding import Vectors
from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies, AnalogySource, Score, Tuning, evaluate, finetune
from w2vlab.evaluation.trail import Trail
from w2vlab.reporter import Reporter, progress_bar
from w2vlab.storage import (
    Checkpoint,
    Description,
    Run,
    RunWriter,
    StoppedError,
    create_run,
    history_table,
    is_run,
)
from w2vlab.storage.run import trail_of
from w2vlab.text import Corpus
from w2vlab.training import Settings
from w2vlab.training.presets import SIZED_SETTINGS, preset_settings, settings_for_size


@dataclass(frozen=True)
class _Held:
    """The run that a model holds."""

    description: Description | None = None
    checkpoint: Checkpoint = field(default_factory=Checkpoint)
    analogies: Analogies | None = None
    run: Run | None = None  # The folder that training writes to.
    copy: Run | None = None  # A folder that `save` wrote this very checkpoint to.
    earlier: _Held | None = None  # The run before, until this one has an epoch.

    @property
    def progress(self) -> float:
        epochs = self.description.settings.get("epochs", 1) if self.description else 1
        return 1.0 if self.checkpoint.finished else min(len(self.checkpoint.history) / epochs, 1.0)


class Word2Vec(Settings):
    """A word2vec model. `epochs` and `sample` follow the corpus's size unless you set them.

    Everything that changes during training is a parameter, so watching those makes a live view.
    """

    status = param.Selector(
        default="untrained",
        objects=["untrained", "running", "finished", "stopped", "failed"],
    )
    message = param.String(doc="What the run is waiting for, or why it failed.")
    progress = param.Number(0.0, bounds=(0, 1), doc="The share of the run that is done.")
    words_per_second = param.Number(0.0, bounds=(0, None), doc="Corpus words read, on average.")
    seconds_left = param.Parameter(doc="An estimate while training, and otherwise None.")
    history = param.Parameter(doc="A DataFrame with a row for each epoch.")
    vectors = param.Parameter(doc="The Vectors after the latest epoch. None before the first.")
    score = param.Parameter(doc="The latest epoch's Score, if the run has analogies.")

    def __init__(self, **settings: Any) -> None:
        self._sized = set(SIZED_SETTINGS)
        super().__init__(**settings)
        self._held = _Held()
        self._thread: threading.Thread | None = None
        self._error: BaseException | None = None
        self._stopping = threading.Event()
        self.history = history_table([])

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name in SIZED_SETTINGS:
            self._sized = self._sized - {name}

    @classmethod
    def preset(cls, name: str, **settings: Any) -> Self:
        """A model with the "paper", "gensim" or "demo" settings, and any changes to them."""
        return cls(**preset_settings(name) | settings)

    def settings_for(self, corpus: Corpus) -> dict[str, Any]:
        """The settings that a run on this corpus would use."""
        sized = settings_for_size(corpus.n_tokens)
        return self.to_dict() | {name: sized[name] for name in self._sized}

    def fit(
        self,
        corpus: Any,
        analogies: AnalogySource | None = None,
        *,
        progress: bool = True,
        **options: Any,
    ) -> Self:
        """Train, scoring `analogies` after each epoch. The options are those of `prepare`."""
        self._train(self.prepare(corpus, analogies, **options), progress)
        return self

    def start(self, corpus: Any, analogies: AnalogySource | None = None, **options: Any) -> Self:
        """`fit` in the background. Bad input is refused here, and `wait` raises a later failure."""
        corpus = self.prepare(corpus, analogies, **options)

        def train() -> None:
            try:
                self._train(corpus, progress=False)
            except Exception as error:
                self._error = error

        self.status = "running"
        self._thread = threading.Thread(target=train, daemon=True)
        self._thread.start()
        return self

    def prepare(
        self,
        corpus: Any,
        analogies: AnalogySource | None = None,
        *,
        initial: Word2Vec | Vectors | fitting.Origin | None = None,
        follow: fitting.Pins = (),
        save: bool | disk.PathLike = False,
        overwrite: bool = False,
        name: str | None = None,
    ) -> Corpus:
        """Check and set up a run that `resume` will train. Returns the encoded corpus.

        initial: a model or vectors to continue from.
        follow: words and analogies to record at each epoch, for `trail`.
        save: a folder to keep checkpoints in, or True for one that the dashboard lists.
        """
        self._require_idle()
        self.check()
        questions = None if analogies is None else Analogies.load(analogies)
        corpus = Corpus.of(corpus)
        settings = Settings(**self.settings_for(corpus))
        origin = initial.as_origin() if isinstance(initial, Word2Vec) else initial
        origin = fitting.Origin(origin) if isinstance(origin, Vectors) else origin
        description, start = fitting.begin(corpus, settings, questions, name, follow, origin)
        run = None
        if save is not False:
            weights = start if origin else None
            run = create_run(
                None if save is True else save, description, questions, weights, overwrite
            )
        sized = self._sized
        self.param.update({name: getattr(settings, name) for name in sized})
        self._sized, self._error = sized, None
        self._stopping.clear()
        earlier = self._held if self._held.checkpoint.history else self._held.earlier
        self._open(_Held(description, start, questions, run, earlier=earlier))
        return corpus

    def resume(self, corpus: Any = None, *, progress: bool = True) -> Self:
        """Train the epochs that are left. The result is that of a run that was never stopped."""
        self._require_idle()
        description = self.description
        if not self._held.checkpoint.finished:
            if description.kind != "training" or description.corpus is None:
                raise InputError(f"{description.name} is not a training run, so it cannot resume.")
            self._stopping.clear()
            self._train(description.corpus.reload(corpus), progress)
        return self

    def stop(self) -> Self:
        """End training, from any thread. The model keeps its last whole epoch."""
        self._stopping.set()
        if self._thread and self._thread is not threading.current_thread():
            self._thread.join()
        return self

    def wait(self, timeout: float | None = None) -> Self:
        """Block until a run begun by `start` ends, and raise its error if it failed."""
        if self._thread:
            self._thread.join(timeout)
        if self._error:
            raise self._error
        return self

    def evaluate(self, analogies: AnalogySource | None = None, **options: Any) -> Score:
        """`w2vlab.evaluate`, by default on the run's own analogies or else the Google set."""
        return evaluate(self._trained(), self._questions(analogies), **options)

    def finetune(self, analogies: AnalogySource | None = None, **options: Any) -> Tuning:
        """`w2vlab.finetune`, with the same default. The model itself does not change."""
        return finetune(self._trained(), self._questions(analogies), **options)

    @property
    def output_vectors(self) -> Any:
        """Z: a row for each word, or for each inner node of the Huffman tree."""
        return self._held.checkpoint.arrays.get("outputs")

    @property
    def trail(self) -> Trail | None:
        """The words and analogies given as `follow`, epoch by epoch."""
        held = self._held
        return trail_of(held.description, held.checkpoint) if held.description else None

    @property
    def run(self) -> Run | None:
        """The folder that this model trains into, or that it was loaded from or saved to."""
        return self._held.run or self._held.copy

    def save(self, folder: disk.PathLike | None = None, *, overwrite: bool = False) -> Run:
        """Write a run folder. With no `folder`, it goes where the dashboard lists it."""
        self._trained()
        held = self._held
        run = create_run(folder, self.description, held.analogies, held.checkpoint, overwrite)
        if self.status != "running":
            self._held = replace(held, copy=run)
        return run

    @classmethod
    def load(cls, folder: disk.PathLike) -> Self:
        """Open a saved model or any run folder, at its latest checkpoint."""
        run = Run(folder)
        settings = run.description.settings if run.description.kind == "training" else {}
        model = cls(**settings)
        model._open(_Held(run.description, run.checkpoint(), run.analogies, run))
        return model

    def _open(self, held: _Held) -> None:
        done = len(held.checkpoint.history)
        finished = held.checkpoint.finished
        status = "finished" if finished else "stopped" if done else "untrained"
        self._show(held, score=None, status=status, message="", progress=held.progress)

    def _show(self, held: _Held, **changes: Any) -> None:
        self._held, checkpoint = held, held.checkpoint
        history = history_table(checkpoint.history)
        self.param.update(history=history, vectors=checkpoint.vectors, **changes)

    def _train(self, corpus: Corpus, progress: bool) -> None:
        description, analogies, run = self.description, self._held.analogies, self._held.run
        # The run's own settings, whatever was assigned since. Only `workers` is free to change.
        settings = Settings(**description.settings | {"workers": self.workers})
        outcome = {"status": "stopped", "message": ""}
        try:
            with suppress(StoppedError), ExitStack() as stack:
                writer = stack.enter_context(RunWriter(run)) if run else None
                reporter = Reporter(self, writer, self._stopping, settings.epochs, corpus.n_tokens)
                reporter.saw(self._held.checkpoint)
                self.param.update(status="running", message="")
                if progress:
                    stack.enter_context(progress_bar(self, settings.epochs))
                stack.enter_context(on_compile(reporter.compiling))
                for checkpoint, score in fitting.epochs(
                    corpus, description, settings, analogies, self._held.checkpoint, reporter.report
                ):
                    reporter.saw(checkpoint)
                    if writer:
                        writer.offer(checkpoint)
                    held = _Held(description, checkpoint, analogies, run)
                    self._show(held, score=score, progress=held.progress)
                outcome["status"] = "finished"
        except Exception as error:
            outcome = {"status": "failed", "message": str(error)}
            raise
        finally:
            # A new run that ends before its first epoch must not cost the model its old one.
            held = self._held.earlier or self._held
            self._held = held
            if self.vectors is not held.checkpoint.vectors:
                self._show(held)
            self.param.update(progress=held.progress, seconds_left=None, **outcome)

    def as_origin(self) -> fitting.Origin:
        """The weights for another run to begin with. Fine-tuned vectors get their parent's Z."""
        description, folder = self.description, str(self.run.folder) if self.run else None
        if description.kind == "finetune" and description.parent and is_run(description.parent):
            inherited = Word2Vec.load(description.parent).as_origin()
            if inherited.vectors.words == self._trained().words:  # Else the parent was replaced.
                return replace(inherited, vectors=self._trained(), folder=folder)
        tree = description.settings.get("objective") == "hierarchical_softmax"
        tree_of = description.corpus.fingerprint if tree and description.corpus else None
        return fitting.Origin(self._trained(), self.output_vectors, tree_of, folder)

    def _questions(self, given: AnalogySource | None) -> AnalogySource:
        return given if given is not None else self._held.analogies or "google"

    @property
    def description(self) -> Description:
        """What the latest run is: its own settings, its corpus and its analogies."""
        if self._held.description is None:
            raise InputError("This model has no run yet. Call fit first.")
        return self._held.description

    def _trained(self) -> Vectors:
        if self.vectors is None:
            raise InputError("This model has not finished an epoch yet. Call fit first.")
        return self.vectors

    def _require_idle(self) -> None:
        if self.status == "running":
            raise InputError("This model is still training. Call stop or wait first.")

    def __repr__(self) -> str:
        changed = {
            name: value
            for name, value in self.to_dict().items()
            if name in SIZED_SETTINGS or value != Settings.param[name].default
        }
        settings = ", ".join(f"{name}={value!r}" for name, value in changed.items())
        return f"<Word2Vec({settings}): {self.status}, {len(self.history)} epochs done>"

    __str__ = __repr__
