import math

import holoviews as hv
from bokeh.models import Scatter

from w2vlab.plots.curves import Line, epoch_curves
from w2vlab.plots.style import percent_ticks

HISTORY = [{"epoch": 1, "loss": 3.0}, {"epoch": 2, "loss": math.nan}, {"epoch": 3, "loss": 2.0}]


def test_a_plot_that_starts_empty_takes_data_and_rescales():
    pipe = hv.streams.Pipe([])
    live = hv.DynamicMap(lambda data: epoch_curves(data, "loss", "Loss", 5), streams=[pipe])
    figure = hv.renderer("bokeh").get_plot(live).state
    pipe.send([Line("run", HISTORY, "loss", "#3b7ddd"), Line("run", HISTORY, "other", "#3b7ddd")])
    [markers] = [part for part in figure.renderers if isinstance(part.glyph, Scatter)]
    assert list(markers.data_source.data["loss"]) == [3, 2]
    assert list(markers.data_source.data["epoch"]) == [1, 3]
    assert 1.5 < figure.y_range.start < 2 < 3 < figure.y_range.end < 3.5
    assert figure.x_range.end >= 5


def test_percent_ticks_have_the_decimals_that_a_low_accuracy_needs():
    decimals = percent_ticks().format.count("0") - 1
    assert len({round(100 * tick, decimals) for tick in (0.003, 0.00305, 0.0031, 0.0035)}) == 4
