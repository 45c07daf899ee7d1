"""Word vectors: queries, file formats and projection."""

from w2vlab.embedding.cosines import Ranking
from w2vlab.embedding.files import VectorFileWarning
from w2vlab.embedding.probe import AnalogyProbe, completions, probe_analogy
from w2vlab.embedding.projection import Projection
from w2vlab.embedding.spelling import UnknownWordError
from w2vlab.embedding.subwords import Subwords
from w2vlab.embedding.vectors import Vectors

__all__ = [
    "AnalogyProbe",
    "Projection",
    "Ranking",
    "Subwords",
    "UnknownWordError",
    "VectorFileWarning",
    "Vectors",
    "completions",
    "probe_analogy",
]
