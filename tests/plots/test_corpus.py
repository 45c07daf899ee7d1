import holoviews as hv

from w2vlab import Corpus, inspect
from w2vlab.plots import corpus as plots
from w2vlab.training.costs import rows_touched

SENTENCES = [[f"w{rank}"] * (600 // rank) for rank in range(1, 200)]


def test_only_the_tree_costs_more_for_rare_words():
    plot = plots.rows_touched(rows_touched(Corpus.from_sentences(SENTENCES)))
    tree, sampled = (curve.dimension_values(1) for curve in plot)
    assert tree[0] < tree[-1]
    assert set(sampled) == {6}
    hv.render(plot)


def test_words_under_min_count_are_not_drawn_as_trained():
    plot = plots.zipf(inspect(SENTENCES).zipf)
    assert [curve["rank"].max() for curve in plot] == [199, 120]
    hv.render(plot)
