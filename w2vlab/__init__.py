"""A word2vec laboratory: train, score, probe and fine-tune word vectors."""

import importlib
from typing import Any

# Each name is imported on first use, so that a quick command never waits for Numba or pandas.
_HOMES = {
    "Analogies": "evaluation",
    "Corpus": "text",
    "DivergenceError": "errors",
    "InputError": "errors",
    "Run": "storage",
    "SlowMotion": "training.slow_motion",
    "Study": "experiments.study",
    "Vectors": "embedding",
    "Word2Vec": "model",
    "WordPairs": "evaluation",
    "align": "embedding.alignment",
    "compare": "embedding.alignment",
    "evaluate": "evaluation",
    "evaluate_similarity": "evaluation",
    "finetune": "evaluation",
    "import_vectors": "runs.workspace",
    "inspect": "inspection",
    "load_tuning": "runs.tunings",
    "report": "reports.run",
    "reproduce": "reports.study",
    "runs_table": "runs.workspace",
    "save_tuning": "runs.tunings",
    "sweep": "runs.sweep",
    "train_seeds": "experiments.stability",
    "washout": "experiments.washout",
    "why_close": "text.evidence",
    "word_map": "embedding.maps",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module 'w2vlab' has no attribute {name!r}")
    return getattr(importlib.import_module(f"w2vlab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
