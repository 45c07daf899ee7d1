"""Plain NumPy versions that the fast code must match, and vectors to try them on."""

import itertools

import numpy as np

from w2vlab.embedding import Vectors
from w2vlab.evaluation import Analogies
from w2vlab.evaluation.finetuning.splits import epoch_orders


def unit(matrix):
    matrix = np.asarray(matrix, float)
    return matrix / np.linalg.norm(matrix, axis=1, keepdims=True)


def angles(first, second):
    return np.degrees(2 * np.arcsin(np.linalg.norm(unit(first) - unit(second), axis=1) / 2))


def rows_of(vectors, questions):
    return np.array([[vectors.index(word) for word in question] for question in questions])


def masked_scores(rows, question):
    a, b, c, _ = question
    query = rows[b] - rows[a] + rows[c]
    scores = rows @ query
    scores[[a, b, c]] = -np.inf
    return scores, query


def judge(matrix, questions):
    """Each question's rank, winner and loss."""
    rows, results = unit(matrix), []
    for question in questions:
        scores, _ = masked_scores(rows, question)
        target = scores[question[3]]
        results.append(
            ((scores >= target).sum(), scores.argmax(), np.log(np.exp(scores).sum()) - target)
        )
    return map(np.array, zip(*results, strict=True))


def equation_13(matrix, steps, alpha):
    rows = unit(matrix)
    for question in steps:
        scores, query = masked_scores(rows, question)
        error = -np.exp(scores) / np.exp(scores).sum()
        error[question[3]] += 1
        rows = unit(rows + alpha * np.outer(error, query))
    return rows


def steps_of(tuning):
    """The rows of the question at each step that a tuning took."""
    trained = rows_of(tuning.original, [tuning.analogies.questions[i] for i in tuning.trained])
    return np.concatenate([trained[order] for order in epoch_orders(len(trained), tuning.settings)])


def world(words=300, size=24, pairs=10, noise=0.9, seed=0):
    """Vectors with two noisy relations and, like real ones, a common direction."""
    rng = np.random.default_rng(seed)
    matrix = rng.standard_normal((words, size))
    names = [f"w{row}" for row in range(words)]
    places = rng.permutation(words)[: 4 * pairs].reshape(2, pairs, 2)
    questions, categories = [], []
    for category, related in zip(["capitals", "gram-plurals"], places, strict=True):
        offsets = rng.standard_normal(size) + noise * rng.standard_normal((pairs, size))
        matrix[related[:, 1]] = 0.6 * (matrix[related[:, 0]] + offsets)
        for first, second in itertools.permutations(related, 2):
            questions.append([names[row] for row in (*first, *second)])
            categories.append(category)
    return Vectors(names, matrix + 0.3), Analogies(questions, categories)
