"""How good vectors are: analogies, word similarity, and fine-tuning on analogies."""

from w2vlab.evaluation.analogies import Analogies, AnalogySource
from w2vlab.evaluation.finetuning.loop import finetune
from w2vlab.evaluation.finetuning.settings import TuningSettings
from w2vlab.evaluation.finetuning.tuning import Tuning
from w2vlab.evaluation.finetuning.verdict import verdict
from w2vlab.evaluation.matching import unknown_words
from w2vlab.evaluation.scoring import Score, evaluate
from w2vlab.evaluation.similarity import SimilarityScore, WordPairs, evaluate_similarity

__all__ = [
    "Analogies",
    "AnalogySource",
    "Score",
    "SimilarityScore",
    "Tuning",
    "TuningSettings",
    "WordPairs",
    "evaluate",
    "evaluate_similarity",
    "finetune",
    "unknown_words",
    "verdict",
]
