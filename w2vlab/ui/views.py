"""Each view alone, for a notebook. What it is given takes the place of a choice in a menu."""

import os
from typing import Any

from w2vlab.disk import PathLike
from w2vlab.embedding import Vectors
from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies, AnalogySource, Tuning
from w2vlab.experiments.stability import Seeds
from w2vlab.model import Word2Vec
from w2vlab.runs import tunings, workspace
from w2vlab.storage import Run
from w2vlab.text import Corpus
from w2vlab.ui.server.library import Library
from w2vlab.ui.session import Session
from w2vlab.ui.tabs.corpus import corpus_tab
from w2vlab.ui.tabs.explore import explore_tab, one_view
from w2vlab.ui.tabs.finetune import finetune_tab
from w2vlab.ui.tabs.probe import probe_tab
from w2vlab.ui.tabs.runs import runs_tab
from w2vlab.ui.tabs.sidebar import sidebar
from w2vlab.ui.tabs.sweeps import sweeps_tab
from w2vlab.ui.tabs.train import train_tab, training_model
from w2vlab.ui.view import View

Given = Vectors | Word2Vec | PathLike | None


class TrainingView(View):
    """A live view of a `Word2Vec` on which `start` was called."""

    def __init__(self, model: Word2Vec) -> None:
        super().__init__(_alone(model), main=training_model)


class TrainView(View):
    """Train and Stop, with live curves and the sidebar."""

    def __init__(self) -> None:
        super().__init__(_alone(), side=sidebar, main=train_tab)


class SweepsView(View):
    """Sweeps, with the sidebar for the settings that the grid leaves alone."""

    def __init__(self) -> None:
        super().__init__(_alone(), side=sidebar, main=sweeps_tab)


class RunsView(View):
    """Runs from the dashboard, notebooks and the command line alike."""

    def __init__(self) -> None:
        super().__init__(_alone(), main=runs_tab)


class CorpusView(View):
    """The report on `corpus` under a model's settings, or else on the demo."""

    def __init__(
        self,
        corpus: Any = None,
        model: Word2Vec | None = None,
        analogies: AnalogySource | None = None,
    ) -> None:
        given = (
            {"corpus": Corpus.of(corpus), "model": model, "analogies": analogies}
            if corpus is not None
            else {}
        )
        super().__init__(Session(**given), main=corpus_tab)


class ProbeView(View):
    """Probe `vectors`, beside `compare` if given, or else the runs of the workspace.

    A `Word2Vec` is followed as it trains. `analogies` are for browsing wrong answers.
    """

    def __init__(
        self, vectors: Given = None, compare: Given = None, analogies: AnalogySource | None = None
    ) -> None:
        questions = None if analogies is None else Analogies.load(analogies)
        super().__init__(_alone(vectors, compare, analogies=questions), main=probe_tab)

    def ask(self, question: list[str]) -> None:
        """Fill in a, b, c and the expected word."""
        self.session.question = list(question)


class FinetuneView(View):
    """Fine-tune the runs of the workspace. A `source` is saved there first, and selected."""

    def __init__(self, source: Vectors | Word2Vec | Tuning | Run | None = None) -> None:
        if isinstance(source, Word2Vec):
            listed = source.run and workspace.is_listed(source.run.folder)
            source = source.run if listed else source.save()
        elif isinstance(source, Tuning):
            source = tunings.save_tuning(source)
        elif isinstance(source, Vectors):
            source = workspace.import_as(None, source, "vectors")
        session = _alone(library=Library([source.folder]) if source else None)
        super().__init__(session, main=finetune_tab)


class ExploreView(View):
    """Explore vectors, a model or a run, or else the runs of the workspace."""

    def __init__(self, subject: Given = None) -> None:
        super().__init__(_alone(subject), main=explore_tab)


class MapView(View):
    """A map of the words."""

    def __init__(self, subject: Given = None) -> None:
        super().__init__(_alone(subject), main=one_view)


class WhyView(View):
    """The evidence behind a cosine. `corpus` is needed only for vectors that have lost theirs."""

    def __init__(self, subject: Given = None, corpus: Any = None) -> None:
        text = None if corpus is None else Corpus.of(corpus)
        super().__init__(_alone(subject, view="why", corpus=text), main=one_view)


class TrustView(View):
    """How a word's neighbours vary between seeds. It takes `train_seeds`' result too."""

    def __init__(self, subject: Seeds | Given = None) -> None:
        seeds = subject if isinstance(subject, Seeds) else None
        first = subject.vectors[0] if isinstance(subject, Seeds) else subject
        super().__init__(_alone(first, view="trust", seeds=seeds), main=one_view)


class CompareView(View):
    """Compare vectors, a model or a run with `other`, or else with a run of the workspace."""

    def __init__(self, subject: Given = None, other: Given = None) -> None:
        super().__init__(_alone(subject, other, view="compare"), main=one_view)


class ReplayView(View):
    """Replay what a model or run was asked to `follow`. It keeps up with one that is training."""

    def __init__(self, subject: Given = None) -> None:
        super().__init__(_alone(subject, view="replay"), main=one_view)


def _alone(
    run: Given = None,
    compare: Given = None,
    view: str = "map",
    library: Library | None = None,
    **others: Any,
) -> Session:
    given = {"run": _opened(run), "compare": _opened(compare)} | others
    session = Session(library, **{name: x for name, x in given.items() if x is not None})
    session.view = view
    session.poll()
    session.land()
    return session


def _opened(given: Given) -> Vectors | Word2Vec | Run | None:
    if isinstance(given, str | os.PathLike):
        return Run(given) if os.path.isdir(given) else Vectors.load(given)  # noqa: PTH112
    if not isinstance(given, Vectors | Word2Vec | None):
        raise InputError(f"Give vectors, a model or a run, not {type(given).__name__}.")
    return given
