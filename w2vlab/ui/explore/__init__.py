"""The Explore tab. Each of its views also works alone, on vectors, a model or a run."""

from w2vlab.ui.explore.compare import CompareView
from w2vlab.ui.explore.map import MapView
from w2vlab.ui.explore.replay import ReplayView
from w2vlab.ui.explore.tab import ExploreView
from w2vlab.ui.explore.trust import TrustView
from w2vlab.ui.explore.why import WhyView

__all__ = ["CompareView", "ExploreView", "MapView", "ReplayView", "TrustView", "WhyView"]
