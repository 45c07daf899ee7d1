"""How good the default vectors are, and what each refinement and shared negatives change."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.measure import Inputs, Row, timed
from w2vlab import Corpus, Word2Vec, evaluate, evaluate_similarity
from w2vlab.training.presets import PLAIN

_CHANGES: dict[str, dict[str, Any]] = {
    "Defaults": {},
    "No weight decay": {"weight_decay": 0},
    "One rate for all rows": {"rate_exponent": 0},
    "Not centred": {"center": False},
    "Plain word2vec": PLAIN,
    "Per-pair negatives": {"shared_negatives": False},
}


def rows(inputs: Inputs) -> Iterator[Row]:
    """One seed. The scores are Google, MSR if it was given, WordSim-353 and SimLex-999."""
    Word2Vec(epochs=1).fit("demo", progress=False)
    Word2Vec(epochs=1, shared_negatives=False).fit("demo", progress=False)
    for name, changes in _CHANGES.items():
        yield _row(name, inputs.corpus, changes | {"workers": inputs.workers}, inputs.msr)


def _row(name: str, text: Path, settings: dict[str, Any], msr: Path | None) -> Row:
    corpus, model = Corpus.load(text), Word2Vec(**settings)
    seconds = timed(lambda: model.fit(corpus, progress=False))
    scores = [f"{evaluate(model.vectors, x).accuracy:.1%}" for x in ("google", msr) if x]
    rated = (evaluate_similarity(model.vectors, x) for x in ("wordsim353", "simlex999"))
    return Row(name, seconds, quality="; ".join(scores + [f"{x.spearman:.3f}" for x in rated]))
