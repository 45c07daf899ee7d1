"""Training on a few sentences, one prediction at a time, with every number kept for display.

The trainer's own kernels make every draw and every move. This only calls them in turn.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled import simd
from w2vlab.compiled.jit import bare_kernel
from w2vlab.compiled.rows import MOST_ROWS, dots, padded_zeros
from w2vlab.errors import DivergenceError, InputError
from w2vlab.text import SENTENCE_END, Corpus
from w2vlab.training import architectures
from w2vlab.training.objectives import Objective, plan_steps
from w2vlab.training.passages import read_passage
from w2vlab.training.sampler import Sampler
from w2vlab.training.settings import Settings
from w2vlab.training.steps import logistic_terms
from w2vlab.training.trainer import Trainer, Weights
from w2vlab.training.workload import nothing_to_train

SENTENCES = """\
The king rules the land.
The queen rules the land.
The king wears a crown.
The queen wears a crown.
The cat chases mice.
The dog chases mice.
The cat drinks milk.
The dog drinks milk."""
DEFAULTS: dict[str, Any] = {
    "architecture": "skipgram",
    "objective": "negative_sampling",
    "alpha": 0.1,
    "window": 2,
    "negative": 3,
    "sample": None,  # Follows the text, so that only words commoner than the average are thinned.
    "subsampling": "corpus",
    "seed": 0,
    "vector_size": 2,
}
MOST_TOKENS, MOST_CHARACTERS = 200, 4000
_FIXED = {"min_count": 1, "shared_negatives": False, "schedule": "constant", "word_classes": 1}
_SAMPLE_PER_AVERAGE_SHARE = 0.35
_MOST_EMPTY_EPOCHS, _DIVERGED = 100, 1e4


class Place(NamedTuple):
    """Where in the text a prediction is made. The last five fields hold positions in `words`."""

    sentence: int  # From 0.
    words: tuple[str, ...]
    kept: tuple[int, ...]  # What subsampling spared.
    center: int
    window: tuple[int, ...]
    inputs: tuple[int, ...]  # The centre in skip-gram, and the window in CBOW.
    target: int


@dataclass(frozen=True, repr=False, eq=False)
class Step:
    """One prediction and its update. The arrays from `rows` on have an entry for each term."""

    number: int
    epoch: int
    place: Place
    before: Weights
    after: Weights
    input_rows: np.ndarray  # Of H.
    hidden: np.ndarray  # h, the mean of those rows.
    loss: float
    names: tuple[str, ...]  # Of `rows`.
    rows: np.ndarray  # Of Z: the target and then the negatives, or the path from the root.
    labels: np.ndarray  # t, the 1 or 0 that σ should be.
    scores: np.ndarray  # h·z
    losses: np.ndarray
    errors: np.ndarray  # t − σ(h·z)

    @property
    def sigmoids(self) -> np.ndarray:
        return self.labels - self.errors

    @property
    def table(self) -> Any:
        """The terms as a DataFrame."""
        import pandas as pd

        columns = self.names, self.labels, self.scores, self.sigmoids, self.losses, self.errors
        names = "output", "label", "score", "sigmoid", "loss", "error"
        return pd.DataFrame(dict(zip(names, columns, strict=True)))

    def __repr__(self) -> str:
        words = self.place.words
        inputs = " + ".join(words[position] for position in self.place.inputs)
        return f"<Step {self.number}: {inputs} → {words[self.place.target]}, loss {self.loss:.3f}>"


class SlowMotion:
    """A run with no end, at a constant rate, through the sentences in order.

    text: a string, or sentences as for `Corpus.from_sentences`.
    settings: any of those in `DEFAULTS`.
    """

    def __init__(self, text: Any = SENTENCES, **settings: Any) -> None:
        self.corpus = _small_corpus(text)
        self.words = tuple(self.corpus.words)
        sample = float(f"{_SAMPLE_PER_AVERAGE_SHARE / len(self.words):.2g}")
        self.settings = Settings(**DEFAULTS | {"sample": sample} | settings | _FIXED)
        if unused := sorted(settings.keys() - DEFAULTS.keys()):
            raise InputError(f"Slow motion has no {unused[0]}. It takes {', '.join(DEFAULTS)}.")
        if self.settings.objective == "softmax":
            raise InputError("Slow motion shows negative_sampling or hierarchical_softmax.")
        tree = self.settings.objective == "hierarchical_softmax"
        start = Trainer(self.corpus, self.settings).weights
        nodes = tuple(f"node {row}" for row in range(len(start.outputs)))
        self.output_names = nodes if tree else self.words
        self.history: list[dict[str, float]] = []  # Each finished epoch and its mean loss.
        self.weights = start  # H and Z after the latest step.

        self._cbow = self.settings.architecture == "cbow"
        self._sampler = Sampler(self.corpus.frequencies, self.settings)
        # The kernels read positions in place of words, so that each draw can be pointed at.
        self._ids = np.asarray(self.corpus.ids)
        by_word = self._sampler.new_text(self._ids, len(self._ids))
        by_position = [0, *(self._ids + 1), -1]
        positions = np.arange(len(self._ids), dtype=np.int32)
        positions[self._ids == SENTENCE_END] = SENTENCE_END
        positions.flags.writeable = False  # As a corpus is, so the compiled kernels are the same.
        self._text = by_word._replace(
            ids=positions,
            keep_chances=by_word.keep_chances[by_position],
            center_chances=by_word.center_chances[by_position],
        )
        self._work = self._sampler.new_work(batch=1)
        self._by_position = self._work._replace(input_classes=np.zeros(len(self._ids), np.uint8))

        size = self.settings.vector_size
        counts = len(self.words) + 1, len(start.outputs), 2, 2  # With their spare rows.
        inputs, outputs, hidden, changes = (padded_zeros(count, size) for count in counts)
        inputs[:-1, :size], outputs[:, :size] = start.inputs, start.outputs
        self._network = architectures.Network(
            inputs, outputs, float(self.settings.alpha), False, hidden, changes, hidden[0, :0]
        )
        self._places = self._walk()
        self._upcoming: tuple[int, Place, Objective] = next(self._places)
        self._losses: list[float] = []
        self._number = 0

    def step(self) -> Step:
        """Make the next prediction, and learn from it."""
        step = self._learn(*self._upcoming)
        if not all(np.abs(m).max() < _DIVERGED for m in (step.after.inputs, step.after.outputs)):
            raise DivergenceError(
                f"The vectors blew up in epoch {step.epoch}: the learning rate "
                f"alpha={self.settings.alpha:g} is too high. Lower it and start again."
            )
        self.weights, self._number = step.after, step.number
        self._losses.append(step.loss)
        self._upcoming = next(self._places)
        if self._upcoming[0] > step.epoch:
            self.history.append({"epoch": step.epoch, "loss": float(np.mean(self._losses))})
            self._losses.clear()
        return step

    def finish_epoch(self) -> Step:
        """Take the steps that are left of this epoch, and return the last."""
        step = self.step()
        while self._losses:
            step = self.step()
        return step

    def _walk(self) -> Iterator[tuple[int, Place, Objective]]:
        random, has_pairs = np.random.default_rng(self.settings.seed), False
        ends = np.flatnonzero(self._ids == SENTENCE_END).tolist()
        for epoch in itertools.count(1):
            objective = self._sampler.begin_epoch(self._work, random)
            for sentence, (before, end) in enumerate(itertools.pairwise([-1, *ends])):
                for place in self._places_in(sentence, before + 1, end):
                    has_pairs = True
                    yield epoch, place, objective
            if epoch == _MOST_EMPTY_EPOCHS and not has_pairs:
                raise nothing_to_train(self.corpus, self.settings)

    def _places_in(self, sentence: int, start: int, end: int) -> Iterator[Place]:
        """Subsample a sentence, and draw a window around each centre."""
        work, lanes = self._by_position, self._work.lanes
        text = self._text._replace(starts=np.array([start]), span=end - start)
        read_passage(text, lanes, 0)
        lanes["reader"] = lanes["seen"] = 0
        words = tuple(self.words[word] for word in self._ids[start:end])
        kept = tuple((text.tokens[text.centers[0, : lanes["centers"][0]]] - start).tolist())
        for center in kept:
            if not self._cbow:
                drawn = work.pairs[0, : architectures.skipgram_pairs(0, text, work)]
            elif architectures.cbow_pairs(0, text, work):
                drawn = work.contexts.scratch[0, : work.chosen[0, 0]]
            else:
                continue
            window = tuple(sorted((drawn["target"] - start).tolist()))
            if self._cbow:  # From here on, the kernels need words again.
                for links in drawn, work.contexts.terms[0, : len(drawn)]:
                    links["target"] = self._ids[links["target"]]
                yield Place(sentence, words, kept, center, window, window, center)
            else:
                for target in window:
                    yield Place(sentence, words, kept, center, window, (center,), target)

    def _learn(self, epoch: int, place: Place, objective: Objective) -> Step:
        work, network, size = self._work, self._network, self.settings.vector_size
        input_rows = np.array([self.words.index(place.words[at]) for at in place.inputs])
        row = 0 if self._cbow else int(input_rows[0])
        work.pairs[0, 0] = row, self.words.index(place.words[place.target]), 1
        plan_steps(work.pairs[0, :1], objective, work.lanes, 0, work.plan)

        reads = moves = network.inputs
        if self._cbow:
            architectures.average_contexts(0, network, work)
            reads, moves = network.hidden, network.changes
        hidden, parts = reads[row, :size].copy(), work.plan.class_starts[0]
        starts = work.plan.steps[0, : parts[1] + 1]["start"]
        terms, readings = work.plan.terms[0, : starts[-1]], []
        work.lanes["loss"] = 0
        for part, (first, stop) in enumerate(itertools.pairwise(starts)):  # Of eight terms at most.
            readings.append(_read_terms(reads, row, network.outputs, terms[first:stop]))
            parts[:2] = part, part + 1
            architectures.take_turns(0, objective.kind, reads, moves, network, work)
        if self._cbow:
            architectures.move_contexts(0, 0, network, work)

        scores, losses, errors = np.concatenate(readings, axis=1)
        return Step(
            number=self._number + 1,
            epoch=epoch,
            place=place,
            before=self.weights,
            after=Weights(network.inputs[:-1, :size].copy(), network.outputs[:, :size].copy()),
            input_rows=input_rows,
            hidden=hidden,
            loss=float(work.lanes["loss"][0]),
            names=tuple(self.output_names[output] for output in terms["target"]),
            rows=terms["target"].copy(),
            labels=(terms["weight"] > 0).astype(int),
            scores=scores,
            losses=losses,
            errors=errors,
        )


def _small_corpus(text: Any) -> Corpus:
    refusal = f"Slow motion is for a few sentences, of up to {MOST_TOKENS} words in all."
    if isinstance(text, str):
        if len(text) > MOST_CHARACTERS:
            raise InputError(f"{refusal} This text has {len(text):,} characters.")
        text = text.splitlines()
    corpus = Corpus.of(text)
    if corpus.n_tokens > MOST_TOKENS:
        raise InputError(f"{refusal} This text has {corpus.n_tokens:,}.")
    return corpus


def _read_terms(inputs: np.ndarray, row: int, outputs: np.ndarray, terms: Any) -> np.ndarray:
    """The scores, losses and errors that the trainer's next step will work with."""
    width, readings = inputs.shape[1], np.zeros((3, simd.LANES), np.float32)
    rows = np.resize(terms["target"], MOST_ROWS).astype(np.int64) * width
    weights = np.resize(terms["weight"], simd.LANES)
    _score(inputs, row * width, outputs, rows, weights, readings)
    return readings[:, : len(terms)]


@bare_kernel
def _score(inputs: Any, hidden: int, outputs: Any, rows: Any, weights: Any, readings: Any) -> None:
    scores = dots(MOST_ROWS, inputs, hidden, outputs, rows)
    losses, errors = logistic_terms(scores, simd.load(weights, 0))
    simd.store(readings, 0, scores)
    simd.store(readings, simd.LANES, losses)
    simd.store(readings, 2 * simd.LANES, errors)
