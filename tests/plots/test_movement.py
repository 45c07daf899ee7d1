import holoviews as hv
import numpy as np
import pandas as pd

from w2vlab.plots.movement import angle_histogram, arrow_map, nearest_word

ARROWS = pd.DataFrame(
    {"word": ["a", "b"], "angle": [9.0, 0], "category": "", "x0": [0.0, 1], "y0": [0.0, 1]}
).assign(x1=[0.2, 1], y1=[0.1, 1])


def test_the_histogram_counts_every_word():
    plot = angle_histogram(np.array([0, 0, 0.5, 20, 180]), threshold=1)
    assert plot.Rectangles.I["words"].sum() == 5
    hv.render(plot)


def test_arrows_run_from_old_places_to_new_and_can_be_picked():
    plot = arrow_map(ARROWS, "b")
    assert plot.Segments.I.array(["x0", "y0", "x1", "y1"])[0].tolist() == [0, 0, 0.2, 0.1]
    assert list(plot.Labels.I["word"]) == ["b", "a"]
    assert nearest_word(ARROWS, 0.3, 0.3) == "a"
    hv.render(plot)
    hv.render(arrow_map(ARROWS[1:]))
