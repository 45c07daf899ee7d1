"""Training a run again with other seeds, to tell what the text says from what chance does."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from w2vlab import fitting
from w2vlab.embedding import Vectors
from w2vlab.errors import InputError
from w2vlab.fitting import SCORES
from w2vlab.model import Word2Vec
from w2vlab.progress import ProgressChoice, Row, reporting
from w2vlab.runs.workspace import same_questions
from w2vlab.storage import Contents, CorpusRecord, Description, Run
from w2vlab.text import Corpus
from w2vlab.training import Settings

if TYPE_CHECKING:
    import pandas as pd

MOST_SEEDS = 20
_MOST_YARDSTICKS = 3
_FREE_TO_DIFFER = dict.fromkeys(["seed", "workers"])


@dataclass(frozen=True, eq=False)
class Seeds:
    """Finished runs that differ only in their seed. The first is the one in question."""

    seeds: Sequence[int]
    vectors: Sequence[Vectors]
    last_epochs: Sequence[Row]

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each seed, with its final loss and whichever accuracies it has."""
        import pandas as pd

        table = pd.DataFrame(list(self.last_epochs))[["loss", *SCORES]].dropna(axis=1, how="all")
        return table.set_axis(pd.Index(self.seeds, name="seed"))

    def cosines(self, word: str, topn: int = 10) -> pd.DataFrame:
        """Every word that is in any seed's top `topn`, in every seed.

        Columns: neighbour, seed, cosine, and rank, which is NaN outside that seed's top.
        """
        import pandas as pd

        tops = [dict(vectors.most_similar(word, topn=topn)) for vectors in self.vectors]
        rows = [
            (name, seed, top[name], list(top).index(name) + 1)
            if name in top
            else (name, seed, vectors.similarity(word, name), float("nan"))
            for name in dict.fromkeys(itertools.chain(*tops))
            for seed, vectors, top in zip(self.seeds, self.vectors, tops, strict=True)
        ]
        return pd.DataFrame(rows, columns=["neighbour", "seed", "cosine", "rank"])

    def neighbours(self, word: str, topn: int = 10) -> pd.DataFrame:
        """How far each neighbour can be trusted: the first run's in order, and then the others'.

        Columns: neighbour, rank and cosine (in the first run), kept (the seeds that have it in
        their top), and the mean and spread (standard deviation) of its cosine over the seeds.
        """
        cosines = self.cosines(word, topn)
        first = cosines[cosines["seed"] == self.seeds[0]][["neighbour", "rank", "cosine"]]
        over_seeds = cosines.groupby("neighbour").agg(
            kept=("rank", "count"), mean=("cosine", "mean"), spread=("cosine", "std")
        )
        return first.join(over_seeds, on="neighbour").sort_values(
            ["rank", "kept", "mean"], ascending=[True, False, False], ignore_index=True
        )

    def __len__(self) -> int:
        return len(self.seeds)

    def __repr__(self) -> str:
        return f"<Seeds {', '.join(map(str, self.seeds))} of {len(self.vectors[0]):,} words>"


def train_seeds(
    model: Word2Vec,
    seeds: int = 5,
    corpus: Any = None,
    *,
    progress: ProgressChoice = None,
) -> Seeds:
    """A finished model and its repeats with other seeds, `seeds` runs in all. Nothing is saved.

    `corpus` is needed only if the model's own is gone. `progress` gets the share that is done.
    """
    about = model.description
    record = require_repeatable(about)
    if model.status != "finished":
        raise InputError("Seeds are compared at the end of training. Let this model finish first.")
    text = record.open() if corpus is None else record.reload(corpus)
    others = _next_seeds([about.settings["seed"]], seeds)
    runs = [model.contents]
    with reporting(progress) as whole:
        for done, seed in enumerate(others):
            start = repeat(model.contents, text, seed=seed, workers=model.workers)
            trained = fitting.to_the_end(text, start, whole.part(done, len(others)), score_every=0)
            runs.append(replace(trained, checkpoint=replace(trained.checkpoint, arrays={})))
        whole(1)
    return _as_seeds(runs)


def seed_runs(run: Run, among: Iterable[Run]) -> list[Run]:
    """A run, and one for each other seed among those that differ from it in nothing else."""

    def recipe(about: Description) -> tuple[Any, ...]:
        text = about.corpus and about.corpus.fingerprint
        return text, about.settings | _FREE_TO_DIFFER

    about = run.description
    if not about.is_from_scratch:
        return [run]
    twins = [
        other
        for other in among
        if recipe(other.description) == recipe(about)
        and other.description.is_from_scratch
        and same_questions(run, other)
    ]
    # A repeated seed gives the same bits, and would pass for agreement.
    by_seed = {about.settings["seed"]: run}
    for twin in sorted(twins, key=lambda twin: (not _is_finished(twin), _seed(twin))):
        by_seed.setdefault(_seed(twin), twin)
    return list(by_seed.values())[:MOST_SEEDS]


def other_seeds(*runs: Run | None, among: Sequence[Run]) -> list[Iterator[Vectors]]:
    """For each run, the vectors of a few of its other seeds, read as they are needed.

    The runs themselves are left out, or two seeds would be their own yardstick.
    """

    def others(run: Run | None) -> list[Run]:
        if run is None or not run.description.is_training or not _is_finished(run):
            return []
        compared = set(map(_seed, seed_runs(run, filter(None, runs))))
        twins = (twin for twin in seed_runs(run, among) if _seed(twin) not in compared)
        return list(filter(_is_finished, twins))[:_MOST_YARDSTICKS]

    return [map(Run.vectors, others(run)) for run in runs]


def missing_seeds(
    run: Run, among: Iterable[Run], corpus: Corpus, seeds: int = 5
) -> list[Run | Contents]:
    """What to submit for `run` to have `seeds` finished seeds, its own included."""
    require_repeatable(run.description)
    existing, own = seed_runs(run, among)[:seeds], Contents(run.description, run.analogies)
    new = [
        repeat(own, corpus, seed=seed) for seed in _next_seeds(list(map(_seed, existing)), seeds)
    ]
    return [*(twin for twin in existing if not _is_finished(twin)), *new]


def repeat(run: Contents, corpus: Corpus, follow: Any = (), **changes: Any) -> Contents:
    """A new run like this one but for `changes`. With none, it gives the same vectors."""
    about = run.description
    corpus, settings = require_repeatable(about).verified(corpus), about.settings | changes
    name = about.name
    if settings["seed"] != about.settings["seed"]:
        name = re.sub(r", seed \d+( #\d+)?$", "", name) + f", seed {settings['seed']}"
    return fitting.begin(corpus, Settings(**settings), run.analogies, follow=follow).described(
        name=name
    )


def load_seeds(runs: Sequence[Run]) -> Seeds:
    """The vectors and last scores of finished `seed_runs`."""
    for run in runs:
        require_repeatable(run.description)
        if not _is_finished(run):
            raise InputError(f"Seed {_seed(run)} of {run.name} has not finished. Resume it first.")
    return _as_seeds([Contents(x.description, None, x.checkpoint(with_arrays=False)) for x in runs])


def _as_seeds(runs: Sequence[Contents]) -> Seeds:
    return Seeds(
        [run.description.settings["seed"] for run in runs],
        [run.checkpoint.vectors for run in runs if run.checkpoint.vectors],
        [run.checkpoint.history[-1] for run in runs],
    )


def require_repeatable(about: Description) -> CorpusRecord:
    """The record of a run's corpus, if the run can be trained again from nothing."""
    if about.corpus is None or not about.is_from_scratch:
        origin = "was imported" if about.corpus is None else "began from other runs' work"
        raise InputError(
            f"{about.name} {origin}, so it cannot be trained again. Choose a run that was trained "
            "here from the start."
        )
    return about.corpus


def _next_seeds(taken: Sequence[int], total: int) -> list[int]:
    if not isinstance(total, int) or not 2 <= total <= MOST_SEEDS:
        raise InputError(f"seeds must be a whole number from 2 to {MOST_SEEDS}, not {total!r}.")
    free = (seed for seed in itertools.count() if seed not in taken)
    return list(itertools.islice(free, total - len(taken)))


def _seed(run: Run) -> int:
    return int(run.description.settings["seed"])


def _is_finished(run: Run) -> bool:
    saved = run.summary()
    return bool(saved and saved.finished)
