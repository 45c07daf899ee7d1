"""Training on a few sentences, one prediction at a time, with every number kept for display.

The trainer's own kernels make every draw and every move. This only calls them in turn.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled import simd
from w2vlab.compiled.jit import noalloc_kernel
from w2vlab.compiled.rows import MOST_ROWS, dots
from w2vlab.errors import DivergenceError, InputError
from w2vlab.text import SENTENCE_END, Corpus
from w2vlab.training import architectures
from w2vlab.training.contexts import average_contexts, measure_moves, move_contexts
from w2vlab.training.objectives import deal_pairs, plan_steps
from w2vlab.training.passages import read_passage
from w2vlab.training.plan import TERMS_IN_A_STEP, Plan, plan_of
from w2vlab.training.sampler import Sampler, begin_epoch
from w2vlab.training.settings import Settings
from w2vlab.training.steps import Network, logistic_terms, take_steps
from w2vlab.training.trainer import starting_weights
from w2vlab.training.weights import LiveWeights, Weights
from w2vlab.training.workload import check_workload, nothing_to_train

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
        check_workload(self.corpus, self.settings)
        self._cbow = self.settings.architecture == "cbow"
        sampler = Sampler(self.corpus.frequencies, self.settings)  # One class: a word is its row.
        self._objective, self._work = sampler.objective(self.settings.alpha), sampler.new_work(1)
        self._network = sampler.new_network(self._work)
        layouts = sampler.inputs, sampler.outputs
        self._live = LiveWeights(self._network, self.settings.vector_size, *layouts)
        self.weights = starting_weights(self.corpus, self.settings)  # After the latest step.
        self._live.assign(self.weights)
        nodes = tuple(f"node {row}" for row in range(len(self.weights.outputs)))
        tree = self.settings.objective == "hierarchical_softmax"
        self.output_names = nodes if tree else self.words
        self.history: list[dict[str, float]] = []  # Each finished epoch and its mean loss.

        # The kernels read positions in place of words, so that each draw can be pointed at.
        self._ids = np.asarray(self.corpus.ids)
        by_word = sampler.new_text(self._ids, len(self._ids))
        by_position = [0, *(self._ids + 1), -1]
        positions = np.arange(len(self._ids), dtype=np.int32)
        positions[self._ids == SENTENCE_END] = SENTENCE_END
        positions.flags.writeable = False  # As a corpus is, so the compiled kernels are the same.
        self._text = by_word._replace(
            ids=positions,
            keep_chances=by_word.keep_chances[by_position],
            center_chances=by_word.center_chances[by_position],
            rows=np.pad(positions, 1, constant_values=SENTENCE_END),
        )
        self._places = self._walk()
        self._upcoming: tuple[int, Place] = next(self._places)
        self._losses: list[float] = []
        self._number = 0

    def step(self) -> Step:
        """Make the next prediction, and learn from it."""
        step = self._learn(*self._upcoming)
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

    def _walk(self) -> Iterator[tuple[int, Place]]:
        random, has_pairs = np.random.default_rng(self.settings.seed), False
        ends = np.flatnonzero(self._ids == SENTENCE_END).tolist()
        for epoch in itertools.count(1):
            begin_epoch(self._work, random)
            for sentence, (before, end) in enumerate(itertools.pairwise([-1, *ends])):
                for place in self._places_in(sentence, before + 1, end):
                    has_pairs = True
                    yield epoch, place
            if epoch == _MOST_EMPTY_EPOCHS and not has_pairs:
                raise nothing_to_train(self.corpus, self.settings)

    def _places_in(self, sentence: int, start: int, end: int) -> Iterator[Place]:
        """Subsample a sentence, and draw a window around each centre."""
        work, lanes = self._work, self._work.lanes
        text = self._text._replace(starts=np.array([start]), span=end - start)
        read_passage(text, lanes, 0)
        lanes["seen"] = 0
        words = tuple(self.words[word] for word in self._ids[start:end])
        places = text.tokens - start
        kept = tuple(places[text.centers[0, : lanes["centers"][0]]["input"]].tolist())
        # From here on, the kernels need words again.
        text.tokens[:] = np.where(text.tokens == SENTENCE_END, SENTENCE_END, self._ids[text.tokens])
        for center in kept:
            architectures.cbow_pairs(0, text, self._network, work)  # Skip-gram draws the same.
            if not lanes["pairs"][0]:
                continue
            left, middle, right = work.contexts.windows[0, 0]
            window = (*places[left:middle].tolist(), *places[middle + 1 : right + 1].tolist())
            if self._cbow:
                yield Place(sentence, words, kept, center, window, window, center)
            else:
                for target in window:
                    yield Place(sentence, words, kept, center, window, (center,), target)

    def _learn(self, epoch: int, place: Place) -> Step:
        work, network, contexts = self._work, self._network, self._work.contexts
        input_rows = np.array([self.words.index(place.words[at]) for at in place.inputs])
        if self._cbow:
            average_contexts(contexts, 0, 1, self._text, network)
        else:
            work.pairs["input"][0, 0] = network.first_input + input_rows[0]
        work.pairs["target"][0, 0] = self.words.index(place.words[place.target])
        hidden = network.matrix[work.pairs["input"][0, 0], : self.settings.vector_size].copy()

        deal_pairs(work.pairs[0, :1], self._objective, work.lanes, 0, work.buckets, work.grouping)
        links = work.buckets.links[0, 0, : work.buckets.sizes[0, 0]]
        plan, loss, terms = plan_of(work.plans, 0), 0.0, []
        for number in range(plan_steps(links, self._objective, 0, work.lanes, plan)):
            weights = plan.weights[number * TERMS_IN_A_STEP :][: simd.LANES]
            step, size = plan.steps[number], np.count_nonzero(weights[:MOST_ROWS])
            rows = plan.rows[step["start"] :][: 1 + MOST_ROWS].copy()
            readings = _read_terms(network.matrix, rows[: 1 + size], weights)
            terms.append([rows[1 : 1 + size], weights[:size] > 0, *readings])
            alone = plan._replace(
                steps=plan.steps[number:],
                rows=plan.rows.copy(),
                weights=plan.weights[number * TERMS_IN_A_STEP :],
            )
            loss += _take_step(alone, network)
        if self._cbow:
            measure_moves(contexts, 0, 1, network)
            move_contexts(contexts, 0, 1, self._text, network, 0, len(self.words))

        rows, labels, scores, losses, errors = map(np.concatenate, zip(*terms, strict=True))
        return Step(
            number=self._number + 1,
            epoch=epoch,
            place=place,
            before=self.weights,
            after=self._checked_weights(epoch),
            input_rows=input_rows,
            hidden=hidden,
            loss=loss,
            names=tuple(self.output_names[output] for output in rows),
            rows=rows.astype(int),
            labels=labels.astype(int),
            scores=scores,
            losses=losses,
            errors=errors,
        )

    def _checked_weights(self, epoch: int) -> Weights:
        if not np.abs(self._network.matrix).max() < _DIVERGED:
            raise DivergenceError(
                f"The vectors blew up in epoch {epoch}: the learning rate "
                f"alpha={self.settings.alpha:g} is too high. Lower it and start again."
            )
        return self._live.copy()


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


def _read_terms(matrix: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The scores, losses and errors that a step of one input will work with."""
    readings = np.zeros((3, simd.LANES), np.float32)
    starts = np.resize(rows, 1 + MOST_ROWS).astype(np.int64) * matrix.shape[1]
    _score(matrix, starts, weights, readings)
    return readings[:, : len(rows) - 1]


@noalloc_kernel
def _score(matrix: np.ndarray, rows: np.ndarray, weights: np.ndarray, readings: np.ndarray) -> None:
    scores = simd.fold(dots(1, MOST_ROWS, 0, matrix, rows, 0), simd.splat(0.0))
    losses, errors = logistic_terms(scores, simd.load(weights, 0))
    simd.store(readings, 0, scores)
    simd.store(readings, simd.LANES, losses)
    simd.store(readings, 2 * simd.LANES, errors)


@noalloc_kernel
def _take_step(plan: Plan, network: Network) -> float:
    return take_steps(plan, 1, network)
