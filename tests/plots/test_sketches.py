from xml.etree import ElementTree

import numpy as np
import pytest

from w2vlab.embedding import Vectors, probe_analogy
from w2vlab.plots import sketches
from w2vlab.training import Settings, pair_probability


@pytest.mark.parametrize("shape", ["uniform", "fixed", "gaussian"])
def test_bars_follow_the_pair_probability(shape):
    picture = ElementTree.fromstring(sketches.window(Settings(window=7, window_shape=shape)))
    heights = np.array([float(bar.get("height")) for bar in picture.iter("rect")])
    assert heights / heights[0] == pytest.approx(pair_probability(7, shape), abs=0.01)


def test_each_schedule_has_its_own_picture():
    schedules = Settings.param["schedule"].objects
    assert len({sketches.schedule(Settings(schedule=name)) for name in schedules}) == 4


@pytest.mark.parametrize("question", [("<b>", "x", "y"), ("x", "x", "x")])
def test_the_parallelogram_closes_and_words_stay_text(question):
    vectors = Vectors(["<b>", "x", "y", "z"], np.random.default_rng(0).normal(size=(4, 5)))
    picture = ElementTree.fromstring(sketches.parallelogram(probe_analogy(vectors, *question)))
    places = [(float(dot.get("cx")), float(dot.get("cy"))) for dot in picture.iter("circle")]
    a, b, c, query = np.array(places[:4])
    assert b - a + c == pytest.approx(query, abs=0.3)
    assert question[0] in [label.text for label in picture.iter("text")]
