"""3CosAdd (Eq. 9-11): where each answer ranks by ĥ·(b − a + c), with a, b and c left out."""

from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled import kernel
from w2vlab.compiled.jit import noalloc_inlined, noalloc_kernel
from w2vlab.compiled.simd import LANES, lane, load, maximum, splat, total, where_greater
from w2vlab.embedding.cosines import unit_rows
from w2vlab.evaluation.matching import Spellings
from w2vlab.evaluation.queries import (
    add_exp_sums,
    distinct_inputs,
    input_exp_sums,
    query_score,
    repeats_an_input,
)
from w2vlab.evaluation.tiles import Tiles, map_tiles

_ROUNDING = 2e-6  # of a float32 score: a word this close to the answer is looked at again
_TIE = 2e-7  # the rounding of the rows themselves: a smaller lead is no lead


class Ranks(NamedTuple):
    """How each question came out."""

    ranks: np.ndarray  # 1 is right. A tie counts against the answer.
    winners: np.ndarray  # the row that came first, or -1 if none did
    losses: np.ndarray | None  # −ln softmax(answer), as in Eq. 4. NaN if the answer is an input.


class _Questions(NamedTuple):
    """The questions, as the kernel takes them."""

    input_rows: np.ndarray  # the words that serve as a, b or c
    terms: np.ndarray  # each question's three, as positions in `input_rows`
    answers: np.ndarray
    thresholds: np.ndarray  # the score that a candidate must pass
    following: np.ndarray  # as in Spellings


class _Tally(NamedTuple):
    """What one thread has found for each question."""

    ahead: np.ndarray  # how many words match or beat the answer
    best_score: np.ndarray
    best_row: np.ndarray
    exp_sums: np.ndarray


def rank_answers(
    matrix: np.ndarray,
    questions: np.ndarray,
    spellings: Spellings,
    workers: int | None = None,
    *,
    with_losses: bool = False,
) -> Ranks:
    """Rank the answers among the rows of `matrix`. Any spelling of an answer counts as it."""
    count = len(questions)
    if not count:
        return Ranks(np.empty(0, int), np.empty(0, int), np.empty(0) if with_losses else None)
    input_rows, terms = distinct_inputs(questions)
    basis, answers = unit_rows(matrix[input_rows]), questions[:, 3].copy()
    scores = _word_scores(matrix, basis, terms, answers, spellings.following)
    repeating = repeats_an_input(questions)
    scores[repeating] = -np.inf
    thresholds = (scores - _ROUNDING).astype(np.float32)
    asked = _Questions(input_rows, terms, answers, thresholds, spellings.following)

    def visit(tiles: Tiles) -> _Tally:
        tally = _Tally(np.zeros(count, int), thresholds.copy(), np.full(count, -1), np.zeros(count))
        for span, products in tiles:
            if with_losses:
                add_exp_sums(np.exp(products), terms, tally.exp_sums)
            if missing := -products.shape[1] % LANES:
                products = np.pad(products, [(0, 0), (0, missing)], constant_values=np.nan)
            _count_candidates(products, span.start, asked, tally, np.empty_like(products[0]))
        return tally

    tallies = map_tiles(basis, matrix, visit, workers, normalize=True)
    ahead, best_score, best_row, exp_sums = map(np.array, zip(*tallies, strict=True))
    leaders = best_score == best_score.max(axis=0)
    candidates = np.where(leaders, best_row, len(matrix)).min(axis=0)
    candidate_words = np.where(candidates < 0, -1, spellings.first[candidates])
    candidate_scores = _word_scores(matrix, basis, terms, candidate_words, spellings.following)
    # A score of exactly 0 comes from a zero vector, which is never an answer.
    right = (scores > candidate_scores + _TIE) & (scores != 0)
    losses = None
    if with_losses:
        totals = exp_sums.sum(axis=0) - input_exp_sums(basis, terms)
        single = np.full_like(spellings.following, -1)
        with np.errstate(invalid="ignore", divide="ignore"):
            losses = np.log(totals) - _word_scores(matrix, basis, terms, answers, single)
        losses[repeating] = np.nan
    ranks = np.where(right, 1, 1 + np.maximum(ahead.sum(axis=0), 1))
    return Ranks(ranks, np.where(right, answers, candidates), losses)


@kernel
def _word_scores(
    matrix: np.ndarray,
    basis: np.ndarray,
    terms: np.ndarray,
    rows: np.ndarray,
    following: np.ndarray,
) -> np.ndarray:
    """For each question, the score of the best spelling of the word in `rows`."""
    scores = np.empty(len(terms))
    for q in range(len(terms)):
        row, best = rows[q], -np.inf
        while row >= 0:
            best = max(best, query_score(basis, terms[q], matrix[row]))
            row = following[row]
        scores[q] = best
    return scores


@noalloc_kernel
def _count_candidates(
    products: np.ndarray, first_row: int, asked: _Questions, tally: _Tally, spare: np.ndarray
) -> None:
    """Count a tile's words that pass each question's threshold, and keep the best of them.

    A word is left out by making its product NaN, which passes no threshold. So the inner loop needs
    no test for a question's own words.
    """
    input_rows, terms, answers, thresholds, following = asked
    width = products.shape[1]
    for term in range(len(input_rows)):
        _leave_out(products[term], first_row, input_rows[term], following)
    for q in range(len(terms)):
        a, b, c = products[terms[q, 0]], products[terms[q, 1]], products[terms[q, 2]]
        if 0 <= _next_column(first_row, answers[q], following) < width:
            for column in range(width):  # Other questions with this c still need that product.
                spare[column] = c[column]
            c = spare
            _leave_out(c, first_row, answers[q], following)
        threshold, passed, top = splat(thresholds[q]), splat(0.0), splat(-np.inf)
        for column in range(0, width, LANES):
            scores = load(b, column) - load(a, column) + load(c, column)
            passed = where_greater(scores, threshold, passed + 1.0, passed)
            top = maximum(scores, top)
        tally.ahead[q] += int(total(passed))
        if total(where_greater(top, splat(tally.best_score[q]), splat(1.0), splat(0.0))):
            tally.best_score[q], column = _best_column(a, b, c)
            tally.best_row[q] = first_row + column


@noalloc_inlined
def _next_column(first_row: int, row: int, following: np.ndarray) -> int:
    """How far after `first_row` a word's next spelling comes. Negative if there is none."""
    while 0 <= row < first_row:
        row = following[row]
    return row - first_row


@noalloc_inlined
def _leave_out(products: np.ndarray, first_row: int, row: int, following: np.ndarray) -> None:
    """Put NaN for each spelling of a word."""
    while 0 <= row < first_row + len(products):
        if row >= first_row:
            products[row - first_row] = np.nan
        row = following[row]


@noalloc_inlined
def _best_column(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> tuple[Any, int]:
    """The highest b − a + c, and the first column that has it."""
    top, starts = splat(-np.inf), splat(0.0)
    for column in range(0, len(a), LANES):
        scores = load(b, column) - load(a, column) + load(c, column)
        starts = where_greater(scores, top, splat(column), starts)
        top = maximum(scores, top)
    best, first = np.float32(-np.inf), 0
    for offset in range(LANES):
        score, column = lane(top, offset), int(lane(starts, offset)) + offset
        wins = (score > best) | ((score == best) & (column < first))
        best, first = (score, column) if wins else (best, first)
    return best, first
