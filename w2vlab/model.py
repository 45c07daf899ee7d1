"""Word2Vec, the object that users hold: settings to change, and progress and results to watch."""

from __future__ import annotations

import os
import threading
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import param

from w2vlab import disk, fitting
from w2vlab.embedding import Vectors
from w2vlab.embedding.gensim_names import explains_arguments, explains_attributes, refuse_argument
from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies, AnalogySource, Score, Tuning, evaluate, finetune
from w2vlab.evaluation.trail import Trail
from w2vlab.growing import GrowingArrays
from w2vlab.origins import Origin
from w2vlab.progress import Progress, ProgressChoice, State, StoppedError, reporting
from w2vlab.storage import Contents, Description, Run, RunWriter, create_run, history_table
from w2vlab.text import Corpus
from w2vlab.training import SETTING_NAMES, Settings
from w2vlab.training.open_settings import OpenSettings
from w2vlab.training.presets import preset_settings, settings_for_size


@dataclass(frozen=True)
class _Held:
    """The run that a model holds."""

    contents: Contents
    run: Run | None = None  # The folder that training writes to.
    copy: Run | None = None  # A folder that `save` wrote this very checkpoint to.
    earlier: _Held | None = None  # The run before, until this one has an epoch.


def _without_settings(options: dict[str, Any]) -> dict[str, Any]:
    """gensim's `train` takes `epochs`, so ported scripts give it to `fit`."""
    for name in options:
        if name in SETTING_NAMES:
            raise InputError(f"{name} is a setting of the model. Write Word2Vec({name}=...).")
    return options


class Word2Vec(OpenSettings):
    """A word2vec model. Some settings, such as `epochs`, follow the corpus while they are None.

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

    @explains_arguments
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._held: _Held | None = None
        self._thread: threading.Thread | None = None
        self._error: BaseException | None = None
        self._progress = Progress()
        self.history = history_table([])

    @classmethod
    def preset(cls, name: str, **settings: Any) -> Self:
        """A model with the "paper", "gensim" or "demo" settings, and any changes to them."""
        return cls(**preset_settings(name) | settings)

    def settings_for(self, corpus: Corpus) -> dict[str, Any]:
        """The settings that a run on this corpus would use."""
        return self._filled(settings_for_size(corpus.n_tokens))

    def fit(
        self,
        corpus: Any,
        analogies: AnalogySource | None = None,
        *,
        progress: ProgressChoice = True,
        **options: Any,
    ) -> Self:
        """Train, scoring `analogies` after each epoch. The options are those of `prepare`."""
        self._train(self.prepare(corpus, analogies, **_without_settings(options)), progress)
        return self

    def start(self, corpus: Any, analogies: AnalogySource | None = None, **options: Any) -> Self:
        """`fit` in the background. Bad input is refused here, and `wait` raises a later failure."""
        corpus = self.prepare(corpus, analogies, **_without_settings(options))

        def train() -> None:
            try:
                self._train(corpus, self._progress)
            except Exception as error:
                self._error = error

        self.status, self._progress = "running", Progress()
        self._thread = threading.Thread(target=train, daemon=True)
        self._thread.start()
        return self

    @explains_arguments
    def prepare(
        self,
        corpus: Any,
        analogies: AnalogySource | None = None,
        *,
        initial: Any = None,
        follow: fitting.Pins = (),
        save: bool | disk.PathLike = False,
        overwrite: bool = False,
        name: str | None = None,
    ) -> Corpus:
        """Check and set up a run that `resume` will train. Returns the encoded corpus.

        initial: what to grow from: a model, Vectors, a Run, a path, or gensim's vectors or model.
        follow: words and analogies to record at each epoch, for `trail`.
        save: a folder to keep checkpoints in, or True for one that the dashboard lists.
        """
        self._require_idle()
        self.check()
        questions = None if analogies is None else Analogies.load(analogies)
        corpus = Corpus.of(corpus)
        initial = initial.as_origin() if isinstance(initial, Word2Vec) else initial
        origin = None if initial is None else Origin.load(initial)
        offered = origin.settings_for(corpus) if origin else settings_for_size(corpus.n_tokens)
        settings = Settings(**self._filled(offered))
        self._take_on(
            fitting.begin(corpus, settings, questions, name, follow, origin), save, overwrite
        )
        self._adopt(settings.to_dict())
        return corpus

    def resume(self, corpus: Any = None, *, progress: ProgressChoice = True) -> Self:
        """Train the epochs that are left. The result is that of a run that was never stopped."""
        self._require_idle()
        held, about = self._holding(), self.description
        if not held.contents.checkpoint.finished:
            if not about.is_training or about.corpus is None:
                raise InputError(f"{about.name} is not a training run, so it cannot resume.")
            if held.run:
                held.run.withdraw_stop()
            self._train(about.corpus.reload(corpus), progress)
        return self

    def stop(self) -> Self:
        """End training, from any thread. The model keeps its last whole epoch."""
        self._progress.stop()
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
    def input_vectors(self) -> Any:
        """H as training sees it: the rows of `vectors`, with what centring took put back."""
        if self.vectors is None:
            return None
        offset = self.contents.checkpoint.arrays.get("offset")
        return self.vectors.matrix if offset is None else self.vectors.matrix + offset

    @property
    def output_vectors(self) -> Any:
        """Z: a row for each word, or for each inner node of the Huffman tree."""
        return self.contents.checkpoint.arrays.get("outputs") if self._held else None

    def as_vectors(self, weights: str) -> Vectors:
        """Z, for "output", or H + Z, for "sum", as Vectors with counts but with no n-grams."""
        if weights not in ("output", "sum"):
            raise InputError(f"weights must be 'output' for Z or 'sum' for H + Z, not {weights!r}.")
        own, rows = self._trained(), self.output_vectors
        if rows is None:
            raise InputError(f"{self.description.name} has no output vectors. Use model.vectors.")
        if self.description.settings.get("objective") == "hierarchical_softmax":
            raise InputError(
                "Under hierarchical softmax, Z has a row for each inner node of the tree, and none "
                "for a word. Train with objective='negative_sampling'."
            )
        rows = self.input_vectors + rows if weights == "sum" else rows
        vectors = Vectors(own.words, rows, own.tokenizer, counts=own.counts)
        vectors.rare_words = own.rare_words
        return vectors

    @property
    def trail(self) -> Trail | None:
        """The words and analogies given as `follow`, epoch by epoch."""
        return self.contents.trail if self._held else None

    @property
    def run(self) -> Run | None:
        """The folder that this model trains into, or that it was loaded from or saved to."""
        return (self._held.run or self._held.copy) if self._held else None

    def save(self, folder: disk.PathLike | None = None, *, overwrite: bool = False) -> Run:
        """Write a run folder. With no `folder`, it goes where the dashboard lists it."""
        self._trained()
        held = self._holding()
        if not isinstance(folder, str | os.PathLike | None):
            raise InputError(f"The folder to save in must be a path, not {folder!r:.60}.")
        run = create_run(held.contents, folder, overwrite)
        if self.status != "running":
            named = held.contents if held.run else held.contents.described(name=run.name)
            self._held = replace(held, contents=named, copy=run)
        return run

    @classmethod
    def load(cls, folder: disk.PathLike) -> Self:
        """Open a saved model or any run folder, at its latest checkpoint."""
        run = Run(folder)
        model = cls.of(run.contents())
        model._held = _Held(model.contents, run)
        return model

    @classmethod
    def of(cls, run: Contents, save: bool | disk.PathLike = False, overwrite: bool = False) -> Self:
        """A model that holds a run. The options are those of `prepare`."""
        model = cls(**run.description.settings if run.description.is_training else {})
        model._take_on(run, save, overwrite)
        return model

    @property
    def contents(self) -> Contents:
        """All of the latest run."""
        return self._holding().contents

    @property
    def description(self) -> Description:
        """What the latest run is: its own settings, its corpus and its analogies."""
        return self.contents.description

    def as_origin(self) -> Origin:
        """The weights for another run to begin with."""
        return Origin.of(self.contents, self.run)

    def _take_on(self, new: Contents, save: bool | disk.PathLike, overwrite: bool) -> None:
        if not isinstance(save, bool | str | os.PathLike | None):
            raise InputError(f"save must be True, False or a folder, not {save!r:.60}.")
        run = None if save is False else create_run(new, None if save is True else save, overwrite)
        new = new.described(name=run.name) if run else new
        earlier = self._held if self._held is None or len(self.history) else self._held.earlier
        saved, self._error = new.checkpoint, None
        status = "finished" if saved.finished else "stopped" if saved.history else "untrained"
        self._show(_Held(new, run, earlier=earlier), score=None, status=status, message="")

    def _show(self, held: _Held, history: Any = None, **changes: Any) -> None:
        self._held, saved = held, held.contents.checkpoint
        history = history_table(saved.history) if history is None else history
        if len(history):
            changes["history"] = history
        else:
            with param.discard_events(self):  # A watcher may count on a last row.
                self.history = history
        if saved.vectors is not None:
            saved.vectors.rare_words = held.contents.description.rare_words
        self.param.update(vectors=saved.vectors, progress=held.contents.progress, **changes)

    def _show_state(self, state: State) -> None:
        figures = "message", "words_per_second", "seconds_left"
        done = max(state.progress, self.progress)
        self.param.update({name: getattr(state, name) for name in figures}, progress=done)

    def _train(self, corpus: Corpus, choice: ProgressChoice) -> None:
        run, writer, outcome = self._holding().run, None, {"status": "stopped", "message": ""}
        try:
            with suppress(StoppedError), ExitStack() as stack:
                self._progress = progress = stack.enter_context(reporting(choice, fitting.figures))
                if run:
                    writer = stack.enter_context(RunWriter(run, progress, self.description.id))
                    if len(progress.state.history) > len(self.contents.checkpoint.history):
                        self._show(_Held(run.contents(), run))  # Another process got further.
                self.param.update(status="running", message="")
                stack.enter_context(progress.heard_by(self._show_state))
                self._train_epochs(corpus, writer)
                outcome["status"] = "finished"
        except Exception as error:
            outcome = {"status": "failed", "message": str(error)}
            raise
        finally:
            held = self._holding()
            # A new run that ends before its first epoch must not cost the model its old one.
            self._held = held = held.earlier or replace(held, run=writer.run if writer else run)
            if self.vectors is not held.contents.checkpoint.vectors:
                self._show(held)
            self.param.update(progress=held.contents.progress, seconds_left=None, **outcome)

    def _train_epochs(self, corpus: Corpus, writer: RunWriter | None) -> None:
        import pandas as pd

        so_far = history_table(self.contents.checkpoint.history)
        columns = GrowingArrays({name: so_far[name].to_numpy() for name in so_far if len(so_far)})
        for saved, score in fitting.epochs(corpus, self.contents, self._progress, self.workers):
            if writer:
                writer.offer(saved)
            held = _Held(replace(self.contents, checkpoint=saved), self._holding().run)
            history = pd.DataFrame(columns.add(saved.history[-1]), copy=saved.finished)
            self._show(held, history, score=score)

    def _questions(self, given: AnalogySource | None) -> AnalogySource:
        return given if given is not None else self.contents.analogies or "google"

    def _holding(self) -> _Held:
        if self._held is None:
            raise InputError("This model has no run yet. Call fit first.")
        return self._held

    def _trained(self) -> Vectors:
        if self.vectors is None:
            raise InputError("This model has not finished an epoch yet. Call fit first.")
        return self.vectors

    def _require_idle(self) -> None:
        if self.status == "running":
            raise InputError("This model is still training. Call stop or wait first.")

    if not TYPE_CHECKING:  # It would make every attribute pass.
        __getattr__ = explains_attributes("Word2Vec")

    def __setattr__(self, name: str, value: Any) -> None:
        refuse_argument("Word2Vec", name)
        super().__setattr__(name, value)

    def __getstate__(self) -> dict[str, Any]:
        """For a copy, which shares no settings, watchers or thread with this model."""
        shown = {name: value for name, value in self.param.values().items() if name != "name"}
        shown["status"] = "stopped" if self.status == "running" else self.status
        return {"shown": shown, "open": self._open, "held": self._held}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Word2Vec.__init__(self)
        self.param.update(state["shown"])
        self._open, self._held = state["open"], state["held"]
        for array in self.contents.checkpoint.arrays.values() if self._held else ():
            array.flags.writeable = False  # NumPy's copies forget it.

    def __repr__(self) -> str:
        return f"<Word2Vec({self._stated()}): {self.status}, {len(self.history)} epochs done>"

    __str__ = __repr__
