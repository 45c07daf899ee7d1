from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2vlab.training import noise_distribution, pair_probability, reference
from w2vlab.training.huffman import huffman_paths

TREE = reference.huffman_tree([9, 5, 4, 2, 1, 1])
OBJECTIVES = {
    "negative_sampling": partial(reference.negative_sampling, negatives=[0, 4, 0]),
    "hierarchical_softmax": lambda h, z, word: reference.hierarchical_softmax(h, z, *TREE[word]),
    "softmax": reference.softmax,
}
INPUT_ROWS = {
    "skipgram": [1],
    "cbow": [1, 2, 5, 2],
    "subwords": reference.subword_rows([0, 1], [[0, 6, 7], [1, 7]]),
}
each_objective = pytest.mark.parametrize("objective", OBJECTIVES.values(), ids=OBJECTIVES)


def random_weights(dtype=float):
    random = np.random.default_rng(0)
    return random.normal(size=(8, 3)).astype(dtype), random.normal(size=(6, 3)).astype(dtype)


def numerical_gradient(loss, matrix):
    gradient = np.zeros_like(matrix)
    for place, value in np.ndenumerate(matrix.copy()):
        for sign in 1, -1:
            matrix[place] = value + sign * 1e-6
            gradient[place] += sign * loss() / 2e-6
        matrix[place] = value
    return gradient


@each_objective
@pytest.mark.parametrize("rows", INPUT_ROWS.values(), ids=INPUT_ROWS)
def test_a_step_goes_down_the_numerical_gradient(objective, rows):
    inputs, outputs = random_weights()

    def loss():
        return objective(reference.hidden_vector(inputs, rows), outputs, 3).loss

    # Each input row gets the whole move of the mean, which is n times its true gradient.
    new_inputs = inputs - 0.5 * len(rows) * numerical_gradient(loss, inputs)
    new_outputs, before = outputs - 0.5 * numerical_gradient(loss, outputs), loss()
    assert reference.step(inputs, outputs, rows, 3, objective, 0.5).loss == before
    np.testing.assert_allclose(inputs, new_inputs, atol=1e-7)
    np.testing.assert_allclose(outputs, new_outputs, atol=1e-7)


def test_a_worked_example_in_which_a_context_word_and_a_negative_repeat():
    a = np.log(3)  # σ(a) = 3/4
    inputs, outputs = np.array([[0.0, 3], [3, 0]]), np.array([[a, 0], [1, -0.5], [7, 7]])
    hidden = reference.hidden_vector(inputs, [0, 1, 0])
    terms = reference.negative_sampling(hidden, outputs, 0, [1, 1])
    assert hidden.tolist() == [1, 2]
    assert (terms.rows.tolist(), terms.labels.tolist()) == ([0, 1, 1], [1, 0, 0])
    assert terms.scores == pytest.approx([a, 0, 0])
    assert terms.errors == pytest.approx([1 / 4, -1 / 2, -1 / 2])
    assert terms.losses == pytest.approx(np.log([4 / 3, 2, 2]))
    assert terms.loss == pytest.approx(np.log(16 / 3))

    reference.update(inputs, outputs, [0, 1, 0], terms, alpha=0.4)
    x, y = 0.1 * a - 0.4, 0.2  # 0.1·(a, 0) − 2·0.2·(1, −0.5)
    np.testing.assert_allclose(inputs, [[2 * x, 3 + 2 * y], [3 + x, y]])
    np.testing.assert_allclose(outputs, [[a + 0.1, 0.2], [0.6, -1.3], [7, 7]])


@pytest.mark.parametrize("name", ["hierarchical_softmax", "softmax"])
def test_both_softmaxes_share_out_a_probability_of_one(name):
    inputs, outputs = random_weights()
    losses = [OBJECTIVES[name](inputs[0], outputs, word).loss for word in range(6)]
    assert np.exp(np.negative(losses)).sum() == pytest.approx(1)


def test_a_turn_of_one_is_the_branch_of_the_sigmoid():
    terms = reference.hierarchical_softmax(np.ones(1), np.log([[3], [4]]), [0, 1], [1, -1])
    assert np.exp(-terms.losses) == pytest.approx([3 / 4, 1 / 5])


@each_objective
def test_float32_moves_in_place_as_float64_does(objective):
    single, double = random_weights(np.float32), random_weights()
    for weights in single, double:
        reference.step(*weights, [1, 2], 3, objective, 0.5)
    np.testing.assert_allclose(np.vstack(single), np.vstack(double), atol=1e-5)


@pytest.mark.filterwarnings("error")
def test_a_sure_and_wrong_prediction_keeps_its_whole_loss():
    hidden, outputs = np.ones(1), np.array([[-1000.0], [1000.0]])
    sampled = reference.negative_sampling(hidden, outputs, 0, [1])
    for terms in sampled, reference.softmax(hidden, outputs, 0):
        assert (terms.loss, terms.errors.tolist()) == (2000, [1, -1])


def test_the_architectures_turn_a_window_into_predictions():
    assert reference.skipgram(5, [1, 2]) == [((5,), 1), ((5,), 2)]
    assert reference.cbow(5, [1, 2]) == [((1, 2), 5)]
    assert reference.skipgram(5, []) == reference.cbow(5, []) == []


def test_words_are_kept_and_paired_with_the_papers_chances():
    random = np.random.default_rng(0)
    kept = np.array(reference.subsample([0, 1, 2] * 3000, np.array([0.3, 1, 0]), random))
    assert np.bincount(kept % 3, minlength=3) / 3000 == pytest.approx([0.3, 1, 0], abs=0.02)

    contexts = [context for _, context in reference.windows([5] * 4000, range(11), 4, random)]
    paired = np.bincount(np.concatenate(contexts), minlength=11) / 4000
    chances = pair_probability(4)
    assert paired == pytest.approx([0, *chances[::-1], 0, *chances, 0], abs=0.02)


def test_negatives_follow_the_noise_but_are_never_the_target():
    random, noise = np.random.default_rng(0), noise_distribution(np.array([81, 16, 1]))
    for target, shares in enumerate(np.array([[0, 8, 1], [27, 0, 1], [27, 8, 0]])):
        drawn = np.bincount(reference.draw_negatives(noise, target, 20_000, random), minlength=3)
        assert drawn[target] == 0
        assert drawn / 20_000 == pytest.approx(shares / shares.sum(), abs=0.01)
    assert not len(reference.draw_negatives(np.ones(1), 0, 5, random))


@given(st.lists(st.integers(1, 6), min_size=2, max_size=20))
def test_the_tree_is_the_trainers(counts):
    paths = huffman_paths(np.array(counts))
    for word, (nodes, turns) in enumerate(reference.huffman_tree(counts)):
        path = slice(*paths.starts[word : word + 2])
        assert (nodes, turns) == (paths.nodes[path].tolist(), paths.turns[path].tolist())
