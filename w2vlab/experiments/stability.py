"""Training a run again with other seeds, to tell what the text says from what chance does."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from w2vlab.embedding import Vectors
from w2vlab.errors import InputError
from w2vlab.model import Word2Vec
from w2vlab.runs import queue
from w2vlab.runs.workspace import SCORES, is_from_scratch, same_questions
from w2vlab.storage import CorpusRecord, Description, Row, Run
from w2vlab.text import Corpus

if TYPE_CHECKING:
    import pandas as pd

MOST_SEEDS = 20
_MOST_YARDSTICKS = 3
_FREE_TO_DIFFER = dict.fromkeys(["seed", "workers", "word_classes"])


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
    progress: Callable[[float], None] | None = None,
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
    vectors, last_epochs = [model.vectors], model.history.tail(1).to_dict("records")
    questions = (model.score or model.evaluate()).analogies if about.analogies else None
    for done, seed in enumerate(others):
        twin = Word2Vec(**about.settings | {"seed": seed, "workers": model.workers})
        if progress:
            twin.param.watch(
                lambda e, done=done: progress((done + e.new) / len(others)), "progress"
            )
        last = twin.fit(text, progress=False).history.to_dict("records")[-1]
        if questions:  # Only the last epoch's score is wanted.
            score = twin.evaluate(questions)
            last |= {name: getattr(score, name) for name in SCORES}
        vectors.append(twin.vectors)
        last_epochs.append(last)
    return Seeds([about.settings["seed"], *others], vectors, last_epochs)


def seed_runs(run: Run, among: Iterable[Run]) -> list[Run]:
    """A run, and one for each other seed among those that differ from it in nothing else."""

    def recipe(about: Description) -> tuple[Any, ...]:
        text = about.corpus and about.corpus.fingerprint
        return text, about.settings | _FREE_TO_DIFFER

    about = run.description
    if not is_from_scratch(about):
        return [run]
    twins = [
        other
        for other in among
        if recipe(other.description) == recipe(about)
        and is_from_scratch(other.description)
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
        if run is None or run.description.kind != "training" or not _is_finished(run):
            return []
        compared = set(map(_seed, seed_runs(run, filter(None, runs))))
        twins = (twin for twin in seed_runs(run, among) if _seed(twin) not in compared)
        return list(filter(_is_finished, twins))[:_MOST_YARDSTICKS]

    return [map(Run.vectors, others(run)) for run in runs]


def queue_seeds(run: Run, among: Iterable[Run], corpus: Corpus, seeds: int = 5) -> None:
    """Queue whatever is missing for `run` to have `seeds` finished seeds, its own included."""
    require_repeatable(run.description)
    existing = seed_runs(run, among)[:seeds]
    missing = _next_seeds(list(map(_seed, existing)), seeds)
    unfinished = [twin for twin in existing if not _is_finished(twin)]
    queue.require_room(len(missing) + len(unfinished))
    for twin in unfinished:
        queue.submit(twin)
    for seed in missing:
        queue.submit(repeat(run, corpus, seed=seed))


def repeat(run: Run, corpus: Corpus, follow: Any = (), **changes: Any) -> Run:
    """A new run to queue, like this one but for `changes`. With none, it gives the same vectors."""
    corpus = require_repeatable(run.description).verified(corpus)
    model = Word2Vec(**run.description.settings | changes)
    model.prepare(corpus, run.analogies, follow=follow, save=True, name=run.name)
    assert model.run is not None
    return model.run


def load_seeds(runs: Sequence[Run]) -> Seeds:
    """The vectors and last scores of finished `seed_runs`."""
    for run in runs:
        require_repeatable(run.description)
        if not _is_finished(run):
            raise InputError(f"Seed {_seed(run)} of {run.name} has not finished. Resume it first.")
    last_epochs = [run.state().history[-1] for run in runs]
    return Seeds(list(map(_seed, runs)), [run.vectors() for run in runs], last_epochs)


def require_repeatable(about: Description) -> CorpusRecord:
    """The record of a run's corpus, if the run can be trained again from nothing."""
    if about.corpus is None or not is_from_scratch(about):
        origin = "was imported" if about.kind == "imported" else "began from other runs' work"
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
