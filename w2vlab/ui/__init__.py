"""The dashboard. Each view also works alone in a notebook: make it a cell's last line."""

from w2vlab.ui.app import Dashboard
from w2vlab.ui.notebook import setup_notebook
from w2vlab.ui.tabs.classroom import ClassroomView, classroom_page
from w2vlab.ui.views import (
    CompareView,
    CorpusView,
    ExploreView,
    FinetuneView,
    MapView,
    ProbeView,
    ReplayView,
    RunsView,
    SweepsView,
    TrainingView,
    TrainView,
    TrustView,
    WhyView,
)

__all__ = [
    "ClassroomView",
    "CompareView",
    "CorpusView",
    "Dashboard",
    "ExploreView",
    "FinetuneView",
    "MapView",
    "ProbeView",
    "ReplayView",
    "RunsView",
    "SweepsView",
    "TrainView",
    "TrainingView",
    "TrustView",
    "WhyView",
    "classroom_page",
    "setup_notebook",
]
