"""Training on a few sentences, one prediction at a time, with every number kept for display.

`reference` makes every draw and every move. This only calls it and keeps the record.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from w2vlab.errors import DivergenceError, InputError
from w2vlab.text import SENTENCE_END, Corpus
from w2vlab.training import reference
from w2vlab.training.distributions import keep_probability, noise_distribution
from w2vlab.training.settings import Settings
from w2vlab.training.weights import Weights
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
# What `reference` does, so that a run's `settings` describe it truly.
_FIXED = {
    "min_count": 1,
    "shared_negatives": False,
    "schedule": "constant",
    "weight_decay": 0.0,
    "rate_exponent": 0.0,
    "center": False,
}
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
        if len(self.words) == 1 and self.settings.objective == "hierarchical_softmax":
            raise InputError(
                "There is nothing to train on: a tree over one word has no branch. Add other "
                "words, or use negative sampling."
            )
        check_workload(self.corpus, self.settings)

        counts = self.corpus.frequencies
        self.keep_chances = keep_probability(counts, self.settings.sample)
        self._noise = noise_distribution(counts)
        self.paths = reference.huffman_tree(counts)  # Each word's nodes and turns.
        nodes = tuple(f"node {row}" for row in range(len(self.words) - 1))
        self.output_names = self.words if self.settings.applies("negative") else nodes
        self.history: list[dict[str, float]] = []  # Each finished epoch and its mean loss.

        start, self._reading = np.random.default_rng(self.settings.seed).spawn(2)
        size = self.settings.vector_size
        inputs = (2 * start.random((len(self.words), size)) - 1) / size
        self.weights = _stored(inputs, np.zeros((len(self.output_names), size)))  # The latest.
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
        ids, has_pairs = np.asarray(self.corpus.ids), False
        ends = np.flatnonzero(ids == SENTENCE_END).tolist()
        sentences = [ids[before + 1 : end] for before, end in itertools.pairwise([-1, *ends])]
        for epoch in itertools.count(1):
            for number, sentence in enumerate(sentences):
                for place in self._places_in(number, sentence):
                    has_pairs = True
                    yield epoch, place
            if epoch == _MOST_EMPTY_EPOCHS and not has_pairs:
                raise nothing_to_train(self.corpus, self.settings)

    def _places_in(self, number: int, sentence: np.ndarray) -> Iterator[Place]:
        """The predictions are made of positions in place of words, so each can be pointed at."""
        settings, words = self.settings, tuple(self.words[word] for word in sentence)
        architecture = reference.cbow if settings.architecture == "cbow" else reference.skipgram
        kept = tuple(reference.subsample(sentence, self.keep_chances, self._reading))
        positions = kept if settings.subsampling == "corpus" else range(len(words))
        for center, window in reference.windows(kept, positions, settings.window, self._reading):
            for inputs, target in architecture(center, window):
                yield Place(number, words, kept, center, window, inputs, target)

    def _objective(self, hidden: np.ndarray, outputs: np.ndarray, target: int) -> reference.Terms:
        if self.settings.objective == "hierarchical_softmax":
            return reference.hierarchical_softmax(hidden, outputs, *self.paths[target])
        # A step has draws of its own. So the text is read alike under either objective, and a step
        # that blows up does so every time that it is tried.
        random = np.random.default_rng([self.settings.seed, self._number])
        drawn = reference.draw_negatives(self._noise, target, self.settings.negative, random)
        return reference.negative_sampling(hidden, outputs, target, drawn)

    def _learn(self, epoch: int, place: Place) -> Step:
        input_rows = np.array([self.words.index(place.words[at]) for at in place.inputs])
        target, alpha = self.words.index(place.words[place.target]), self.settings.alpha
        inputs, outputs = self.weights.inputs.astype(float), self.weights.outputs.astype(float)
        hidden = reference.hidden_vector(inputs, input_rows)
        terms = reference.step(inputs, outputs, input_rows, target, self._objective, alpha)
        if not (np.abs(inputs).max() < _DIVERGED and np.abs(outputs).max() < _DIVERGED):
            raise DivergenceError(
                f"The vectors blew up in epoch {epoch}: the learning rate alpha={alpha:g} is too "
                "high. Lower it and start again."
            )
        return Step(
            number=self._number + 1,
            epoch=epoch,
            place=place,
            before=self.weights,
            after=_stored(inputs, outputs),
            input_rows=input_rows,
            hidden=hidden,
            loss=terms.loss,
            names=tuple(self.output_names[row] for row in terms.rows),
            **vars(terms),
        )


def _stored(inputs: np.ndarray, outputs: np.ndarray) -> Weights:
    """Read-only, in float32. That all but always hides the last bit, in which machines differ."""
    weights = Weights(inputs.astype(np.float32), outputs.astype(np.float32))
    weights.inputs.flags.writeable = weights.outputs.flags.writeable = False
    return weights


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
