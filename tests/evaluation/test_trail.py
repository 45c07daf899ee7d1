import numpy as np
import pytest

from w2vlab import InputError, Vectors
from w2vlab.embedding import probe_analogy
from w2vlab.evaluation.trail import Trail, parse_pins
from w2vlab.growing import GrowingArrays

WORDS = ["a", "b", "c", "d", "1,000", *(f"w{row}" for row in range(60))]
EPOCHS = [Vectors(WORDS, np.random.default_rng(n).normal(size=(65, 8))) for n in range(3)]


def followed(pins):
    trail = Trail(parse_pins(pins, EPOCHS[0]), WORDS)
    growing = GrowingArrays({})
    arrays = [growing.add(trail.observe(vectors)) for vectors in EPOCHS]
    return Trail(trail.pins, WORDS, arrays[-1])


def test_one_string_lists_several_pins():
    assert parse_pins("A b c d, w1，w2\nw1,", EPOCHS[0]) == [list("abcd"), ["w1"], ["w2"]]
    assert parse_pins("1,000", EPOCHS[0]) == [["1,000"]]


@pytest.mark.parametrize(
    ("pins", "message"),
    [("a b", "commas between"), ("a, zebra", "pinned.*zebra"), (WORDS, "follow 50")],
)
def test_bad_pins_say_why(pins, message):
    with pytest.raises(InputError, match=message):
        parse_pins(pins, EPOCHS[0])


def test_each_epoch_holds_what_its_vectors_would_answer():
    trail = followed("a b c d, w1")
    for epoch, vectors in enumerate(EPOCHS, 1):
        near = trail.neighbours.query("epoch == @epoch and word == 'w1'")
        assert list(zip(near["neighbour"], near["cosine"], strict=True)) == vectors.most_similar(
            "w1"
        )
        asked, probe = trail.ranks.iloc[epoch - 1], probe_analogy(vectors, *"abcd")
        assert (asked["rank"], asked["answer"]) == (probe.expected_rank, probe.answers[0][0])


def test_some_words_get_the_map_that_they_would_have_had_alone():
    assert followed("w1, a b c d").places_of(list("abcd")).equals(followed("a b c d").places)


def test_a_lone_word_still_has_a_path():
    assert followed("a").places[["x", "y"]].std().min() > 0.1
