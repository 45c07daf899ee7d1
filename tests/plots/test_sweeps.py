import holoviews as hv
import numpy as np
import pandas as pd
import pytest

from w2vlab.plots.sweeps import sweep_plot

TABLE = pd.DataFrame(
    {
        "epochs": [1, 1, 20, 20, 20],
        "schedule": ["linear"] * 4 + ["cosine"],
        "shared_negatives": [True, True, False, False, False],
        "accuracy": [0.1, 0.3, 0.5, np.nan, 0.7],
    }
)


def test_a_line_is_the_mean_in_a_band_of_one_deviation():
    plot = sweep_plot(TABLE, "epochs", by=["schedule"])
    curve, band = (
        plot.traverse(specs=[lambda x: type(x) is hv.Curve])[1],
        plot.traverse(specs=[hv.Area])[1],
    )
    assert curve.label == "schedule=linear"
    np.testing.assert_allclose(curve.array(), [[1, 0.2], [20, 0.5]])
    np.testing.assert_allclose(band["high"], [0.2 + 0.02**0.5, 0.5])
    assert "separate run" in hv.render(plot).xaxis[0].axis_label


@pytest.mark.parametrize(
    ("x", "ticks"), [("schedule", ["cosine", "linear"]), ("shared_negatives", ["False", "True"])]
)
def test_choices_are_named_along_the_axis(x, ticks):
    assert list(hv.render(sweep_plot(TABLE, x)).xaxis[0].major_label_overrides.values()) == ticks
