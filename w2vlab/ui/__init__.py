"""The dashboard. Each view also works alone in a notebook: make it a cell's last line."""

import importlib
from typing import Any

_HOMES = {
    "ClassroomView": "classroom",
    "CompareView": "explore",
    "CorpusView": "corpus",
    "Dashboard": "app",
    "ExploreView": "explore",
    "FinetuneView": "finetune",
    "MapView": "explore",
    "ProbeView": "probe",
    "ReplayView": "explore",
    "RunsView": "runs",
    "SweepsView": "sweeps",
    "TrainView": "train",
    "TrainingView": "train",
    "TrustView": "explore",
    "WhyView": "explore",
    "classroom_page": "classroom",
    "setup_notebook": "notebook",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'w2vlab.ui' has no attribute {name!r}")
    return getattr(importlib.import_module(f"w2vlab.ui.{_HOMES[name]}"), name)
