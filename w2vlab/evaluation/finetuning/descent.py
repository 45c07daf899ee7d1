"""Eq. 13: Ĥ += η (δ − softmax(Ĥ h))ᵀ h with h = b − a + c, then every row to unit length.

The gradient has two terms. The positive one, η h, moves the answer alone. The negative one,
−η softmax(Ĥ h) h, is spread over the whole vocabulary, so in a large one it barely moves any row.
There, positive terms are applied step by step, and negative terms are deferred, in blocks.
"""

import math

import numpy as np

from w2vlab.compiled import inlined, kernel
from w2vlab.evaluation.queries import add_exp_sums, distinct_inputs, input_exp_sums
from w2vlab.evaluation.tiles import Tiles, map_tiles

_LITERAL_WORDS = 2048  # up to here negative terms are large, and a literal step is cheap
_MOST_DEFERRED = math.radians(0.05)  # how far one block of deferred terms should move any row
_LARGE_TERM = 3.0  # in units of η / V a step. It sizes the first block, and the rest are measured.
_SAMPLE = 2048  # rows that estimate the softmax's denominator to about 1%


class Descent:
    """Trains `unit` in place on `questions`, whose answers must differ from their inputs."""

    def __init__(
        self,
        unit: np.ndarray,
        questions: np.ndarray,
        alpha: float,
        rng: np.random.Generator,
        workers: int | None = None,
    ) -> None:
        self._unit, self._questions, self._alpha = unit, questions, alpha
        self._rng, self._workers = rng, workers
        self._input_rows, self._terms = distinct_inputs(questions)
        self._input_sums = np.zeros((len(self._input_rows), unit.shape[1]))
        self._deferred = np.zeros(len(questions), int)  # steps whose negative term is still to come
        self._block = max(1.0, _MOST_DEFERRED * len(unit) / (alpha * _LARGE_TERM))

    def step_through(self, order: np.ndarray) -> None:
        """One step for each of these positions in `questions`."""
        if len(self._unit) <= _LITERAL_WORDS:
            # In float32, the rounding of so many tiny moves adds up to a twentieth of a degree.
            precise = self._unit.astype(np.float64)
            _literal_steps(precise, self._questions[order], self._alpha)
            self._unit[:] = precise
            return
        while len(order):
            room = math.ceil(min(self._block - self._deferred.sum(), len(order)))
            now, order = order[:room], order[room:]
            _apply_positive(
                self._unit,
                self._questions[now],
                self._terms[now],
                np.float32(self._alpha),
                self._input_sums,
            )
            np.add.at(self._deferred, now, 1)
            if self._deferred.sum() >= self._block:
                self.apply_deferred()

    def apply_deferred(self) -> None:
        """Apply the negative terms, with each input at its mean place during their steps."""
        pending = np.flatnonzero(self._deferred)
        if not len(pending):
            return
        questions, steps = self._questions[pending], self._deferred[pending]
        inputs, terms = distinct_inputs(self._terms[pending])
        uses = np.bincount(terms.ravel(), np.repeat(steps, 3))
        basis = (self._input_sums[inputs] / uses[:, None]).astype(np.float32)
        rates = self._alpha * steps / self._denominators(basis, terms, questions)

        def visit(tiles: Tiles) -> float:
            furthest = 0.0
            for span, products in tiles:
                exps = np.exp(products, out=products)
                weights = _input_weights(exps, terms, questions, span.start, rates)
                furthest = max(furthest, _apply_negative(self._unit[span], weights.T @ basis))
            return furthest

        furthest = max(map_tiles(basis, self._unit, visit, self._workers))
        self._block = max(1.0, steps.sum() * _MOST_DEFERRED / max(furthest, _MOST_DEFERRED / 4))
        self._deferred[:] = 0
        self._input_sums[inputs] = 0

    def _denominators(
        self, basis: np.ndarray, terms: np.ndarray, questions: np.ndarray
    ) -> np.ndarray:
        """Σ exp(ĥ·h) outside the inputs. A fresh sample each time lets its errors cancel."""
        sample = self._unit[self._rng.choice(len(self._unit), _SAMPLE, replace=False)]

        def visit(tiles: Tiles) -> np.ndarray:
            sums = np.zeros(len(terms))
            for _, products in tiles:
                add_exp_sums(np.exp(products, out=products), terms, sums)
            return sums

        sampled = np.sum(map_tiles(basis, sample, visit, self._workers), axis=0)
        return sampled * len(self._unit) / _SAMPLE - input_exp_sums(self._unit, questions)


@inlined
def _set_query(query: np.ndarray, unit: np.ndarray, question: np.ndarray) -> None:
    a, b, c = unit[question[0]], unit[question[1]], unit[question[2]]
    for k in range(len(query)):
        query[k] = b[k] - a[k] + c[k]


@inlined
def _dot(first: np.ndarray, second: np.ndarray) -> np.float32:
    total = np.float32(0)
    for k in range(len(first)):
        total += first[k] * second[k]
    return total


@inlined
def _shift(row: np.ndarray, rate: float | np.float32, direction: np.ndarray) -> None:
    """row += rate · direction, back at unit length. A zero row has no direction, and stays zero."""
    before = after = np.float32(0)
    for k in range(len(row)):
        shifted = row[k] + rate * direction[k]
        before += row[k] * row[k]
        after += shifted * shifted
    if before > 0 and after > 0:
        scale = np.float32(1) / np.sqrt(after)
        for k in range(len(row)):
            row[k] = (row[k] + rate * direction[k]) * scale


@kernel
def _literal_steps(unit: np.ndarray, questions: np.ndarray, alpha: float) -> None:
    query, exps = np.empty(unit.shape[1]), np.empty(len(unit))
    for step in range(len(questions)):
        question = questions[step]
        _set_query(query, unit, question)
        for row in range(len(unit)):
            exps[row] = np.exp(_dot(unit[row], query))
        for place in range(3):
            exps[question[place]] = 0
        scale = alpha / exps.sum()
        for row in range(len(unit)):
            if exps[row]:
                positive = alpha if row == question[3] else 0.0
                _shift(unit[row], positive - scale * exps[row], query)


@kernel
def _apply_positive(
    unit: np.ndarray,
    questions: np.ndarray,
    terms: np.ndarray,
    alpha: np.float32,
    input_sums: np.ndarray,
) -> None:
    """Move each answer towards its query, and note where the inputs stood at the time."""
    query = np.empty(unit.shape[1], np.float32)
    for step in range(len(questions)):
        question = questions[step]
        for place in range(3):
            sums, row = input_sums[terms[step, place]], unit[question[place]]
            for k in range(len(row)):
                sums[k] += row[k]
        _set_query(query, unit, question)
        _shift(unit[question[3]], alpha, query)


@kernel
def _input_weights(
    exps: np.ndarray, terms: np.ndarray, questions: np.ndarray, first_row: int, rates: np.ndarray
) -> np.ndarray:
    """Σ η softmax · h for a tile's rows, as a weight on each of the inputs that make up h."""
    weights = np.zeros_like(exps)
    scaled = np.empty(exps.shape[1], np.float32)
    for q in range(len(terms)):
        a, b, c = exps[terms[q, 0]], exps[terms[q, 1]], exps[terms[q, 2]]
        rate = np.float32(rates[q])
        for j in range(len(scaled)):
            scaled[j] = rate * b[j] * c[j] / a[j]
        for place in range(3):
            if 0 <= questions[q, place] - first_row < len(scaled):
                scaled[questions[q, place] - first_row] = 0
        for place in range(3):
            sign, weight = np.float32(1 if place else -1), weights[terms[q, place]]
            for j in range(len(scaled)):
                weight[j] += sign * scaled[j]
    return weights


@kernel
def _apply_negative(rows: np.ndarray, gradients: np.ndarray) -> float:
    """Move each row against its gradient. Returns the length of the longest."""
    longest = 0.0
    for j in range(len(rows)):
        longest = max(longest, _dot(gradients[j], gradients[j]))
        _shift(rows[j], np.float32(-1), gradients[j])
    return math.sqrt(longest)
