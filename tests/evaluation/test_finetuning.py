import json
import math

import numpy as np
import pandas as pd
import pytest

from tests.evaluation import naive
from w2vlab import datasets
from w2vlab.embedding import Vectors
from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies, Tuning, WordPairs, evaluate, finetune, verdict


def tune(vectors, analogies, **settings):
    return finetune(vectors, analogies, **{"similarity": ()} | settings)


@pytest.fixture(scope="module")
def tuning():
    return tune(*naive.world(4000, pairs=15))


@pytest.mark.parametrize(
    ("words", "size", "pairs", "settings"),
    [
        (8, 5, 2, {"fraction": 1.0, "epochs": 100}),
        (300, 24, 10, {"alpha": 0.1}),
        (2100, 8, 10, {"fraction": 1.0}),
        (2100, 24, 10, {"alpha": 0.2}),
        (5000, 24, 15, {"split": "unseen_pairs", "epochs": 30}),
        (40_000, 16, 10, {"alpha": 0.1, "epochs": 6}),
    ],
)
def test_every_row_matches_the_literal_equation(words, size, pairs, settings):
    vectors, analogies = naive.world(words, size, pairs)
    tuning = tune(vectors, analogies, **settings)
    literal = naive.equation_13(vectors.matrix, naive.steps_of(tuning), tuning.settings.alpha)
    errors = naive.angles(tuning.vectors.matrix, literal)
    assert errors.max() < (0.1 if words > 2048 else 0.001)
    # Rows that only the softmax term moves must follow it too, however little that is.
    pushed = np.setdiff1d(np.arange(words), naive.steps_of(tuning)[:, 3])
    assert errors[pushed].mean() < 0.05 * naive.angles(vectors.matrix, literal)[pushed].mean()


def test_history_matches_numpy(tuning):
    questions = naive.rows_of(tuning.original, tuning.analogies)
    assert list(tuning.history.epoch) == list(range(16))
    for epoch, vectors in [(0, tuning.original), (15, tuning.vectors)]:
        ranks, _, losses = naive.judge(vectors.matrix, questions)
        row = tuning.history.iloc[epoch]
        parts = {"": slice(None), "trained_": tuning.trained, "held_out_": tuning.held_out}
        for prefix, chosen in parts.items():
            assert row[f"{prefix}loss"] == pytest.approx(losses[chosen].mean(), abs=1e-5)
            assert row[f"{prefix}accuracy"] == np.mean(ranks[chosen] == 1)
    assert tuning.history.trained_loss.is_monotonic_decreasing
    assert tuning.after.accuracy > tuning.before.accuracy + 0.2


def test_the_seed_alone_decides_and_the_original_is_kept():
    vectors, analogies = naive.world(20_000, 64, pairs=20)
    matrix, unit = vectors.matrix.copy(), vectors.unit.copy()
    one, three = (tune(vectors, analogies, epochs=3, workers=n) for n in (1, 3))
    assert np.array_equal(one.vectors.matrix, three.vectors.matrix)
    assert one.history.equals(three.history)
    assert not np.array_equal(tune(vectors, analogies, epochs=1, seed=1).trained, one.trained)
    assert np.array_equal(vectors.matrix, matrix) and np.array_equal(vectors.unit, unit)


def test_the_random_split(tuning):
    assert len(tuning.trained) == 0.2 * len(tuning.analogies)
    assert sorted([*tuning.trained, *tuning.held_out]) == list(range(len(tuning.analogies)))


@pytest.mark.parametrize("seed", range(3))
def test_unseen_pairs_share_no_word_with_training(seed):
    vectors, analogies = naive.world()
    tuning = tune(vectors, analogies, split="unseen_pairs", epochs=1, seed=seed)
    asked = {analogies.questions[i][2:] for i in tuning.held_out}
    assert (len(asked), len(tuning.held_out), len(tuning.trained)) == (6, 6 * 9, 36)
    trained_words = {word for i in tuning.trained for word in analogies.questions[i]}
    assert trained_words.isdisjoint(word for pair in asked for word in pair)


@pytest.mark.parametrize("words", [50, 3000])
def test_one_question_moves_neither_its_inputs_nor_a_zero_row(words):
    matrix = np.array(naive.world(words)[0].matrix)
    matrix[9] = 0
    vectors = Vectors([f"w{row}" for row in range(words)], matrix)
    tuning = tune(vectors, ["w0 w1 w2 w3"], fraction=1.0, epochs=50)
    assert tuning.angles[:3].max() < 1e-4 and not tuning.vectors["w9"].any()
    assert tuning.moved.word[0] == "w3" and tuning.moved.times_trained[0] == 50
    assert len(tuning.held_out) == 0 and tuning.history.held_out_accuracy.isna().all()


def test_a_question_that_repeats_an_input_is_not_trained():
    tuning = tune(naive.world()[0], ["w0 w1 w2 w1", "w4 w5 w4 w7"], fraction=1.0)
    assert list(tuning.trained) == [1] and np.isfinite(tuning.history.loss).all()


@pytest.mark.parametrize(
    ("questions", "settings", "message"),
    [
        (["w0 w1 w2 kings"], {}, "answerable.*'kings'"),
        (["w0 w1 w2 w3"], {}, "Too few questions.*fraction=1.0"),
        (["w0 w1 w2 w3"], {"fraction": 0.9}, "Too few questions"),
        (["w0 w1 w2 w3"], {"fraction": 1, "split": "unseen_pairs"}, "Too few questions"),
        (["w0 w1 w2 w0"], {"fraction": 1}, "among its first three"),
        *[
            (["w0 w1 w2 w3"], {name: value}, name)
            for name, value in [
                ("epochs", 0),
                ("epochs", True),
                ("epochs", 1.5),
                ("alpha", math.nan),
                ("alpha", 0),
                ("alpha", "fast"),
                ("fraction", 1.1),
                ("split", "unseen"),
                ("seed", -1),
                ("seed", None),
            ]
        ],
    ],
)
def test_what_cannot_be_tuned_gets_a_message(questions, settings, message):
    with pytest.raises(InputError, match=message):
        tune(naive.world()[0], questions, **settings)


def test_on_epoch_streams_the_history_and_can_stop():
    vectors, analogies = naive.world()
    rows = []

    def watch(row):
        rows.append(row)
        if row["epoch"] == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tune(vectors, analogies, on_epoch=watch)
    assert pd.DataFrame(rows).equals(tune(vectors, analogies).history[:3])


def test_similarity_before_and_after(monkeypatch):
    vectors, analogies = naive.world()
    rated = WordPairs([(a, d, vectors.similarity(a, d)) for a, _, _, d in analogies], name="own")
    [row] = tune(vectors, analogies, alpha=0.1, similarity=rated).similarity.itertuples()
    assert (row.name, row.before, row.coverage) == ("own", pytest.approx(1), 1)
    assert row.after < 0.95
    monkeypatch.setattr(datasets, "is_available", lambda name: False)
    assert finetune(vectors, analogies, epochs=1).similarity.empty


def test_moved(tuning):
    moved, answers = tuning.moved, tuning.before.answers
    rows = [tuning.original.index(word) for word in moved.word]
    expected = naive.angles(tuning.original.matrix, tuning.vectors.matrix)
    assert tuning.angles == pytest.approx(expected, abs=1e-3)
    assert moved.angle.is_monotonic_decreasing and list(moved.angle) == list(tuning.angles[rows])
    assert moved.times_trained.sum() == 15 * len(tuning.trained)
    top = moved.iloc[0]
    own = answers[answers.expected == top.word]
    assert (top.category, top.rank_before) == (own.category.iloc[0], own["rank"].median())
    assert len(tuning.moved_beyond(0)) == 4000 and tuning.moved_beyond(180).empty


def test_changes(tuning):
    counts = tuning.changes().change.value_counts()
    assert counts["fixed"] - counts.get("broken", 0) == tuning.after.correct - tuning.before.correct
    word = tuning.changes().expected.iloc[0]
    own = tuning.changes(word.upper())
    assert 0 < len(own) < counts.sum() and (own == word).any(axis=1).all()


def test_arrows_share_one_projection(tuning):
    arrows = tuning.arrows()
    assert list(arrows.word) == list(tuning.moved.word)
    lengths = np.hypot(arrows.x1 - arrows.x0, arrows.y1 - arrows.y0)
    assert (lengths <= np.radians(arrows.angle)).all() and lengths.min() > 0
    assert tuning.arrows([]).empty and len(tuning.arrows(["w1"])) == 1


def test_a_tuning_is_rebuilt_from_plain_parts():
    vectors, analogies = naive.world()
    tuning = tune(vectors, analogies, fraction=1.0, seed=np.int64(3), similarity=[[("x", "y", 1)]])
    record = json.loads(json.dumps(tuning.record(), allow_nan=False))
    copy = Tuning(vectors, tuning.vectors, Analogies.from_text(analogies.to_text()), **record)
    for table in ("history", "similarity", "moved"):
        pd.testing.assert_frame_equal(getattr(copy, table), getattr(tuning, table))
    assert copy.after.correct == evaluate(tuning.vectors, analogies).correct == tuning.after.correct
    with pytest.raises(InputError, match="other vectors"):
        Tuning(naive.world(200)[0], tuning.vectors, analogies, **record)


@pytest.mark.parametrize(
    ("whole", "unseen", "meaning"),
    [
        (0.9, 0.32, "most of the gain is memorised"),
        (0.9, 0.301, "does not carry over"),
        (0.9, 0.2, "at a cost"),
        (0.5, 0.45, "carries over"),
        (0.3, 0.3, "little or nothing"),
    ],
)
def test_the_verdict_follows_the_figures(tuning, whole, unseen, meaning):
    def rebuilt(split, column, last):
        history = [{"epoch": 0, column: 0.3}, {"epoch": 1, column: last}]
        similarity = [{"name": "ratings", "before": 0.6, "after": 1.1 - whole}]
        parts = tuning.original, tuning.vectors, tuning.analogies
        return Tuning(*parts, {"split": split}, history, similarity)

    random = rebuilt("random", "accuracy", whole)
    sentence = verdict(random, rebuilt("unseen_pairs", "held_out_accuracy", unseen))
    assert meaning in sentence and f"to {whole:.1%}" in sentence and f"to {unseen:.1%}" in sentence
    assert ("similarity fell on ratings" in sentence) == (whole == 0.9)
    assert "no word pairs were kept out" in verdict(random)


def test_the_verdict_does_not_judge_by_a_few_questions():
    vectors, analogies = naive.world(pairs=4)
    both = [tune(vectors, analogies, split=split) for split in ("random", "unseen_pairs")]
    assert "too few to judge" in verdict(*both)
    answers = {analogies.questions[i][3] for i in both[0].trained}
    assert f"moved {len(answers)} of 300 vectors" in verdict(*both)
    with pytest.raises(InputError, match="first"):
        verdict(*reversed(both))
