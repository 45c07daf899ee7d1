"""3CosAdd (Eq. 9-11): where each answer ranks by ĥ·(b − a + c), with a, b and c left out."""

from typing import NamedTuple

import numpy as np

from w2vlab.compiled import inlined, kernel
from w2vlab.evaluation.matching import Spellings
from w2vlab.evaluation.tiles import Tiles, sweep

_ROUNDING = 2e-6  # of a float32 score: a word this close to the answer is looked at again
_TIE = 2e-7  # the rounding of the unit rows themselves: a smaller lead is no lead


class Ranks(NamedTuple):
    ranks: np.ndarray  # 1 is right. A tie counts against the answer.
    winners: np.ndarray  # the row that came first, or -1 if none did
    losses: np.ndarray | None  # −ln softmax(answer), as in Eq. 4. NaN if the answer is an input.


class _Tally(NamedTuple):
    """What one thread has found for each question."""

    ahead: np.ndarray  # how many words match or beat the answer
    best_score: np.ndarray
    best_row: np.ndarray
    exp_sums: np.ndarray


def rank_answers(
    unit: np.ndarray,
    questions: np.ndarray,
    spellings: Spellings,
    workers: int | None = None,
    *,
    with_losses: bool = False,
) -> Ranks:
    """Rank the answers among the rows of `unit`. Any spelling of an answer counts as the answer."""
    count = len(questions)
    if not count:
        return Ranks(np.empty(0, int), np.empty(0, int), np.empty(0) if with_losses else None)
    input_rows, terms = distinct_inputs(questions)
    answers = questions[:, 3].copy()
    scores = _word_scores(unit, questions, answers, spellings.following)
    scores[repeats_an_input(questions)] = -np.inf
    bars = (scores - _ROUNDING).astype(np.float32)

    def visit(tiles: Tiles) -> _Tally:
        tally = _Tally(np.zeros(count, int), bars.copy(), np.full(count, -1), np.zeros(count))
        for span, products in tiles:
            _count_rivals(
                products, terms, questions, spellings.first[span], span.start, bars, tally
            )
            if with_losses:
                add_exp_sums(np.exp(products, out=products), terms, tally.exp_sums)
        return tally

    ahead, best_score, best_row, exp_sums = map(
        np.array, zip(*sweep(unit[input_rows], unit, visit, workers), strict=True)
    )
    rivals = best_row[np.lexsort((best_row, -best_score), axis=0)[0], np.arange(count)]
    rival_words = np.where(rivals < 0, -1, spellings.first[rivals])
    rival_scores = _word_scores(unit, questions, rival_words, spellings.following)
    # A score of exactly 0 comes from a zero vector, which is no answer even with no rival.
    right = (scores > rival_scores + _TIE) & (scores != 0)
    losses = None
    if with_losses:
        totals = exp_sums.sum(axis=0) - input_exp_sums(unit, questions)
        single = np.full_like(spellings.following, -1)
        with np.errstate(invalid="ignore", divide="ignore"):
            losses = np.log(totals) - _word_scores(unit, questions, answers, single)
        losses[repeats_an_input(questions)] = np.nan
    ranks = np.where(right, 1, 1 + np.maximum(ahead.sum(axis=0), 1))
    return Ranks(ranks, np.where(right, answers, rivals), losses)


def repeats_an_input(questions: np.ndarray) -> np.ndarray:
    """Questions that can never be right, since their answer is one of the words left out."""
    return (questions[:, :3] == questions[:, 3:]).any(axis=1)


def distinct_inputs(questions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that serve as a, b or c, and each question's three as positions among them."""
    rows, terms = np.unique(questions[:, :3].ravel(), return_inverse=True)
    return rows, terms.reshape(-1, 3)


@inlined
def query_score(unit: np.ndarray, question: np.ndarray, row: int) -> float:
    """ĥ·(b − a + c), in float64."""
    a, b, c, candidate = unit[question[0]], unit[question[1]], unit[question[2]], unit[row]
    score = 0.0
    for k in range(len(candidate)):
        score += (np.float64(b[k]) - a[k] + c[k]) * candidate[k]
    return score


@kernel
def _word_scores(
    unit: np.ndarray, questions: np.ndarray, rows: np.ndarray, following: np.ndarray
) -> np.ndarray:
    """For each question, the score of the best spelling of the word in `rows`."""
    scores = np.full(len(questions), -np.inf)
    for q in range(len(questions)):
        row = rows[q]
        while row >= 0:
            scores[q] = max(scores[q], query_score(unit, questions[q], row))
            row = following[row]
    return scores


@kernel
def _count_rivals(
    products: np.ndarray,
    terms: np.ndarray,
    questions: np.ndarray,
    words: np.ndarray,
    first_row: int,
    bars: np.ndarray,
    tally: _Tally,
) -> None:
    """Count a tile's words that pass each question's bar, and keep the best of them."""
    ahead, best_score, best_row, _ = tally
    for q in range(len(questions)):
        a, b, c = products[terms[q, 0]], products[terms[q, 1]], products[terms[q, 2]]
        w0, w1, w2, w3 = questions[q, 0], questions[q, 1], questions[q, 2], questions[q, 3]
        bar, best = bars[q], best_score[q]
        # Counting vectorises and searching does not, so search only where a count says to.
        passed = improved = np.int32(0)
        for j in range(len(words)):
            score, word = b[j] - a[j] + c[j], words[j]
            rival = (word != w0) & (word != w1) & (word != w2) & (word != w3)
            passed = np.int32(passed + (rival & (score > bar)))
            improved = np.int32(improved + (rival & (score > best)))
        ahead[q] += passed
        if improved:
            for j in range(len(words)):
                score, word = b[j] - a[j] + c[j], words[j]
                if score > best and word != w0 and word != w1 and word != w2 and word != w3:
                    best = best_score[q] = score
                    best_row[q] = first_row + j


@kernel
def add_exp_sums(exps: np.ndarray, terms: np.ndarray, sums: np.ndarray) -> None:
    """Add a tile's Σ exp(score) to `sums`. exp(b − a + c) = exp(b)·exp(c) / exp(a)."""
    for q in range(len(terms)):
        a, b, c = exps[terms[q, 0]], exps[terms[q, 1]], exps[terms[q, 2]]
        total = np.float32(0)
        for j in range(len(a)):
            total += b[j] * c[j] / a[j]
        sums[q] += total


@kernel
def input_exp_sums(unit: np.ndarray, questions: np.ndarray) -> np.ndarray:
    """What each question's own inputs add to Σ exp(score), and the softmax must leave out."""
    sums = np.zeros(len(questions))
    for q in range(len(questions)):
        question = questions[q]
        for place in range(3):
            if question[place] not in question[:place]:
                sums[q] += np.exp(query_score(unit, question, question[place]))
    return sums
