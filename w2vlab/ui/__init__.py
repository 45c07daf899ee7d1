"""The dashboard. Each view also works alone in a notebook: make it a cell's last line."""

from w2vlab.ui.app import Dashboard
from w2vlab.ui.classroom import ClassroomView, classroom_page
from w2vlab.ui.corpus import CorpusView
from w2vlab.ui.explore import CompareView, ExploreView, MapView, ReplayView, TrustView, WhyView
from w2vlab.ui.finetune import FinetuneView
from w2vlab.ui.notebook import setup_notebook
from w2vlab.ui.probe import ProbeView
from w2vlab.ui.runs import RunsView
from w2vlab.ui.sweeps import SweepsView
from w2vlab.ui.train import TrainingView, TrainView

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
