"""Word2vec as the textbook has it, in plain NumPy. The fast kernels are tested against this page.

"Eq." points into Di Gennaro, Buonanno and Palmieri, "Considerations about learning Word2Vec".
`inputs` is the matrix H, `outputs` is Z, and a word is the number of its row. Training repeats one
`step`, around which there are two independent choices:

- The architecture says which rows of H predict which word: `skipgram` or `cbow`.
- The objective scores that prediction against rows of Z: `negative_sampling`,
  `hierarchical_softmax` or `softmax`.

Left out are threads, batches, the falling learning rate, weight decay, row rates and centring.
"""

import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

Rows = Sequence[int] | np.ndarray


@dataclass(frozen=True, eq=False)
class Terms:
    """One prediction, scored. Each array has an entry for each row of Z that takes part."""

    rows: np.ndarray
    labels: np.ndarray  # t, the 1 or 0 that the probability should be.
    scores: np.ndarray  # h·z
    losses: np.ndarray
    errors: np.ndarray  # t − probability, which is minus the loss's derivative by the score.

    @property
    def loss(self) -> float:
        return float(self.losses.sum())


Objective = Callable[[np.ndarray, np.ndarray, int], Terms]  # Of h, Z and the word to predict.

# The step


def step(
    inputs: np.ndarray,
    outputs: np.ndarray,
    input_rows: Rows,
    target: int,
    objective: Objective,
    alpha: float,
) -> Terms:
    """Predict the word `target` from some rows of H, and move H and Z in place to do it better."""
    terms = objective(hidden_vector(inputs, input_rows), outputs, target)
    update(inputs, outputs, input_rows, terms, alpha)
    return terms


def hidden_vector(inputs: np.ndarray, rows: Rows) -> np.ndarray:
    """h, the mean of some rows of H."""
    return inputs[np.asarray(rows)].mean(axis=0)


def update(
    inputs: np.ndarray, outputs: np.ndarray, input_rows: Rows, terms: Terms, alpha: float
) -> None:
    """Gradient descent: each z moves by η·error·h, and each input row by the sum of η·error·z.

    Both moves come from the weights as they were before the step. The true gradient would give each
    of n input rows 1/n of the move. As in word2vec.c and fastText, each gets all of it.
    """
    rates = alpha * terms.errors[:, None]
    output_moves = rates * hidden_vector(inputs, input_rows)
    hidden_move = (rates * outputs[terms.rows]).sum(axis=0)
    # Unlike `+=`, this gives a row that occurs twice both of its moves.
    np.add.at(outputs, terms.rows, output_moves)
    np.add.at(inputs, np.asarray(input_rows), hidden_move)


# The objectives


def negative_sampling(
    hidden: np.ndarray, outputs: np.ndarray, target: int, negatives: Rows
) -> Terms:
    """Tell the target from a few random words: −ln σ(h·zₒ) − Σₙ ln σ(−h·zₙ) (Eq. 5)."""
    return logistic(hidden, outputs, [target, *negatives], [1] + [0] * len(negatives))


def hierarchical_softmax(
    hidden: np.ndarray, outputs: np.ndarray, nodes: Rows, turns: Rows
) -> Terms:
    """Take the turn, +1 or −1, towards the target at each node of a tree: −Σⱼ ln σ(turnⱼ·h·zⱼ)."""
    return logistic(hidden, outputs, nodes, np.asarray(turns) > 0)


def logistic(hidden: np.ndarray, outputs: np.ndarray, rows: Rows, labels: Rows) -> Terms:
    """A yes-or-no question for each row. It costs −ln σ(h·z) if t = 1, and −ln σ(−h·z) if t = 0."""
    rows, labels = np.asarray(rows, int), np.asarray(labels, int)
    scores = dot_products(hidden, outputs[rows])
    losses = -log_sigmoid(np.where(labels, scores, -scores))
    return Terms(rows, labels, scores, losses, labels - np.exp(log_sigmoid(scores)))


def softmax(hidden: np.ndarray, outputs: np.ndarray, target: int) -> Terms:
    """Pick the target out of all the words: −ln(exp(h·zₒ) / Σⱼ exp(h·zⱼ)) (Eq. 4)."""
    rows = np.arange(len(outputs))
    labels = (rows == target).astype(int)
    scores = dot_products(hidden, outputs)
    log_probabilities = scores - np.logaddexp.reduce(scores)
    losses = np.where(labels, -log_probabilities, 0)
    return Terms(rows, labels, scores, losses, labels - np.exp(log_probabilities))


def dot_products(hidden: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """h·z for each z. `vectors @ hidden` is the same, but rounds in each processor's own way."""
    return (vectors * hidden).sum(axis=1)


def log_sigmoid(scores: np.ndarray) -> np.ndarray:
    """ln σ(x), where σ(x) = 1 / (1 + exp(−x)). No score is too large for it."""
    return -np.logaddexp(0, -scores)


# The architectures


class Prediction(NamedTuple):
    """The words that make h, and the word to predict from it."""

    inputs: tuple[int, ...]
    target: int


def skipgram(center: int, context: Sequence[int]) -> list[Prediction]:
    """The centre predicts each word of its context in turn."""
    return [Prediction((center,), word) for word in context]


def cbow(center: int, context: Sequence[int]) -> list[Prediction]:
    """The whole context, if there is any, predicts the centre."""
    return [Prediction(tuple(context), center)] if len(context) else []


def subword_rows(words: Rows, parts: Sequence[Rows]) -> list[int]:
    """With subwords, h is the mean of the words' `parts`: their own rows and their n-grams'.

    That is fastText's CBOW too. w2vlab's trainer takes the mean of each context word's parts first,
    so that a long word counts no more than a short one.
    """
    return [row for word in words for row in parts[word]]


# From a sentence to predictions. Each draw is made from uniform numbers between 0 and 1.


def subsample(sentence: Rows, keep_chances: np.ndarray, random: np.random.Generator) -> list[int]:
    """The positions of the words that stay, each with its `keep_probability` (Eq. 7)."""
    return [at for at, word in enumerate(sentence) if random.random() < keep_chances[word]]


def windows(
    centers: Sequence[int], positions: Sequence[int], window: int, random: np.random.Generator
) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Each centre with its context: the nearest 1 to W of `positions` on each side (Eq. 12).

    In word2vec.c both are what `subsample` left. In the paper, `positions` are the whole sentence.
    """
    for center in centers:
        at, size = positions.index(center), 1 + int(random.random() * window)
        yield center, (*positions[max(at - size, 0) : at], *positions[at + 1 : at + 1 + size])


def draw_negatives(
    noise: np.ndarray, target: int, count: int, random: np.random.Generator
) -> np.ndarray:
    """N words other than the target, by the `noise_distribution` (Eq. 6). One can come up twice."""
    ends = np.cumsum(np.where(np.arange(len(noise)) == target, 0, noise))
    draws = random.random(count if ends[-1] else 0)  # A text of one word has none to offer.
    return np.searchsorted(ends, draws * ends[-1], side="right")


def huffman_tree(counts: Rows) -> list[tuple[list[int], list[int]]]:
    """For each word, the nodes from the root down to it, and the turn that is taken at each.

    The two rarest groups of words are joined until one is left, so frequent words get short paths.
    """
    paths: list[tuple[list[int], list[int]]] = [([], []) for _ in counts]
    # A group is its count, a number that breaks ties as the trainer does, and its words.
    groups = [(count, -word, [word]) for word, count in enumerate(counts)]
    heapq.heapify(groups)
    for node in reversed(range(len(counts) - 1)):  # The last to be made is node 0, the root.
        (rarest, _, left), (next_rarest, _, right) = heapq.heappop(groups), heapq.heappop(groups)
        for turn, words in (1, left), (-1, right):
            for word in words:
                nodes, turns = paths[word]
                paths[word] = [node, *nodes], [turn, *turns]
        heapq.heappush(groups, (rarest + next_rarest, len(counts) - node, left + right))
    return paths
