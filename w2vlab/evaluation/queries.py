"""The query h = b − a + c of a question, and its scores, as ranking and fine-tuning share them.

`basis` holds unit rows, and a question's `terms` are the positions of its a, b and c there.
"""

import numpy as np

from w2vlab.compiled import inlined, kernel


def repeats_an_input(questions: np.ndarray) -> np.ndarray:
    """Questions that can never be right, since their answer is one of the words left out."""
    return (questions[:, :3] == questions[:, 3:]).any(axis=1)


def distinct_inputs(questions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that serve as a, b or c, and each question's three as positions among them."""
    rows, terms = np.unique(questions[:, :3].ravel(), return_inverse=True)
    return rows, terms.reshape(-1, 3)


@inlined
def query_score(basis: np.ndarray, terms: np.ndarray, candidate: np.ndarray) -> float:
    """ĥ·(b − a + c) in float64, where ĥ is `candidate` at unit length, or zero."""
    a, b, c = basis[terms[0]], basis[terms[1]], basis[terms[2]]
    score = square = 0.0
    for k in range(len(candidate)):
        value = np.float64(candidate[k])
        score += (np.float64(b[k]) - a[k] + c[k]) * value
        square += value * value
    return score / np.sqrt(square) if square else 0.0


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
def input_exp_sums(basis: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """What each question's own inputs add to Σ exp(score), and the softmax must leave out."""
    sums = np.zeros(len(terms))
    for q in range(len(terms)):
        a, b, c = terms[q, 0], terms[q, 1], terms[q, 2]
        for term, is_new in (a, True), (b, b != a), (c, c != a and c != b):
            if is_new:
                sums[q] += np.exp(query_score(basis, terms[q], basis[term]))
    return sums
