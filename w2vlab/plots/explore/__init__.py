"""Pictures for looking into vectors: maps, the spread between seeds, and a run replayed."""

from w2vlab.plots.explore.agreement import cosine_spread, overlap_bars
from w2vlab.plots.explore.maps import map_plot
from w2vlab.plots.explore.trails import rank_curves, trail_map

__all__ = ["cosine_spread", "map_plot", "overlap_bars", "rank_curves", "trail_map"]
